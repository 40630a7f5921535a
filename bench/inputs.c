#include "inputs.h"

#include <math.h>

enum { FILL_CHUNK = 1 << 18 };

typedef struct {
    char *memory;
    bool is_double;
    int64_t reals;
    double scale;
    uint64_t seed;
} filling;

static void fill_chunk(void *context, int64_t chunk) {
    const filling *f = context;
    uint64_t state = f->seed << 40 | (uint64_t)chunk;
    for (int64_t i = chunk * FILL_CHUNK; i < tb_min(f->reals, (chunk + 1) * FILL_CHUNK); i++) {
        double value = (2 * next_uniform(&state) - 1) * f->scale;
        if (f->is_double)
            ((double *)f->memory)[i] = value;
        else
            ((float *)f->memory)[i] = (float)value;
    }
}

/* Gives an operand its memory, padding and all. */
static operand filled(const shape *s, operand o, double scale, uint64_t seed) {
    o.used = o.rows * o.cols;
    o.bytes = o.stride * s->batch * tb_element_size(s->type);
    o.data = allocate_or_exit(o.bytes);
    bool is_double = tb_is_double(s->type);
    filling f = {o.data, is_double, o.bytes / (is_double ? 8 : 4), scale, seed};
    for_each_task(f.reals, tb_ceil_div(f.reals, FILL_CHUNK), fill_chunk, &f);
    return o;
}

static operand laid_out(const shape *s, int64_t rows, int64_t cols) {
    int64_t ld = (s->by_rows ? cols : rows) + s->pad;
    return (operand){
        .rows = rows, .cols = cols, .ld = ld, .stride = ld * (s->by_rows ? rows : cols)};
}

operand random_matrix(const trial *t, int64_t rows, int64_t cols) {
    return filled(&t->shape, laid_out(&t->shape, rows, cols), 1, 3);
}

operand random_vectors(const trial *t, int64_t count) {
    int64_t length = count * t->shape.order;
    return filled(&t->shape, (operand){.rows = length, .cols = 1, .ld = 1, .stride = length}, 1, 2);
}

void set_element(const trial *t, const operand *o, int64_t item, int64_t i, int64_t j,
                 double value) {
    int64_t index = item * o->stride + (t->shape.by_rows ? i * o->ld + j : i + j * o->ld);
    tb_write_scalar(t->shape.type, o->data + index * tb_element_size(t->shape.type),
                    triblas_value(value, 0));
}

/* The part off the diagonal has a 2-norm under 1, and the diagonal is 1 or more. */
static operand near_diagonal(const trial *t, int64_t more_columns) {
    const shape *s = &t->shape;
    operand o =
        filled(s, laid_out(s, s->order, s->order + more_columns), 0.5 / sqrt((double)s->order), 1);
    for (int64_t item = 0; item < s->batch; item++)
        for (int64_t i = 0; i < s->order; i++)
            set_element(t, &o, item, i, i, 1 + (double)(i % 7) / 9);
    return o;
}

operand random_factors(const trial *t) {
    const shape *s = &t->shape;
    if (!s->on_lu_factors)
        return near_diagonal(t, 0);
    operand o = filled(s, laid_out(s, s->order, s->order), 0.5 / sqrt((double)s->order), 1);
    for (int64_t item = 0; item < s->batch; item++)
        t->factorise(s->type, s->order, o.data + item * o.stride * tb_element_size(s->type), o.ld);
    return o;
}

operand random_triangle(const trial *t) {
    const shape *s = &t->shape;
    operand o = random_factors(t);
    bool holds_l = s->on_lu_factors && (s->flags[UPLO] == 'L') != s->by_rows;
    for (int64_t item = 0; holds_l && item < s->batch; item++)
        for (int64_t i = 0; i < s->order; i++)
            set_element(t, &o, item, i, i, 1);
    o.used = triangle_size(s->order);
    return o;
}

enum { DIMENSIONS = 3 };

typedef struct {
    const trial *trial;
    const operand *matrix;
    double (*points)[DIMENSIONS];
} covariance;

/* A squared exponential, with enough noise on the diagonal for the precision. */
static void fill_covariances(void *context, int64_t line) {
    const double length_scale = 0.3;
    const covariance *c = context;
    const shape *s = &c->trial->shape;
    double noise = tb_is_double(s->type) ? 1e-6 : 1e-1;
    int64_t item = line / s->order;
    int64_t j = line % s->order;
    for (int64_t i = 0; i < s->order; i++) {
        double squares = 0;
        for (int d = 0; d < DIMENSIONS; d++) {
            double step = (c->points[item * s->order + i][d] - c->points[line][d]) / length_scale;
            squares += step * step;
        }
        set_element(c->trial, c->matrix, item, i, j, exp(-squares / 2) + (i == j ? noise : 0));
    }
}

static void set_to_gaussian_process(const trial *t, const operand *o) {
    int64_t lines = t->shape.order * t->shape.batch;
    covariance c = {t, o, allocate_or_exit(lines * (int64_t)sizeof *c.points)};
    uint64_t state = 6;
    for (int64_t i = 0; i < lines; i++)
        for (int d = 0; d < DIMENSIONS; d++)
            c.points[i][d] = next_uniform(&state);
    for_each_task(lines * t->shape.order, lines, fill_covariances, &c);
    free(c.points);
}

operand random_definite(const trial *t, int64_t more_columns) {
    operand o = near_diagonal(t, more_columns);
    if (t->shape.on_gaussian_process)
        set_to_gaussian_process(t, &o);
    o.used = triangle_size(o.rows) + o.rows * more_columns;
    return o;
}
