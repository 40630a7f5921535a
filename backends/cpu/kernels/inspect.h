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

TB_INLINE double magnitude_at(view t, bool unit, int64_t i, int64_t j) {
    return magnitude(lower_element(t, unit, i, j));
}

static double roundings_in_inverse(view t, view x, bool unit, int64_t order) {
    double most = 0;
    for (int64_t i = 0; i < order; i++)
        for (int64_t j = 0; j <= i; j++) {
            scalar residual = {i == j ? (real)1 : 0, 0};
            double bound = 0;
            for (int64_t k = j; k <= i; k++) {
                scalar left = lower_element(t, unit, i, k);
                scalar right = lower_element(x, unit, k, j);
                residual = minus_product(residual, left, right);
                bound += magnitude(left) * magnitude(right);
            }
            most = worse(most, TB_ROUNDINGS(magnitude(residual), bound));
        }
    return most;
}

/* The guard's growth, from the rows alone. */
static double growth_of_rows(tb_matrix block, tb_matrix inverse, bool unit) {
    view t = view_of(&block);
    view x = view_of(&inverse);
    double t_sums[CPU_BLOCK];
    double x_sums[CPU_BLOCK];
    double q = 0;
    for (int64_t i = 0; i < block.rows; i++) {
        double t_sum = magnitude_at(t, unit, i, i);
        double x_sum = magnitude_at(x, unit, i, i);
        double of_tx = 0;
        double of_xt = 0;
        bool is_fragile = false;
        for (int64_t k = 0; k < i; k++) {
            double in_t = magnitude(get(at(t, i, k)));
            double in_x = magnitude(get(at(x, i, k)));
            t_sum += in_t;
            x_sum += in_x;
            of_tx += in_t * x_sums[k];
            of_xt += in_x * t_sums[k];
            is_fragile |= TB_IS_FRAGILE(in_t, in_x);
        }
        t_sums[i] = t_sum;
        x_sums[i] = x_sum;
        double diagonal = magnitude_at(t, unit, i, i);
        of_tx += diagonal * x_sum;
        of_xt += magnitude_at(x, unit, i, i) * t_sum;
        q = worse(worse(q, TB_LEAST_GROWTH(is_fragile, diagonal)), worse(of_tx, of_xt));
    }
    return q;
}

/* The guard's verdict, or −1 for an inverse of the caller's that it refuses. */
static int judge(const tb_matrix *t, const tb_matrix *x, bool is_callers) {
    bool unit = t->unit;
    double of_columns =
        growth_of_rows(tb_reversed(tb_transposed(*t)), tb_reversed(tb_transposed(*x)), unit);
    double q = worse(growth_of_rows(*t, *x, unit), of_columns);
    double roundings = is_callers ? roundings_in_inverse(view_of(t), view_of(x), unit, t->rows) : 0;
    return is_callers && !TB_ACCEPTS(roundings, q) ? -1 : TB_VERDICT(q);
}

static bool is_finite(const tb_matrix *m) {
    view v = view_of(m);
    for (int64_t j = 0; j < m->cols; j++)
        for (int64_t i = m->region == TB_WHOLE ? 0 : j + m->unit; i < m->rows; i++)
            if (!isfinite(get(at(v, i, j)).re) || !isfinite(get(at(v, i, j)).im))
                return false;
    return true;
}

static void find_zero(const tb_problem *p, cpu_scratch scratch) {
    (void)scratch;
    *tb_info_of(p) = tb_first_zero_on_diagonal(p->type, &p->b);
}

#endif
