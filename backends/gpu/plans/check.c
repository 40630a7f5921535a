#include "check.h"

#include "guard.h"
#include "launch.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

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

/* update_huge copies whole chunks, so no plan gives it a matrix that lies backwards. */
static tb_matrix placed(const trial *t, int operand, int64_t rows, int64_t cols) {
    if (!t->is_second)
        return by_columns(t, operand, rows, cols);
    tb_matrix m = tb_transposed(by_columns(t, operand, cols, rows));
    return t->kernel == GPU_update_huge ? m : tb_reversed(m);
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

/* Between the two runs, each verdict falls on a whole block. */
static int verdict_for(const trial *t, int64_t block) {
    return (int)(block + (t->is_second ? TB_SUBSTITUTE : TB_TRUST)) % 3;
}

/* Cuts three unknowns off from the rest, and makes them x/s, x and x·s. The inverse then holds s²,
 * which is out of range. If it underflows, only refinement finds the third unknown; if it
 * overflows, only substitution does. */
static void add_chain(trial *t, int64_t first, int verdict) {
    int exponent = tb_is_double(t->p.type) ? 600 : 80;
    double s = ldexp(1, verdict == TB_REFINE ? -exponent : exponent);
    for (int64_t i = first; i < first + 3; i++) {
        for (int64_t k = 0; k < t->p.a.rows; k++)
            if (k != i)
                t->a[i][k] = t->a[k][i] = 0;
        for (int64_t j = 0; j < t->p.b.cols; j++)
            t->answer[i][j] = t->c[i][j] = i == first ? t->c[i][j] / s : t->c[i - 1][j] * s;
    }
    for (int64_t i = first + 1; i < first + 3; i++)
        t->a[i][i - 1] = -s * t->a[i][i];
}

static void pose_solve(trial *t, int64_t order, int64_t cols, int64_t block_size) {
    pose(t, order, cols, order);
    for (int64_t block = 0; block * block_size < order; block++)
        if (verdict_for(t, block) != TB_TRUST)
            add_chain(t, block * block_size + (t->is_second ? 4 : 1), verdict_for(t, block));
    add_product(t, t->b, 0, 1 / t->p.alpha.re, TB_LOWER);
    upload(t, triangle_of(t));
}

static bool check_substitute(trial *t) {
    pose_solve(t, t->tile.rows, t->tile.wanted_threads + 3, t->tile.rows);
    gpu_launch_substitute(&t->context, t->kernel, &t->p, (gpu_info){0}, t->report);
    return b_is_right(t);
}

static bool check_sweep(trial *t) {
    pose_solve(t, 2 * t->tile.cols + RAGGED, t->tile.rows, t->tile.cols);
    gpu_launch_strips(&t->context, t->kernel, &t->p, (gpu_info){0}, t->report);
    return b_is_right(t);
}

/* A solve has no c, so its square takes the inverses. */
static gpu_blocks blocks_in(const trial *t, int operand) {
    int64_t start = by_columns(t, operand, 0, 0).offset * tb_element_size(t->p.type);
    gpu_space space = {.buffer = t->context.reserve, .offset = start};
    return gpu_place_blocks(&t->context, &t->p, t->tile.rows, space);
}

static bool check_solve(trial *t) {
    pose_solve(t, 2 * t->tile.rows + RAGGED, t->tile.cols, t->tile.rows);
    gpu_blocks blocks = blocks_in(t, C);
    gpu_launch_invert(&t->context, &t->p, &blocks, NULL, (gpu_info){0}, t->report);
    gpu_launch_solve(&t->context, t->kernel, &t->p, &blocks, (gpu_info){0}, t->report);
    return b_is_right(t);
}

/* answer = the inverse of a's first block. */
static void invert_on_host(trial *t) {
    for (int64_t i = 0; i < t->tile.rows; i++)
        for (int64_t j = 0; j <= i; j++) {
            double complex sum = i == j;
            for (int64_t k = j; k < i; k++)
                sum -= t->a[i][k] * t->answer[k][j];
            t->answer[i][j] = sum / t->a[i][i];
        }
}

static bool first_inverse_is_right(trial *t, int operand) {
    tb_matrix x = by_columns(t, operand, 0, 0);
    x.col_stride = t->tile.rows;
    for (int64_t i = 0; i < t->tile.rows; i++)
        for (int64_t j = 0; j <= i; j++)
            if (!holds(t, x, i, j, t->answer[i][j], 1))
                return false;
    return true;
}

static int verdict_found(const trial *t, const gpu_blocks *blocks, int block) {
    int verdict;
    memcpy(&verdict, t->memory + blocks->verdicts - GPU_HEADER_BYTES + block * sizeof verdict,
           sizeof verdict);
    return verdict;
}

static bool check_invert(trial *t) {
    int64_t size = t->tile.rows;
    t->conjugates_a = false;
    pose(t, 2 * size + RAGGED, 0, 2 * size + RAGGED);
    add_chain(t, size + 1, TB_REFINE);
    add_chain(t, 2 * size + 1, TB_SUBSTITUTE);
    invert_on_host(t);
    upload(t, triangle_of(t));
    gpu_blocks blocks = blocks_in(t, C);
    gpu_launch_invert(&t->context, &t->p, &blocks, NULL, (gpu_info){0}, t->report);
    download(t);
    /* An element that cancels to nothing may send the first block to refinement. */
    return first_inverse_is_right(t, C) && verdict_found(t, &blocks, 0) != TB_SUBSTITUTE &&
           verdict_found(t, &blocks, 1) == TB_REFINE &&
           verdict_found(t, &blocks, 2) == TB_SUBSTITUTE;
}

/* Only odd rows refer to other unknowns, and only to even ones, which makes the inverse exact.
 * It is offered for both blocks, and is wrong for the second. */
static bool check_adopt(trial *t) {
    enum { UNTOUCHED = -1 };
    int64_t size = t->tile.rows;
    t->conjugates_a = false;
    pose(t, size + RAGGED, 0, size + RAGGED);
    for (int64_t i = 0; i < t->p.a.rows; i++)
        for (int64_t k = 0; k < i; k++)
            t->a[i][k] *= i % 2 > k % 2;
    t->a[size + 1][size] *= 2;
    invert_on_host(t);
    tb_supplied supplied = {.size = size, .inverses = placed(t, C, size, size)};
    supplied.inverses.item_stride = 0;
    store(t, supplied.inverses, t->answer, triangle_of(t), false);
    upload(t, triangle_of(t));
    gpu_blocks blocks = blocks_in(t, B);
    gpu_launch_invert(&t->context, &t->p, &blocks, &supplied, (gpu_info){0}, t->report);
    download(t);
    return first_inverse_is_right(t, B) && verdict_found(t, &blocks, 0) == TB_TRUST &&
           verdict_found(t, &blocks, 1) == UNTOUCHED;
}

/* The second run adds the product. */
static bool check_multiply(trial *t) {
    t->p.operation = TB_MULTIPLY;
    t->p.alpha.re = t->is_second ? -1 : 1;
    pose(t, 2 * t->tile.rows + RAGGED, t->tile.cols, 2 * t->tile.rows + RAGGED);
    add_product(t, t->answer, 0, -t->p.alpha.re, TB_LOWER);
    upload(t, triangle_of(t));
    gpu_launch_strips(&t->context, t->kernel, &t->p, (gpu_info){0}, t->report);
    return b_is_right(t);
}

/* The depth passes through the whole ring. The second run conjugates c. */
static void pose_update(trial *t, int64_t rows, int64_t cols, int64_t depth, bool is_negated) {
    pose(t, rows, cols, depth);
    t->p.c = placed(t, C, depth, cols);
    t->p.c.negated = is_negated;
    t->conjugates_c = t->is_second;
    add_product(t, t->answer, t->p.alpha.re, is_negated ? 1 : -1, TB_WHOLE);
}

static bool update_is_right(trial *t) {
    upload(t, TB_WHOLE);
    gpu_launch_update(&t->context, t->kernel, &t->p, (gpu_info){0}, t->report);
    return b_is_right(t);
}

static bool check_update(trial *t) {
    pose_update(t, t->tile.rows, t->tile.cols, 43, false);
    return update_is_right(t);
}

static bool check_update_huge(trial *t) {
    pose_update(t, t->tile.rows, t->tile.cols, 84, false);
    return update_is_right(t);
}

/* b is lower, and more than a tile wide. The second run adds the product, and is transposed, which
 * makes its conjugated c the kernel's a. */
static bool check_update_general(trial *t) {
    int64_t order = t->tile.cols + RAGGED;
    int stages = gpu_tuning_of(t->context.limits.family, t->p.type)->most_stages;
    pose_update(t, order, order, 8 * stages + 3, t->is_second);
    t->conjugates_c = true;
    t->p.b.region = TB_LOWER;
    t->p.b.hermitian = true;
    for (int64_t i = 0; i < order; i++) {
        t->answer[i][i] = creal(t->answer[i][i]);
        for (int64_t j = i + 1; j < order; j++)
            t->answer[i][j] = t->b[i][j];
    }
    return update_is_right(t);
}

enum { ELEMENTWISE_ORDER = 35 };

static void run_elementwise(trial *t, tb_region region, long flags, gpu_info info) {
    upload(t, TB_WHOLE);
    gpu_arguments arguments = gpu_arguments_of(&t->p, info);
    arguments.parameters.flags |= flags;
    gpu_launch_elementwise(&t->context, t->kernel, &arguments, region, t->report);
}

/* The second run pads a strict triangle with the identity. */
static bool check_copy_of_order(trial *t, int64_t order) {
    bool is_padded = t->is_second || order < ELEMENTWISE_ORDER;
    t->conjugates_a = false;
    pose(t, ELEMENTWISE_ORDER, ELEMENTWISE_ORDER, order);
    for (int64_t i = 0; i < ELEMENTWISE_ORDER; i++)
        for (int64_t j = 0; j < ELEMENTWISE_ORDER; j++)
            t->answer[i][j] =
                (t->is_second && j > i) || tb_max(i, j) >= order ? i == j : t->a[i][j];
    run_elementwise(t, t->is_second ? TB_STRICTLY_LOWER : TB_WHOLE, is_padded ? GPU_PAD : 0,
                    (gpu_info){0});
    return b_is_right(t);
}

static bool check_copy(trial *t) {
    return check_copy_of_order(t, ELEMENTWISE_ORDER) && check_copy_of_order(t, RAGGED);
}

/* The first run finds its alpha on the device. */
static bool check_scale(trial *t) {
    t->conjugates_a = false;
    pose(t, ELEMENTWISE_ORDER, ELEMENTWISE_ORDER, 1);
    double complex alpha = t->is_second ? t->p.alpha.re : t->a[0][0];
    if (!t->is_second)
        t->p.alpha = (triblas_scalar){.data = t->p.a.base, .offset = t->p.a.offset};
    for (int64_t i = 0; i < ELEMENTWISE_ORDER; i++)
        for (int64_t j = 0; j < ELEMENTWISE_ORDER; j++)
            t->answer[i][j] *= alpha;
    run_elementwise(t, TB_WHOLE, 0, (gpu_info){0});
    return b_is_right(t);
}

/* The first run is Hermitian. */
static bool check_rank2(trial *t) {
    bool is_hermitian = !t->is_second;
    t->conjugates_c = t->conjugates_a;
    pose(t, ELEMENTWISE_ORDER, ELEMENTWISE_ORDER, 1);
    t->p.c = placed(t, C, ELEMENTWISE_ORDER, 1);
    for (int64_t i = 0; i < ELEMENTWISE_ORDER; i++) {
        for (int64_t j = 0; j <= i; j++)
            t->answer[i][j] +=
                t->p.alpha.re * (t->a[i][0] * (is_hermitian ? conj(t->c[j][0]) : t->c[j][0]) +
                                 t->c[i][0] * (is_hermitian ? conj(t->a[j][0]) : t->a[j][0]));
        t->answer[i][i] = is_hermitian ? creal(t->answer[i][i]) : t->answer[i][i];
    }
    t->p.b.hermitian = is_hermitian;
    run_elementwise(t, TB_LOWER, 0, (gpu_info){0});
    return b_is_right(t);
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

/* The Inf is in the triangle that is searched only in the second run. */
static bool check_find_special(trial *t) {
    enum { LAST = ELEMENTWISE_ORDER - 1 };
    pose(t, ELEMENTWISE_ORDER, ELEMENTWISE_ORDER, 0);
    t->b[t->is_second ? LAST : LAST - 1][LAST] = INFINITY;
    run_elementwise(t, TB_LOWER, 0, place_info(t, 0));
    return info_is(t, t->is_second);
}

static bool check_find_zero(trial *t) {
    enum { EARLY = 70, LATE = SIDE - 5 };
    pose(t, SIDE, SIDE, 0);
    for (int64_t i = 0; i < SIDE; i++)
        t->b[i][i] = i != EARLY && i != LATE;
    gpu_info info = place_info(t, -1);
    upload(t, TB_WHOLE);
    gpu_launch_find_zero(&t->context, &t->p, info, t->report);
    return info_is(t, t->is_second ? SIDE - LATE : EARLY + 1);
}

enum { LATER_ORIGIN = 5 };

/* There are more swaps than are made at once, and pivots out of range on both sides. The second run
 * undoes the swaps. */
static bool check_swap(trial *t) {
    enum { SWAPS = 75, ROWS = 90 };
    pose(t, ROWS, t->tile.cols + 3, 0);
    place_pivots(t, SWAPS);
    t->p.operation = TB_SWAP;
    t->p.origin = LATER_ORIGIN;
    t->p.pivots.are_undone = t->is_second;
    for (int64_t step = 0; step < SWAPS; step++) {
        int64_t i = t->is_second ? SWAPS - 1 - step : step;
        int64_t other = i % 16 == 5 ? -1 : i % 16 == 11 ? ROWS : i * i % ROWS;
        set_word(t, FIRST_PIVOT + i, LATER_ORIGIN + other + 1);
        for (int64_t j = 0; j < t->p.b.cols && other >= 0 && other < ROWS; j++) {
            double complex held = t->answer[i][j];
            t->answer[i][j] = t->answer[other][j];
            t->answer[other][j] = held;
        }
    }
    upload(t, TB_WHOLE);
    gpu_launch_strips(&t->context, t->kernel, &t->p, (gpu_info){0}, t->report);
    return b_is_right(t);
}

/* A factorisation's first run is at the matrix's corner, where it must clear info. The second is a
 * later part, with a bad pivot in this column. */
enum { BAD_COLUMN = 2, BAD_INFO = LATER_ORIGIN + BAD_COLUMN + 1 };

static void run_factorisation(trial *t) {
    t->p.origin = t->is_second ? LATER_ORIGIN : 0;
    place_info(t, t->is_second ? 0 : -1);
    gpu_upload(t->context.queue, t->context.reserve, GPU_HEADER_BYTES, t->memory, device_bytes(t),
               t->report);
    gpu_launch_factorisation(&t->context, t->kernel, &t->p, t->report);
}

/* An element below L's diagonal, of which |re| + |im| is less than 1. */
static double complex known_multiplier(const trial *t, int64_t i, int64_t j) {
    return number(t, (i * 7 + j * 3) % 5 * 2 - 5, (i + j * 2) % 3 - 1) / 8;
}

static double complex known_cholesky(const trial *t, int64_t i, int64_t j) {
    return i == j ? 4 : known_multiplier(t, i, j);
}

/* The diagonal's imaginary parts are NaN. The part that fails is launched again, and must then be
 * left alone. */
static bool check_cholesky(trial *t) {
    int64_t order = t->tile.rows - t->is_second;
    int64_t finished = t->is_second ? BAD_COLUMN : order;
    pose(t, order, order, 0);
    for (int64_t i = 0; i < order; i++)
        for (int64_t j = 0; j <= i; j++) {
            t->b[i][j] = j == finished && i == j ? -17 : 0;
            for (int64_t k = 0; k <= j; k++)
                t->b[i][j] += known_cholesky(t, i, k) * conj(known_cholesky(t, j, k));
            t->answer[i][j] = j < finished ? known_cholesky(t, i, j) : t->b[i][j];
        }
    t->answer[finished][finished] = -1;
    store(t, t->p.b, t->b, TB_WHOLE, false);
    for (int64_t i = 0; i < tb_min(finished + 1, order); i++)
        tb_write_scalar(t->p.type, host_address(t, t->p.b, i, i),
                        triblas_value(creal(t->b[i][i]), NAN));
    run_factorisation(t);
    if (t->is_second)
        gpu_launch_factorisation(&t->context, t->kernel, &t->p, t->report);
    return b_is_right(t) && word_is(t, 0, t->is_second ? BAD_INFO : 0);
}

/* L and U in one. The bad column is zero from its diagonal down, so all those rows tie. */
static double complex known_lu(const trial *t, int64_t i, int64_t j) {
    if (t->is_second && j == BAD_COLUMN && i >= j)
        return 0;
    return i > j    ? known_multiplier(t, i, j)
           : i == j ? number(t, j % 2 ? 4 : -4, 4)
                    : number(t, (i + 5 * j) % 7 - 3, (i * 2 + j) % 5 - 2);
}

static int64_t known_pivot(const trial *t, int64_t j) {
    return t->is_second && j == BAD_COLUMN ? j : t->p.b.rows - 1 - j * 397 % (t->p.b.rows - j);
}

/* Where a row of the factors lies before the swaps. */
static int64_t row_before_swaps(const trial *t, int64_t i) {
    for (int64_t j = t->p.pivots.count - 1; j >= 0; j--)
        i = i == j ? known_pivot(t, j) : i == known_pivot(t, j) ? j : i;
    return i;
}

/* The zero pivot is found again as a part of its own, which must not change info. */
static bool keeps_first_info(trial *t) {
    t->p.b = tb_block(t->p.b, BAD_COLUMN, BAD_COLUMN, 1, 1);
    t->p.pivots.count = 1;
    gpu_launch_factorisation(&t->context, t->kernel, &t->p, t->report);
    return info_is(t, BAD_INFO);
}

/* A panel may be taller than a square's side, so it is packed into the squares of b and c. */
static bool check_lu_of_size(trial *t, int64_t rows, int64_t cols) {
    tb_matrix b = tb_dense(t->context.reserve, by_columns(t, B, 0, 0).offset, rows, cols);
    t->p.b = t->is_second ? tb_reversed(tb_transposed(tb_dense(b.base, b.offset, cols, rows))) : b;
    place_pivots(t, cols);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0, row = row_before_swaps(t, i); j < cols; j++) {
            double complex sum = 0;
            for (int64_t k = 0; k <= tb_min(i, j); k++)
                sum += (k == i ? 1 : known_lu(t, i, k)) * known_lu(t, k, j);
            put(t, t->p.b, row, j, sum);
        }
    run_factorisation(t);
    bool is_right = info_is(t, t->is_second ? BAD_INFO : 0);
    for (int64_t j = 0; j < cols; j++) {
        is_right &= word_is(t, FIRST_PIVOT + j, t->p.origin + known_pivot(t, j) + 1);
        for (int64_t i = 0; i < rows; i++)
            is_right &= holds(t, t->p.b, i, j, known_lu(t, i, j), 1);
    }
    return is_right && (!t->is_second || keeps_first_info(t));
}

static bool check_lu(trial *t) {
    return check_lu_of_size(t, t->tile.rows - t->is_second,
                            t->is_second ? BAD_COLUMN + 2 : t->tile.cols);
}

static bool check_lu_tall(trial *t) {
    return check_lu_of_size(t, t->tile.rows + RAGGED, t->is_second ? BAD_COLUMN + 2 : t->tile.cols);
}

/* A kernel does not compile unless there is a check named after its source. */
#define CHECK_OF(name, source, ...) check_##source,
static bool (*const checks[])(trial *t) = {GPU_KERNELS(CHECK_OF)};

/* What a kernel should not read is NaN. */
static bool passes(trial *t, triblas_type type, bool is_second) {
    t->is_second = t->unit = is_second;
    t->conjugates_a = !is_second && tb_is_complex(type);
    t->p = (tb_problem){.type = type, .alpha.re = is_second ? -2 : 1, .batch = 1};
    memset(t->memory, 0xff, (size_t)device_bytes(t));
    return checks[t->kernel](t);
}

void gpu_check_kernel(tb_context *context, triblas_type type, gpu_kernel kernel,
                      tb_report *report) {
    if (context->is_checked[type][kernel] || report->status)
        return;
    trial *t = calloc(1, sizeof *t);
    if (!t) {
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "no host memory for the self-check");
        return;
    }
    t->context = (tb_context){.device = context->device, .limits = context->limits};
    t->kernel = kernel;
    t->tile = gpu_geometry_of(&context->limits, type, kernel);
    t->report = report;
    t->context.queue = gpu_new_queue(context->device, report);
    gpu_equip(&t->context, 0, report);
    for (int run = 0; run < 2 && !report->status; run++)
        if (!passes(t, type, run == 1))
            tb_fail(report, TRIBLAS_DEVICE_ERROR, "%s got a known problem wrong in kernel %s",
                    context->limits.summary.name, gpu_kernel_names[kernel]);
    context->is_checked[type][kernel] = !report->status;
    gpu_close_queue(t->context.queue);
    gpu_free(context->device, t->context.reserve);
    free(t);
}
