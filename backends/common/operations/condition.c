/* c = an estimate of 1 / (‖A‖₁·‖A⁻¹‖₁), or 0 if that is out of range or NaN.
 *
 * If a is whole it holds LU's factors of A, and if Hermitian, Cholesky's. alpha is then ‖A‖₁. Any
 * other a is A itself. b is workspace: two columns in host memory, as a solve with a takes them. */
#include "engine.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

enum { MOST_COLUMNS_TRIED = 4 };

static double flops_per_element(const tb_problem *p) {
    return (double)p->b.rows * TB_TYPICAL_SOLVES * (tb_estimates_from_factors(p) ? 2 : 1) /
           (double)p->b.cols;
}

/* The two columns, in the order of memory. */
typedef struct {
    triblas_type type;
    int64_t n;
    char *data;
} vectors;

TB_INLINE triblas_scalar get(vectors v, int64_t i) {
    return tb_read_scalar(v.type, v.data + i * tb_element_size(v.type));
}

TB_INLINE void put(vectors v, int64_t i, double re, double im) {
    tb_write_scalar(v.type, v.data + i * tb_element_size(v.type), triblas_value(re, im));
}

TB_INLINE double modulus(triblas_scalar x) {
    double square = x.re * x.re + x.im * x.im;
    return x.im == 0 ? fabs(x.re) : isnormal(square) ? sqrt(square) : hypot(x.re, x.im);
}

TB_INLINE double norm_of(vectors v, int64_t column) {
    double sum = 0;
    for (int64_t i = 0; i < v.n; i++)
        sum += modulus(get(v, column * v.n + i));
    return sum;
}

static int64_t careful_place_of_largest(vectors v) {
    int64_t place = 0;
    double largest = 0;
    for (int64_t i = 0; i < v.n && !isnan(largest); i++) {
        double size = modulus(get(v, i));
        place = size <= largest ? place : i;
        largest = size <= largest ? largest : size;
    }
    return place;
}

/* The first such place, or that of a NaN. Squares spare the roots, if they stay in range. */
TB_INLINE int64_t place_of_largest(vectors v) {
    int64_t place = 0;
    double largest = 0;
    double sum = 0;
    for (int64_t i = 0; i < v.n; i++) {
        triblas_scalar x = get(v, i);
        double size = tb_is_complex(v.type) ? x.re * x.re + x.im * x.im : fabs(x.re);
        place = size > largest ? i : place;
        largest = size > largest ? size : largest;
        sum += size;
    }
    return isnormal(sum) && sum > DBL_MIN / DBL_EPSILON ? place : careful_place_of_largest(v);
}

/* Replaces the first column by its signs, at this size, and returns the norm that it had. The
 * second keeps a copy of real signs, to tell whether they repeat. */
TB_INLINE double take_signs(vectors v, double size, bool *repeat) {
    double norm = 0;
    bool had_them = !tb_is_complex(v.type);
    for (int64_t i = 0; i < v.n; i++) {
        triblas_scalar x = get(v, i);
        double length = modulus(x);
        norm += length;
        if (tb_is_complex(v.type)) {
            double scale = size / length;
            x = isnormal(scale) ? triblas_value(x.re * scale, x.im * scale)
                : length > 0    ? triblas_value(x.re / length * size, x.im / length * size)
                                : triblas_value(size, 0);
        } else {
            x.re = copysign(size, x.re == 0 ? -1 : x.re);
            had_them &= get(v, v.n + i).re == x.re;
            put(v, v.n + i, x.re, 0);
        }
        put(v, i, x.re, x.im);
    }
    *repeat = had_them;
    return norm;
}

typedef struct {
    tb_engine *engine;
    tb_problem plain, adjoint;
} solver;

static void solve(solver *s, tb_problem *p, int64_t columns) {
    p->b.cols = columns;
    tb_run_on(s->engine, p);
}

/* size·‖A⁻¹‖₁, from below, by Hager's method with Higham's safeguards (ACM TOMS 14, 1988). It
 * climbs from the mean of A⁻¹'s columns towards the largest, and tries an alternating vector too.
 */
TB_INLINE double climb(solver *s, vectors v, double size) {
    double mean = size / (double)v.n;
    double slope = mean / (double)tb_max(v.n - 1, 1);
    for (int64_t i = 0; i < v.n; i++) {
        put(v, i, mean, 0);
        put(v, v.n + i, (i % 2 ? -1 : 1) * (mean + slope * (double)i), 0);
    }
    solve(s, &s->plain, v.n > 1 ? 2 : 1);
    double alternating = v.n > 1 ? norm_of(v, 1) / 1.5 : 0;
    bool signs_repeat;
    double best = take_signs(v, size, &signs_repeat);
    for (int64_t tried = 0, last = 0; isfinite(best) && v.n > 1 && tried < MOST_COLUMNS_TRIED;
         tried++) {
        if (signs_repeat && tried > 0)
            break;
        solve(s, &s->adjoint, 1);
        int64_t j = place_of_largest(v);
        if (!isfinite(modulus(get(v, j))))
            return INFINITY;
        if (tried > 0 && modulus(get(v, last)) == modulus(get(v, j)))
            break;
        last = j;
        memset(v.data, 0, (size_t)(v.n * tb_element_size(v.type)));
        put(v, j, size, 0);
        solve(s, &s->plain, 1);
        double norm = take_signs(v, size, &signs_repeat);
        if (norm <= best)
            break;
        best = norm;
    }
    return isfinite(best + alternating) ? fmax(best, alternating) : INFINITY;
}

/* A constant type makes each element a single move. */
static double inverse_norm(solver *s, vectors v, double size) {
    switch (v.type) {
    case TRIBLAS_FLOAT:
        return climb(s, (vectors){TRIBLAS_FLOAT, v.n, v.data}, size);
    case TRIBLAS_DOUBLE:
        return climb(s, (vectors){TRIBLAS_DOUBLE, v.n, v.data}, size);
    case TRIBLAS_COMPLEX_FLOAT:
        return climb(s, (vectors){TRIBLAS_COMPLEX_FLOAT, v.n, v.data}, size);
    default:
        return climb(s, (vectors){TRIBLAS_COMPLEX_DOUBLE, v.n, v.data}, size);
    }
}

/* tb_triangle_step, in place: at the smallest orders, a copy takes as long as a solve. */
TB_INLINE void describe_step(tb_problem *step, const tb_problem *p, tb_operation operation,
                             tb_matrix a, tb_matrix b) {
    memset(step, 0, sizeof *step);
    step->operation = operation;
    step->type = p->type;
    step->method = p->method;
    step->threads = p->threads;
    step->alpha.re = 1;
    step->batch = 1;
    a.hermitian = false;
    a.conjugate &= tb_is_complex(p->type);
    tb_set_matrix(&step->a, a);
    tb_set_matrix(&step->b, b);
}

static void describe_solves(solver *s, const tb_problem *p) {
    tb_operation operation = p->a.region == TB_WHOLE ? TB_LU_SOLVE
                             : p->a.hermitian        ? TB_CHOLESKY_SOLVE
                                                     : TB_SOLVE;
    describe_step(&s->plain, p, operation, p->a, p->b);
    if (operation == TB_SOLVE) {
        describe_step(&s->adjoint, p, operation, tb_reversed(tb_adjoint(p->a)),
                      tb_rows_reversed(p->b));
    } else if (operation == TB_LU_SOLVE) {
        describe_step(&s->adjoint, p, operation, tb_adjoint(p->a), p->b);
        s->adjoint.a.unit = !p->a.unit;
    } else {
        describe_step(&s->adjoint, p, operation, p->a, p->b);
    }
}

static double triangle_norm(tb_engine *engine, const tb_problem *p, vectors v) {
    tb_problem sums;
    describe_step(&sums, p, TB_COLUMN_SUMS, p->a, tb_dense(v.data, 0, 1, v.n));
    tb_run_on(engine, &sums);
    return get(v, place_of_largest(v)).re;
}

static double power_of_two_near(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits &= UINT64_MAX << (DBL_MANT_DIG - 1);
    double power;
    memcpy(&power, &bits, sizeof power);
    return isnormal(x) ? power : ldexp(1, ilogb(x));
}

/* Vectors of size √‖A‖ leave the most room on both sides. If that overflows, the condition number
 * is huge, and vectors that are no larger than 1 or than ‖A‖ reach the end of the range. */
static double reciprocal_condition(tb_engine *engine, const tb_problem *p) {
    vectors v = {p->type, p->b.rows, (char *)p->b.base};
    double norm = tb_estimates_from_factors(p) ? p->alpha.re : triangle_norm(engine, p, v);
    if (norm == 0 || !isfinite(norm))
        return 0;
    solver s;
    s.engine = engine;
    describe_solves(&s, p);
    double size = power_of_two_near(sqrt(norm));
    double found = inverse_norm(&s, v, size);
    if (isinf(found)) {
        size = power_of_two_near(fmin(norm, 1)) / power_of_two_near(4 * (double)v.n);
        found = inverse_norm(&s, v, size);
    }
    return found > 0 ? size / norm / found : 0;
}

/* An overflow is an answer here, so it neither traps nor leaves a flag. */
static void estimate(tb_engine *engine, const tb_problem *p) {
    const int watched = FE_ALL_EXCEPT & ~FE_INEXACT;
    int raised = fetestexcept(watched);
    int traps = fegetexcept();
    if (traps > 0)
        fedisableexcept(traps);
    tb_write_scalar(p->type, (void *)p->c.base, triblas_value(reciprocal_condition(engine, p), 0));
    int ours = fetestexcept(watched) & ~raised;
    if (ours)
        feclearexcept(ours);
    if (traps > 0)
        feenableexcept(traps);
}

static bool is_plain_number(const tb_problem *p) {
    triblas_scalar x = tb_read_scalar(p->type, tb_address(&p->a, tb_element_size(p->type), 0, 0));
    return isnormal(x.re) && isfinite(x.im);
}

/* A triangle of order 1 is perfectly conditioned, if it has an inverse. */
static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    bool is_number = p->b.rows == 1 && !tb_estimates_from_factors(p);
    if (is_number && (p->a.unit || is_plain_number(p)))
        tb_write_scalar(p->type, (void *)p->c.base, triblas_value(1, 0));
    else
        estimate(engine, p);
    return TB_DONE;
}

const tb_definition tb_condition_definition = {
    {.a = TB_READ, .c = TB_WRITTEN},
    /* solves */ 0,
    TB_HOST_ONLY,
    flops_per_element,
    /* some_columns */ NULL,
    /* resume */ NULL,
    split,
};
