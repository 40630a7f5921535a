/* trsm: B = alpha·op(A)⁻¹·B, or alpha·B·op(A)⁻¹. */
#include "names/exports.h"
#include "native/submit.h"

static tb_routine trsm = {"trsm", .a = "A", .b = "B"};

static const tb_places places = {
    [TB_BAD_SIDE] = 1, [TB_BAD_UPLO] = 2, [TB_BAD_TRANS] = 3, [TB_BAD_DIAG] = 4,
    [TB_BAD_M] = 5,    [TB_BAD_N] = 6,    [TB_BAD_LDA] = 9,   [TB_BAD_LDB] = 11};

#define FORTRAN_PARAMETERS                                                                         \
    const char *side, const char *uplo, const char *trans, const char *diag, const void *m,        \
        const void *n, const void *alpha, const void *a, const void *lda, void *b, const void *ldb
#define FORTRAN_ARGUMENTS side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    triblas_type type = call->symbol->type;
    tb_flags f = {TRIBLAS_COL_MAJOR, tb_side(*side), tb_uplo(*uplo), tb_trans(*trans),
                  tb_diag(*diag)};
    tb_problem p;
    tb_fault fault =
        tb_describe_trsm(&p, type, f, tb_integer_at(call, m, 0), tb_integer_at(call, n, 0),
                         tb_read_scalar(type, alpha), tb_fortran_array(call, a, lda),
                         tb_fortran_array(call, b, ldb));
    return tb_conclude_blas(call, &p, fault, places);
}

#define CBLAS_PARAMETERS(alpha_type)                                                               \
    int layout, int side, int uplo, int trans, int diag, int64_t m, int64_t n, alpha_type alpha,   \
        const void *a, int64_t lda, void *b, int64_t ldb
#define CBLAS_ARGUMENTS(alpha) layout, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb

HANDLER cblas(tb_call *call, CBLAS_PARAMETERS(const void *)) {
    triblas_type type = call->symbol->type;
    tb_flags f = {layout, side, uplo, trans, diag};
    tb_problem p;
    tb_fault fault = tb_describe_trsm(&p, type, f, tb_integer(call, m), tb_integer(call, n),
                                      tb_read_scalar(type, alpha), tb_cblas_array(call, a, lda),
                                      tb_cblas_array(call, b, ldb));
    return tb_conclude_blas(call, &p, fault, places);
}

triblas_status triblas_trsm(triblas_handle *handle, triblas_type type, triblas_layout layout,
                            triblas_side side, triblas_uplo uplo, triblas_transpose trans,
                            triblas_diag diag, int64_t m, int64_t n, triblas_scalar alpha,
                            triblas_array a, triblas_array b, int64_t batch) {
    triblas_status status = tb_check_handle(handle, type);
    if (status)
        return status;
    tb_problem p;
    tb_fault fault = tb_either(tb_check_alpha(alpha), tb_check_offsets(a, b));
    if (!fault)
        fault = tb_describe_trsm(&p, type, (tb_flags){layout, side, uplo, trans, diag}, m, n,
                                 tb_resolve_alpha(handle, type, alpha), a, b);
    if (!fault)
        fault = tb_check_batch_of_solves(&p, batch, a, b);
    return tb_submit(handle, &trsm, &p, fault);
}

// clang-format off
BLAS(trsm, S, strsm_, strsm, STRSM)
BLAS(trsm, D, dtrsm_, dtrsm, DTRSM)
BLAS(trsm, C, ctrsm_, ctrsm, CTRSM)
BLAS(trsm, Z, ztrsm_, ztrsm, ZTRSM)

CBLAS(trsm, S, cblas_strsm)
CBLAS(trsm, D, cblas_dtrsm)
CBLAS(trsm, C, cblas_ctrsm)
CBLAS(trsm, Z, cblas_ztrsm)
// clang-format on
