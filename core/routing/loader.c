#include "loader.h"

#include "process/gpu_thread.h"
#include "process/gpus.h"
#include "process/linker.h"
#include "process/message.h"
#include "process/pool.h"
#include "tb_clock.h"

#include <dlfcn.h>
#include <libgen.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static const double PAUSE_SECONDS = 2;

typedef struct {
    pthread_mutex_t lock;
    tb_config config;
    const tb_module *module;
    tb_device device;
    tb_report report;
    _Atomic double paused_until;
    _Atomic pid_t opener;
    atomic_bool is_settled, is_given_up, was_paused;
} slot;

static slot slots[TB_BACKEND_COUNT];
static char own_directory[PATH_MAX];

/* A fork may have caught another thread in the middle of opening a module. */
static void reset_locks(void) {
    for (int backend = 0; backend < TB_BACKEND_COUNT; backend++)
        pthread_mutex_init(&slots[backend].lock, NULL);
}

static void start_loader(void) {
    if (realpath(tb_library_at(slots).path, own_directory))
        dirname(own_directory);
    else
        own_directory[0] = '\0';
    reset_locks();
    pthread_atfork(NULL, NULL, reset_locks);
}

/* The dynamic linker may know us by a relative path, which a later chdir would spoil. But another
 * library's constructor may also call us before this one has run. */
__attribute__((constructor)) static void start_loader_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_loader);
}

static const tb_module *find_module(tb_backend backend, tb_report *report) {
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/libtriblas-%s.so", own_directory, tb_backend_names[backend]);
    if (!*own_directory) {
        tb_fail(report, TRIBLAS_UNAVAILABLE, "cannot tell where libtriblas.so is");
        return NULL;
    }
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const tb_module *module = library ? dlsym(library, "triblas_module") : NULL;
    if (!module)
        tb_fail(report, TRIBLAS_UNAVAILABLE, "%s", dlerror());
    else if (module->version != TB_MODULE_VERSION)
        tb_fail(report, TRIBLAS_UNAVAILABLE, "its module has interface version %d, not %d",
                module->version, TB_MODULE_VERSION);
    return report->status ? NULL : module;
}

typedef struct {
    tb_backend backend;
    tb_report *report;
} opening;

/* The dlopen is outside our lock, because a constructor takes the two locks in the other order. A
 * lack of memory leaves the slot open for another try. */
static void settle(void *context) {
    const opening *o = context;
    slot *s = &slots[o->backend];
    s->opener = getpid();
    const tb_module *module = find_module(o->backend, o->report);
    pthread_mutex_lock(&s->lock);
    if (!s->is_settled) {
        s->config = tb_get_settings()->config;
        s->config.parallel_for = tb_parallel_for;
        s->config.say = tb_say;
        if (module)
            module->open(&s->config, &s->device, o->report);
        s->module = o->report->status ? NULL : module;
        s->report = *o->report;
        s->is_settled = o->report->status != TRIBLAS_OUT_OF_MEMORY;
    }
    pthread_mutex_unlock(&s->lock);
}

static const char FORKED[] = "a forked child cannot use its parent's GPU runtime";

const tb_module *tb_load(tb_backend backend, tb_report *report) {
    slot *s = &slots[backend];
    if (backend != TB_CPU && s->opener && s->opener != getpid()) {
        tb_fail(report, TRIBLAS_UNAVAILABLE, FORKED);
        return NULL;
    }
    /* A runtime's threads open libraries, and would wait for the lock that this thread holds. */
    if (backend != TB_CPU && tb_is_inside_dlopen()) {
        tb_fail(report, TRIBLAS_UNSUPPORTED, "a GPU cannot be used from inside dlopen");
        return NULL;
    }
    if (!s->is_settled) {
        start_loader_once();
        opening o = {backend, report};
        if (backend == TB_CPU)
            settle(&o);
        else
            tb_run_on_gpu_thread(settle, &o, report);
    }
    if (!report->status && !s->module)
        tb_fail(report, s->report.status, "%s", s->report.cause);
    return report->status ? NULL : s->module;
}

const tb_device *tb_device_of(tb_backend backend) {
    return &slots[backend].device;
}

void tb_note_failure(tb_backend backend, const tb_report *report) {
    const tb_settings *settings = tb_get_settings();
    const char *name = tb_backend_names[backend];
    slot *s = &slots[backend];
    if (report->status == TRIBLAS_UNSUPPORTED)
        return;
    if (settings->strict && settings->backend != TB_AUTO) {
        tb_say("%s failed, and TRIBLAS_STRICT forbids a fallback: %s", name, report->cause);
        abort();
    }
    if (report->status == TRIBLAS_OUT_OF_MEMORY) {
        s->paused_until = tb_seconds() + PAUSE_SECONDS;
        if (!atomic_exchange(&s->was_paused, true))
            tb_say("using cpu while %s is short of memory: %s", name, report->cause);
    } else if (!atomic_exchange(&s->is_given_up, true)) {
        tb_say("giving up on %s and using %s: %s", name,
               backend == TB_CPU ? "the host BLAS" : "cpu", report->cause);
    }
}

/* A program that makes its own queue in a child knows what it does, so only host data is kept from
 * an inherited runtime. */
const tb_module *tb_load_for_host_data(tb_backend backend, const char **reason) {
    slot *s = &slots[backend];
    tb_report report;
    tb_begin(&report);
    const tb_module *module = NULL;
    if (s->was_paused && tb_seconds() < s->paused_until)
        report.status = TRIBLAS_OUT_OF_MEMORY;
    else if (!s->is_given_up) {
        if (backend != TB_CPU && !s->opener && tb_has_inherited_runtime(backend))
            tb_fail(&report, TRIBLAS_UNAVAILABLE, FORKED);
        else
            module = tb_load(backend, &report);
        if (!module)
            tb_note_failure(backend, &report);
    }
    if (!module)
        *reason = report.status == TRIBLAS_OUT_OF_MEMORY ? "the GPU is short of memory"
                  : report.status == TRIBLAS_UNSUPPORTED ? "called from inside dlopen or exit"
                                                         : "the backend was given up";
    return module;
}
