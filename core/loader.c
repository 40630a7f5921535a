#include "loader.h"

#include "linker.h"
#include "log.h"

#include <dlfcn.h>
#include <fenv.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    pthread_mutex_t lock;
    atomic_bool is_settled, is_given_up;
    _Atomic pid_t opener;
    const tb_module *module;
    tb_device device;
    tb_report report;
} slot;

static slot slots[TB_BACKEND_COUNT];
static tb_config config;
static char own_path[PATH_MAX];

/* The dynamic linker may know us by a relative path, which a later chdir would spoil. */
__attribute__((constructor)) static void remember_own_path(void) {
    Dl_info self;
    if (!dladdr(slots, &self) || !realpath(self.dli_fname, own_path))
        own_path[0] = '\0';
}

static void run_on_cpu(const tb_problem *problem) {
    tb_report report;
    tb_begin(&report);
    slots[TB_CPU].module->run(NULL, problem, &report);
}

/* A fork may have caught another thread in the middle of opening a module. */
static void reset_locks(void) {
    for (int backend = 0; backend < TB_BACKEND_COUNT; backend++)
        pthread_mutex_init(&slots[backend].lock, NULL);
}

static void start_loader(void) {
    config = tb_get_settings()->config;
    config.run_on_cpu = run_on_cpu;
    dirname(own_path);
    reset_locks();
    pthread_atfork(NULL, NULL, reset_locks);
}

static const tb_module *find_module(tb_backend backend, tb_report *report) {
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/libtriblas-%s.so", own_path, tb_backend_names[backend]);
    if (path[0] != '/') {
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

static const char FORKED[] = "a forked child cannot use its parent's GPU runtime";

/* The dlopen is outside our lock, because a constructor takes the two locks in the other order.
 * Runtimes raise floating-point flags as they start, and the caller may trap those. */
static void settle(tb_backend backend, slot *s) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_loader);
    fenv_t callers;
    feholdexcept(&callers);
    s->opener = getpid();
    tb_report report = {0};
    if (backend == TB_OPENCL && tb_has_inherited_opencl())
        tb_fail(&report, TRIBLAS_UNAVAILABLE, FORKED);
    const tb_module *module = report.status ? NULL : find_module(backend, &report);
    pthread_mutex_lock(&s->lock);
    if (!s->is_settled) {
        if (module)
            module->open(&config, &s->device, &report);
        s->module = report.status ? NULL : module;
        s->report = report;
        s->is_settled = true;
    }
    pthread_mutex_unlock(&s->lock);
    fesetenv(&callers);
}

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
    if (!s->is_settled)
        settle(backend, s);
    if (!s->module)
        tb_fail(report, s->report.status, "%s", s->report.cause);
    return s->module;
}

const tb_device *tb_device_of(tb_backend backend) {
    return &slots[backend].device;
}

void tb_give_up(tb_backend backend, const char *cause) {
    const tb_settings *settings = tb_get_settings();
    if (settings->strict && settings->backend != TB_AUTO) {
        tb_say("%s failed, and TRIBLAS_STRICT forbids a fallback: %s", tb_backend_names[backend],
               cause);
        abort();
    }
    if (!atomic_exchange(&slots[backend].is_given_up, true))
        tb_say("giving up on %s and using %s: %s", tb_backend_names[backend],
               backend == TB_CPU ? "the host BLAS" : "cpu", cause);
}

const tb_module *tb_load_or_give_up(tb_backend backend) {
    if (slots[backend].is_given_up)
        return NULL;
    tb_report report;
    tb_begin(&report);
    const tb_module *module = tb_load(backend, &report);
    if (!module && report.status != TRIBLAS_UNSUPPORTED)
        tb_give_up(backend, report.cause);
    return module;
}

bool tb_is_given_up(tb_backend backend) {
    return slots[backend].is_given_up;
}
