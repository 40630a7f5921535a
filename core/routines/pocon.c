/* pocon: an estimate of 1 / (‖A‖·‖A⁻¹‖), from the norm of A and its Cholesky factor. */
#include "names/estimate.h"
#include "names/exports.h"

static tb_routine pocon = {"pocon", .a = "A", .c = "rcond"};

static const tb_places places = {
    [TB_BAD_UPLO] = 1, [TB_BAD_N] = 2, [TB_BAD_A] = 3, [TB_BAD_LDA] = 4, [TB_BAD_ANORM] = 5};

static tb_function estimate(tb_call *call, int layout, char uplo, int64_t n, triblas_array a,
                            double anorm, void *rcond, void *work, void *info) {
    tb_problem p;
    tb_fault fault = tb_describe_potrs(&p, call->symbol->type, layout, tb_uplo(uplo), n,
                                       TB_ESTIMATE_COLUMNS, a, tb_estimate_columns(work, n));
    return tb_conclude_estimate(call, &p, fault, places, anorm, rcond, info);
}

#define FORTRAN_PARAMETERS                                                                         \
    const char *uplo, const void *n, const void *a, const void *lda, const void *anorm,            \
        void *rcond, WORK_PARAMETERS, void *info
#define FORTRAN_ARGUMENTS uplo, n, a, lda, anorm, rcond, WORK_ARGUMENTS, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    (void)unused_work;
    return estimate(call, TRIBLAS_COL_MAJOR, *uplo, tb_integer_at(call, n, 0),
                    tb_fortran_array(call, a, lda), tb_real_at(call, anorm), rcond, work, info);
}

#define LAPACKE_PARAMETERS(real)                                                                   \
    int layout, char uplo, int64_t n, const void *a, int64_t lda, real anorm, void *rcond
#define LAPACKE_ARGUMENTS layout, uplo, n, a, lda, anorm, rcond

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS(double), WORK_PARAMETERS) {
    (void)unused_work;
    return estimate(call, layout, uplo, tb_integer(call, n),
                    tb_lapacke_array(call, layout, a, lda, n), anorm, rcond, work, info);
}

// clang-format off
LAPACK(pocon, S, spocon_, spocon, SPOCON)
LAPACK(pocon, D, dpocon_, dpocon, DPOCON)
LAPACK(pocon, C, cpocon_, cpocon, CPOCON)
LAPACK(pocon, Z, zpocon_, zpocon, ZPOCON)

LAPACKE_WITH_WORK(pocon, S, LAPACKE_spocon)
LAPACKE_WITH_WORK(pocon, D, LAPACKE_dpocon)
LAPACKE_WITH_WORK(pocon, C, LAPACKE_cpocon)
LAPACKE_WITH_WORK(pocon, Z, LAPACKE_zpocon)
// clang-format on
