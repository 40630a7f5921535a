/* LU with partial pivoting, of a matrix that is no wider than tall. It is left-looking: a panel is
 * packed, takes all the earlier swaps and eliminations, and is then factored. */
#ifndef CPU_LU_H
#define CPU_LU_H

#include "pivoting.h"
#include "tiny_lu.h"

TB_INLINE void swap_elements(real *one, real *other) {
    char held[ELEMENT_BYTES];
    memcpy(held, one, ELEMENT_BYTES);
    memmove(one, other, ELEMENT_BYTES);
    memcpy(other, held, ELEMENT_BYTES);
}

/* Applies the factored columns from top to j to the panel, which has the rows from top on. */
static void eliminate_from_panel(const factoring *f, int64_t top, int64_t j, int width) {
    int64_t rows = f->p->b.rows - top;
    int64_t depth = j - top;
    view l = from(f->a, top, top);
    for (int64_t i = 0; i < depth; i++)
        swap_panel_rows(f->x, width, i, f->pivot_rows[top + i] - top);
    substitute_panel(width, f->x, &l, NULL, depth);
    for (int64_t i = depth; i < rows; i += TILE_ROWS) {
        vector *strip = f->x + i * PARTS * width;
        subtract_strip(width, strip, strip, from(l, i, 0), tb_min(TILE_ROWS, rows - i), depth,
                       f->x);
    }
}

enum { SHORT_ROWS = 32, SWAPPED_COLUMNS = LANES < 4 ? LANES : 4 };

TB_INLINE void swap_in_columns(view a, const int64_t *pivot_rows, int64_t first, int64_t end) {
    for (int64_t i = first; i < end; i++) {
        view mine = from(a, i, 0);
        view other = from(a, pivot_rows[i], 0);
        UNROLL
        for (int k = 0; k < SWAPPED_COLUMNS; k++)
            swap_elements(at(mine, 0, k), at(other, 0, k));
    }
}

/* Factors the columns from top to end, by panels, and each of those by tiles. */
static void factor_columns(factoring *f, int64_t top, int64_t end, bool by_tiles) {
    int64_t rows = f->p->b.rows;
    for (int64_t j = top, count; j < end; j += count) {
        int width = by_tiles ? 1 : next_width(end - j);
        count = tb_min(width * LANES, end - j);
        view home = from(f->a, top, j);
        bool is_short = rows - j <= SHORT_ROWS;
        if (j > top || is_short)
            pack(f->x, width, &home, rows - top, count);
        if (j > top)
            eliminate_from_panel(f, top, j, width);
        if (is_short)
            factor_short_panel(f, f->x + (j - top) * PARTS * width, width, j, count);
        if (j > top || is_short)
            unpack(&home, f->x, width, rows - top, count);
        if (!is_short && width > 1)
            factor_columns(f, j, j + count, true);
        else if (!is_short)
            factor_tile(f, j, count);
        for (int64_t k = top; k < j; k += SWAPPED_COLUMNS)
            swap_in_columns(from(f->a, 0, k), f->pivot_rows, j, j + count);
    }
}

__attribute__((noinline)) static void lu_by_panels(const tb_problem *p, cpu_scratch scratch) {
    factoring f;
    f.p = p;
    f.a = view_of(&p->b);
    f.x = cpu_take(&scratch, cpu_lu_bytes(p, LANES, PANEL_COLUMNS));
    factor_columns(&f, 0, p->b.cols, false);
    for (int64_t j = 0; j < p->b.cols; j++)
        tb_set_pivot_row(p, j, f.pivot_rows[j]);
}

/* One column is not worth packing, and may be too tall for that. */
static void factor_column(const tb_problem *p) {
    view a = view_of(&p->b);
    candidate best = {0, 0};
    for (int64_t i = 0; i < p->b.rows; i++)
        best = better(best, get(at(a, i, 0)), i);
    tb_set_pivot_row(p, 0, best.row);
    if (best.size == 0) {
        note_zero_pivot(p, 0);
        return;
    }
    swap_elements(a.data, at(a, best.row, 0));
    divisor d = divisor_for_elements(a.data);
    for (int64_t i = 1; i < p->b.rows; i++)
        store_element(at(a, i, 0), divided(load_element(at(a, i, 0)), &d));
}

static void lu(const tb_problem *p, cpu_scratch scratch) {
    if (p->origin == 0)
        *tb_info_of(p) = 0;
    if (p->pivots.count == 0)
        return;
    if (p->b.rows == p->b.cols && p->b.rows <= TINY_LU)
        tiny_lu(p);
    else if (p->b.cols == 1)
        factor_column(p);
    else
        lu_by_panels(p, scratch);
}

#endif
