#include "shelter.h"

#include "pool.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <string.h>

enum { STACK_BYTES = 16 << 20, STANDARD_SIGNALS = 32 };

typedef struct {
    void (*job)(void *context);
    void *context;
} errand;

/* The program, and the libraries that it names, come before the dynamic linker in the linker's
 * list. A driver's compiler comes after. */
static bool is_programs(sighandler_t handler) {
    Dl_info unused;
    struct link_map *owner;
    if (!dladdr1((void *)handler, &unused, (void **)&owner, RTLD_DL_LINKMAP))
        return true;
    const struct link_map *library = _r_debug.r_map;
    while (library != owner && library->l_addr != _r_debug.r_ldbase)
        library = library->l_next;
    return library == owner;
}

/* One at a time, so that no errand takes another's handlers for the program's. */
static void *run_errand(void *argument) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const errand *e = argument;
    struct sigaction before[STANDARD_SIGNALS];
    pthread_mutex_lock(&lock);
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, NULL, &before[number]);
    e->job(e->context);
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != before[number].sa_handler &&
            !is_programs(now.sa_handler))
            sigaction(number, &before[number], NULL);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

void gpu_run_sheltered(void (*job)(void *context), void *context, tb_report *report) {
    if (report->status)
        return;
    errand e = {job, context};
    pthread_t thread;
    int error = tb_start_quiet_thread(&thread, STACK_BYTES, run_errand, &e);
    if (error)
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error));
    else
        pthread_join(thread, NULL);
}
