#include "cost.h"

#include "gpus.h"
#include "linker.h"
#include "loader.h"
#include "log.h"
#include "offload.h"
#include "waiting.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Below these a GPU's fixed costs, or the copy of A, always outweigh what it saves. */
static const double LEAST_FLOPS = 1e7;
enum { LEAST_COLUMNS = 5 };

static const double START_SECONDS = 0.5, RETRY_SECONDS = 2;
static const double LONG_PROBE_SECONDS = 0.005;

/* A call's time is a sum of these amounts, each at its own rate. Rows cost by themselves, since
 * threads and kernels take turns down the triangle. */
enum { CALLS, ROWS, INVERTED_ROWS, BYTES_OF_B, BYTES_OF_A, FLOPS, TERMS };

typedef struct {
    double seconds_for[TERMS];
} rates;

enum { TYPES = TRIBLAS_COMPLEX_DOUBLE + 1 };

static _Atomic int64_t cpu_nanoseconds, cpu_megaflops; /* of the GPU-sized calls so far */
static _Atomic tb_backend gpu;                         /* TB_AUTO until sought; TB_CPU for none */
static atomic_bool is_measuring, is_measured[TYPES];
static rates on_cpu[TYPES], on_gpu[TYPES];

/* Why no GPU is in use yet, and when that is looked into again. */
static _Atomic(const char *) obstacle = "not yet worth starting a GPU";
static _Atomic double next_try;

static void wait_for(const char *cause) {
    obstacle = cause;
    next_try = tb_seconds() + RETRY_SECONDS;
}

static double amount(const tb_problem *p, int term) {
    double column = (double)(p->b.rows * p->batch * tb_element_size(p->type));
    double triangle = column * (double)p->b.rows / 2;
    if (term == ROWS)
        return (double)p->b.rows * (tb_is_factored(p) ? 2 : 1);
    if (term == INVERTED_ROWS)
        return p->operation == TB_INVERT ? (double)p->b.rows : 0;
    if (term == BYTES_OF_B)
        return p->operation == TB_INVERT ? triangle : column * (double)p->b.cols;
    if (term == BYTES_OF_A)
        return tb_is_factored(p) ? 2 * triangle : triangle;
    return term == FLOPS ? tb_flops(p) : 1;
}

static double predict(const rates *r, const tb_problem *p) {
    double seconds = 0;
    for (int term = 0; term < TERMS; term++)
        seconds += r->seconds_for[term] * amount(p, term);
    return seconds;
}

bool tb_is_gpu_sized(const tb_problem *p) {
    return (tb_is_solve(p) || p->operation == TB_INVERT) && p->b.cols >= LEAST_COLUMNS &&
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

enum { PROBE_BYTES = 64 << 20 };

/* A solve with a unit triangle of zeros. */
static tb_problem probe(triblas_type type, int64_t order, int64_t columns, const char *memory) {
    return (tb_problem){.operation = TB_SOLVE,
                        .type = type,
                        .unit = true,
                        .alpha.re = 1,
                        .a = tb_dense(memory, 0, order, order),
                        .b = tb_dense(memory, order * order, order, columns),
                        .batch = 1};
}

static tb_problem inversion_probe(triblas_type type, int64_t order, const char *memory) {
    tb_problem p = probe(type, order, order, memory);
    p.operation = TB_INVERT;
    p.a = (tb_matrix){0};
    return p;
}

/* One side of the comparison, on as many threads as the call that asks for it. */
typedef struct {
    const tb_module *cpu, *gpu; /* gpu is NULL for the cpu's side */
    int threads;
} side;

/* The first run builds kernels and allocates. */
static double time_probe(const side *s, tb_problem *p, tb_report *report) {
    double best = 1e9;
    p->threads = s->threads;
    for (int run = 0; run < (best < LONG_PROBE_SECONDS ? 4 : 2) && !report->status; run++) {
        double start = tb_seconds();
        if (s->gpu)
            tb_offload(s->gpu, s->cpu, p, report);
        else
            s->cpu->run(NULL, p, report);
        best = fmin(best, tb_seconds() - start);
    }
    return best;
}

/* Each rate comes from a probe in which its term weighs most: what is left of that probe's time
 * after the other terms, but no less than a share that can be measured. */
static rates measure(const side *s, triblas_type type, char *memory, tb_report *report) {
    int64_t elements = PROBE_BYTES / tb_element_size(type);
    int64_t longest = (int64_t)sqrt((double)elements) - 8;
    tb_problem p[TERMS] = {[CALLS] = probe(type, 128, 128, memory),
                           [ROWS] = probe(type, 512, 32, memory),
                           [INVERTED_ROWS] = inversion_probe(type, 384, memory),
                           [BYTES_OF_B] = probe(type, 32, elements / 64, memory),
                           [BYTES_OF_A] = probe(type, longest / 128 * 128, 8, memory)};
    double seconds[TERMS] = {0};
    for (int term = 0; term < FLOPS; term++)
        seconds[term] = time_probe(s, &p[term], report);
    /* Only as large as it takes to see the arithmetic, so that a slow device costs little. */
    for (int64_t n = 512; 2 * n * n <= elements && seconds[FLOPS] < LONG_PROBE_SECONDS; n *= 2) {
        p[FLOPS] = probe(type, n, n, memory);
        seconds[FLOPS] = time_probe(s, &p[FLOPS], report);
    }
    rates r = {0};
    for (int step = 0; step < 30 * TERMS; step++) {
        int term = TERMS - 1 - step % TERMS;
        r.seconds_for[term] = 0;
        double rest = fmax(seconds[term] - predict(&r, &p[term]), seconds[term] / 16);
        r.seconds_for[term] = rest / amount(&p[term], term);
    }
    return r;
}

/* A runtime is started only where there is a device for it, and is silently passed over if it
 * cannot start. */
static tb_backend next_gpu(tb_backend after, tb_report *report) {
    for (tb_backend backend = after ? after - 1 : TB_CUDA; backend > TB_CPU; backend--) {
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

static void compare_sides(tb_backend backend, const tb_problem *p, char *memory,
                          tb_report *report) {
    side s = {.threads = p->threads};
    on_gpu[p->type] = (rates){{[CALLS] = 1e9}};
    if (backend == TB_CPU || (tb_is_double(p->type) && !tb_device_of(backend)->has_double))
        return;
    memset(memory, 0, PROBE_BYTES);
    s.cpu = tb_load(TB_CPU, report);
    s.gpu = tb_load(backend, report);
    if (report->status)
        return;
    on_gpu[p->type] = measure(&s, p->type, memory, report);
    s.gpu = NULL;
    on_cpu[p->type] = measure(&s, p->type, memory, report);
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
    is_measured[p->type] = true;
}

static void end_measuring(void *memory) {
    free(memory);
    is_measuring = false;
}

static void try_to_measure(const tb_problem *p) {
    if (tb_is_inside_dlopen() || atomic_exchange(&is_measuring, true))
        return;
    char *memory = malloc(PROBE_BYTES);
    tb_cleanup cleanup;
    _pthread_cleanup_push(&cleanup, end_measuring, memory);
    if (!gpu && tb_has_dormant_runtime())
        wait_for("the program has not started its GPU runtime");
    else if (memory && !is_measured[p->type])
        measure_type(p, memory);
    _pthread_cleanup_pop(&cleanup, true);
}

tb_backend tb_cheapest_backend(const tb_problem *p, const char **reason) {
    *reason = "too small or too narrow for a GPU";
    if (!tb_is_gpu_sized(p))
        return TB_CPU;
    if (gpu != TB_CPU && !is_measured[p->type] && (gpu || is_worth_a_start(p)) &&
        tb_seconds() >= next_try)
        try_to_measure(p);
    *reason = gpu == TB_CPU ? "there is no GPU" : obstacle;
    if (gpu == TB_CPU || !is_measured[p->type])
        return TB_CPU;
    bool gpu_wins = predict(&on_gpu[p->type], p) < predict(&on_cpu[p->type], p);
    *reason = gpu_wins ? "the GPU is faster, copies included" : "the GPU would be slower";
    return gpu_wins ? gpu : TB_CPU;
}
