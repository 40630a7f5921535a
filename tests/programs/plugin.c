/* A library that solves in its constructor, while dlopen holds the dynamic linker's lock. */
#include "problem.h"

#include <pthread.h>
#include <unistd.h>

/* This spelling needs no probe of the host's integers, so it goes straight to load a module. */
__typeof__(dtrsm_) scipy_dtrsm_;

static pthread_t rival;

static void *solve(void *unused) {
    solve_with(scipy_dtrsm_, 300, 300);
    return unused;
}

__attribute__((constructor)) static void solve_beside_a_rival(void) {
    alarm(120);
    REQUIRE(pthread_create(&rival, NULL, solve, NULL) == 0);
    usleep(100000);
    solve(NULL);
}

void wait_for_rival(void) {
    pthread_join(rival, NULL);
}
