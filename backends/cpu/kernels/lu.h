/* LU with partial pivoting, of a matrix that is no wider than tall. It is left-looking: a panel is
 * packed, takes all the earlier swaps and eliminations with vectors along its rows, and is then
 * factored in tiles of LANES columns, with vectors down those. */
#ifndef CPU_LU_H
#define CPU_LU_H

#include "lanes.h"
#include "tiny.h"

typedef struct {
    const tb_problem *p;
    view a;
    vector *x;
    int64_t pivot_rows[CPU_LEAF];
} factoring;

TB_INLINE void note_zero_pivot(const tb_problem *p, int64_t j) {
    if (*tb_info_of(p) == 0)
        *tb_info_of(p) = p->origin + j + 1;
}

TB_INLINE void swap_elements(real *one, real *other) {
    element held = load_element(one);
    store_element(one, load_element(other));
    store_element(other, held);
}

/* A tile is cut into chunks of LANES rows. Each chunk is a panel of width 1, whose rows are the
 * tile's columns, so the diagonal lies in the first. */
typedef struct {
    vector *x;
    int64_t rows, cols;
} tall_tile;

TB_INLINE vector *column_in(tall_tile t, int64_t chunk, int64_t col) {
    return t.x + (chunk * t.cols + col) * PARTS;
}

/* For each lane, the largest size so far and the first chunk that had it. */
typedef struct {
    vector size, chunk;
} search;

TB_INLINE vector size_of_lanes(const vector *column) {
    return IS_COMPLEX ? absolute(column[0]) + absolute(column[PARTS - 1]) : absolute(column[0]);
}

TB_INLINE void consider(search *s, vector size, int64_t chunk) {
    s->chunk = where_greater(size, s->size, broadcast((real)chunk), s->chunk);
    s->size = where_greater(size, s->size, size, s->size);
}

/* A NaN is never the largest. */
TB_INLINE search begin_search(const vector *column, int64_t first_row) {
    search s = {broadcast(-1), broadcast(0)};
    consider(&s, spliced(s.size, first_row, size_of_lanes(column)), 0);
    return s;
}

TB_INLINE int64_t pivot_row_of(search s, int64_t first_row, int64_t rows) {
    int64_t row = rows;
    for (unsigned lanes = largest_lanes(s.size); lanes; lanes &= lanes - 1)
        row = tb_min(row, (int64_t)s.chunk[__builtin_ctz(lanes)] * LANES + __builtin_ctz(lanes));
    return row < first_row || row == rows ? first_row : row;
}

static search search_column(tall_tile t, int64_t j) {
    search s = begin_search(column_in(t, 0, j), j);
    for (int64_t c = 1; c * LANES < t.rows; c++)
        consider(&s, size_of_lanes(column_in(t, c, j)), c);
    return s;
}

/* The first chunk's rows up to j are U's, and stay as they are. */
TB_INLINE void store_below(vector *column, int64_t j, const vector *parts) {
    UNROLL
    for (int part = 0; part < PARTS; part++)
        column[part] = spliced(column[part], j + 1, parts[part]);
}

/* Divides column j by its pivot, takes it from the later columns, and searches the next. */
TB_INLINE search eliminate_column(tall_tile t, int64_t j, scalar pivot) {
    divisor d;
    set_divisor(&d, (const real[]){pivot.re, pivot.im}, false);
    scalar u[LANES];
    vector l[PARTS];
    vector parts[PARTS];
    UNROLL
    for (int part = 0; part < PARTS; part++)
        l[part] = spliced(broadcast(0), j + 1, column_in(t, 0, j)[part]);
    divide_row(1, l, &d);
    store_below(column_in(t, 0, j), j, l);
    for (int64_t k = j + 1; k < t.cols; k++) {
        u[k] = lane_of(column_in(t, 0, k), 1, j);
        store_row(1, parts, column_in(t, 0, k));
        subtract_multiple(1, parts, u[k], l);
        store_below(column_in(t, 0, k), j, parts);
    }
    int64_t next = tb_min(j + 1, t.cols - 1);
    search s = begin_search(column_in(t, 0, next), j + 1);
    for (int64_t c = 1; c * LANES < t.rows; c++) {
        store_row(1, l, column_in(t, c, j));
        divide_row(1, l, &d);
        store_row(1, column_in(t, c, j), l);
        for (int64_t k = j + 1; k < t.cols; k++)
            subtract_multiple(1, column_in(t, c, k), u[k], l);
        consider(&s, size_of_lanes(column_in(t, c, next)), c);
    }
    return s;
}

/* Factors up to LANES columns, from the diagonal at top down. */
static void factor_tile(factoring *f, int64_t top, int64_t cols) {
    tall_tile t = {f->x, f->p->b.rows - top, cols};
    view home = transposed(from(f->a, top, top));
    for (int64_t i = 0; i < t.rows; i += LANES)
        pack(column_in(t, i / LANES, 0), 1, &(view){at(home, 0, i), home.down, home.across}, cols,
             tb_min(LANES, t.rows - i));
    search s = search_column(t, 0);
    for (int64_t j = 0; j < cols; j++) {
        int64_t row = pivot_row_of(s, j, t.rows);
        f->pivot_rows[top + j] = top + row;
        scalar pivot = lane_of(column_in(t, row / LANES, j), 1, row % LANES);
        for (int64_t k = 0; k < cols; k++) {
            vector *other = column_in(t, row / LANES, k);
            scalar held = lane_of(other, 1, row % LANES);
            set_lane(other, 1, row % LANES, lane_of(column_in(t, 0, k), 1, j));
            set_lane(column_in(t, 0, k), 1, j, held);
        }
        if (pivot.re != 0 || pivot.im != 0) {
            s = eliminate_column(t, j, pivot);
            continue;
        }
        note_zero_pivot(f->p, top + j);
        s = search_column(t, tb_min(j + 1, cols - 1));
    }
    for (int64_t i = 0; i < t.rows; i += LANES)
        unpack(&(view){at(home, 0, i), home.down, home.across}, column_in(t, i / LANES, 0), 1, cols,
               tb_min(LANES, t.rows - i));
}

/* Applies the factored columns from top to j to the next count. */
static void eliminate_from_panel(const factoring *f, int64_t top, int64_t j, int width,
                                 int64_t count) {
    int64_t rows = f->p->b.rows - top;
    int64_t depth = j - top;
    view l = from(f->a, top, top);
    view home = from(f->a, top, j);
    pack(f->x, width, &home, rows, count);
    for (int64_t i = 0; i < depth; i++)
        swap_panel_rows(f->x, width, i, f->pivot_rows[top + i] - top);
    substitute_panel(width, f->x, &l, NULL, depth);
    for (int64_t i = depth; i < rows; i += TILE_ROWS) {
        vector *strip = f->x + i * PARTS * width;
        subtract_strip(width, strip, strip, from(l, i, 0), tb_min(TILE_ROWS, rows - i), depth,
                       f->x);
    }
    unpack(&home, f->x, width, rows, count);
}

/* Factors the columns from top to end, by panels, and each of those by tiles. */
static void factor_columns(factoring *f, int64_t top, int64_t end, bool by_tiles) {
    for (int64_t j = top, count; j < end; j += count) {
        int width = by_tiles ? 1 : next_width(end - j);
        count = tb_min(width * LANES, end - j);
        if (j > top)
            eliminate_from_panel(f, top, j, width, count);
        if (width > 1)
            factor_columns(f, j, j + count, true);
        else
            factor_tile(f, j, count);
        view a = f->a;
        for (int64_t k = top; k < j; k++)
            for (int64_t i = j; i < j + count; i++)
                swap_elements(at(a, i, k), at(a, f->pivot_rows[i], k));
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

/* For the smallest orders, and for a column too tall to pack. */
TB_INLINE void lu_in_scalars(int64_t rows, int cols, const tb_problem *restrict p) {
    view a = view_of(&p->b);
    UNROLL
    for (int j = 0; j < cols; j++) {
        int64_t row = j;
        double largest = magnitude(get(at(a, j, j)));
        for (int64_t i = j + 1; i < rows; i++) {
            double size = magnitude(get(at(a, i, j)));
            row = isgreater(size, largest) ? i : row;
            largest = isgreater(size, largest) ? size : largest;
        }
        tb_set_pivot_row(p, j, row);
        if (largest == 0) {
            note_zero_pivot(p, j);
            continue;
        }
        UNROLL
        for (int k = 0; k < cols; k++)
            swap_elements(at(a, j, k), at(a, row, k));
        for (int64_t i = j + 1; i < rows; i++) {
            element l = quotient(load_element(at(a, i, j)), at(a, j, j));
            store_element(at(a, i, j), l);
            UNROLL
            for (int k = j + 1; k < cols; k++)
                store_element(at(a, i, k),
                              subtract_element(load_element(at(a, i, k)), get(at(a, j, k)), l));
        }
    }
}

TB_INLINE void lu_of_order(int order, const tb_problem *p) {
    lu_in_scalars(order, order, p);
}

static void lu(const tb_problem *p, cpu_scratch scratch) {
    if (p->origin == 0)
        *tb_info_of(p) = 0;
    if (p->pivots.count == 0)
        return;
    if (p->b.rows == p->b.cols && p->b.rows <= CPU_TINY)
        WITH_ORDER(p, lu_of_order);
    else if (cpu_lu_bytes(p, LANES, PANEL_COLUMNS) > scratch.bytes)
        lu_in_scalars(p->b.rows, 1, p);
    else
        lu_by_panels(p, scratch);
}

#endif
