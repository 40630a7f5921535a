/* LU of the smallest orders, which is held in scalars from start to end. */
#ifndef CPU_TINY_LU_H
#define CPU_TINY_LU_H

#include "pivoting.h"
#include "tiny.h"

TB_INLINE void swap_elements(real *one, real *other) {
    char held[ELEMENT_BYTES];
    memcpy(held, one, ELEMENT_BYTES);
    memmove(one, other, ELEMENT_BYTES);
    memcpy(other, held, ELEMENT_BYTES);
}

TB_INLINE void swap_held_rows(int held, element *one, element *other) {
    UNROLL
    for (int k = 0; k < held; k++) {
        element first = one[k];
        one[k] = other[k];
        other[k] = first;
    }
}

/* The order is held, or one less. Then the last row and column are zeros. */
TB_INLINE void lu_in_scalars(int held, const tb_problem *restrict p) {
    int order = held <= CPU_TINY || p->b.rows == held ? held : held - 1;
    view home = view_of(&p->b);
    element a[CPU_SCALAR_ORDER][CPU_SCALAR_ORDER];
    UNROLL
    for (int i = 0; i < held; i++)
        UNROLL
    for (int k = 0; k < held; k++)
        a[i][k] = i < order && k < order ? load_element(at(home, i, k)) : (element){0};
    UNROLL
    for (int j = 0; j < held; j++) {
        if (j == order)
            return;
        candidate best = {0, j};
        UNROLL
        for (int i = j; i < held; i++)
            best = i < order ? better(best, scalar_of(a[i][j]), i) : best;
        tb_set_pivot_row(p, j, best.row);
        UNROLL
        for (int i = j + 1; i < held; i++)
            if (best.row == i)
                swap_held_rows(held, a[i], a[j]);
        UNROLL
        for (int k = 0; k < held; k++)
            if (k < order)
                store_element(at(home, j, k), a[j][k]);
        if (best.size == 0) {
            note_zero_pivot(p, j);
            continue;
        }
        divisor d = divisor_for_elements(a[j][j]);
        UNROLL
        for (int i = j + 1; i < held; i++) {
            a[i][j] = divided(a[i][j], &d);
            UNROLL
            for (int k = j + 1; k < held; k++)
                a[i][k] = subtract_element(a[i][k], scalar_of(a[i][j]), a[j][k]);
        }
    }
}

TB_INLINE void tiny_lu(const tb_problem *p) {
    if (p->b.rows <= CPU_TINY)
        WITH_ORDER(p, lu_in_scalars);
    else if (p->b.rows <= 6)
        lu_in_scalars(6, p);
    else
        lu_in_scalars(CPU_SCALAR_ORDER, p);
}

/* For one that is not square, in its place. */
__attribute__((noinline)) static void oblong_lu(const tb_problem *restrict p) {
    view a = view_of(&p->b);
    for (int64_t j = 0; j < p->pivots.count; j++) {
        candidate best = {0, j};
        for (int64_t i = j; i < p->b.rows; i++)
            best = better(best, get(at(a, i, j)), i);
        tb_set_pivot_row(p, j, best.row);
        if (best.size == 0)
            note_zero_pivot(p, j);
        if (best.size == 0 || j + 1 == p->b.rows)
            continue;
        divisor d = divisor_for_elements(load_element(at(a, best.row, j)));
        for (int64_t k = 0; k < p->b.cols; k++)
            swap_elements(at(a, j, k), at(a, best.row, k));
        for (int64_t i = j + 1; i < p->b.rows; i++) {
            element l = divided(load_element(at(a, i, j)), &d);
            store_element(at(a, i, j), l);
            for (int64_t k = j + 1; k < p->b.cols; k++)
                store_element(at(a, i, k), subtract_element(load_element(at(a, i, k)), scalar_of(l),
                                                            load_element(at(a, j, k))));
        }
    }
}

#endif
