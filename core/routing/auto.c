#include "auto.h"

#include "cost.h"
#include "loader.h"
#include "log.h"
#include "operation.h"
#include "process/gpus.h"
#include "process/linker.h"
#include "process/waiting.h"

#include <stdatomic.h>
#include <sys/mman.h>

/* Below these a GPU's fixed costs, or the copy of A, always outweigh what it saves. */
static const double LEAST_FLOPS = 1e7;
enum { LEAST_COLUMNS = 5, LEAST_ESTIMATE = 1500 };

static const double START_SECONDS = 0.35, RETRY_SECONDS = 2;

enum { TYPES = TRIBLAS_COMPLEX_DOUBLE + 1 };

static _Atomic int64_t cpu_nanoseconds, cpu_megaflops; /* of the GPU-sized calls so far */
static _Atomic tb_backend gpu;                         /* TB_AUTO until sought; TB_CPU for none */
static atomic_bool is_measuring;

typedef struct {
    tb_rates rates;
    atomic_int terms; /* that have been measured */
} model;

static model on_cpu[TYPES], on_gpu[TYPES];

/* Why no GPU is in use yet, and when that is looked into again. */
static _Atomic(const char *) obstacle = "not yet worth starting a GPU";
static _Atomic double next_try;

static void wait_for(const char *cause) {
    obstacle = cause;
    next_try = tb_seconds() + RETRY_SECONDS;
}

static bool is_measured(const model side[TYPES], const tb_problem *p) {
    return side[p->type].terms >= tb_terms_of(p);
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

static double seconds_on_fastest_cores(const tb_problem *p) {
    return tb_flops(p) / ((tb_is_double(p->type) ? 1e11 : 2e11) * (double)tb_max(p->threads, 1));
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
static void measure(tb_backend backend, const tb_problem *p, char *memory, tb_report *report) {
    model *m = &(backend == TB_CPU ? on_cpu : on_gpu)[p->type];
    tb_side_to_time side = {tb_load(TB_CPU, report),
                            backend == TB_CPU ? NULL : tb_load(backend, report), p->type,
                            p->threads, memory};
    if (report->status)
        return;
    memset(memory, 0, TB_PROBE_BYTES);
    if (!m->terms)
        tb_measure_solving(&side, &m->rates, report);
    if (tb_terms_of(p) > TB_SOLVING_TERMS)
        tb_measure_factoring(&side, &m->rates, report);
}

/* A GPU that fails its first probes makes way for the next. One that is short of memory gets them
 * again later. */
static void measure_gpu(const tb_problem *p, char *memory) {
    if (!gpu && tb_has_dormant_runtime()) {
        wait_for("the program has not started its GPU runtime");
        return;
    }
    tb_report report;
    tb_begin(&report);
    bool is_first = !gpu;
    tb_backend backend = is_first ? next_gpu(TB_AUTO, &report) : gpu;
    for (;; backend = next_gpu(backend, &report)) {
        if (!on_gpu[p->type].terms)
            on_gpu[p->type].rates = (tb_rates){.seconds_for[TB_CALLS] = 1e9};
        if (!report.status && backend != TB_CPU &&
            (!tb_is_double(p->type) || tb_device_of(backend)->has_double))
            measure(backend, p, memory, &report);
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
    on_gpu[p->type].terms = tb_terms_of(p);
}

static void measure_cpu(const tb_problem *p, char *memory) {
    tb_report report;
    tb_begin(&report);
    measure(TB_CPU, p, memory, &report);
    on_cpu[p->type].terms = tb_terms_of(p);
}

static void end_measuring(void *memory) {
    if (memory != MAP_FAILED)
        munmap(memory, TB_PROBE_BYTES);
    is_measuring = false;
}

/* Faulting in small pages would take as long as the probes do. */
static void try_to_measure(const model side[TYPES], const tb_problem *p) {
    if (tb_is_inside_dlopen() || atomic_exchange(&is_measuring, true))
        return;
    double began = tb_seconds();
    char *memory =
        mmap(NULL, TB_PROBE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    tb_cleanup cleanup;
    _pthread_cleanup_push(&cleanup, end_measuring, memory);
    if (memory != MAP_FAILED && !is_measured(side, p)) {
        madvise(memory, TB_PROBE_BYTES, MADV_HUGEPAGE);
        (side == on_gpu ? measure_gpu : measure_cpu)(p, memory);
    }
    _pthread_cleanup_pop(&cleanup, true);
    if (side == on_cpu || gpu > TB_CPU)
        tb_log_start(side == on_cpu ? TB_CPU : gpu, tb_seconds() - began);
}

static bool may_have_any_gpu(void) {
    tb_backend backend = TB_HOST - 1;
    while (backend > TB_CPU && !tb_may_have_gpu(backend))
        backend--;
    return backend > TB_CPU;
}

/* Before any call has been timed. Where slower cores would make a start pay, these are timed. */
static double seconds_of_first_call(const tb_problem *p) {
    double least = seconds_on_fastest_cores(p);
    if (least > START_SECONDS || 2 * least < START_SECONDS || !may_have_any_gpu())
        return least;
    try_to_measure(on_cpu, p);
    return is_measured(on_cpu, p) ? tb_predict_seconds(&on_cpu[p->type].rates, p) : least;
}

static bool is_worth_a_start(const tb_problem *p) {
    double spent = 1e-9 * (double)cpu_nanoseconds;
    double flops = 1e6 * (double)cpu_megaflops;
    double next = flops > 0 ? spent / flops * tb_flops(p) : seconds_of_first_call(p);
    return spent + next > START_SECONDS;
}

/* The CPU is timed only for a call that it might win. */
static bool is_gpu_faster(const tb_problem *p) {
    double seconds = tb_predict_seconds(&on_gpu[p->type].rates, p);
    if (!is_measured(on_cpu, p) && 2 * seconds < seconds_on_fastest_cores(p))
        return true;
    if (!is_measured(on_cpu, p))
        try_to_measure(on_cpu, p);
    return is_measured(on_cpu, p) && seconds < tb_predict_seconds(&on_cpu[p->type].rates, p);
}

/* An estimate gains too little to start a GPU for. trcon's would wait for its norm from the host.
 */
static bool may_gain(const tb_problem *p) {
    if (p->operation != TB_CONDITION)
        return tb_is_gpu_sized(p);
    return gpu > TB_CPU && tb_estimates_from_factors(p) && p->b.rows >= LEAST_ESTIMATE;
}

tb_backend tb_cheapest_backend(const tb_problem *p, const char **reason) {
    *reason = "too small or too narrow for a GPU";
    if (!may_gain(p))
        return TB_CPU;
    if (gpu != TB_CPU && !is_measured(on_gpu, p) && (gpu || is_worth_a_start(p)) &&
        tb_seconds() >= next_try)
        try_to_measure(on_gpu, p);
    *reason = gpu == TB_CPU ? "there is no GPU" : obstacle;
    if (gpu == TB_CPU || !is_measured(on_gpu, p))
        return TB_CPU;
    bool gpu_wins = is_gpu_faster(p);
    *reason = gpu_wins ? "the GPU is faster, copies included" : "the GPU would be slower";
    return gpu_wins ? gpu : TB_CPU;
}
