/* getrf: A = its LU factors, by partial pivoting. */
#include "names/exports.h"
#include "native/submit.h"

static tb_routine getrf = {"getrf", .b = "A"};

/* A is the problem's b. */
static const tb_places places = {[TB_BAD_M] = 1, [TB_BAD_N] = 2, [TB_BAD_B] = 3, [TB_BAD_LDA] = 4};

#define FORTRAN_PARAMETERS                                                                         \
    const void *m, const void *n, void *a, const void *lda, void *ipiv, void *info
#define FORTRAN_ARGUMENTS m, n, a, lda, ipiv, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    tb_problem p;
    tb_fault fault = tb_describe_general(
        &p, TB_LU, call->symbol->type, TRIBLAS_COL_MAJOR, tb_integer_at(call, m, 0),
        tb_integer_at(call, n, 0), tb_fortran_array(call, a, lda), tb_lapack_pivots(call, ipiv));
    return tb_conclude_lapack(call, &p, fault, places, NULL, info);
}

#define LAPACKE_PARAMETERS int layout, int64_t m, int64_t n, void *a, int64_t lda, void *ipiv
#define LAPACKE_ARGUMENTS layout, m, n, a, lda, ipiv

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS) {
    tb_problem p;
    tb_fault fault = tb_describe_general(
        &p, TB_LU, call->symbol->type, layout, tb_integer(call, m), tb_integer(call, n),
        tb_lapacke_array(call, layout, a, lda, n), tb_lapack_pivots(call, ipiv));
    return tb_conclude_lapacke(call, &p, fault, places, NULL, info);
}

triblas_status triblas_getrf(triblas_handle *handle, triblas_type type, triblas_layout layout,
                             int64_t m, int64_t n, triblas_array a, triblas_array pivots,
                             triblas_array info, int64_t batch) {
    triblas_status status = tb_begin_in_place(handle, &getrf, type, a);
    if (status)
        return status;
    tb_problem p;
    tb_fault fault =
        tb_describe_general(&p, TB_LU, type, layout, m, n, a, tb_native_pivots(pivots));
    return tb_submit(handle, &getrf, &p, tb_check_in_place(handle, &p, fault, a, info, batch));
}

// clang-format off
LAPACK(getrf, S, sgetrf_, sgetrf, SGETRF)
LAPACK(getrf, D, dgetrf_, dgetrf, DGETRF)
LAPACK(getrf, C, cgetrf_, cgetrf, CGETRF)
LAPACK(getrf, Z, zgetrf_, zgetrf, ZGETRF)

LAPACKE(getrf, S, LAPACKE_sgetrf)
LAPACKE(getrf, D, LAPACKE_dgetrf)
LAPACKE(getrf, C, LAPACKE_cgetrf)
LAPACKE(getrf, Z, LAPACKE_zgetrf)
// clang-format on
