#include "auto.h"

#include "cost.h"
#include "loader.h"
#include "operation.h"
#include "process/gpus.h"
#include "process/linker.h"
#include "process/waiting.h"

#include <stdatomic.h>

/* Below these a GPU's fixed costs, or the copy of A, always outweigh what it saves. */
static const double LEAST_FLOPS = 1e7;
enum { LEAST_COLUMNS = 5 };

static const double START_SECONDS = 0.5, RETRY_SECONDS = 2;

enum { TYPES = TRIBLAS_COMPLEX_DOUBLE + 1 };

static _Atomic int64_t cpu_nanoseconds, cpu_megaflops; /* of the GPU-sized calls so far */
static _Atomic tb_backend gpu;                         /* TB_AUTO until sought; TB_CPU for none */
static atomic_bool is_measuring;
static atomic_int measured_terms[TYPES];
static tb_rates on_cpu[TYPES], on_gpu[TYPES];

/* Why no GPU is in use yet, and when that is looked into again. */
static _Atomic(const char *) obstacle = "not yet worth starting a GPU";
static _Atomic double next_try;

static void wait_for(const char *cause) {
    obstacle = cause;
    next_try = tb_seconds() + RETRY_SECONDS;
}

static bool is_measured(const tb_problem *p) {
    return measured_terms[p->type] >= tb_terms_of(p);
}

bool tb_is_gpu_sized(const tb_problem *p) {
    return tb_definition_of(p)->reach == TB_WORTH_A_GPU && tb_output_columns(p) >= LEAST_COLUMNS &&
           tb_flops(p) >= LEAST_FLOPS && !tb_equals(p->alpha, 0);
}

void tb_count_cpu_time(double flops, double seconds) {
    if (!gpu) {
        cpu_nanoseconds += (int64_t)(1e9 * seconds);
        cpu_megaflops += (int64_t)(1e-6 * flops);
    }
}

/* Until a call has been timed, assumes the fastest cores there are. */
static bool is_worth_a_start(const tb_problem *p) {
    double spent = 1e-9 * (double)cpu_nanoseconds;
    double flops = 1e6 * (double)cpu_megaflops;
    double per_flop = flops > 0 ? spent / flops : 1 / (1e11 * (double)tb_max(p->threads, 1));
    return spent + per_flop * tb_flops(p) > START_SECONDS;
}

/* A runtime is started only where there is a device for it, and is silently passed over if it
 * cannot start. */
static tb_backend next_gpu(tb_backend after, tb_report *report) {
    for (tb_backend backend = (after ? after : TB_HOST) - 1; backend > TB_CPU; backend--) {
        tb_begin(report);
        if (!tb_may_have_gpu(backend) || tb_has_inherited_runtime(backend))
            continue;
        if (tb_load(backend, report) ? tb_device_of(backend)->is_gpu
                                     : report->status == TRIBLAS_OUT_OF_MEMORY)
            return backend;
    }
    tb_begin(report);
    return TB_CPU;
}

/* Only the terms that p needs and that are not known yet: other threads may be reading the rest. */
static void measure_side(const tb_side_to_time *side, const tb_problem *p, tb_rates *rates,
                         tb_report *report) {
    if (!measured_terms[p->type])
        tb_measure_solving(side, rates, report);
    if (tb_terms_of(p) > TB_SOLVING_TERMS)
        tb_measure_factoring(side, rates, report);
}

static void compare_sides(tb_backend backend, const tb_problem *p, char *memory,
                          tb_report *report) {
    tb_side_to_time side = {.type = p->type, .threads = p->threads, .zeros = memory};
    if (!measured_terms[p->type])
        on_gpu[p->type] = (tb_rates){{[TB_CALLS] = 1e9}};
    if (backend == TB_CPU || (tb_is_double(p->type) && !tb_device_of(backend)->has_double))
        return;
    memset(memory, 0, TB_PROBE_BYTES);
    side.cpu = tb_load(TB_CPU, report);
    side.gpu = tb_load(backend, report);
    if (report->status)
        return;
    measure_side(&side, p, &on_gpu[p->type], report);
    side.gpu = NULL;
    measure_side(&side, p, &on_cpu[p->type], report);
}

/* A GPU that fails its first probes makes way for the next. One that is short of memory gets them
 * again later. */
static void measure_type(const tb_problem *p, char *memory) {
    tb_report report;
    tb_begin(&report);
    bool is_first = !gpu;
    tb_backend backend = is_first ? next_gpu(TB_AUTO, &report) : gpu;
    for (;; backend = next_gpu(backend, &report)) {
        if (!report.status)
            compare_sides(backend, p, memory, &report);
        if (report.status)
            tb_note_failure(backend, &report);
        if (report.status == TRIBLAS_OUT_OF_MEMORY || report.status == TRIBLAS_UNSUPPORTED) {
            wait_for("the GPU is short of memory");
            return;
        }
        if (!report.status || !is_first)
            break;
    }
    gpu = backend;
    measured_terms[p->type] = tb_terms_of(p);
}

static void end_measuring(void *memory) {
    free(memory);
    is_measuring = false;
}

static void try_to_measure(const tb_problem *p) {
    if (tb_is_inside_dlopen() || atomic_exchange(&is_measuring, true))
        return;
    char *memory = malloc(TB_PROBE_BYTES);
    tb_cleanup cleanup;
    _pthread_cleanup_push(&cleanup, end_measuring, memory);
    if (!gpu && tb_has_dormant_runtime())
        wait_for("the program has not started its GPU runtime");
    else if (memory && !is_measured(p))
        measure_type(p, memory);
    _pthread_cleanup_pop(&cleanup, true);
}

tb_backend tb_cheapest_backend(const tb_problem *p, const char **reason) {
    *reason = "too small or too narrow for a GPU";
    if (!tb_is_gpu_sized(p))
        return TB_CPU;
    if (gpu != TB_CPU && !is_measured(p) && (gpu || is_worth_a_start(p)) &&
        tb_seconds() >= next_try)
        try_to_measure(p);
    *reason = gpu == TB_CPU ? "there is no GPU" : obstacle;
    if (gpu == TB_CPU || !is_measured(p))
        return TB_CPU;
    bool gpu_wins =
        tb_predict_seconds(&on_gpu[p->type], p) < tb_predict_seconds(&on_cpu[p->type], p);
    *reason = gpu_wins ? "the GPU is faster, copies included" : "the GPU would be slower";
    return gpu_wins ? gpu : TB_CPU;
}
