/* trsv: x = op(A)⁻¹·x. */
#include "names/exports.h"
#include "native/submit.h"

static tb_routine trsv = {"trsv", .a = "A", .b = "x"};

static const tb_places places = {[TB_BAD_UPLO] = 1, [TB_BAD_TRANS] = 2, [TB_BAD_DIAG] = 3,
                                 [TB_BAD_N] = 4,    [TB_BAD_LDA] = 6,   [TB_BAD_INCX] = 8};

#define FORTRAN_PARAMETERS                                                                         \
    const char *uplo, const char *trans, const char *diag, const void *n, const void *a,           \
        const void *lda, void *x, const void *incx
#define FORTRAN_ARGUMENTS uplo, trans, diag, n, a, lda, x, incx

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    tb_flags f = tb_left_flags(TRIBLAS_COL_MAJOR, tb_uplo(*uplo), tb_trans(*trans), tb_diag(*diag));
    tb_problem p;
    tb_fault fault =
        tb_describe_trsv(&p, call->symbol->type, f, tb_integer_at(call, n, 0),
                         tb_fortran_array(call, a, lda), tb_fortran_array(call, x, incx));
    return tb_conclude_blas(call, &p, fault, places);
}

#define CBLAS_PARAMETERS(unused)                                                                   \
    int layout, int uplo, int trans, int diag, int64_t n, const void *a, int64_t lda, void *x,     \
        int64_t incx
#define CBLAS_ARGUMENTS(unused) layout, uplo, trans, diag, n, a, lda, x, incx

HANDLER cblas(tb_call *call, CBLAS_PARAMETERS()) {
    tb_problem p;
    tb_fault fault = tb_describe_trsv(&p, call->symbol->type,
                                      tb_left_flags(layout, uplo, trans, diag), tb_integer(call, n),
                                      tb_cblas_array(call, a, lda), tb_cblas_array(call, x, incx));
    return tb_conclude_blas(call, &p, fault, places);
}

triblas_status triblas_trsv(triblas_handle *handle, triblas_type type, triblas_layout layout,
                            triblas_uplo uplo, triblas_transpose trans, triblas_diag diag,
                            int64_t n, triblas_array a, triblas_array x, int64_t batch) {
    triblas_status status = tb_check_handle(handle, type);
    if (status)
        return status;
    tb_problem p;
    tb_fault fault =
        tb_either(tb_check_offset(a.offset, TB_BAD_A), tb_check_offset(x.offset, TB_BAD_X));
    if (!fault)
        fault = tb_describe_trsv(&p, type, tb_left_flags(layout, uplo, trans, diag), n, a, x);
    if (!fault)
        fault = tb_check_batch(&p, batch, x, TB_BAD_X);
    if (!fault && !tb_is_empty(&p))
        fault = tb_check_array(a, TB_BAD_A);
    return tb_submit(handle, &trsv, &p, fault);
}

// clang-format off
BLAS(trsv, S, strsv_, strsv, STRSV)
BLAS(trsv, D, dtrsv_, dtrsv, DTRSV)
BLAS(trsv, C, ctrsv_, ctrsv, CTRSV)
BLAS(trsv, Z, ztrsv_, ztrsv, ZTRSV)

CBLAS(trsv, S, cblas_strsv)
CBLAS(trsv, D, cblas_dtrsv)
CBLAS(trsv, C, cblas_ctrsv)
CBLAS(trsv, Z, cblas_ztrsv)
// clang-format on
