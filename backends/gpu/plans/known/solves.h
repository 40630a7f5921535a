/* Known problems for the kernels that solve, and that invert blocks. */
#ifndef GPU_KNOWN_SOLVES_H
#define GPU_KNOWN_SOLVES_H

#include "guard.h"
#include "trial.h"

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

static bool substitutes_right(trial *t, int64_t order, int64_t cols, int64_t block_size) {
    pose_solve(t, order, cols, block_size);
    gpu_launch_substitute(&t->context, t->kernel, &t->p, (gpu_info){0}, t->report);
    return b_is_right(t);
}

static bool check_substitute(trial *t) {
    return substitutes_right(t, t->tile.rows, t->tile.wanted_threads + 3, t->tile.rows);
}

static bool check_substitute_blocks(trial *t) {
    return substitutes_right(t, 2 * t->tile.rows + RAGGED, t->tile.wanted_threads + 3,
                             t->tile.rows);
}

static bool check_substitute_narrow(trial *t) {
    return substitutes_right(t, 2 * GPU_LANES + RAGGED, t->tile.cols + 1, GPU_LANES);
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

#endif
