/* trcon: an estimate of 1 / (‖A‖·‖A⁻¹‖), for a triangle. */
#include "names/estimate.h"
#include "names/exports.h"

static tb_routine trcon = {"trcon", .a = "A", .c = "rcond"};

static const tb_places places = {[TB_BAD_NORM] = 1, [TB_BAD_UPLO] = 2, [TB_BAD_DIAG] = 3,
                                 [TB_BAD_N] = 4,    [TB_BAD_A] = 5,    [TB_BAD_LDA] = 6};

static tb_function estimate(tb_call *call, int layout, char norm, char uplo, char diag, int64_t n,
                            triblas_array a, void *rcond, void *work, void *info) {
    tb_flags f = tb_left_flags(layout, tb_uplo(uplo), tb_trans_for_norm(norm), tb_diag(diag));
    tb_problem p;
    tb_fault fault = tb_describe_trtrs(&p, call->symbol->type, f, n, TB_ESTIMATE_COLUMNS, a,
                                       tb_estimate_columns(work, n));
    if (fault == TB_BAD_UPLO && !f.trans)
        fault = TB_BAD_NORM;
    return tb_conclude_estimate(call, &p, fault, places, 1, rcond, info);
}

#define FORTRAN_PARAMETERS                                                                         \
    const char *norm, const char *uplo, const char *diag, const void *n, const void *a,            \
        const void *lda, void *rcond, WORK_PARAMETERS, void *info
#define FORTRAN_ARGUMENTS norm, uplo, diag, n, a, lda, rcond, WORK_ARGUMENTS, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    (void)unused_work;
    return estimate(call, TRIBLAS_COL_MAJOR, *norm, *uplo, *diag, tb_integer_at(call, n, 0),
                    tb_fortran_array(call, a, lda), rcond, work, info);
}

#define LAPACKE_PARAMETERS(real)                                                                   \
    int layout, char norm, char uplo, char diag, int64_t n, const void *a, int64_t lda, void *rcond
#define LAPACKE_ARGUMENTS layout, norm, uplo, diag, n, a, lda, rcond

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS(double), WORK_PARAMETERS) {
    (void)unused_work;
    return estimate(call, layout, norm, uplo, diag, tb_integer(call, n),
                    tb_lapacke_array(call, layout, a, lda, n), rcond, work, info);
}

// clang-format off
LAPACK(trcon, S, strcon_, strcon, STRCON)
LAPACK(trcon, D, dtrcon_, dtrcon, DTRCON)
LAPACK(trcon, C, ctrcon_, ctrcon, CTRCON)
LAPACK(trcon, Z, ztrcon_, ztrcon, ZTRCON)

LAPACKE_WITH_WORK(trcon, S, LAPACKE_strcon)
LAPACKE_WITH_WORK(trcon, D, LAPACKE_dtrcon)
LAPACKE_WITH_WORK(trcon, C, LAPACKE_ctrcon)
LAPACKE_WITH_WORK(trcon, Z, LAPACKE_ztrcon)
// clang-format on
