/* posv: A = its Cholesky factor, and B = A⁻¹·B. */
#include "names/exports.h"

static tb_routine posv = {"posv", .a = "A", .b = "B"};

static const tb_places places = {
    [TB_BAD_UPLO] = 1, [TB_BAD_N] = 2, [TB_BAD_NRHS] = 3, [TB_BAD_A] = 4,
    [TB_BAD_LDA] = 5,  [TB_BAD_B] = 6, [TB_BAD_LDB] = 7};

TB_INLINE tb_fault describe(const tb_call *call, tb_problem *p, int layout, char uplo, int64_t n,
                            int64_t nrhs, triblas_array a, triblas_array b) {
    tb_fault fault = tb_describe_potrs(p, call->symbol->type, layout, tb_uplo(uplo), n, nrhs, a, b);
    p->operation = TB_CHOLESKY_SYSTEM;
    p->a.hermitian = true;
    return fault;
}

#define FORTRAN_PARAMETERS                                                                         \
    const char *uplo, const void *n, const void *nrhs, void *a, const void *lda, void *b,          \
        const void *ldb, void *info
#define FORTRAN_ARGUMENTS uplo, n, nrhs, a, lda, b, ldb, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    tb_problem p;
    tb_fault fault = describe(call, &p, TRIBLAS_COL_MAJOR, *uplo, tb_integer_at(call, n, 0),
                              tb_integer_at(call, nrhs, 0), tb_fortran_array(call, a, lda),
                              tb_fortran_array(call, b, ldb));
    return tb_conclude_lapack(call, &p, fault, places, NULL, info);
}

#define LAPACKE_PARAMETERS                                                                         \
    int layout, char uplo, int64_t n, int64_t nrhs, void *a, int64_t lda, void *b, int64_t ldb
#define LAPACKE_ARGUMENTS layout, uplo, n, nrhs, a, lda, b, ldb

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS) {
    tb_problem p;
    tb_fault fault = describe(call, &p, layout, uplo, tb_integer(call, n), tb_integer(call, nrhs),
                              tb_lapacke_array(call, layout, a, lda, n),
                              tb_lapacke_array(call, layout, b, ldb, nrhs));
    return tb_conclude_lapacke(call, &p, fault, places, NULL, info);
}

// clang-format off
LAPACK(posv, S, sposv_, sposv, SPOSV)
LAPACK(posv, D, dposv_, dposv, DPOSV)
LAPACK(posv, C, cposv_, cposv, CPOSV)
LAPACK(posv, Z, zposv_, zposv, ZPOSV)

LAPACKE(posv, S, LAPACKE_sposv)
LAPACKE(posv, D, LAPACKE_dposv)
LAPACKE(posv, C, LAPACKE_cposv)
LAPACKE(posv, Z, LAPACKE_zposv)
// clang-format on
