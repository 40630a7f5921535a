#include "verify.h"

#include <math.h>

view view_of(const trial *t, const operand *o, int64_t index) {
    triblas_array array = triblas_strided(o->data, o->ld, o->stride);
    tb_matrix all = tb_matrix_of(array, t->flags.layout, o->rows, o->cols);
    return (view){t->shape.type, tb_host_item(all, index), true, true, STORED_DIAGONAL};
}

static view block_of(view m, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    m.stored = tb_block(m.stored, row, col, rows, cols);
    return m;
}

view matrix_of_system(view m) {
    return block_of(m, 0, 0, m.stored.rows, m.stored.rows);
}

view columns_of_system(view m) {
    return block_of(m, 0, m.stored.rows, m.stored.rows, m.stored.cols - m.stored.rows);
}

view triangle_of(view m, int uplo, int diag) {
    return (view){m.type, m.stored, uplo == TRIBLAS_LOWER, uplo == TRIBLAS_UPPER,
                  diag == TRIBLAS_UNIT ? UNIT_DIAGONAL : STORED_DIAGONAL};
}

view transposed(view m) {
    return (view){m.type, tb_transposed(m.stored), m.has_upper, m.has_lower, m.diagonal};
}

view adjoint(view m) {
    m.stored.conjugate = !m.stored.conjugate;
    return transposed(m);
}

view operated(view m, int trans) {
    return trans == TRIBLAS_NO_TRANS ? m : trans == TRIBLAS_TRANS ? transposed(m) : adjoint(m);
}

factors cholesky_factors(view m, int uplo) {
    view triangle = triangle_of(m, uplo, TRIBLAS_NON_UNIT);
    view lower = uplo == TRIBLAS_LOWER ? triangle : adjoint(triangle);
    return (factors){lower, adjoint(lower)};
}

factors lu_factors(view m, int trans) {
    int64_t steps = tb_min(m.stored.rows, m.stored.cols);
    view l = triangle_of(block_of(m, 0, 0, m.stored.rows, steps), TRIBLAS_LOWER, TRIBLAS_UNIT);
    view u = triangle_of(block_of(m, 0, 0, steps, m.stored.cols), TRIBLAS_UPPER, TRIBLAS_NON_UNIT);
    return trans == TRIBLAS_NO_TRANS ? (factors){l, u}
                                     : (factors){operated(u, trans), operated(l, trans)};
}

double complex element(const view *m, int64_t i, int64_t j) {
    triblas_scalar x =
        tb_read_scalar(m->type, tb_address(&m->stored, tb_element_size(m->type), i, j));
    return __builtin_complex(x.re, m->stored.conjugate ? -x.im : x.im);
}

static double complex diagonal_element(const view *m, int64_t i) {
    return m->diagonal == STORED_DIAGONAL ? element(m, i, i) : m->diagonal == UNIT_DIAGONAL;
}

double size_of(double complex x) {
    return fabs(creal(x)) + fabs(cimag(x));
}

double worse(double a, double b) {
    return isnan(a) || a > b ? a : b;
}

static vector zeros(int64_t length) {
    int64_t bytes = length * (int64_t)sizeof(entry);
    return (vector){memset(allocate_or_exit(bytes), 0, (size_t)bytes), length};
}

/* Errors in the columns add up at random, which the sizes allow for. */
vector probe(int64_t length) {
    vector v = zeros(length);
    uint64_t state = 5;
    for (int64_t i = 0; i < length; i++)
        v.at[i] = (entry){next_uniform(&state) < 0.5 ? -1 : 1, 1 / sqrt((double)length)};
    return v;
}

vector first_unit_vector(int64_t length) {
    vector v = zeros(length);
    v.at[0] = (entry){1, 1};
    return v;
}

/* Row i of m times x, over the columns from first to before end. */
static entry part_of_product(const view *m, int64_t i, const entry *x, int64_t first, int64_t end) {
    entry sum = {0};
    for (int64_t j = m->has_lower ? first : tb_max(first, i);
         j < (m->has_upper ? end : tb_min(end, i + 1)); j++) {
        double complex a = i == j ? diagonal_element(m, i) : element(m, i, j);
        sum.value += a * x[j].value;
        sum.size += size_of(a) * x[j].size;
    }
    return sum;
}

enum { BAND = 64, RUN = 8 };

typedef struct {
    view m;
    vector x, y;
} product;

static void add_band(void *context, int64_t band) {
    const product *job = context;
    int64_t top = band * BAND;
    int64_t bottom = tb_min(top + BAND, job->y.length);
    int64_t end = job->m.has_upper ? job->x.length : tb_min(bottom, job->x.length);
    /* In double, a long sum would lose more than the result under test has. */
    long double complex totals[BAND] = {0};
    for (int64_t left = job->m.has_lower ? 0 : top; left < end; left += RUN)
        for (int64_t i = top; i < bottom; i++) {
            entry part = part_of_product(&job->m, i, job->x.at, left, tb_min(left + RUN, end));
            totals[i - top] += part.value;
            job->y.at[i].size += part.size;
        }
    for (int64_t i = top; i < bottom; i++)
        job->y.at[i].value += (double complex)totals[i - top];
}

/* y += m·x */
static void add_product(view m, vector x, vector y) {
    for_each_task(x.length * y.length, tb_ceil_div(y.length, BAND), add_band, &(product){m, x, y});
}

vector times(view m, vector x) {
    vector y = zeros(m.stored.rows);
    add_product(m, x, y);
    free(x.at);
    return y;
}

vector product_times(factors f, vector x) {
    return times(f.left, times(f.right, x));
}

vector hermitian_times(view m, int uplo, vector x) {
    view triangle = triangle_of(m, uplo, TRIBLAS_NON_UNIT);
    view mirror = adjoint(triangle);
    mirror.diagonal = NO_DIAGONAL;
    vector y = zeros(x.length);
    add_product(triangle, x, y);
    add_product(mirror, x, y);
    free(x.at);
    return y;
}

/* In blocks, so that most of the work is in products, which run on all cores. */
vector solved(view triangle, vector x) {
    enum { BLOCK = 1024 };
    vector y = zeros(x.length);
    vector known = zeros(x.length);
    for (int64_t done = 0; done < x.length; done += BLOCK) {
        int64_t count = tb_min(BLOCK, x.length - done);
        int64_t first = triangle.has_lower ? done : x.length - done - count;
        int64_t earliest = triangle.has_lower ? 0 : first + count;
        view beside = block_of(triangle, first, earliest, count, done);
        add_product((view){beside.type, beside.stored, true, true, STORED_DIAGONAL},
                    (vector){y.at + earliest, done}, (vector){known.at + first, count});
        for (int64_t step = 0; step < count; step++) {
            int64_t i = first + (triangle.has_lower ? step : count - 1 - step);
            entry near = part_of_product(&triangle, i, y.at, first, first + count);
            y.at[i].value =
                (x.at[i].value - known.at[i].value - near.value) / diagonal_element(&triangle, i);
        }
    }
    free(known.at);
    free(x.at);
    return y;
}

vector swapped(vector x, const int64_t *pivots, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        entry held = x.at[i];
        x.at[i] = x.at[pivots[i]];
        x.at[pivots[i]] = held;
    }
    return x;
}

double one_norm(vector x) {
    double sum = 0;
    for (int64_t i = 0; i < x.length; i++)
        sum += cabs(x.at[i].value);
    free(x.at);
    return sum;
}

double relative_difference(vector found, vector expected) {
    double residual = 0;
    double size = 0;
    for (int64_t i = 0; i < found.length; i++) {
        residual = worse(residual, size_of(found.at[i].value - expected.at[i].value));
        size = worse(size, found.at[i].size);
    }
    free(found.at);
    free(expected.at);
    return residual / size;
}
