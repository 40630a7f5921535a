/* What a host process may do to triblas, and what it must find unchanged. usage: guest SCENARIO */
#include "factoring.h"
#include "scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <libgen.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *solve_some(void *seed) {
    for (long i = *(const int *)seed, end = i + 4; i < end; i++)
        solve((int[]){3, 40, 130, 300}[i % 4], (int[]){1, 5, 90}[i % 3]);
    return NULL;
}

static void *factor_some(void *seed) {
    int i = *(const int *)seed;
    linear_system s = make_system((int[]){3, 40, 270, 530}[i / 2 % 4]);
    factor_every_way(&s, i % 2 ? ROW_MAJOR : COLUMN_MAJOR);
    if (s.n > 500)
        factor_tall(&s);
    free_system(&s);
    return NULL;
}

static void on_small_stacks(int count, void *(*body)(void *seed)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
#if !defined __SANITIZE_THREAD__ && !defined __SANITIZE_ADDRESS__
    pthread_attr_setstacksize(&attributes, 128 << 10);
#endif
    pthread_t threads[count];
    int seeds[count];
    for (int i = 0; i < count; i++) {
        seeds[i] = i;
        REQUIRE(pthread_create(&threads[i], &attributes, body, &seeds[i]) == 0);
    }
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void threads_with_small_stacks(void) {
    on_small_stacks(32, solve_some);
}

/* The first has the pool to itself, and is large enough to share. */
static void factoring_threads(void) {
    factor_some(&(int){7});
    on_small_stacks(7, factor_some);
}

static void openmp(void) {
#pragma omp parallel for num_threads(6)
    for (int i = 0; i < 12; i++)
        solve_some(&(int){i});
}

static void solve_in_child(void) {
    pid_t child = fork();
    if (child == 0) {
        alarm(30);
        solve(512, 512);
        exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void forks(void) {
    solve_in_child();
    solve(512, 512);
    solve_in_child();
    solve(512, 512);
}

/* Opening the runtime is not starting it. */
static void forks_with_own_opencl(void) {
    typedef int list_platforms(unsigned, void **, unsigned *);
    typedef int list_devices(void *, unsigned long, unsigned, void **, unsigned *);
    void *opencl = dlopen("libOpenCL.so.1", RTLD_NOW);
    REQUIRE(opencl);
    solve_in_child();
    void *platform;
    void *device;
    REQUIRE(((list_platforms *)dlsym(opencl, "clGetPlatformIDs"))(1, &platform, NULL) == 0);
    REQUIRE(((list_devices *)dlsym(opencl, "clGetDeviceIDs"))(platform, ~0U, 1, &device, NULL) ==
            0);
    solve_in_child();
    solve(512, 512);
}

static void constructor(void) {
    void (*wait_for_rival)(void) =
        (void (*)(void))dlsym(dlopen("$ORIGIN/libplugin.so", RTLD_NOW), "wait_for_rival");
    REQUIRE(wait_for_rival);
    wait_for_rival();
    solve(40, 40);
}

static void exit_in_flight(void) {
    solve(300, 300);
    pthread_detach(start_thread(solve_for_ever));
    usleep(30000);
}

static void fork_in_flight(void) {
    exit_in_flight();
    for (int i = 0; i < 5; i++)
        solve_in_child();
}

static void on_signal(int number) {
    _Exit(100 + number);
}

static void callers_state(void) {
    const int faults = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    signal(SIGFPE, on_signal);
    struct sigaction before[32];
    for (int number = 1; number < 32; number++)
        sigaction(number, NULL, &before[number]);
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    int traps = feenableexcept(faults) < 0 ? 0 : faults;
    for (int seed = 0; seed < 12; seed += 4)
        solve_some(&seed);
    REQUIRE(fegetround() == FE_UPWARD && fegetexcept() == traps && !fetestexcept(faults));
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    for (int number = 1; number < 32; number++) {
        struct sigaction after;
        sigaction(number, NULL, &after);
        REQUIRE(after.sa_handler == before[number].sa_handler && !sigismember(&blocked, number));
    }
}

static atomic_bool has_solved;

static void *solve_and_tell(void *unused) {
    solve_some(&(int){0});
    has_solved = true;
    return unused;
}

/* Each signal gets its handler in turn, while another thread starts a runtime and its compiler. */
static void handlers_set_meanwhile(void) {
    const int spare[] = {SIGALRM, SIGCONT, SIGURG, SIGVTALRM, SIGPROF, SIGWINCH, SIGIO, SIGPWR};
    /* Under a sanitizer's dlopen, $ORIGIN would be the sanitizer's directory. */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/libtrampoline.so", dirname(strdupa(program_invocation_name)));
    sighandler_t in_a_library = (sighandler_t)dlsym(dlopen(path, RTLD_NOW), "dscal_");
    REQUIRE(in_a_library);
    pthread_t thread = start_thread(solve_and_tell);
    size_t set = 0;
    for (; set < sizeof spare / sizeof *spare && !has_solved; set++) {
        usleep(1000 << set);
        signal(spare[set], spare[set] == SIGCONT ? SIG_IGN : set % 2 ? in_a_library : on_signal);
    }
    pthread_join(thread, NULL);
    while (set-- > 0)
        REQUIRE(signal(spare[set], SIG_DFL) != SIG_DFL);
}

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static void idle(void) {
    solve(600, 600);
    usleep(100000);
    double before = cpu_seconds();
    usleep(400000);
    REQUIRE(cpu_seconds() - before < 0.05);
}

static void mixed_calls(long count) {
    const double half = 0.5;
    const int step = 1;
    double *a = numbers(4096);
    double *b = numbers(4096);
    for (long i = 0; i < count; i++) {
        int n = (int)(i % 997 ? 1 + i % 12 : 64);
        int info;
        if (i % 4 == 0)
            dtrsm_("R", "U", "T", "U", &n, &n, &half, a, &n, b, &n);
        else if (i % 4 == 1)
            dtrtri_("L", "U", &n, a, &n, &info);
        else if (i % 4 == 2)
            dtrsv_("L", "N", "U", &n, a, &n, b, &step);
        else
            dsyr2_("L", &n, &half, b, &step, b, &step, a, &n);
        if (i % 50000 == 0)
            solve(400, 100);
    }
    free(a);
    free(b);
}

static size_t bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void flat_memory(void) {
    const char *count = getenv("TEST_CALLS");
    REQUIRE(count);
    mixed_calls(4000);
    size_t before = bytes_in_use();
    mixed_calls(strtol(count, NULL, 10));
    REQUIRE(bytes_in_use() < before + (64 << 10));
}

RUN_SCENARIOS(SCENARIO(threads_with_small_stacks), SCENARIO(factoring_threads), SCENARIO(openmp),
              SCENARIO(forks), SCENARIO(forks_with_own_opencl), SCENARIO(constructor),
              SCENARIO(handlers_set_meanwhile), SCENARIO(exit_in_flight), SCENARIO(fork_in_flight),
              SCENARIO(callers_state), SCENARIO(idle), SCENARIO(flat_memory))
