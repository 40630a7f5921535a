/* trtrs: B = op(A)⁻¹·B, unless A is singular. */
#include "names/exports.h"

static tb_routine trtrs = {"trtrs", .a = "A", .b = "B"};

static const tb_places places = {
    [TB_BAD_UPLO] = 1, [TB_BAD_TRANS] = 2, [TB_BAD_DIAG] = 3, [TB_BAD_N] = 4,  [TB_BAD_NRHS] = 5,
    [TB_BAD_A] = 6,    [TB_BAD_LDA] = 7,   [TB_BAD_B] = 8,    [TB_BAD_LDB] = 9};

#define FORTRAN_PARAMETERS                                                                         \
    const char *uplo, const char *trans, const char *diag, const void *n, const void *nrhs,        \
        const void *a, const void *lda, void *b, const void *ldb, void *info
#define FORTRAN_ARGUMENTS uplo, trans, diag, n, nrhs, a, lda, b, ldb, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    tb_flags f = tb_left_flags(TRIBLAS_COL_MAJOR, tb_uplo(*uplo), tb_trans(*trans), tb_diag(*diag));
    tb_problem p;
    tb_fault fault = tb_describe_trtrs(&p, call->symbol->type, f, tb_integer_at(call, n, 0),
                                       tb_integer_at(call, nrhs, 0), tb_fortran_array(call, a, lda),
                                       tb_fortran_array(call, b, ldb));
    return tb_conclude_lapack(call, &p, fault, places, &p.a, info);
}

#define LAPACKE_PARAMETERS                                                                         \
    int layout, char uplo, char trans, char diag, int64_t n, int64_t nrhs, const void *a,          \
        int64_t lda, void *b, int64_t ldb
#define LAPACKE_ARGUMENTS layout, uplo, trans, diag, n, nrhs, a, lda, b, ldb

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS) {
    tb_flags f = tb_left_flags(layout, tb_uplo(uplo), tb_trans(trans), tb_diag(diag));
    tb_problem p;
    tb_fault fault = tb_describe_trtrs(
        &p, call->symbol->type, f, tb_integer(call, n), tb_integer(call, nrhs),
        tb_lapacke_array(call, layout, a, lda, n), tb_lapacke_array(call, layout, b, ldb, nrhs));
    return tb_conclude_lapacke(call, &p, fault, places, &p.a, info);
}

// clang-format off
LAPACK(trtrs, S, strtrs_, strtrs, STRTRS)
LAPACK(trtrs, D, dtrtrs_, dtrtrs, DTRTRS)
LAPACK(trtrs, C, ctrtrs_, ctrtrs, CTRTRS)
LAPACK(trtrs, Z, ztrtrs_, ztrtrs, ZTRTRS)

LAPACKE(trtrs, S, LAPACKE_strtrs)
LAPACKE(trtrs, D, LAPACKE_dtrtrs)
LAPACKE(trtrs, C, LAPACKE_ctrtrs)
LAPACKE(trtrs, Z, LAPACKE_ztrtrs)
// clang-format on
