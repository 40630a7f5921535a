/* pocon: an estimate of 1 / (‖A‖·‖A⁻¹‖), from the norm of A and its Cholesky factor. */
#include "names/factored_estimate.h"

static tb_routine pocon = {"pocon", .a = "A", .c = "rcond"};

static const tb_places places = {
    [TB_BAD_UPLO] = 1, [TB_BAD_N] = 2, [TB_BAD_A] = 3, [TB_BAD_LDA] = 4, [TB_BAD_ANORM] = 5};

static tb_function estimate(tb_call *call, int layout, char letter, int64_t n, triblas_array a,
                            double anorm, void *rcond, void *work, void *info) {
    tb_problem p;
    tb_fault fault = tb_describe_potrs(&p, call->symbol->type, layout, tb_uplo(letter), n,
                                       TB_ESTIMATE_COLUMNS, a, tb_estimate_columns(work, n));
    return tb_conclude_estimate(call, &p, fault, places, anorm, rcond, info);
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
