/* Kernels that look at a matrix and change nothing. */
#ifndef CPU_INSPECT_H
#define CPU_INSPECT_H

#include "guard.h"
#include "scalar.h"

TB_INLINE scalar lower_element(view t, bool unit, int64_t i, int64_t j) {
    return unit && i == j ? (scalar){1, 0} : get(at(t, i, j));
}

/* The larger, or a NaN. */
TB_INLINE double worse(double a, double b) {
    return isnan(a) || isgreater(a, b) ? a : b;
}

/* ‖t·x − I‖∞ */
static double residual_of(view t, view x, bool unit, int64_t order) {
    double norm = 0;
    for (int64_t i = 0; i < order; i++) {
        double row = 0;
        for (int64_t j = 0; j <= i; j++) {
            scalar sum = {i == j ? (real)1 : 0, 0};
            for (int64_t k = j; k <= i; k++)
                sum =
                    minus_product(sum, lower_element(t, unit, i, k), lower_element(x, unit, k, j));
            row += magnitude(sum);
        }
        norm = worse(norm, row);
    }
    return norm;
}

/* The row sums of |t|·|x| are |t| times the row sums of |x|. */
static int judge(const tb_matrix *block, const tb_matrix *inverse, bool unit, bool is_callers) {
    view t = view_of(block);
    view x = view_of(inverse);
    double sums[CPU_BLOCK];
    double q = 0;
    for (int64_t i = 0; i < block->rows; i++) {
        sums[i] = 0;
        for (int64_t k = 0; k <= i; k++)
            sums[i] += magnitude(lower_element(x, unit, i, k));
        double row = 0;
        for (int64_t k = 0; k <= i; k++)
            row += magnitude(lower_element(t, unit, i, k)) * sums[k];
        q = worse(q, row);
    }
    if (is_callers && !TB_ACCEPTS(residual_of(t, x, unit, block->rows), q, REAL_BYTES == 8))
        return -1;
    return TB_VERDICT(q, REAL_BYTES == 8);
}

static bool is_finite(const tb_matrix *m, tb_region region) {
    view v = view_of(m);
    for (int64_t j = 0; j < m->cols; j++)
        for (int64_t i = region == TB_WHOLE ? 0 : j + (region == TB_STRICTLY_LOWER); i < m->rows;
             i++)
            if (!isfinite(get(at(v, i, j)).re) || !isfinite(get(at(v, i, j)).im))
                return false;
    return true;
}

#endif
