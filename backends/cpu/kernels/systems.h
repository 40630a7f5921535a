/* Small systems, and solves with their factors. They would spend more on an
 * engine's steps than on their arithmetic. */
#ifndef CPU_SYSTEMS_H
#define CPU_SYSTEMS_H

#include "cholesky.h"
#include "lu.h"
#include "narrow.h"

TB_INLINE void swap_in_column(real *x, const tb_problem *p) {
    for (int64_t step = 0; step < p->pivots.count; step++) {
        int64_t i = p->pivots.are_undone ? p->pivots.count - 1 - step : step;
        swap_elements(x + i * PARTS, x + tb_pivot_row(p, i) * PARTS);
    }
}

/* tb_two_solves, for contiguous columns. */
static void solve_factored_columns(const tb_problem *p, cpu_scratch scratch) {
    (void)scratch;
    int64_t order = p->b.rows;
    bool is_lu = p->a.region == TB_WHOLE;
    view lower = view_of(&p->a);
    view upper = reversed(is_lu ? lower : transposed(lower), order);
    for (int64_t j = 0; j < p->b.cols; j++) {
        view column = {at(view_of(&p->b), 0, j), PARTS, 0};
        real *x = column.data;
        if (tb_swaps_first(p))
            swap_in_column(x, p);
        conjugate_column_if(p->a.conjugate, column, order);
        substitute_contiguous(x, lower, p->a.unit, order);
        conjugate_column_if(!is_lu, column, order);
        substitute_contiguous(x + (order - 1) * PARTS, upper, is_lu && !p->a.unit, order);
        conjugate_column_if(p->a.conjugate == is_lu, column, order);
        if (tb_swaps_last(p))
            swap_in_column(x, p);
    }
}

/* The same by panels, each of which is packed once. Between the solves it is turned upside down. */
static void solve_factored(const tb_problem *p, cpu_scratch scratch) {
    int64_t order = p->b.rows;
    bool is_lu = p->a.region == TB_WHOLE;
    view b = view_of(&p->b);
    view lower = view_of(&p->a);
    view upper = reversed(is_lu ? lower : transposed(lower), order);
    vector *x = cpu_take(&scratch, order * PANEL_ROW_BYTES);
    divisor *storage = cpu_take(&scratch, 2 * order * (int64_t)sizeof(divisor));
    const divisor *down = find_divisors(storage, lower, order, p->a.unit, false);
    const divisor *up = find_divisors(storage + order, upper, order, is_lu && !p->a.unit, false);
    for (int64_t j = 0, count; j < p->b.cols; j += count) {
        int width = next_width(p->b.cols - j);
        count = tb_min(width * LANES, p->b.cols - j);
        pack(x, width, &(view){at(b, 0, j), b.down, b.across}, order, count);
        for (int64_t i = 0; tb_swaps_first(p) && i < order; i++)
            swap_panel_rows(x, width, i, tb_pivot_row(p, i));
        conjugate_panel_if(p->a.conjugate, x, width, order);
        substitute_panel(width, x, &lower, down, order);
        turn_panel_over(x, width, order);
        conjugate_panel_if(!is_lu, x, width, order);
        substitute_panel(width, x, &upper, up, order);
        conjugate_panel_if(p->a.conjugate == is_lu, x, width, order);
        for (int64_t i = order - 1; tb_swaps_last(p) && i >= 0; i--)
            swap_panel_rows(x, width, order - 1 - i, order - 1 - tb_pivot_row(p, i));
        unpack(&(view){at(b, order - 1, j), -b.down, b.across}, x, width, order, count);
    }
}

static void solve_system(const tb_problem *p, cpu_scratch scratch) {
    tb_problem factoring;
    tb_set_matrix(&factoring.b, p->a);
    tb_set_pivots(&factoring, p->pivots, p->pivots.count, false);
    factoring.info = (tb_info){p->info.base, p->info.offset};
    factoring.first_item = factoring.origin = 0;
    (p->operation == TB_LU_SYSTEM ? lu : cholesky)(&factoring, scratch);
    if (*tb_info_of(p))
        return;
    if (cpu_goes_by_columns(p))
        solve_factored_columns(p, scratch);
    else if (p->b.rows <= CPU_TINY && p->b.row_stride == 1)
        solve_factored_tiny(p, scratch);
    else
        solve_factored(p, scratch);
}

#endif
