#include "problems.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

operand master;
vector solution, weights;

static number random_number(void) {
    double re = (float)(drand48() - 0.5);
    return tb_is_complex(master.type) ? re + (float)(drand48() - 0.5) * I : re;
}

void make_problems(triblas_type type) {
    static number storage[LAST_ORDER * LAST_ORDER];
    master = (operand){type, LAST_ORDER, LAST_ORDER, LAST_ORDER, .data = (char *)storage};
    for (int j = 0; j < LAST_ORDER; j++) {
        solution.at[j] = 2 * random_number();
        weights.at[j] = 1 + random_number();
        for (int i = 0; i < LAST_ORDER; i++)
            put(&master, i, j, i == j ? 1.5 + random_number() : random_number() / 16);
    }
}

bool is_close(triblas_type type, number found, number expected) {
    double tolerance = 100 * (tb_is_double(type) ? DBL_EPSILON : FLT_EPSILON);
    return fabs(creal(found - expected)) + fabs(cimag(found - expected)) < tolerance;
}

int leading_dimension(const call *c, int rows) {
    int power = 2;
    while (power < 2 * rows)
        power *= 2;
    return c->has_power_of_two_ld ? power : rows + 1 + c->order % 3;
}

operand open_a(const call *c, char uplo) {
    operand a = {
        c->type, c->order, c->order, leading_dimension(c, c->order), uplo, .unit = c->diag == 'U'};
    open_operand(&a);
    for (int j = 0; j < a.cols; j++) {
        span rows = rows_in(&a, j);
        memcpy(address_in(&a, rows.first, j), address_in(&master, rows.first, j),
               (size_t)((rows.end - rows.first) * tb_element_size(a.type)));
    }
    return a;
}

vector times(const operand *t, bool transposes, bool conjugates, const vector *x) {
    vector y = t->unit ? *x : (vector){0};
    for (int j = 0; j < t->cols; j++)
        for (int i = rows_in(t, j).first, end = rows_in(t, j).end; i < end; i++) {
            number element = conjugates ? conj(get(t, i, j)) : get(t, i, j);
            y.at[transposes ? j : i] += element * x->at[transposes ? i : j];
        }
    return y;
}

operand open_b(const call *c, bool by_rows, int ld, const vector *first) {
    operand b = {c->type, by_rows ? c->columns : c->order, by_rows ? c->order : c->columns,
                 .ld = ld};
    open_operand(&b);
    for (int j = 0; j < b.cols; j++)
        for (int i = 0; i < b.rows; i++)
            put(&b, i, j, first->at[by_rows ? j : i] * weights.at[by_rows ? i : j]);
    return b;
}

operand open_columns(const call *c, const vector *first) {
    return open_b(c, false, leading_dimension(c, c->order), first);
}

bool close_solve(const operand *a, const operand *b, bool by_rows, number alpha) {
    bool is_right = true;
    for (int j = 0; j < b->cols; j++)
        for (int i = 0; i < b->rows; i++)
            is_right &=
                is_close(b->type, get(b, i, j),
                         alpha * solution.at[by_rows ? j : i] * weights.at[by_rows ? i : j]);
    return is_right && close_operand(b) && close_operand(a);
}

void *exactly(int count, int64_t size) {
    void *memory = calloc((size_t)count, (size_t)size);
    if (!memory)
        abort();
    return memory;
}

int *random_pivots(int order) {
    int *pivots = exactly(order, sizeof *pivots);
    for (int i = 0; i < order; i++)
        pivots[i] = i + 1 + (int)(lrand48() % (order - i));
    return pivots;
}

static void swap_rows(vector *x, const int *pivots, int order, bool forward) {
    for (int step = 0; step < order; step++) {
        int i = forward ? step : order - 1 - step;
        number held = x->at[i];
        x->at[i] = x->at[pivots[i] - 1];
        x->at[pivots[i] - 1] = held;
    }
}

/* The part of the factors that holds L, which has the unit diagonal, or U. */
static operand factor_in(operand factors, char uplo, bool unit) {
    int count = (int)tb_min(factors.rows, factors.cols);
    *(uplo == 'L' ? &factors.cols : &factors.rows) = count;
    factors.uplo = uplo;
    factors.unit = unit;
    return factors;
}

vector factors_applied(const operand *factors, bool by_rows, char trans, const int *pivots) {
    operand lower = factor_in(*factors, by_rows ? 'U' : 'L', true);
    operand upper = factor_in(*factors, by_rows ? 'L' : 'U', false);
    int count = (int)tb_min(factors->rows, factors->cols);
    bool transposes = trans != 'N';
    vector x = solution;
    if (transposes)
        swap_rows(&x, pivots, count, true);
    x = times(transposes ? &lower : &upper, transposes != by_rows, trans == 'C', &x);
    x = times(transposes ? &upper : &lower, transposes != by_rows, trans == 'C', &x);
    if (!transposes)
        swap_rows(&x, pivots, count, false);
    return x;
}

vector cholesky_applied(const operand *factor) {
    bool is_lower = factor->uplo == 'L';
    vector half = times(factor, is_lower, is_lower, &solution);
    return times(factor, !is_lower, !is_lower, &half);
}

bool are_close(const call *c, int count, const vector *found, const vector *expected) {
    bool all = true;
    for (int i = 0; i < count; i++)
        all &= is_close(c->type, found->at[i], expected->at[i]);
    return all;
}
