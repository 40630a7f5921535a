/* Two rows and columns of each matrix are cut off from the others, and given the block [1 STEEP; 0
 * 1] or its transpose. That decides every norm. Side 'R' asks for the infinity norm. */
#include "routines.h"

#include <stdlib.h>

typedef void from_factors(const char *flag, const int *n, const void *a, const int *lda,
                          const void *anorm, void *rcond, void *work, void *other_work, int *info);
typedef void trcon(const char *norm, const char *uplo, const char *diag, const int *n,
                   const void *a, const int *lda, void *rcond, void *work, void *other_work,
                   int *info);
from_factors sgecon_, dgecon_, cgecon_, zgecon_, spocon_, dpocon_, cpocon_, zpocon_;
trcon strcon_, dtrcon_, ctrcon_, ztrcon_;

enum { STEEP = 1023 };

static operand open_steep(const call *c, char uplo) {
    operand a = open_a(c, uplo);
    int last = c->order - 1 - (int)(lrand48() % tb_max(c->order - 1, 1));
    int first = (int)(lrand48() % tb_max(last, 1));
    for (int j = 0; j < a.cols; j++)
        for (int i = rows_in(&a, j).first, end = rows_in(&a, j).end; i < end; i++)
            if (i == first || i == last || j == first || j == last)
                put(&a, i, j, i == j);
    if (first < last)
        put(&a, uplo == 'L' ? last : first, uplo == 'L' ? first : last, STEEP);
    return a;
}

/* The workspace has the sizes that LAPACK documents. anorm is 1. */
static bool try_estimator(const call *c, char uplo, from_factors *routine, double expected) {
    trcon *const of_triangle[] = {strcon_, dtrcon_, ctrcon_, ztrcon_};
    triblas_type real = tb_is_double(c->type) ? TRIBLAS_DOUBLE : TRIBLAS_FLOAT;
    bool is_complex = tb_is_complex(c->type);
    operand a = open_steep(c, uplo);
    double storage[2];
    operand scalars = {real, 2, 1, 2, .data = (char *)storage};
    put(&scalars, 0, 0, 1);
    put(&scalars, 1, 0, -1);
    void *rcond = address_in(&scalars, 1, 0);
    void *work = exactly(c->order * (is_complex ? 2 : uplo ? 3 : 4), tb_element_size(c->type));
    void *other_work = is_complex ? exactly(c->order * (uplo ? 1 : 2), tb_element_size(real))
                                  : exactly(c->order, sizeof(int));
    const char *norm = c->side == 'R' ? "I" : "1";
    int info = -1;
    if (routine)
        routine(uplo ? &uplo : norm, &a.rows, a.data, &a.ld, storage, rcond, work, other_work,
                &info);
    else
        of_triangle[c->type](norm, &uplo, &c->diag, &a.rows, a.data, &a.ld, rcond, work, other_work,
                             &info);
    free(work);
    free(other_work);
    return info == 0 && is_close(real, get(&scalars, 1, 0) * (c->order > 1 ? expected : 1), 1) &&
           close_operand(&a);
}

bool try_gecon(const call *c) {
    from_factors *const routines[] = {sgecon_, dgecon_, cgecon_, zgecon_};
    return try_estimator(c, 0, routines[c->type], STEEP + 1);
}

bool try_pocon(const call *c) {
    from_factors *const routines[] = {spocon_, dpocon_, cpocon_, zpocon_};
    return try_estimator(c, c->uplo, routines[c->type], STEEP * STEEP + STEEP + 1);
}

bool try_trcon(const call *c) {
    return try_estimator(c, c->uplo, NULL, (STEEP + 1) * (STEEP + 1));
}
