/* getrs: B = op(A)⁻¹·B, from the LU factors of A. */
#include "names/exports.h"
#include "native/submit.h"

static tb_routine getrs = {"getrs", .a = "A", .b = "B"};

static const tb_places places = {
    [TB_BAD_TRANS] = 1, [TB_BAD_N] = 2,    [TB_BAD_NRHS] = 3, [TB_BAD_A] = 4,
    [TB_BAD_LDA] = 5,   [TB_BAD_IPIV] = 6, [TB_BAD_B] = 7,    [TB_BAD_LDB] = 8};

TB_INLINE tb_fault describe(const tb_call *call, tb_problem *p, int layout, char trans, int64_t n,
                            int64_t nrhs, triblas_array a, const void *ipiv, triblas_array b) {
    tb_fault fault = tb_describe_getrs(p, call->symbol->type, layout, tb_trans(trans), n, nrhs, a,
                                       tb_lapack_pivots(call, ipiv), b);
    return !fault && tb_has_stray_pivot(p) ? TB_BAD_IPIV | TB_OWN_CHECK : fault;
}

#define FORTRAN_PARAMETERS                                                                         \
    const char *trans, const void *n, const void *nrhs, const void *a, const void *lda,            \
        const void *ipiv, void *b, const void *ldb, void *info
#define FORTRAN_ARGUMENTS trans, n, nrhs, a, lda, ipiv, b, ldb, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    tb_problem p;
    tb_fault fault = describe(call, &p, TRIBLAS_COL_MAJOR, *trans, tb_integer_at(call, n, 0),
                              tb_integer_at(call, nrhs, 0), tb_fortran_array(call, a, lda), ipiv,
                              tb_fortran_array(call, b, ldb));
    return tb_conclude_lapack(call, &p, fault, places, NULL, info);
}

#define LAPACKE_PARAMETERS                                                                         \
    int layout, char trans, int64_t n, int64_t nrhs, const void *a, int64_t lda, const void *ipiv, \
        void *b, int64_t ldb
#define LAPACKE_ARGUMENTS layout, trans, n, nrhs, a, lda, ipiv, b, ldb

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS) {
    tb_problem p;
    tb_fault fault = describe(call, &p, layout, trans, tb_integer(call, n), tb_integer(call, nrhs),
                              tb_lapacke_array(call, layout, a, lda, n), ipiv,
                              tb_lapacke_array(call, layout, b, ldb, nrhs));
    return tb_conclude_lapacke(call, &p, fault, places, NULL, info);
}

triblas_status triblas_getrs(triblas_handle *handle, triblas_type type, triblas_layout layout,
                             triblas_transpose trans, int64_t n, int64_t nrhs, triblas_array a,
                             triblas_array pivots, triblas_array b, int64_t batch) {
    triblas_status status = tb_check_handle(handle, type);
    if (status)
        return status;
    tb_problem p;
    tb_fault fault = tb_check_offsets(a, b);
    if (!fault)
        fault = tb_describe_getrs(&p, type, layout, trans, n, nrhs, a, tb_native_pivots(pivots), b);
    if (!fault)
        fault = tb_check_batch_of_solves(&p, batch, a, b);
    if (!fault)
        fault = tb_check_pivots(handle, &p);
    return tb_submit(handle, &getrs, &p, fault);
}

// clang-format off
LAPACK(getrs, S, sgetrs_, sgetrs, SGETRS)
LAPACK(getrs, D, dgetrs_, dgetrs, DGETRS)
LAPACK(getrs, C, cgetrs_, cgetrs, CGETRS)
LAPACK(getrs, Z, zgetrs_, zgetrs, ZGETRS)

LAPACKE(getrs, S, LAPACKE_sgetrs)
LAPACKE(getrs, D, LAPACKE_dgetrs)
LAPACKE(getrs, C, LAPACKE_cgetrs)
LAPACKE(getrs, Z, LAPACKE_zgetrs)
// clang-format on
