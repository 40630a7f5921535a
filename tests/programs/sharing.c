/* Programs that share a GPU, with other users or with their own use of its runtime. */
#include "factor_calls.h"
#include "scenario.h"

#include <dlfcn.h>
#include <sys/wait.h>

enum { ORDER = 500 };

/* On zeros, which a simulated device is quick with, and then one call that is checked. */
static void work_for(double seconds) {
    static double a[ORDER * ORDER];
    static double b[ORDER * ORDER];
    const int n = ORDER;
    for (double end = seconds_on(CLOCK_BOOTTIME) + seconds; seconds_on(CLOCK_BOOTTIME) < end;)
        dtrsm_("L", "L", "N", "U", &n, &n, &(double){1}, a, &n, b, &n);
    solve(n, n);
}

static void work(void) {
    work_for(0.8);
}

static void solve_and_then_factor(void) {
    work();
    fputs("factoring\n", stderr);
    factor_lu(700, 700, 1, 0);
    factor_cholesky(700, 1, 0);
    invert_factored(700, true);
    estimate_condition(1500);
}

static int start_cuda(void) {
    return ((int (*)(unsigned))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit"))(0);
}

static void require_in_child(int (*job)(void)) {
    pid_t child = fork();
    if (child == 0) {
        alarm(30);
        _exit(job());
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

/* The runtime is loaded from the start, as by `import torch`. */
static void start_cuda_late(void) {
    REQUIRE(dlopen("libcuda.so.1", RTLD_NOW));
    work();
    require_in_child(start_cuda);
    fputs("started\n", stderr);
    REQUIRE(start_cuda() == 0);
    sleep(2);
    work_for(0);
}

/* The other user leaves after a while. */
static void memory_comes_back(void) {
    solve(700, 300);
    unsetenv("SHIM_FREE");
    unsetenv("SIMULATED_FREE");
    usleep(2100000);
    solve(700, 300);
}

static void go_idle(void) {
    long (*held_bytes)(void) = (long (*)(void))dlsym(RTLD_DEFAULT, "shim_held_bytes");
    for (int round = 0; round < 2; round++) {
        solve(700, 300);
        REQUIRE(held_bytes() > 8 << 20);
        sleep(round ? 0 : 3);
        REQUIRE(round || held_bytes() <= 1 << 20);
    }
}

RUN_SCENARIOS(SCENARIO(work), SCENARIO(solve_and_then_factor), SCENARIO(start_cuda_late),
              SCENARIO(memory_comes_back), SCENARIO(go_idle))
