/* The handlers of gecon and pocon, which differ in what their one letter means. */
#ifndef TB_FACTORED_ESTIMATE_H
#define TB_FACTORED_ESTIMATE_H

#include "estimate.h"
#include "exports.h"

/* The routine's file defines this. */
static tb_function estimate(tb_call *call, int layout, char letter, int64_t n, triblas_array a,
                            double anorm, void *rcond, void *work, void *info);

#define FORTRAN_PARAMETERS                                                                         \
    const char *letter, const void *n, const void *a, const void *lda, const void *anorm,          \
        void *rcond, WORK_PARAMETERS, void *info
#define FORTRAN_ARGUMENTS letter, n, a, lda, anorm, rcond, WORK_ARGUMENTS, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    (void)unused_work;
    return estimate(call, TRIBLAS_COL_MAJOR, *letter, tb_integer_at(call, n, 0),
                    tb_fortran_array(call, a, lda), tb_real_at(call, anorm), rcond, work, info);
}

#define LAPACKE_PARAMETERS(real)                                                                   \
    int layout, char letter, int64_t n, const void *a, int64_t lda, real anorm, void *rcond
#define LAPACKE_ARGUMENTS layout, letter, n, a, lda, anorm, rcond

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS(double), WORK_PARAMETERS) {
    (void)unused_work;
    return estimate(call, layout, letter, tb_integer(call, n),
                    tb_lapacke_array(call, layout, a, lda, n), anorm, rcond, work, info);
}

#endif
