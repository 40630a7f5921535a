/* Programs that do not let a call run to its end. */
#include "factoring.h"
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

/* Here threads wait for each other's work, and would wait for ever for the caller's. */
static void jump_out_of_factoring(void) {
    linear_system s = make_system(400);
    factor_every_way(&s, COLUMN_MAJOR);
    signal(SIGALRM, jump);
    for (volatile int round = 0; round < 30; round++) {
        if (sigsetjmp(escape, 1))
            continue;
        pose(&s, false);
        ualarm(300 + 50 * round, 0);
        for (;;)
            if (round % 3 == 0)
                factor_tall(&s);
            else if (round % 3 == 1)
                LAPACKE_dgetrf_64(COLUMN_MAJOR, s.n, s.n, s.a, s.n, s.pivots);
            else
                LAPACKE_dposv_64(COLUMN_MAJOR, 'L', s.n, 0, s.a, s.n, s.b, s.n);
    }
    signal(SIGALRM, SIG_DFL);
    alarm(60);
    factor_tall(&s);
    factor_every_way(&s, COLUMN_MAJOR);
    free_system(&s);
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

RUN_SCENARIOS(SCENARIO(jump_out), SCENARIO(jump_out_of_factoring), SCENARIO(cancel),
              SCENARIO(return_during_first_call), SCENARIO(exit_elsewhere_during_first_call))
