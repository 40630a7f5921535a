/* Forks while triblas registers an exit handler on another thread. libc holds a lock meanwhile,
 * which the child's own exit would wait for. So the fork must come before or after. */
#include "scenario.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <sys/wait.h>

static atomic_bool has_begun, is_registering;

/* What atexit calls. It makes triblas's first registration slow. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __cxa_atexit(void (*handler)(void *), void *argument, void *library) {
    Dl_info owner;
    if (!has_begun && dladdr(library, &owner) && strstr(owner.dli_fname, "libtriblas.so")) {
        is_registering = true;
        has_begun = true;
        usleep(200000);
        is_registering = false;
    }
    typedef int signature(void (*)(void *), void *, void *);
    return ((signature *)dlsym(RTLD_NEXT, "__cxa_atexit"))(handler, argument, library);
}

static void *solve_once(void *unused) {
    solve(8, 8);
    return unused;
}

static void fork_meanwhile(void) {
    pthread_t thread = start_thread(solve_once);
    while (!has_begun)
        usleep(1000);
    pid_t child = fork();
    if (child == 0)
        _exit(is_registering);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    pthread_join(thread, NULL);
}

RUN_SCENARIOS(SCENARIO(fork_meanwhile))
