/* Every factorisation, driver, inverse and estimator in double precision, on a known problem. */
#ifndef TESTS_FACTORING_H
#define TESTS_FACTORING_H

#include "problem.h"

#include <stdint.h>

enum { ROW_MAJOR = 101, COLUMN_MAJOR };

int64_t LAPACKE_dgetrf_64(int, int64_t, int64_t, double *, int64_t, int64_t *);
int64_t LAPACKE_dgesv_64(int, int64_t, int64_t, double *, int64_t, int64_t *, double *, int64_t);
int64_t LAPACKE_dgecon_work_64(int, char, int64_t, const double *, int64_t, double, double *,
                               double *, int64_t *);
int64_t LAPACKE_dgetri_work_64(int, int64_t, double *, int64_t, const int64_t *, double *, int64_t);
int64_t LAPACKE_dposv_64(int, char, int64_t, int64_t, double *, int64_t, double *, int64_t);
int64_t LAPACKE_dpocon_work_64(int, char, int64_t, const double *, int64_t, double, double *,
                               double *, int64_t *);
int64_t LAPACKE_dpotri_64(int, char, int64_t, double *, int64_t);

/* All the memory that the calls below need. */
typedef struct {
    int n;
    double *a, *b, *work;
    int64_t *pivots, *integer_work;
} linear_system;

static inline linear_system make_system(int n) {
    size_t count = (size_t)n;
    return (linear_system){n,
                           numbers(count * count),
                           numbers(count),
                           numbers(4 * count),
                           (int64_t *)numbers(count),
                           (int64_t *)numbers(count)};
}

static inline void free_system(const linear_system *s) {
    void *arrays[] = {s->a, s->b, s->work, s->pivots, s->integer_work};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
}

/* A is I + J/n, where J is all ones, and its inverse is I − J/2n. With its rows reversed it is
 * still symmetric, and needs swaps. */
static inline double element_of(const linear_system *s, bool is_reversed, int i, int j,
                                double share_of_ones) {
    return (i == (is_reversed ? s->n - 1 - j : j)) + share_of_ones / s->n;
}

static inline void pose(const linear_system *s, bool is_reversed) {
    double sum = 0;
    for (int i = 0; i < s->n; i++)
        sum += known_x(i, 0);
    for (int i = 0; i < s->n; i++) {
        s->b[i] = known_x(is_reversed ? s->n - 1 - i : i, 0) + sum / s->n;
        for (int j = 0; j < s->n; j++)
            s->a[(int64_t)i * s->n + j] = element_of(s, is_reversed, i, j, 1);
    }
}

/* Only the part of each line that lies before the diagonal, for Cholesky. */
static inline void require_answers(const linear_system *s, bool is_lu, double rcond) {
    REQUIRE(is_known_x(s->b, s->n, 1) && rcond > 0.3 && rcond < 1.01);
    for (int i = 0; i < s->n; i++)
        for (int j = 0; j < (is_lu ? s->n : i + 1); j++)
            REQUIRE(fabs(s->a[(int64_t)i * s->n + j] - element_of(s, is_lu, i, j, -0.5)) < 1e-12);
}

static inline void factor_every_way(const linear_system *s, int layout) {
    int n = s->n;
    int ldb = layout == ROW_MAJOR ? 1 : n;
    char uplo = layout == ROW_MAJOR ? 'L' : 'U';
    double rcond;
    pose(s, true);
    REQUIRE(!LAPACKE_dgesv_64(layout, n, 1, s->a, n, s->pivots, s->b, ldb));
    REQUIRE(!LAPACKE_dgecon_work_64(layout, '1', n, s->a, n, 2, &rcond, s->work, s->integer_work));
    REQUIRE(!LAPACKE_dgetri_work_64(layout, n, s->a, n, s->pivots, s->work, n));
    require_answers(s, true, rcond);
    pose(s, false);
    REQUIRE(!LAPACKE_dposv_64(layout, uplo, n, 1, s->a, n, s->b, ldb));
    REQUIRE(!LAPACKE_dpocon_work_64(layout, uplo, n, s->a, n, 2, &rcond, s->work, s->integer_work));
    REQUIRE(!LAPACKE_dpotri_64(layout, uplo, n, s->a, n));
    require_answers(s, false, rcond);
}

/* In the memory of the square. Each column has one nonzero, and those climb from the last row. */
static inline void factor_tall(const linear_system *s) {
    enum { COLUMNS = 20 };
    int64_t rows = (int64_t)s->n * s->n / COLUMNS;
    for (int64_t j = 0; j < COLUMNS; j++)
        for (int64_t i = 0; i < rows; i++)
            s->a[j * rows + i] = i + j == rows - 1;
    REQUIRE(!LAPACKE_dgetrf_64(COLUMN_MAJOR, rows, COLUMNS, s->a, rows, s->pivots));
    for (int64_t j = 0; j < COLUMNS; j++)
        REQUIRE(s->pivots[j] == rows - j && s->a[j * rows + j] == 1);
}

#endif
