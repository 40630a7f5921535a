#include "prepared.h"

#include "bounds.h"
#include "entry.h"
#include "staging/staging.h"

/* A prepared triangle remembers its type, to give its memory back to the budget. */
typedef struct {
    gpu_blocks blocks;
    triblas_type type;
} prepared;

static void free_prepared(tb_context *context, prepared *t) {
    gpu_free(context->device, t->blocks.buffer);
    gpu_evict(&gpu_the_stager, &t->blocks.resident, t->type);
    free(t);
}

/* Puts the triangle, and any inverses of the caller's, where the device can read them. */
static bool install(tb_problem *solve, tb_supplied *supplied, tb_matrix *row_of_blocks,
                    tb_report *report) {
    solve->a = gpu_install(&gpu_the_stager, &solve->a, solve->type, report);
    tb_matrix *given = &supplied->inverses;
    if (!solve->a.base || !given->base)
        return solve->a.base;
    int64_t size = supplied->size;
    int64_t count = tb_ceil_div(solve->position + solve->a.rows, size);
    int64_t lowest = given->offset - (given->item_stride < 0 ? count * size * size - 1 : 0);
    tb_matrix host = tb_dense(given->base, lowest, size, count * size);
    *row_of_blocks = gpu_install(&gpu_the_stager, &host, solve->type, report);
    given->base = row_of_blocks->base;
    given->offset -= lowest;
    return true;
}

tb_blocks *gpu_prepare(tb_context *context, const tb_problem *solve, const tb_supplied *supplied,
                       tb_report *report) {
    prepared *t = calloc(1, sizeof *t);
    if (!t) {
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "no host memory for a prepared triangle");
        return NULL;
    }
    gpu_entry entry = gpu_enter_module(context, report);
    tb_problem placed = *solve;
    tb_supplied given = *supplied;
    tb_matrix temporary = {0};
    if (context)
        gpu_check_prepared_bounds(context->device, solve, supplied, report);
    bool is_placed = !report->status && (context || install(&placed, &given, &temporary, report));
    if (is_placed) {
        t->blocks = gpu_invert_blocks(entry.context, &placed, &given, report);
        t->type = solve->type;
    }
    if (is_placed && !context) {
        t->blocks.resident = placed.a;
        gpu_finish(entry.context->queue, report);
        gpu_evict(&gpu_the_stager, &temporary, solve->type);
    }
    bool is_ready = is_placed && !report->status;
    if (!is_ready)
        free_prepared(entry.context, t);
    gpu_leave_module(&entry);
    return is_ready ? &t->blocks.header : NULL;
}

void gpu_release(tb_context *context, tb_blocks *blocks) {
    tb_report report = {0};
    gpu_entry entry = gpu_enter_module(context, &report);
    if (!report.status) {
        gpu_finish(entry.context->queue, &report);
        free_prepared(entry.context, (prepared *)blocks);
    }
    gpu_leave_module(&entry);
}
