/* Solves of the smallest orders, which go from b to registers and back with no panel between. */
#ifndef CPU_TINY_H
#define CPU_TINY_H

#include "factored.h"
#include "tile.h"

/* The last is for the two solves with a factorisation, whose b is always column-major. */
typedef enum { BY_ROWS, DOWN_COLUMNS, UP_COLUMNS, DOWN_AND_UP } b_layout;

typedef struct {
    real below[CPU_TINY * CPU_TINY * PARTS];
    divisor divisors[CPU_TINY];
    bool unit;
} tiny_triangle;

TB_INLINE void read_triangle(int order, tiny_triangle *t, const tb_problem *p) {
    view a = view_of(&p->a);
    t->unit = p->a.unit;
    UNROLL
    for (int i = 0; i < order; i++) {
        UNROLL
        for (int k = 0; k < i; k++)
            put(t->below + (i * CPU_TINY + k) * PARTS,
                conjugate_if(p->a.conjugate, get(at(a, i, k))));
        if (p->a.unit)
            set_divisor(&t->divisors[i], load_element(one), false);
        else
            set_divisor(&t->divisors[i], load_element(at(a, i, i)), p->a.conjugate);
    }
}

/* Row i is at x + i·step. */
TB_INLINE void substitute_vector(int order, vector *x, int step, const tiny_triangle *t) {
    UNROLL
    for (int i = 0; i < order; i++) {
        UNROLL
        for (int k = 0; k < i; k++)
            subtract_row(1, x + i * step, t->below + (i * CPU_TINY + k) * PARTS, x + k * step);
        if (!t->unit)
            divide_row(1, x + i * step, &t->divisors[i]);
    }
}

TB_INLINE void swap_vector_rows(int order, vector *x, const tb_problem *p, bool forward) {
    UNROLL
    for (int step = 0; step < order; step++) {
        int i = forward ? step : order - 1 - step;
        int64_t other = tb_pivot_row(p, i);
        UNROLL
        for (int k = 0; k < order; k++)
            if (k != i && k == other) {
                vector held[PARTS];
                store_row(1, held, x + i * PARTS);
                store_row(1, x + i * PARTS, x + k * PARTS);
                store_row(1, x + k * PARTS, held);
            }
    }
}

/* Everything but cols is a constant, so x never leaves the registers. */
TB_INLINE void solve_vector(int order, b_layout layout, const tb_problem *p, const tiny_triangle *t,
                            view b, int64_t cols) {
    vector x[CPU_TINY * PARTS];
    bool by_rows = layout == BY_ROWS || (order == 1 && layout == DOWN_AND_UP && b.across == PARTS);
    if (layout != BY_ROWS)
        b.down = layout == UP_COLUMNS ? -PARTS : PARTS;
    UNROLL
    for (int i = 0; i < order; i++)
        if (by_rows)
            pack_row(x + i * PARTS, 1, at(b, i, 0), cols);
        else if (i % ELEMENTS == 0)
            pack_square(x + i * PARTS, 1, from(b, i, 0), tb_min(ELEMENTS, order - i), cols);
    if (layout == DOWN_AND_UP) {
        if (tb_swaps_first(p))
            swap_vector_rows(order, x, p, true);
        substitute_vector(order, x, PARTS, t);
        substitute_vector(order, x + (order - 1) * PARTS, -PARTS, t + 1);
        if (tb_swaps_last(p))
            swap_vector_rows(order, x, p, false);
    } else {
        UNROLL
        for (int i = 0; i < order; i++)
            scale_panel(x + i * PARTS, 1, 1, alpha_of(p));
        substitute_vector(order, x, PARTS, t);
    }
    UNROLL
    for (int i = 0; i < order; i++)
        if (by_rows)
            unpack_row(at(b, i, 0), x + i * PARTS, 1, cols);
        else if (i % ELEMENTS == 0)
            unpack_square(from(b, i, 0), x + i * PARTS, 1, tb_min(ELEMENTS, order - i), cols);
}

TB_INLINE void solve_vectors(int order, b_layout layout, const tb_problem *p,
                             const tiny_triangle *t) {
    view b = view_of(&p->b);
    int64_t j = 0;
    for (; j + LANES <= p->b.cols; j += LANES)
        solve_vector(order, layout, p, t, from(b, 0, j), LANES);
    if (j < p->b.cols)
        solve_vector(order, layout, p, t, from(b, 0, j), p->b.cols - j);
}

TB_INLINE void solve_order(int order, const tb_problem *restrict p) {
    tiny_triangle t;
    read_triangle(order, &t, p);
    if (p->b.col_stride == 1)
        solve_vectors(order, BY_ROWS, p, &t);
    else if (p->b.row_stride > 0)
        solve_vectors(order, DOWN_COLUMNS, p, &t);
    else
        solve_vectors(order, UP_COLUMNS, p, &t);
}

TB_INLINE void solve_factored_order(int order, const tb_problem *restrict p) {
    tb_problem solves[2];
    tb_two_solves(p, solves);
    tiny_triangle t[2];
    read_triangle(order, &t[0], &solves[0]);
    read_triangle(order, &t[1], &solves[1]);
    solve_vectors(order, DOWN_AND_UP, p, t);
}

_Static_assert(CPU_TINY == 4, "one branch for each order");
#define WITH_ORDER(p, function)                                                                    \
    ((p)->b.rows == 4   ? function(4, p)                                                           \
     : (p)->b.rows == 3 ? function(3, p)                                                           \
     : (p)->b.rows == 2 ? function(2, p)                                                           \
                        : function(1, p))

static void substitute_tiny(const tb_problem *p, cpu_scratch scratch) {
    (void)scratch;
    WITH_ORDER(p, solve_order);
}

static void solve_factored_tiny(const tb_problem *p, cpu_scratch scratch) {
    (void)scratch;
    WITH_ORDER(p, solve_factored_order);
}

#endif
