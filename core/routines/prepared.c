/* The native API's prepared triangles. */
#include "native/submit.h"
#include "process/gpu_thread.h"
#include "routing/loader.h"
#include "routing/offload.h"

static tb_routine trsm_prepared = {"trsm_prepared", .a = "A", .b = "B"};

struct triblas_triangle {
    const triblas_handle *handle;
    triblas_type type;
    tb_flags flags;
    int64_t order, position;
    triblas_array a;
    tb_target target;
    tb_blocks *blocks; /* the target's, or NULL */
};

static tb_fault describe(const triblas_triangle *t, tb_problem *p, int64_t count,
                         triblas_scalar alpha, triblas_array b) {
    bool on_left = t->flags.side == TRIBLAS_LEFT;
    return tb_describe_trsm(p, t->type, t->flags, on_left ? t->order : count,
                            on_left ? count : t->order, alpha, t->a, b);
}

/* Folds the caller's blocks as the triangle was folded, which may reverse their order too. */
static tb_matrix fold_inverses(const triblas_triangle *t, const triblas_array *given, int64_t nb) {
    tb_matrix blocks = tb_fold_triangle(t->flags, tb_dense(given->data, given->offset, nb, nb));
    if (tb_solves_in_reverse(t->flags)) {
        blocks.offset += (tb_ceil_div(t->order, nb) - 1) * blocks.item_stride;
        blocks.item_stride = -blocks.item_stride;
    }
    return blocks;
}

static bool is_staged(const tb_target *target) {
    return !target->context && target->backend != TB_CPU;
}

typedef struct {
    triblas_triangle *triangle;
    tb_problem solve;
    tb_supplied supplied;
} preparation;

static void prepare(void *context, tb_report *report) {
    const preparation *p = context;
    const tb_target *target = &p->triangle->target;
    p->triangle->blocks = target->module->prepare(target->context, &p->solve, &p->supplied, report);
}

static triblas_status invert_once(triblas_triangle *t, int64_t nb, const triblas_array *inverses) {
    preparation p = {t,
                     .supplied = {nb, inverses ? fold_inverses(t, inverses, nb) : (tb_matrix){0}}};
    describe(t, &p.solve, t->order, triblas_value(1, 0), triblas_single(NULL, t->order));
    t->position = tb_solves_in_reverse(t->flags) ? (nb - t->order % nb) % nb : 0;
    p.solve.position = t->position;
    triblas_status status = tb_find_target(&t->handle->target, &p.solve, &t->target);
    if (status)
        return status;
    tb_report report;
    tb_begin(&report);
    if (is_staged(&t->target)) {
        tb_run_staged(t->target.module, prepare, &p, &report);
        if (!report.status)
            return TRIBLAS_SUCCESS;
        tb_note_failure(t->target.backend, &report);
        t->target = tb_choose(TB_CPU, &p.solve);
        tb_begin(&report);
    }
    prepare(&p, &report);
    return tb_conclude(&report);
}

triblas_status triblas_prepare(triblas_handle *handle, triblas_type type, triblas_layout layout,
                               triblas_side side, triblas_uplo uplo, triblas_transpose trans,
                               triblas_diag diag, int64_t n, int64_t nb, triblas_array a,
                               const triblas_array *inverses, triblas_triangle **triangle) {
    if (!triangle)
        return tb_check_fault("prepare", TB_BAD_TRIANGLE);
    *triangle = NULL;
    triblas_status status = tb_check_handle(handle, type);
    if (status)
        return status;
    tb_flags flags = {layout, side, uplo, trans, diag};
    tb_fault fault = tb_check_blocks(flags, n, nb, a, inverses);
    if (fault)
        return tb_check_fault("prepare", fault);
    triblas_triangle *t = malloc(sizeof *t);
    if (!t)
        return tb_refuse(TRIBLAS_OUT_OF_MEMORY, "no host memory for a prepared triangle");
    *t = (triblas_triangle){.handle = handle, .type = type, .flags = flags, .order = n, .a = a};
    status = n > 0 ? invert_once(t, nb, inverses) : TRIBLAS_SUCCESS;
    if (status)
        free(t);
    else
        *triangle = t;
    return status;
}

triblas_status triblas_solve(const triblas_triangle *triangle, int64_t count, triblas_scalar alpha,
                             triblas_array b) {
    if (!triangle || count < 0)
        return tb_check_fault("solve", triangle ? TB_BAD_COUNT : TB_BAD_TRIANGLE);
    const triblas_handle *handle = triangle->handle;
    tb_problem p;
    tb_fault fault = tb_either(tb_check_alpha(alpha), tb_check_offset(b.offset, TB_BAD_B));
    if (!fault)
        fault = describe(triangle, &p, count, tb_resolve_alpha(handle, triangle->type, alpha), b);
    if (fault || tb_is_empty(&p))
        return tb_check_fault("solve", fault);
    if (tb_check_array(b, TB_BAD_B))
        return tb_check_fault("solve", TB_BAD_B);
    /* The backend that has the blocks keeps the triangle, unless it has been given up since. */
    tb_target target;
    triblas_status status = tb_find_target(&triangle->target, &p, &target);
    if (status)
        return status;
    if (target.backend == triangle->target.backend) {
        p.blocks = triangle->blocks;
        p.position = triangle->position;
        target.reason = "prepared there";
    }
    tb_report report;
    tb_begin(&report);
    tb_run(target, &trsm_prepared, &p, &report);
    return tb_conclude(&report);
}

static void release(void *triangle) {
    const triblas_triangle *t = triangle;
    t->target.module->release(t->target.context, t->blocks);
}

void triblas_release(triblas_triangle *triangle) {
    tb_report report;
    tb_begin(&report);
    if (triangle && triangle->blocks && tb_load(triangle->target.backend, &report)) {
        if (is_staged(&triangle->target))
            tb_run_on_gpu_thread(release, triangle, &report);
        else
            release(triangle);
    }
    free(triangle);
}
