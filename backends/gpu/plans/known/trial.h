/* One run of a kernel on a known problem: its operands, their trip to the device, and the answer.
 */
#ifndef GPU_KNOWN_TRIAL_H
#define GPU_KNOWN_TRIAL_H

#include "plans/launch.h"

#include <complex.h>
#include <math.h>

/* a, b and c each lie in a square that holds two of the largest blocks and a ragged one, and keeps
 * chunks aligned. */
enum { RAGGED = 11, SIDE = 140, SQUARE = SIDE * SIDE };
enum { A, B, C, OPERANDS };

typedef double complex square[SIDE][SIDE];

/* Each kernel runs twice. The first run has its matrices by columns, and conjugates. The second
 * has them by rows and backwards, with a unit diagonal and an alpha that is not 1. */
typedef struct {
    tb_context context; /* its own, to stay clear of whatever the caller has queued */
    gpu_kernel kernel;
    gpu_geometry tile;
    bool is_second, unit, conjugates_a, conjugates_c;
    tb_problem p;
    tb_report *report;
    /* The operands as the kernel should understand them, and what b must hold afterwards. */
    square a, b, c, answer;
    char memory[sizeof(square[OPERANDS])]; /* the host's copy of the squares on the device */
} trial;

static void *host_address(const trial *t, tb_matrix m, int64_t i, int64_t j) {
    m.base = t->memory;
    m.offset -= GPU_HEADER_BYTES / tb_element_size(t->p.type);
    return tb_address(&m, tb_element_size(t->p.type), i, j);
}

static void put(const trial *t, tb_matrix m, int64_t i, int64_t j, double complex x) {
    tb_write_scalar(t->p.type, host_address(t, m, i, j), triblas_value(creal(x), cimag(x)));
}

/* To within some hundred roundings of size. */
static bool holds(const trial *t, tb_matrix m, int64_t i, int64_t j, double complex x,
                  double size) {
    triblas_scalar found = tb_read_scalar(t->p.type, host_address(t, m, i, j));
    double error = fabs(found.re - creal(x)) + fabs(found.im - cimag(x));
    return error <= size * (tb_is_double(t->p.type) ? 1e-13 : 2e-5);
}

static tb_matrix by_columns(const trial *t, int operand, int64_t rows, int64_t cols) {
    int64_t offset = GPU_HEADER_BYTES / tb_element_size(t->p.type) + operand * SQUARE;
    return tb_block(tb_dense(t->context.reserve, offset, SIDE, SIDE), 0, 0, rows, cols);
}

/* The huge updates copy whole chunks, so no plan gives them a matrix that lies backwards. */
static tb_matrix placed(const trial *t, int operand, int64_t rows, int64_t cols) {
    if (!t->is_second)
        return by_columns(t, operand, rows, cols);
    tb_matrix m = tb_transposed(by_columns(t, operand, cols, rows));
    return gpu_copies_chunks(t->kernel) ? m : tb_reversed(m);
}

static void store(const trial *t, tb_matrix m, square values, tb_region region, bool conjugate) {
    for (int64_t i = 0; i < m.rows; i++)
        for (int64_t j = 0; j < (region == TB_WHOLE ? m.cols : i + (region == TB_LOWER)); j++)
            put(t, m, i, j, conjugate ? conj(values[i][j]) : values[i][j]);
}

static int64_t device_bytes(const trial *t) {
    return OPERANDS * SQUARE * tb_element_size(t->p.type);
}

static tb_region triangle_of(const trial *t) {
    return t->unit ? TB_STRICTLY_LOWER : TB_LOWER;
}

static void upload(trial *t, tb_region region_of_a) {
    if (region_of_a != TB_WHOLE)
        t->p.a = tb_lower(t->p.a, t->unit);
    t->p.a.conjugate = t->conjugates_a;
    t->p.c.conjugate = t->conjugates_c;
    store(t, t->p.a, t->a, region_of_a, t->conjugates_a);
    store(t, t->p.b, t->b, TB_WHOLE, false);
    store(t, t->p.c, t->c, TB_WHOLE, t->conjugates_c);
    gpu_upload(t->context.queue, t->context.reserve, GPU_HEADER_BYTES, t->memory, device_bytes(t),
               t->report);
}

static void download(trial *t) {
    gpu_download(t->context.queue, t->memory, t->context.reserve, GPU_HEADER_BYTES, device_bytes(t),
                 t->report);
    gpu_finish(t->context.queue, t->report);
}

static bool b_is_right(trial *t) {
    download(t);
    for (int64_t i = 0; i < t->p.b.rows; i++) {
        double size = 0;
        for (int64_t j = 0; j < t->p.b.cols; j++)
            size = fmax(size, fabs(creal(t->answer[i][j])));
        for (int64_t j = 0; j < t->p.b.cols; j++)
            if (!holds(t, t->p.b, i, j, t->answer[i][j], size))
                return false;
    }
    return true;
}

static double complex number(const trial *t, int64_t re, int64_t im) {
    return (double)re + (tb_is_complex(t->p.type) ? (double)im * I : 0);
}

/* Small multiples of a power of two, so that sums are exact even in single precision. None is
 * zero, for which the guard would ask for refinement. */
static void pose(trial *t, int64_t rows, int64_t cols, int64_t depth) {
    t->p.a = placed(t, A, rows, depth);
    t->p.b = placed(t, B, rows, cols);
    for (int64_t i = 0; i < tb_max(rows, depth); i++) {
        for (int64_t k = 0; k < depth; k++)
            t->a[i][k] = number(t, (i * 7 + k * 3) % 5 * 2 - 5, (i + k * 2) % 3 - 1) / 512;
        t->a[i][i] = t->unit ? 1 : number(t, 2, 2);
        for (int64_t j = 0; j < cols; j++)
            t->answer[i][j] = t->b[i][j] = t->c[i][j] =
                number(t, (i + 5 * j) % 7 - 3, (i * 2 + j) % 5 - 2);
    }
}

/* result = kept·result + factor·a·c, with all of a or its lower triangle. */
static void add_product(trial *t, square result, double kept, double factor, tb_region region) {
    for (int64_t i = 0; i < t->p.b.rows; i++)
        for (int64_t j = 0; j < t->p.b.cols; j++) {
            double complex sum = 0;
            for (int64_t k = 0; k < (region == TB_WHOLE ? t->p.a.cols : i + 1); k++)
                sum += t->a[i][k] * t->c[k][j];
            result[i][j] = kept * result[i][j] + factor * sum;
        }
}

/* Kernels that do not use a's square have their info there, and then their pivots. */
enum { FIRST_WORD = GPU_HEADER_BYTES / sizeof(int64_t), FIRST_PIVOT = 1 };

static void set_word(trial *t, int64_t index, int64_t value) {
    memcpy(t->memory + index * sizeof value, &value, sizeof value);
}

static bool word_is(const trial *t, int64_t index, int64_t value) {
    return memcmp(t->memory + index * sizeof value, &value, sizeof value) == 0;
}

static gpu_info place_info(trial *t, int64_t value) {
    set_word(t, 0, value);
    t->p.info = (tb_info){t->context.reserve, FIRST_WORD};
    return gpu_info_of(&t->p);
}

static bool info_is(trial *t, int64_t value) {
    download(t);
    return word_is(t, 0, value);
}

static void place_pivots(trial *t, int64_t count) {
    t->p.pivots = (tb_pivots){count, t->context.reserve, FIRST_WORD + FIRST_PIVOT, .step = 1,
                              .is_64_bit = true};
}

#endif
