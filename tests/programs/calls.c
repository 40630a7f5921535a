/* Makes calls with known answers. usage: calls ROUTINE ORDER COLUMNS [REPEATS | each [STEP]]
 *
 * each needs shim.c, and an OpenCL device without threads. After one call it repeats that in forked
 * children, in each of which another runtime call fails: every one, or every STEPth. */
#include "factor_calls.h"
#include "triblas.h"

#include <complex.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void solve(int n, int columns) {
    solve_with(dtrsm_, n, columns);
}

static void require_half_of_x(double *x, int n, int columns) {
    for (size_t i = 0; i < (size_t)n * (size_t)columns; i++)
        x[i] *= 2;
    REQUIRE(is_known_x(x, n, columns));
}

/* Has one of several routines solve lower(A)·X = B, and checks the result. */
#define SOLVER(name, statement)                                                                    \
    static void name(int n, int columns) {                                                         \
        double *a = make_a(n);                                                                     \
        double *b = make_b(n, columns);                                                            \
        statement;                                                                                 \
        require_half_of_x(b, n, columns);                                                          \
        free(a);                                                                                   \
        free(b);                                                                                   \
    }

static triblas_handle *handle(void) {
    static triblas_handle *made;
    while (!made)
        triblas_create(&made, NULL);
    return made;
}

/* A failed allocation on the host is an error here, and the second try has none. */
static void solve_with_prepared(int n, int columns, const double *a, double *b) {
    triblas_triangle *triangle = NULL;
    for (int tries = 0; !triangle && tries < 2; tries++)
        triblas_prepare(handle(), TRIBLAS_DOUBLE, TRIBLAS_COL_MAJOR, TRIBLAS_LEFT, TRIBLAS_LOWER,
                        TRIBLAS_NO_TRANS, TRIBLAS_NON_UNIT, n, 64, triblas_single(a, n), NULL,
                        &triangle);
    REQUIRE(!triblas_solve(triangle, columns, triblas_value(1, 0), triblas_single(b, n)));
    triblas_release(triangle);
}

SOLVER(solve_vector, dtrsv_("L", "N", "N", &n, a, &n, b, &(int){columns = 1}))
SOLVER(solve_checked, dtrtrs_("L", "N", "N", &n, &columns, a, &n, b, &n, &(int){0}))
SOLVER(solve_prepared, solve_with_prepared(n, columns, a, b))
SOLVER(solve_batch,
       cblas_dtrsm_batch_strided(102, 141, 122, 111, 131, n, 1, 1, a, n, 0, b, n, n, columns))

/* Column j of the inverse is 1/2, and then a geometric sequence. */
static void invert(int n, int columns) {
    (void)columns;
    double *a = make_a(n);
    int info;
    dtrtri_("L", "N", &n, a, &n, &info);
    REQUIRE(info == 0);
    for (int j = 0; j < n; j++) {
        const double *column = a + (size_t)j * (size_t)n;
        REQUIRE(column[j] == 0.5 && (j == 0 || column[j - 1] == 1.0 / n));
        double expected = -0.25 / n;
        for (int i = j + 1; i < n; i++) {
            REQUIRE(fabs(column[i] - expected) < 1e-14);
            expected *= 1 - 0.5 / n;
        }
    }
    free(a);
}

/* x = lower(A)·x or upper(A)·x, with this value on the diagonal. */
static void multiply(double *x, int n, bool is_lower, double diagonal) {
    double others = 0;
    for (int step = 0; step < n; step++) {
        int i = is_lower ? step : n - 1 - step;
        double own = x[i];
        x[i] = diagonal * own + others / n;
        others += own;
    }
}

/* trans is NULL for Cholesky's factors. */
static void solve_factored(int n, int columns, const char *trans) {
    double *a = make_a(n);
    double *b = numbers((size_t)n * (size_t)columns);
    int *pivots = make_pivots(n);
    bool is_plain = trans && *trans == 'N';
    bool is_transposed = trans && !is_plain;
    for (int j = 0; j < columns; j++) {
        double *column = b + (size_t)j * (size_t)n;
        for (int i = 0; i < n; i++)
            column[i] = known_x(i, j);
        if (is_transposed)
            swap_rows(column, n, pivots, true);
        multiply(column, n, false, is_transposed ? 1 : 2);
        multiply(column, n, true, is_plain ? 1 : 2);
        if (is_plain)
            swap_rows(column, n, pivots, false);
    }
    int info;
    if (trans)
        dgetrs_(trans, &n, &columns, a, &n, pivots, b, &n, &info);
    else
        dpotrs_("L", &n, &columns, a, &n, b, &n, &info);
    REQUIRE(info == 0 && is_known_x(b, n, columns));
    free(a);
    free(b);
    free(pivots);
}

static void solve_cholesky(int n, int columns) {
    solve_factored(n, columns, NULL);
}

static void solve_lu(int n, int columns) {
    solve_factored(n, columns, "N");
}

static void solve_transposed_lu(int n, int columns) {
    solve_factored(n, columns, "T");
}

static void update(int n, int columns) {
    (void)columns;
    const double one = 1;
    const int step = 1;
    double *a = numbers((size_t)n * (size_t)n);
    double *x = numbers((size_t)n);
    for (int i = 0; i < n; i++)
        x[i] = known_x(i, 1);
    dsyr2_("U", &n, &one, x, &step, x, &step, a, &n);
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            REQUIRE(a[i + (size_t)j * (size_t)n] == (i <= j ? 2 * x[i] * x[j] : 0));
    free(a);
    free(x);
}

static void update_hermitian(int n, int columns) {
    (void)columns;
    double complex *a = (double complex *)numbers(2 * (size_t)n * (size_t)n);
    double complex *x = (double complex *)numbers(2 * (size_t)n);
    for (int i = 0; i < n; i++)
        x[i] = known_x(i, 1) + known_x(i, 2) * I;
    zher2_("L", &n, (double[]){1, 0}, x, &(int){1}, x, &(int){1}, a, &n);
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            REQUIRE(a[i + (size_t)j * (size_t)n] == (i >= j ? 2 * x[i] * conj(x[j]) : 0));
    free(a);
    free(x);
}

#define CALL(name, statement)                                                                      \
    static void name(int n, int columns) {                                                         \
        (void)columns;                                                                             \
        statement;                                                                                 \
    }

CALL(potrf, factor_cholesky(n, 0, 0))
CALL(posv, factor_cholesky(n, columns, 0))
CALL(posv_indefinite, factor_cholesky(n, columns, bad_place(n)))
CALL(potri, invert_factored(n, false))
CALL(getrf, factor_lu(n, n, 0, 0))
CALL(getrf_tall, factor_lu(2 * n, n / 2, 0, 0))
CALL(getrf_wide, factor_lu(n / 2, 2 * n, 0, 0))
CALL(gesv, factor_lu(n, n, columns, 0))
CALL(gesv_singular, factor_lu(n, n, columns, bad_place(n)))
CALL(getri, invert_factored(n, true))
CALL(gecon, estimate_condition(n))

typedef void routine(int n, int columns);

__attribute__((weak)) void shim_fail_in_child(long call);
__attribute__((weak)) long shim_calls(void);

/* Ends with the first child that has no more calls to fail. */
static void fail_each_call(routine *call, int n, int columns, long step) {
    enum { NOTHING_FAILED = 3 };
    call(n, columns);
    int status = 0;
    long turn = 0;
    while (status == 0) {
        turn += step;
        pid_t child = fork();
        if (child == 0) {
            shim_fail_in_child(turn);
            call(n, columns);
            _exit(shim_calls() < turn ? NOTHING_FAILED : 0);
        }
        REQUIRE(waitpid(child, &status, 0) == child);
    }
    REQUIRE(WIFEXITED(status) && WEXITSTATUS(status) == NOTHING_FAILED);
    printf("failures %ld\n", turn / step - 1);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        routine *call;
    } routines[] = {{"trsm", solve},
                    {"trsv", solve_vector},
                    {"trtrs", solve_checked},
                    {"trsm_prepared", solve_prepared},
                    {"trsm_batch", solve_batch},
                    {"trtri", invert},
                    {"potrs", solve_cholesky},
                    {"getrs", solve_lu},
                    {"getrs_transposed", solve_transposed_lu},
                    {"syr2", update},
                    {"her2", update_hermitian},
                    {"potrf", potrf},
                    {"posv", posv},
                    {"posv_indefinite", posv_indefinite},
                    {"potri", potri},
                    {"getrf", getrf},
                    {"getrf_tall", getrf_tall},
                    {"getrf_wide", getrf_wide},
                    {"gesv", gesv},
                    {"gesv_singular", gesv_singular},
                    {"getri", getri},
                    {"gecon", gecon}};
    REQUIRE(argc >= 4);
    size_t which = 0;
    while (strcmp(argv[1], routines[which].name) != 0)
        REQUIRE(++which < sizeof routines / sizeof *routines);
    int n = (int)strtol(argv[2], NULL, 10);
    int columns = (int)strtol(argv[3], NULL, 10);
    if (argc > 4 && strcmp(argv[4], "each") == 0)
        fail_each_call(routines[which].call, n, columns, argc > 5 ? strtol(argv[5], NULL, 10) : 1);
    for (long left = argc > 4 ? strtol(argv[4], NULL, 10) : 1; left > 0; left--)
        routines[which].call(n, columns);
    return puts("right") < 0;
}
