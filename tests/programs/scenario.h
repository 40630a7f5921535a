/* For a program that plays one of several scenarios. usage: PROGRAM SCENARIO [NUMBER] */
#ifndef TESTS_SCENARIO_H
#define TESTS_SCENARIO_H

#include "problem.h"

#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static long given_number;

static inline void solve(int n, int columns) {
    solve_with(dtrsm_, n, columns);
}

static inline void *solve_for_ever(void *unused) {
    for (;;) {
        solve(300, 300);
        pthread_testcancel();
    }
    return unused;
}

static inline pthread_t start_thread(void *(*body)(void *)) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, body, NULL) == 0);
    return thread;
}

static inline double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Solves until other threads have done a twentieth of a second's work. */
static inline void require_workers(void) {
    double before = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - seconds_on(CLOCK_THREAD_CPUTIME_ID);
    for (int calls = 0;
         seconds_on(CLOCK_PROCESS_CPUTIME_ID) - seconds_on(CLOCK_THREAD_CPUTIME_ID) < before + 0.05;
         calls++) {
        REQUIRE(calls < 200);
        solve(600, 600);
    }
}

typedef struct {
    const char *name;
    void (*run)(void);
} scenario;

static inline int run_scenario(const scenario *list, int argc, char **argv) {
    alarm(getenv("TEST_CALLS") ? 0 : 300);
    given_number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    while (argc > 1 && list->name && strcmp(argv[1], list->name) != 0)
        list++;
    REQUIRE(argc > 1 && list->name);
    list->run();
    return puts("right") < 0;
}

#define SCENARIO(name)                                                                             \
    { #name, name }
#define RUN_SCENARIOS(...)                                                                         \
    int main(int argc, char **argv) {                                                              \
        return run_scenario((const scenario[]){__VA_ARGS__, {0}}, argc, argv);                     \
    }

#endif
