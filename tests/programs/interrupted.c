/* Programs that do not let a call run to its end. */
#include "scenario.h"

#include <setjmp.h>
#include <signal.h>

enum { ORDER = 600 };

static sigjmp_buf escape;

static void jump(int number) {
    siglongjmp(escape, number);
}

__attribute__((noinline)) static void overwrite_old_frames(void) {
    volatile char frames[100000];
    for (size_t i = 0; i < sizeof frames; i++)
        frames[i] = 'A';
}

/* B is reused at once, so a thread that still worked on it would show. */
static void jump_out(void) {
    static double a[ORDER * ORDER];
    static double b[ORDER * ORDER];
    const int n = ORDER;
    solve(n, n);
    signal(SIGALRM, jump);
    for (volatile int round = 0; round < 5; round++) {
        if (!sigsetjmp(escape, 1)) {
            ualarm(15000 + 1300 * round, 0);
            for (;;)
                dtrsm_("L", "L", "N", "U", &n, &n, &(double){0.5}, a, &n, b, &n);
        }
        for (int i = 0; i < n * n; i++)
            b[i] = 1;
        overwrite_old_frames();
        usleep(50000);
        for (int i = 0; i < n * n; i++)
            REQUIRE(b[i] == 1);
    }
    signal(SIGALRM, SIG_DFL);
    alarm(60);
    require_workers();
}

static void cancel(void) {
    for (int round = 0; round < 8; round++) {
        pthread_t thread = start_thread(solve_for_ever);
        usleep(5000 + 3100 * round);
        pthread_cancel(thread);
        pthread_join(thread, NULL);
        alarm(60);
        solve(300, 300);
    }
}

static void return_during_first_call(void) {
    pthread_detach(start_thread(solve_for_ever));
    usleep(given_number);
}

static void *exit_soon(void *unused) {
    usleep(given_number);
    exit(puts("right") < 0);
    return unused;
}

static void exit_elsewhere_during_first_call(void) {
    pthread_detach(start_thread(exit_soon));
    solve_for_ever(NULL);
}

RUN_SCENARIOS(SCENARIO(jump_out), SCENARIO(cancel), SCENARIO(return_during_first_call),
              SCENARIO(exit_elsewhere_during_first_call))
