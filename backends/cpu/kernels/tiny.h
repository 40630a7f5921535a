/* Solves of the smallest orders, which go from b to registers and back with no panel between. */
#ifndef CPU_TINY_H
#define CPU_TINY_H

#include "tile.h"

typedef enum { BY_ROWS, DOWN_COLUMNS, UP_COLUMNS } b_layout;

/* Everything but cols is a constant, so x never leaves the registers. */
TB_INLINE void solve_vector(int order, b_layout layout, const tb_problem *p, const real *a,
                            const pivot *pivots, view b, int64_t cols) {
    vector x[CPU_TINY * PARTS];
    if (layout != BY_ROWS)
        b.down = layout == DOWN_COLUMNS ? PARTS : -PARTS;
    UNROLL
    for (int i = 0; i < order; i++)
        if (layout == BY_ROWS)
            pack_row(x + i * PARTS, 1, at(b, i, 0), cols);
        else if (i % ELEMENTS == 0)
            pack_square(x + i * PARTS, 1, from(b, i, 0), tb_min(ELEMENTS, order - i), cols);
    UNROLL
    for (int i = 0; i < order; i++) {
        scale_panel(x + i * PARTS, 1, 1, alpha_of(p));
        UNROLL
        for (int k = 0; k < i; k++)
            subtract_row(1, x + i * PARTS, a + (i * CPU_TINY + k) * PARTS, x + k * PARTS);
        if (!p->unit)
            divide_row(1, x + i * PARTS, pivots[i]);
    }
    UNROLL
    for (int i = 0; i < order; i++)
        if (layout == BY_ROWS)
            unpack_row(at(b, i, 0), x + i * PARTS, 1, cols, false);
        else if (i % ELEMENTS == 0)
            unpack_square(from(b, i, 0), x + i * PARTS, 1, tb_min(ELEMENTS, order - i), cols,
                          false);
}

TB_INLINE void solve_vectors(int order, b_layout layout, const tb_problem *p, const real *a,
                             const pivot *pivots, view b) {
    int64_t j = 0;
    for (; j + LANES <= p->b.cols; j += LANES)
        solve_vector(order, layout, p, a, pivots, from(b, 0, j), LANES);
    if (j < p->b.cols)
        solve_vector(order, layout, p, a, pivots, from(b, 0, j), p->b.cols - j);
}

TB_INLINE void solve_order(int order, const tb_problem *restrict p) {
    view given = view_of(&p->a);
    real a[CPU_TINY * CPU_TINY * PARTS];
    pivot pivots[CPU_TINY];
    UNROLL
    for (int i = 0; i < order; i++) {
        UNROLL
        for (int k = 0; k < i; k++)
            put(a + (i * CPU_TINY + k) * PARTS, conjugate_if(p->conjugate, get(at(given, i, k))));
        pivots[i] = p->unit ? (pivot){{1, 0}, 1}
                            : pivot_of(conjugate_if(p->conjugate, get(at(given, i, i))));
    }
    view b = view_of(&p->b);
    if (b.across == PARTS)
        solve_vectors(order, BY_ROWS, p, a, pivots, b);
    else if (b.down > 0)
        solve_vectors(order, DOWN_COLUMNS, p, a, pivots, b);
    else
        solve_vectors(order, UP_COLUMNS, p, a, pivots, b);
}

static void substitute_tiny(const tb_problem *p, cpu_scratch scratch) {
    (void)scratch;
    _Static_assert(CPU_TINY == 4, "one branch for each order");
    if (p->b.rows == 4)
        solve_order(4, p);
    else if (p->b.rows == 3)
        solve_order(3, p);
    else if (p->b.rows == 2)
        solve_order(2, p);
    else
        solve_order(1, p);
}

#endif
