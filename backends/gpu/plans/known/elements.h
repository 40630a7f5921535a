/* Known problems for the kernels that take each element by itself. */
#ifndef GPU_KNOWN_ELEMENTS_H
#define GPU_KNOWN_ELEMENTS_H

#include "trial.h"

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

#endif
