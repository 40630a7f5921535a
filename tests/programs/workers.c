/* What must hold on triblas's threads as it does on the caller's. */
#include "scenario.h"

#include <fenv.h>
#include <fpu_control.h>
#include <signal.h>
#include <sys/mman.h>

#ifndef THREAD_LOCAL_KIB
#define THREAD_LOCAL_KIB 1
#endif

_Thread_local char thread_local_data[THREAD_LOCAL_KIB << 10];

enum { ORDER = 200, COLUMNS = 4000, ELEMENTS = ORDER * COLUMNS, ROUNDS = 20 };

static double *b;

static void flush_to_zero(bool is_on) {
#ifdef __x86_64__
    const unsigned bits = 0x8040;
    __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~bits) | (is_on ? bits : 0));
#else
    const fpu_control_t bits = 1 << 24;
    fpu_control_t mode;
    _FPU_GETCW(mode);
    _FPU_SETCW((mode & ~bits) | (is_on ? bits : 0));
#endif
}

static void fill_b(double value) {
    b = b ? b
          : mmap(NULL, ELEMENTS * sizeof *b, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                 -1, 0);
    for (int i = 0; i < ELEMENTS; i++)
        b[i] = value;
}

static void divide_b(double divisor) {
    static double a[ORDER * ORDER];
    for (int i = 0; i < ORDER; i++)
        a[i * (ORDER + 1)] = divisor;
    dtrsm_("L", "L", "N", "N", &(int){ORDER}, &(int){COLUMNS}, &(double){1}, a, &(int){ORDER}, b,
           &(int){ORDER});
}

static void require_all(double value) {
    for (int i = 0; i < ELEMENTS; i++)
        REQUIRE(b[i] == value);
}

/* Subnormal numbers are slow, so only the last row of each column has one. */
static void modes(void) {
    for (int round = 0; round < ROUNDS; round++) {
        fill_b(0);
        for (int j = 1; j <= COLUMNS; j++)
            b[j * ORDER - 1] = 0x1p-1022;
        flush_to_zero(round % 2 == given_number);
        divide_b(2);
        flush_to_zero(false);
        for (int j = 1; j <= COLUMNS; j++)
            REQUIRE(b[j * ORDER - 1] == (round % 2 == given_number ? 0 : 0x1p-1023));
    }
}

static void flags(void) {
    for (int round = 0; round < ROUNDS; round++) {
        fill_b(1);
        b[ELEMENTS / ROUNDS * (round + 1) - 1] = round % 4 ? 0x1p1023 : 1;
        feclearexcept(FE_ALL_EXCEPT);
        divide_b(0.25);
        REQUIRE(!fetestexcept(FE_OVERFLOW) == !(round % 4));
    }
}

static void open_page(int number, siginfo_t *fault, void *context) {
    (void)number, (void)context;
    size_t page = (size_t)getpagesize();
    mprotect((char *)fault->si_addr - (size_t)fault->si_addr % page, page, PROT_READ | PROT_WRITE);
}

/* As a garbage collector or a checkpointer finds the pages that change. */
static void protected_pages(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_page, .sa_flags = SA_SIGINFO},
              NULL);
    for (int round = 0; round < 4; round++) {
        fill_b(1);
        REQUIRE(mprotect(b, ELEMENTS * sizeof *b, PROT_READ) == 0);
        divide_b(2);
        require_all(0.5);
    }
}

static void thread_local_data_is_large(void) {
    thread_local_data[0] = 1;
    require_workers();
}

RUN_SCENARIOS(SCENARIO(modes), SCENARIO(flags), SCENARIO(protected_pages),
              SCENARIO(thread_local_data_is_large))
