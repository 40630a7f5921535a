/* gesv: A = its LU factors, and B = A⁻¹·B. */
#include "names/exports.h"

static tb_routine gesv = {"gesv", .a = "A", .b = "B"};

static const tb_places places = {[TB_BAD_N] = 1,   [TB_BAD_NRHS] = 2, [TB_BAD_A] = 3,
                                 [TB_BAD_LDA] = 4, [TB_BAD_B] = 6,    [TB_BAD_LDB] = 7};

TB_INLINE tb_fault describe(const tb_call *call, tb_problem *p, int layout, int64_t n, int64_t nrhs,
                            triblas_array a, void *ipiv, triblas_array b) {
    tb_fault fault = tb_describe_getrs(p, call->symbol->type, layout, TRIBLAS_NO_TRANS, n, nrhs, a,
                                       tb_lapack_pivots(call, ipiv), b);
    p->operation = TB_LU_SYSTEM;
    return fault;
}

#define FORTRAN_PARAMETERS                                                                         \
    const void *n, const void *nrhs, void *a, const void *lda, void *ipiv, void *b,                \
        const void *ldb, void *info
#define FORTRAN_ARGUMENTS n, nrhs, a, lda, ipiv, b, ldb, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    tb_problem p;
    tb_fault fault = describe(call, &p, TRIBLAS_COL_MAJOR, tb_integer_at(call, n, 0),
                              tb_integer_at(call, nrhs, 0), tb_fortran_array(call, a, lda), ipiv,
                              tb_fortran_array(call, b, ldb));
    return tb_conclude_lapack(call, &p, fault, places, NULL, info);
}

#define LAPACKE_PARAMETERS                                                                         \
    int layout, int64_t n, int64_t nrhs, void *a, int64_t lda, void *ipiv, void *b, int64_t ldb
#define LAPACKE_ARGUMENTS layout, n, nrhs, a, lda, ipiv, b, ldb

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS) {
    tb_problem p;
    tb_fault fault = describe(call, &p, layout, tb_integer(call, n), tb_integer(call, nrhs),
                              tb_lapacke_array(call, layout, a, lda, n), ipiv,
                              tb_lapacke_array(call, layout, b, ldb, nrhs));
    return tb_conclude_lapacke(call, &p, fault, places, NULL, info);
}

// clang-format off
LAPACK(gesv, S, sgesv_, sgesv, SGESV)
LAPACK(gesv, D, dgesv_, dgesv, DGESV)
LAPACK(gesv, C, cgesv_, cgesv, CGESV)
LAPACK(gesv, Z, zgesv_, zgesv, ZGESV)

LAPACKE(gesv, S, LAPACKE_sgesv)
LAPACKE(gesv, D, LAPACKE_dgesv)
LAPACKE(gesv, C, LAPACKE_cgesv)
LAPACKE(gesv, Z, LAPACKE_zgesv)
// clang-format on
