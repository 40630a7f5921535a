#include "isolation.h"

#include "thread.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>

enum { STACK_BYTES = 16 << 20, STANDARD_SIGNALS = 32 };

typedef struct {
    void (*job)(void *context);
    void *context;
} request;

/* Goes by the name of the handler's library, so that no handler of the program's is ever undone. */
static bool is_a_runtimes(sighandler_t handler) {
    static const char *const libraries[] = {
        "libpocl", "libLLVM",     "libclang",  "libopencl-clang", "libigc",
        "libigd",  "libintelocl", "libnvidia", "libcuda.",        "libamd",
        "libhsa",  "libRusticl",  "libMesa",   "libgallium",      "liboclgrind"};
    Dl_info owner;
    if (!dladdr((void *)handler, &owner))
        return false;
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        if (strncmp(basename(owner.dli_fname), libraries[i], strlen(libraries[i])) == 0)
            return true;
    return false;
}

/* One at a time, so that no job takes another's handlers for the program's. */
static void *run_request(void *argument) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const request *e = argument;
    struct sigaction before[STANDARD_SIGNALS];
    pthread_mutex_lock(&lock);
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, NULL, &before[number]);
    e->job(e->context);
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != before[number].sa_handler &&
            is_a_runtimes(now.sa_handler))
            sigaction(number, &before[number], NULL);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

void gpu_run_isolated(void (*job)(void *context), void *context, tb_report *report) {
    if (report->status)
        return;
    request e = {job, context};
    pthread_t thread;
    int error = tb_start_quiet_thread(&thread, STACK_BYTES, run_request, &e);
    if (error)
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error));
    else
        pthread_join(thread, NULL);
}
