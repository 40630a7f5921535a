/* Inverses of the smallest orders, which are held in scalars from start to end. The methods are
 * those of the larger ones. */
#ifndef CPU_TINY_INVERSES_H
#define CPU_TINY_INVERSES_H

#include "tiny.h"

typedef element tiny_matrix[CPU_TINY][CPU_TINY];

/* Returns whether there is no zero on the diagonal. */
TB_INLINE bool check_diagonal(int order, const tb_problem *p) {
    view b = view_of(&p->b);
    int64_t info = 0;
    UNROLL
    for (int i = order - 1; i >= 0; i--) {
        int k = b.down < 0 ? order - 1 - i : i;
        if (RARELY(!p->b.unit && get(at(b, k, k)).re == 0 && get(at(b, k, k)).im == 0))
            info = i + 1;
    }
    *tb_info_of(p) = info;
    return info == 0;
}

/* The lower triangle of x = t⁻¹. */
TB_INLINE void invert_in_scalars(int order, tiny_matrix x, view t, bool unit) {
    UNROLL
    for (int i = 0; i < order; i++) {
        divisor d;
        set_divisor_to_invert(&d, unit ? one : at(t, i, i));
        UNROLL
        for (int j = 0; j <= i; j++) {
            element sum = element_of((scalar){i == j ? (real)1 : 0, 0});
            UNROLL
            for (int k = j; k < i; k++)
                sum = subtract_element(sum, get(at(t, i, k)), x[k][j]);
            x[i][j] = unit ? sum : divided(sum, &d);
        }
    }
}

TB_INLINE void invert_order(int order, const tb_problem *restrict p) {
    if (p->operation != TB_INVERT && !check_diagonal(order, p))
        return;
    view b = view_of(&p->b);
    tiny_matrix x;
    invert_in_scalars(order, x, b, p->b.unit);
    UNROLL
    for (int i = 0; i < order; i++)
        UNROLL
    for (int j = 0; j <= i; j++) {
        if (p->operation != TB_CHOLESKY_INVERT) {
            if (i != j || !p->b.unit)
                store_element(at(b, i, j), x[i][j]);
            continue;
        }
        element sum = {0};
        UNROLL
        for (int k = i; k < order; k++)
            sum = subtract_element(sum, negated(conjugate_if(true, scalar_of(x[k][i]))), x[k][j]);
        put(at(b, i, j), (scalar){scalar_of(sum).re, i == j ? 0 : scalar_of(sum).im});
    }
}

/* x has the columns of the inverse as its rows. */
TB_INLINE void lu_invert_order(int order, const tb_problem *restrict p) {
    if (!check_diagonal(order, p))
        return;
    view b = view_of(&p->b);
    tiny_matrix x = {0};
    invert_in_scalars(order, x, transposed(b), false);
    UNROLL
    for (int j = order - 2; j >= 0; j--)
        UNROLL
    for (int k = order - 1; k > j; k--)
        UNROLL
    for (int i = 0; i < order; i++)
        x[j][i] = subtract_element(x[j][i], get(at(b, k, j)), x[k][i]);
    UNROLL
    for (int j = 0; j < order; j++) {
        int64_t place = j;
        UNROLL
        for (int k = order - 1; k >= 0; k--) {
            int64_t other = p->pivots.count ? tb_pivot_row(p, k) : k;
            place = place == k ? other : place == other ? k : place;
        }
        UNROLL
        for (int i = 0; i < order; i++)
            store_element(at(b, i, place), x[j][i]);
    }
}

/* For trtri, potri and getri. */
static void invert_tiny(const tb_problem *p, cpu_scratch scratch) {
    (void)scratch;
    if (p->operation == TB_LU_INVERT)
        WITH_ORDER(p, lu_invert_order);
    else
        WITH_ORDER(p, invert_order);
}

#endif
