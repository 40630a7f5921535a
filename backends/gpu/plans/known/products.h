/* Known problems for the kernels that multiply. */
#ifndef GPU_KNOWN_PRODUCTS_H
#define GPU_KNOWN_PRODUCTS_H

#include "trial.h"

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
static bool check_lower_update(trial *t, int64_t order, int64_t depth) {
    pose_update(t, order, order, depth, t->is_second);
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

static bool check_update_general(trial *t) {
    return check_lower_update(t, t->tile.cols + RAGGED, 43);
}

static bool check_update_general_huge(trial *t) {
    return check_lower_update(t, t->tile.cols + 2, 84);
}

static bool check_update_wide(trial *t) {
    return check_update_huge(t);
}

#endif
