#include "offload.h"

#include "blocked.h"
#include "gpu_thread.h"
#include "settings.h"
#include "thread_count.h"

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

static void run_on_cpu(const tb_module *cpu, tb_problem p) {
    tb_report report;
    tb_begin(&report);
    p.blocks = NULL;
    p.position = 0;
    cpu->run(NULL, &p, &report);
}

static bool is_leaf(const tb_engine *engine, const tb_problem *p) {
    const offload *o = (const offload *)engine;
    return o->report->status || o->gpu->staging.fits(p);
}

static void run_items(offload *o, const tb_problem *p) {
    if (is_leaf(&o->engine, p)) {
        o->engine.run(&o->engine, p);
        return;
    }
    for (int64_t t = 0; t < p->batch; t++) {
        tb_problem item = tb_host_problem(p, t);
        tb_run_blocked(&o->engine, &item);
    }
}

static void run_leaf(tb_engine *engine, const tb_problem *p) {
    offload *o = (offload *)engine;
    if (o->report->status) {
        run_on_cpu(o->cpu, *p);
        return;
    }
    o->gpu->run(NULL, p, o->report);
    if (!o->report->status)
        return;
    int64_t done = o->report->finished;
    tb_problem rest = *p;
    if (done > 0)
        rest = p->batch > 1 ? tb_items(*p, done, p->batch - done)
                            : tb_some_columns(p, done, p->b.cols - done);
    if (can_retry(o->gpu, o->report))
        begin(o->gpu, &rest, o->report);
    if (rest.batch > 0 && rest.b.cols > 0)
        run_items(o, &rest);
}

static void run_whole(void *context) {
    offload *o = context;
    o->has_begun = true;
    begin(o->gpu, o->whole, o->report);
    run_items(o, o->whole);
    end(o->gpu, o->report);
}

/* A zero alpha only clears b, which is not worth the trip. */
void tb_offload(const tb_module *gpu, const tb_module *cpu, const tb_problem *p,
                tb_report *report) {
    offload o = {{is_leaf, run_leaf, GRANULE, NULL}, gpu, cpu, p, report, false};
    if (p->operation != TB_SOLVE || !tb_equals(p->alpha, 0))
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
