/* The inverse of a matrix, from its factors. */
#ifndef CPU_FACTOR_INVERSES_H
#define CPU_FACTOR_INVERSES_H

#include "band.h"
#include "inverses.h"

/* A few columns at a time, upside down so that xᴴ is a lower triangle. Later columns need only the
 * part of x to the right of these, so the result may take their place at once. */
static void gram(const tb_problem *p, cpu_scratch scratch) {
    int64_t order = p->b.rows;
    vector *x = cpu_take(&scratch, order * PANEL_ROW_BYTES);
    view a = reversed(transposed(compact(&p->b, order, scratch)), order);
    view b = view_of(&p->b);
    for (int64_t j = 0, count; j < order; j += count) {
        int64_t rows = order - j;
        int width = width_in_triangle(rows);
        int64_t pitch = PARTS * width;
        count = tb_min(width * LANES, rows);
        band top;
        set_band(&top, from(b, j, j), count, count, true, 0);
        view rest = {at(b, order - 1, j), -b.down, b.across};
        pack_band(x + (rows - 1) * pitch, width, -pitch, &top);
        pack(x, width, &rest, rows - count, count);
        negate_panel(x, x, rows * pitch);
        conjugate_panel_if(true, x, width, rows);
        subtract_triangle(width, x, NULL, a, false, rows, x);
        conjugate_panel_if(true, x, width, rows);
        unpack_band(&top, x + (rows - 1) * pitch, width, -pitch);
        unpack(&rest, x, width, rows - count, count);
    }
    make_diagonal_real(b, order);
}

static void cholesky_invert(const tb_problem *p, cpu_scratch scratch) {
    checked_invert(p, scratch);
    if (*tb_info_of(p) == 0)
        gram(p, scratch);
}

/* A few rows of the inverse at a time, each by a solve with Uᵀ and one with Lᵀ. They overwrite the
 * factors, so those are read from a copy. */
static void lu_invert(const tb_problem *p, cpu_scratch scratch) {
    int64_t order = p->b.rows;
    find_zero(p, scratch);
    if (*tb_info_of(p) || order == 0)
        return;
    vector *x = cpu_take(&scratch, order * PANEL_ROW_BYTES);
    divisor *divisors = cpu_take(&scratch, order * (int64_t)sizeof(divisor));
    int64_t ld = cpu_copy_ld(order, ELEMENT_BYTES) * PARTS;
    view b = transposed(view_of(&p->b));
    view u = {cpu_take(&scratch, order * ld * REAL_BYTES), PARTS, ld};
    u = b.down == PARTS ? u : transposed(u);
    for (int64_t k = 0; k < order; k++)
        for (int64_t i = 0; i < order * PARTS; i += LANES)
            store_up_to(u.data + k * ld + i,
                        load_up_to(b.data + k * (b.down + b.across - PARTS) + i, order * PARTS - i),
                        order * PARTS - i);
    view l = reversed(u, order);
    find_divisors(divisors, u, order, false, true);
    for (int64_t j = 0, count; j < order; j += count) {
        int width = next_width(order - j);
        int64_t pitch = PARTS * width;
        count = tb_min(width * LANES, order - j);
        view rest = from(u, j, j);
        memset(x, 0, (size_t)(j * pitch) * sizeof *x);
        set_to_identity(x + j * pitch, width, order - j, count, false);
        substitute_panel(width, x + j * pitch, &rest, divisors + j, order - j);
        turn_panel_over(x, width, order);
        substitute_panel(width, x, &l, NULL, order);
        for (int64_t i = p->pivots.count - 1; i >= 0; i--)
            swap_panel_rows(x, width, order - 1 - i, order - 1 - tb_pivot_row(p, i));
        unpack(&(view){at(b, order - 1, j), -b.down, b.across}, x, width, order, count);
    }
}

#endif
