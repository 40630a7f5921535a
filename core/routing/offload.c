#include "offload.h"

#include "engine.h"
#include "process/gpu_thread.h"
#include "process/settings.h"
#include "process/thread_count.h"

enum { GRANULE = 128 };

/* The modules that may hold buffers. Only the GPU thread uses this. */
static const tb_module *in_use[TB_BACKEND_COUNT];

static void free_all_buffers(void) {
    for (const tb_module **module = in_use; *module; module++)
        (*module)->staging.free_buffers();
}

static void note_use(const tb_module *gpu) {
    const tb_module **module = in_use;
    while (*module && *module != gpu)
        module++;
    *module = gpu;
    tb_when_gpu_is_idle(free_all_buffers);
}

/* Clears a failure that less memory may mend. */
static bool can_retry(const tb_module *gpu, tb_report *report) {
    if (report->status != TRIBLAS_OUT_OF_MEMORY || !gpu->staging.use_less_memory())
        return false;
    report->status = TRIBLAS_SUCCESS;
    return true;
}

static void begin(const tb_module *gpu, const tb_problem *whole, tb_report *report) {
    note_use(gpu);
    do
        gpu->staging.begin(whole, report);
    while (can_retry(gpu, report));
}

static void end(const tb_module *gpu, const tb_report *report) {
    if (report->status)
        gpu->staging.free_buffers();
    else
        gpu->staging.end();
}

typedef struct {
    tb_engine engine;
    const tb_module *gpu, *cpu;
    const tb_problem *whole;
    tb_report *report;
    bool has_begun;
} offload;

static tb_outcome run_on_cpu(const tb_module *cpu, tb_problem p) {
    tb_report report;
    tb_begin(&report);
    p.blocks = NULL;
    p.position = 0;
    cpu->run(NULL, &p, &report);
    return tb_outcome_on_host(&p);
}

/* Splitting makes a panel of LU no shorter. */
static bool is_leaf(const tb_engine *engine, const tb_problem *p) {
    const offload *o = (const offload *)engine;
    bool is_panel = p->operation == TB_LU && p->b.cols <= GRANULE && p->batch == 1;
    return o->report->status || is_panel || o->gpu->staging.fits(p);
}

static tb_outcome run_items(offload *o, const tb_problem *p) {
    if (is_leaf(&o->engine, p))
        return tb_run_on(&o->engine, p);
    tb_outcome outcome = TB_DONE;
    for (int64_t t = 0; t < p->batch; t++) {
        tb_problem item = tb_host_problem(p, t);
        outcome = tb_run_on(&o->engine, &item);
    }
    return outcome;
}

/* Returns the columns or items that finished. If none did, the info that a later part of a
 * factorisation reads is as it was. */
static int64_t send(offload *o, const tb_problem *p) {
    int64_t info = p->origin > 0 && tb_definition_of(p)->roles.info ? *tb_info_of(p) : 0;
    o->gpu->run(NULL, p, o->report);
    if (o->report->finished == 0 && tb_definition_of(p)->roles.info)
        *tb_info_of(p) = info;
    return o->report->finished;
}

/* What can neither be split nor sent is for the cpu too. */
static tb_outcome run_leaf(tb_engine *engine, const tb_problem *p) {
    offload *o = (offload *)engine;
    if (o->report->status || !o->gpu->staging.fits(p))
        return run_on_cpu(o->cpu, *p);
    /* Swapped columns could not be resumed from, so the host makes an inverse's swaps. */
    tb_problem sent = *p;
    if (p->operation == TB_LU_INVERT && p->batch == 1)
        sent.pivots.count = 0;
    int64_t done = send(o, &sent);
    if (done == (p->batch > 1 ? p->batch : tb_output_columns(p)) &&
        sent.pivots.count == p->pivots.count)
        return tb_outcome_on_host(p);
    tb_problem rest = p->batch > 1 ? tb_items(*p, done, p->batch - done) : *p;
    if (can_retry(o->gpu, o->report))
        begin(o->gpu, &rest, o->report);
    if (p->batch == 1 && done > 0) {
        tb_problem item = tb_host_problem(p, 0);
        return tb_definition_of(p)->resume(engine, &item, done);
    }
    return run_items(o, &rest);
}

static void run_whole(void *context) {
    offload *o = context;
    o->has_begun = true;
    begin(o->gpu, o->whole, o->report);
    run_items(o, o->whole);
    end(o->gpu, o->report);
}

void tb_offload(const tb_module *gpu, const tb_module *cpu, const tb_problem *p,
                tb_report *report) {
    offload o = {{is_leaf, run_leaf, .granule = GRANULE}, gpu, cpu, p, report, false};
    if (!tb_only_clears(p) && !tb_is_empty(p))
        tb_run_on_gpu_thread(run_whole, &o, report);
    if (!o.has_begun)
        run_on_cpu(cpu, *p);
}

typedef struct {
    const tb_module *gpu;
    tb_staged_job *job;
    void *context;
    tb_report *report;
    int threads;
} staged_job;

static void run_staged_job(void *context) {
    const staged_job *j = context;
    do {
        begin(j->gpu, &(tb_problem){.threads = j->threads}, j->report);
        if (!j->report->status)
            j->job(j->context, j->report);
    } while (can_retry(j->gpu, j->report));
    end(j->gpu, j->report);
}

void tb_run_staged(const tb_module *gpu, tb_staged_job *job, void *context, tb_report *report) {
    staged_job j = {gpu, job, context, report, tb_thread_count(NULL)};
    tb_run_on_gpu_thread(run_staged_job, &j, report);
}
