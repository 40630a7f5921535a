/* gecon: an estimate of 1 / (‖A‖·‖A⁻¹‖), from the norm of A and its LU factors. */
#include "names/estimate.h"
#include "names/exports.h"

static tb_routine gecon = {"gecon", .a = "A", .c = "rcond"};

static const tb_places places = {
    [TB_BAD_NORM] = 1, [TB_BAD_N] = 2, [TB_BAD_A] = 3, [TB_BAD_LDA] = 4, [TB_BAD_ANORM] = 5};

static tb_function estimate(tb_call *call, int layout, char norm, int64_t n, triblas_array a,
                            double anorm, void *rcond, void *work, void *info) {
    tb_problem p;
    tb_fault fault =
        tb_describe_getrs(&p, call->symbol->type, layout, tb_trans_for_norm(norm), n,
                          TB_ESTIMATE_COLUMNS, a, (tb_pivots){0}, tb_estimate_columns(work, n));
    return tb_conclude_estimate(call, &p, fault, places, anorm, rcond, info);
}

#define FORTRAN_PARAMETERS                                                                         \
    const char *norm, const void *n, const void *a, const void *lda, const void *anorm,            \
        void *rcond, WORK_PARAMETERS, void *info
#define FORTRAN_ARGUMENTS norm, n, a, lda, anorm, rcond, WORK_ARGUMENTS, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    (void)unused_work;
    return estimate(call, TRIBLAS_COL_MAJOR, *norm, tb_integer_at(call, n, 0),
                    tb_fortran_array(call, a, lda), tb_real_at(call, anorm), rcond, work, info);
}

#define LAPACKE_PARAMETERS(real)                                                                   \
    int layout, char norm, int64_t n, const void *a, int64_t lda, real anorm, void *rcond
#define LAPACKE_ARGUMENTS layout, norm, n, a, lda, anorm, rcond

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS(double), WORK_PARAMETERS) {
    (void)unused_work;
    return estimate(call, layout, norm, tb_integer(call, n),
                    tb_lapacke_array(call, layout, a, lda, n), anorm, rcond, work, info);
}

// clang-format off
LAPACK(gecon, S, sgecon_, sgecon, SGECON)
LAPACK(gecon, D, dgecon_, dgecon, DGECON)
LAPACK(gecon, C, cgecon_, cgecon, CGECON)
LAPACK(gecon, Z, zgecon_, zgecon, ZGECON)

LAPACKE_WITH_WORK(gecon, S, LAPACKE_sgecon)
LAPACKE_WITH_WORK(gecon, D, LAPACKE_dgecon)
LAPACKE_WITH_WORK(gecon, C, LAPACKE_cgecon)
LAPACKE_WITH_WORK(gecon, Z, LAPACKE_zgecon)
// clang-format on
