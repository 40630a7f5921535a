/* Makes calls with known answers. usage: calls {trsm|trtri|getrs|syr2} ORDER COLUMNS [REPEATS] */
#include "problem.h"

#include <string.h>

/* Column j of the inverse is 1/2, and then a geometric sequence. */
static void invert(int n) {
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

static void solve_factored(int n, int columns) {
    double *a = make_a(n);
    double *b = numbers((size_t)n * (size_t)columns);
    int *pivots = (int *)numbers((size_t)n);
    for (int j = 0; j < columns; j++) {
        double *column = b + (size_t)j * (size_t)n;
        for (int i = n - 1, below = 0; i >= 0; below += (int)known_x(i--, j))
            column[i] = 2 * known_x(i, j) + (double)below / n;
        double above = 0;
        for (int i = 0; i < n; i++) {
            double own = column[i];
            column[i] += above / n;
            above += own;
        }
        for (int i = n - 1; i >= 0; i--) {
            pivots[i] = i + 1 + i * 7 % (n - i);
            double held = column[i];
            column[i] = column[pivots[i] - 1];
            column[pivots[i] - 1] = held;
        }
    }
    int info;
    dgetrs_("N", &n, &columns, a, &n, pivots, b, &n, &info);
    REQUIRE(info == 0 && is_known_x(b, n, columns));
    free(a);
    free(b);
    free(pivots);
}

static void update(int n) {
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

int main(int argc, char **argv) {
    REQUIRE(argc >= 4);
    int n = (int)strtol(argv[2], NULL, 10);
    int columns = (int)strtol(argv[3], NULL, 10);
    for (long left = argc > 4 ? strtol(argv[4], NULL, 10) : 1; left > 0; left--)
        if (strcmp(argv[1], "trtri") == 0)
            invert(n);
        else if (strcmp(argv[1], "getrs") == 0)
            solve_factored(n, columns);
        else if (strcmp(argv[1], "syr2") == 0)
            update(n);
        else
            solve_with(dtrsm_, n, columns);
    return puts("right") < 0;
}
