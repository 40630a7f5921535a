/* Known problems for the kernels that factor, and that swap rows. */
#ifndef GPU_KNOWN_FACTORS_H
#define GPU_KNOWN_FACTORS_H

#include "trial.h"

enum { LATER_ORIGIN = 5 };

/* There are pivots out of range on both sides. The second run undoes the swaps, of which there are
 * more than a round takes by rows. */
static void pose_swaps(trial *t) {
    enum { SWAPS = 131, ROWS = SIDE };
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
}

static bool check_swap(trial *t) {
    pose_swaps(t);
    gpu_launch_swap(&t->context, t->kernel, &t->p, (gpu_info){0}, t->report);
    return b_is_right(t);
}

static bool check_swap_serial(trial *t) {
    pose_swaps(t);
    gpu_launch_swap_serial(&t->context, t->kernel, &t->p, (gpu_info){0}, t->report);
    return b_is_right(t);
}

/* A factorisation's first run is at the matrix's corner, where it must clear info. The second is a
 * later part, with a bad pivot in this column. */
enum { BAD_COLUMN = 2, BAD_INFO = LATER_ORIGIN + BAD_COLUMN + 1 };

typedef void factor_launch(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                           tb_report *report);

static void run_factorisation(trial *t, factor_launch *launch) {
    t->p.origin = t->is_second ? LATER_ORIGIN : 0;
    place_info(t, t->is_second ? 0 : -1);
    gpu_upload(t->context.queue, t->context.reserve, GPU_HEADER_BYTES, t->memory, device_bytes(t),
               t->report);
    launch(&t->context, t->kernel, &t->p, t->report);
}

/* An element below L's diagonal, of which |re| + |im| is less than 1. */
static double complex known_multiplier(const trial *t, int64_t i, int64_t j) {
    return number(t, (i * 7 + j * 3) % 5 * 2 - 5, (i + j * 2) % 3 - 1) / 8;
}

static double complex known_cholesky(const trial *t, int64_t i, int64_t j) {
    return i == j ? 4 : known_multiplier(t, i, j);
}

/* The diagonal's imaginary parts are NaN. The part that fails is launched again as a later one, and
 * must then be left alone. */
static bool check_cholesky_of_order(trial *t, int64_t order, factor_launch *launch) {
    int64_t finished = t->is_second ? BAD_COLUMN : order;
    pose(t, order, order, 0);
    for (int64_t i = 0; i < order; i++)
        for (int64_t j = 0; j <= i; j++) {
            t->b[i][j] = j == finished && i == j ? -17 : 0;
            for (int64_t k = 0; k <= j; k++)
                t->b[i][j] += known_cholesky(t, i, k) * conj(known_cholesky(t, j, k));
            t->answer[i][j] = j < finished ? known_cholesky(t, i, j) : t->b[i][j];
        }
    if (t->is_second)
        t->answer[finished][finished] = -1;
    store(t, t->p.b, t->b, TB_WHOLE, false);
    for (int64_t i = 0; i < tb_min(finished + 1, order); i++)
        tb_write_scalar(t->p.type, host_address(t, t->p.b, i, i),
                        triblas_value(creal(t->b[i][i]), NAN));
    run_factorisation(t, launch);
    t->p.origin = BAD_INFO;
    if (t->is_second)
        launch(&t->context, t->kernel, &t->p, t->report);
    return b_is_right(t) && word_is(t, 0, t->is_second ? BAD_INFO : 0);
}

static bool check_cholesky(trial *t) {
    return check_cholesky_of_order(t, t->tile.rows - t->is_second, gpu_launch_factorisation);
}

/* With fewer groups than tiles. */
static void launch_two_groups(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                              tb_report *report) {
    gpu_launch_cholesky_chain(context, kernel, p, 2, report);
}

static bool check_cholesky_chain(trial *t) {
    return check_cholesky_of_order(t, t->tile.rows + RAGGED, launch_two_groups);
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
static bool keeps_first_info(trial *t, factor_launch *launch) {
    t->p.b = tb_block(t->p.b, BAD_COLUMN, BAD_COLUMN, 1, 1);
    t->p.pivots.count = 1;
    launch(&t->context, t->kernel, &t->p, t->report);
    return info_is(t, BAD_INFO);
}

/* A panel may be taller than a square's side, so it is packed into the squares of b and c. */
static bool check_lu_of_size(trial *t, int64_t rows, int64_t cols, factor_launch *launch) {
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
    run_factorisation(t, launch);
    bool is_right = info_is(t, t->is_second ? BAD_INFO : 0);
    for (int64_t j = 0; j < cols; j++)
        is_right &= word_is(t, FIRST_PIVOT + j, t->p.origin + known_pivot(t, j) + 1);
    for (int64_t i = 0; i < rows; i++) {
        int64_t row = launch == gpu_launch_lu_chain ? row_before_swaps(t, i) : i;
        for (int64_t j = 0; j < cols; j++)
            is_right &= holds(t, t->p.b, row, j, known_lu(t, i, j), 1);
    }
    return is_right && (!t->is_second || keeps_first_info(t, launch));
}

static bool check_lu(trial *t) {
    return check_lu_of_size(t, tb_max(t->tile.rows - t->is_second, BAD_COLUMN + 2),
                            t->is_second ? BAD_COLUMN + 2 : t->tile.cols, gpu_launch_factorisation);
}

static bool check_lu_tall(trial *t) {
    return check_lu_of_size(t, t->tile.rows + RAGGED, t->is_second ? BAD_COLUMN + 2 : t->tile.cols,
                            gpu_launch_factorisation);
}

/* There are two blocks, and two members if the kernel has them. The second has the first pivot. */
static bool check_lu_chain(trial *t) {
    int64_t rows = t->tile.rows + (t->tile.rows >= GPU_LEAST_MEMBER_ROWS ? RAGGED : -t->is_second);
    return check_lu_of_size(t, rows, t->tile.cols + 2, gpu_launch_lu_chain);
}

#endif
