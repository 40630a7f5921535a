/* usage: small_stack dtrsm|dpotrs ORDER COLUMNS
 * Makes one call on a coroutine's 24 KiB stack. Below that is a guard page, and
 * below that other data. Prints how the call ended, and how many bytes of that data changed. */
#include "tb_problem.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { DATA_BYTES = 1 << 17, STACK_BYTES = 24 << 10, PATTERN = 0x55, LARGEST = 300 };

void dtrsm_(const char *side, const char *uplo, const char *trans, const char *diag, const int *m,
            const int *n, const double *alpha, const double *a, const int *lda, double *b,
            const int *ldb);
void dpotrs_(const char *uplo, const int *n, const int *nrhs, const double *a, const int *lda,
             double *b, const int *ldb, int *info);

static double a[LARGEST * LARGEST], b[LARGEST * LARGEST];
static const char *routine;
static int order, columns;
static char *data;
static bool is_right;

static void finish(const char *outcome) {
    int changed = 0;
    for (int i = 0; i < DATA_BYTES; i++)
        changed += data[i] != PATTERN;
    dprintf(STDOUT_FILENO, "%s, %d bytes changed\n", outcome, changed);
    _exit(0);
}

static void on_fault(int number, siginfo_t *fault, void *context) {
    (void)number;
    (void)context;
    ptrdiff_t place = (char *)fault->si_addr - (data + DATA_BYTES);
    finish(place >= 0 && place < getpagesize() ? "guard page" : "stray fault");
}

/* A is 2·I, and the solution is all ones. */
static void solve(void) {
    const double one = 1;
    bool is_factored = strcmp(routine, "dpotrs") == 0;
    int info = 0;
    for (int i = 0; i < order; i++)
        a[i * order + i] = 2;
    for (int i = 0; i < order * columns; i++)
        b[i] = is_factored ? 4 : 2;
    if (is_factored)
        dpotrs_("L", &order, &columns, a, &order, b, &order, &info);
    else
        dtrsm_("L", "L", "N", "N", &order, &columns, &one, a, &order, b, &order);
    is_right = info == 0;
    for (int i = 0; i < order * columns; i++)
        is_right &= b[i] == 1;
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    routine = argv[1];
    order = (int)tb_min(strtol(argv[2], NULL, 10), LARGEST);
    columns = (int)tb_min(strtol(argv[3], NULL, 10), LARGEST);
    solve(); /* loads the backend */

    size_t page = (size_t)getpagesize();
    data = mmap(NULL, DATA_BYTES + page + STACK_BYTES, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED || mprotect(data + DATA_BYTES, page, PROT_NONE))
        return 2;
    memset(data, PATTERN, DATA_BYTES);

    static char handlers_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = handlers_stack, .ss_size = sizeof handlers_stack}, NULL);
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);

    ucontext_t caller;
    ucontext_t coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = data + DATA_BYTES + page, .ss_size = STACK_BYTES};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, solve, 0);
    swapcontext(&caller, &coroutine);
    finish(is_right ? "solved" : "wrong");
}
