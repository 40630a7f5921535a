/* Checks a result in O(n²), by applying both sides of its equation to one random vector. */
#include "factored.h"
#include "operation.h"
#include "process/pool.h"
#include "trial.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

/* A value, and the size that rounding errors in it are measured against. */
typedef struct {
    double complex value;
    double size;
} entry;

static tb_problem problem_of(const trial *t, const void *b) {
    const shape *s = &t->shape;
    tb_flags f = t->flags;
    triblas_scalar one = triblas_value(1, 0);
    triblas_array as = triblas_strided(t->a, t->lda, t->a_stride);
    triblas_array bs = triblas_strided(b, t->ldb, t->b_stride);
    triblas_array x = triblas_strided(t->a, 1, t->a_stride);
    triblas_array y = {t->a, s->order, 1, t->a_stride, NULL};
    tb_problem p = {0};
    if (s->routine == POTRS) {
        f.trans = f.uplo == TRIBLAS_UPPER ? TRIBLAS_CONJ_TRANS : TRIBLAS_NO_TRANS;
        f.diag = TRIBLAS_NON_UNIT;
    } else if (s->routine == GETRS) {
        f.uplo = f.trans == TRIBLAS_NO_TRANS ? TRIBLAS_LOWER : TRIBLAS_UPPER;
        f.diag = f.trans == TRIBLAS_NO_TRANS ? TRIBLAS_UNIT : TRIBLAS_NON_UNIT;
    }
    if (s->routine == TRSV)
        tb_describe_trsv(&p, s->type, f, s->order, as, bs);
    else if (s->routine == TRTRI)
        tb_describe_trtri(&p, s->type, f.layout, f.uplo, f.diag, s->order, bs);
    else if (s->routine == SYR2 || s->routine == HER2)
        tb_describe_rank2(&p, s->routine == HER2, s->type, f.layout, f.uplo, s->order, one, x, y,
                          bs);
    else
        tb_describe_trsm(&p, s->type, f, t->m, t->n, one, as, bs);
    if (s->routine == POTRS || s->routine == GETRS)
        p.operation = s->routine == POTRS ? TB_CHOLESKY_SOLVE : TB_LU_SOLVE;
    if (s->routine == GETRS)
        p.a.region = TB_WHOLE;
    p.batch = s->batch;
    return p;
}

double trial_flops(const trial *t) {
    tb_problem p = problem_of(t, t->b);
    return tb_flops(&p);
}

TB_INLINE double complex element(const tb_problem *p, const tb_matrix *m, int64_t i, int64_t j) {
    triblas_scalar x = tb_read_scalar(p->type, tb_address(m, tb_element_size(p->type), i, j));
    return x.re + x.im * I;
}

TB_INLINE double size_of(double complex x) {
    return fabs(creal(x)) + fabs(cimag(x));
}

enum { BAND = 256, RUN = 8 };

typedef struct {
    const tb_problem *p;
    const tb_matrix *m;
    tb_region region;
    const entry *x;
    entry *y;
} product;

static void multiply_band(void *context, int64_t band) {
    const product *job = context;
    const tb_matrix *m = job->m;
    int64_t top = band * BAND;
    int64_t end = tb_min(top + BAND, m->rows);
    for (int64_t i = top; i < end; i++)
        job->y[i] = job->region == TB_STRICTLY_LOWER ? job->x[i] : (entry){0};
    int64_t cols = job->region == TB_WHOLE ? m->cols : end;
    /* In double, a long sum would lose more than the result under test has. */
    long double complex totals[BAND] = {0};
    for (int64_t left = 0; left < cols; left += RUN)
        for (int64_t i = top; i < end; i++) {
            int64_t last = job->region == TB_WHOLE ? cols : i + (job->region == TB_LOWER);
            entry part = {0};
            for (int64_t j = left; j < tb_min(left + RUN, last); j++) {
                double complex a = element(job->p, m, i, j);
                part.value += (m->conjugate ? conj(a) : a) * job->x[j].value;
                part.size += size_of(a) * job->x[j].size;
            }
            totals[i - top] += part.value;
            job->y[i].size += part.size;
        }
    for (int64_t i = top; i < end; i++)
        job->y[i].value += (double complex)totals[i - top];
}

/* Returns m·x, with ones on the diagonal of a strictly lower region. Frees x. */
static entry *multiply(const tb_problem *p, const tb_matrix *m, entry *x) {
    product job = {p, m, tb_stored_region(m), x, allocate_or_exit(m->rows * (int64_t)sizeof *x)};
    int threads = m->rows * m->cols > 1 << 22 ? core_count() : 1;
    tb_parallel_for(threads, tb_ceil_div(m->rows, BAND), multiply_band, &job);
    free(x);
    return job.y;
}

/* Errors in the columns add up at random, which the sizes allow for. */
static entry *random_vector(int64_t length) {
    entry *v = allocate_or_exit(length * (int64_t)sizeof *v);
    uint64_t state = 5;
    for (int64_t i = 0; i < length; i++)
        v[i] = (entry){next_uniform(&state) < 0.5 ? -1 : 1, 1 / sqrt((double)length)};
    return v;
}

static void swap(entry *v, int64_t i, int64_t j) {
    entry held = v[i];
    v[i] = v[j];
    v[j] = held;
}

static entry *reversed(entry *v, int64_t length) {
    for (int64_t i = 0; i < length / 2; i++)
        swap(v, i, length - 1 - i);
    return v;
}

static double worse(double a, double b) {
    return isnan(a) || a > b ? a : b;
}

static double solve_error(const trial *t, const tb_problem *before, const tb_problem *after) {
    int64_t order = after->b.rows;
    tb_problem p = *after;
    entry *found = multiply(&p, &p.b, random_vector(p.b.cols));
    entry *expected = random_vector(p.b.cols);
    if (p.operation == TB_INVERT)
        p.a = before->b;
    else
        expected = multiply(&p, &before->b, expected);
    for (int64_t i = 0; p.operation == TB_LU_SOLVE && i < order; i++)
        swap(p.a.unit ? expected : found, i, t->pivots[i] - 1);
    if (p.operation == TB_LU_SOLVE || p.operation == TB_CHOLESKY_SOLVE) {
        tb_problem solves[2];
        tb_two_solves(&p, solves);
        found = reversed(multiply(&p, &solves[1].a, reversed(found, order)), order);
        p = solves[0];
    }
    found = multiply(&p, &p.a, found);
    double residual = 0;
    double size = 0;
    for (int64_t i = 0; i < order; i++) {
        residual = worse(residual, size_of(found[i].value - expected[i].value));
        size = worse(size, found[i].size);
    }
    free(found);
    free(expected);
    return residual / size;
}

static double rank2_error(const tb_problem *before, const tb_problem *p) {
    bool is_hermitian = p->b.hermitian;
    double error = 0;
    for (int64_t j = 0; j < p->b.cols; j++) {
        double complex xj = element(p, &p->a, j, 0);
        double complex yj = element(p, &p->c, j, 0);
        for (int64_t i = j; i < p->b.rows; i++) {
            double complex added = element(p, &p->a, i, 0) * (is_hermitian ? conj(yj) : yj) +
                                   element(p, &p->c, i, 0) * (is_hermitian ? conj(xj) : xj);
            double complex sum =
                element(p, &before->b, i, j) + (p->a.conjugate ? conj(added) : added);
            sum = is_hermitian && i == j ? creal(sum) : sum;
            error = worse(error, size_of(element(p, &p->b, i, j) - sum) / 4);
        }
    }
    return error;
}

double trial_error(const trial *t, const void *result) {
    tb_problem all_before = problem_of(t, t->b);
    tb_problem all_after = problem_of(t, result);
    double error = 0;
    for (int64_t item = 0; item < t->shape.batch; item++) {
        tb_problem before = tb_host_problem(&all_before, item);
        tb_problem after = tb_host_problem(&all_after, item);
        error = worse(error, after.operation == TB_RANK2 ? rank2_error(&before, &after)
                                                         : solve_error(t, &before, &after));
    }
    return error / (tb_is_double(t->shape.type) ? 0x1p-53 : 0x1p-24);
}
