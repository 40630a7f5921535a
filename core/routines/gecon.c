/* gecon: an estimate of 1 / (‖A‖·‖A⁻¹‖), from the norm of A and its LU factors. */
#include "names/factored_estimate.h"

static tb_routine gecon = {"gecon", .a = "A", .c = "rcond"};

static const tb_places places = {
    [TB_BAD_NORM] = 1, [TB_BAD_N] = 2, [TB_BAD_A] = 3, [TB_BAD_LDA] = 4, [TB_BAD_ANORM] = 5};

static tb_function estimate(tb_call *call, int layout, char letter, int64_t n, triblas_array a,
                            double anorm, void *rcond, void *work, void *info) {
    tb_problem p;
    tb_fault fault =
        tb_describe_getrs(&p, call->symbol->type, layout, tb_trans_for_norm(letter), n,
                          TB_ESTIMATE_COLUMNS, a, (tb_pivots){0}, tb_estimate_columns(work, n));
    return tb_conclude_estimate(call, &p, fault, places, anorm, rcond, info);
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
