/* potrf: A = its Cholesky factor. */
#include "names/exports.h"
#include "native/submit.h"

static tb_routine potrf = {"potrf", .b = "A"};

/* A is the problem's b. */
static const tb_places places = {
    [TB_BAD_UPLO] = 1, [TB_BAD_N] = 2, [TB_BAD_B] = 3, [TB_BAD_LDA] = 4};

#define FORTRAN_PARAMETERS const char *uplo, const void *n, void *a, const void *lda, void *info
#define FORTRAN_ARGUMENTS uplo, n, a, lda, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    tb_problem p;
    tb_fault fault = tb_describe_hermitian(&p, TB_CHOLESKY, call->symbol->type, TRIBLAS_COL_MAJOR,
                                           tb_uplo(*uplo), tb_integer_at(call, n, 0),
                                           tb_fortran_array(call, a, lda));
    return tb_conclude_lapack(call, &p, fault, places, NULL, info);
}

#define LAPACKE_PARAMETERS int layout, char uplo, int64_t n, void *a, int64_t lda
#define LAPACKE_ARGUMENTS layout, uplo, n, a, lda

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS) {
    tb_problem p;
    tb_fault fault =
        tb_describe_hermitian(&p, TB_CHOLESKY, call->symbol->type, layout, tb_uplo(uplo),
                              tb_integer(call, n), tb_lapacke_array(call, layout, a, lda, n));
    return tb_conclude_lapacke(call, &p, fault, places, NULL, info);
}

triblas_status triblas_potrf(triblas_handle *handle, triblas_type type, triblas_layout layout,
                             triblas_uplo uplo, int64_t n, triblas_array a, triblas_array info,
                             int64_t batch) {
    triblas_status status = tb_check_handle(handle, type);
    if (status)
        return status;
    tb_problem p;
    tb_fault fault = tb_check_offset(a.offset, TB_BAD_A);
    if (!fault)
        fault = tb_describe_hermitian(&p, TB_CHOLESKY, type, layout, uplo, n, a);
    if (!fault)
        fault = tb_check_batch_with_info(&p, batch, a, info);
    return tb_submit(handle, &potrf, &p, fault);
}

// clang-format off
LAPACK(potrf, S, spotrf_, spotrf, SPOTRF)
LAPACK(potrf, D, dpotrf_, dpotrf, DPOTRF)
LAPACK(potrf, C, cpotrf_, cpotrf, CPOTRF)
LAPACK(potrf, Z, zpotrf_, zpotrf, ZPOTRF)

LAPACKE(potrf, S, LAPACKE_spotrf)
LAPACKE(potrf, D, LAPACKE_dpotrf)
LAPACKE(potrf, C, LAPACKE_cpotrf)
LAPACKE(potrf, Z, LAPACKE_zpotrf)
// clang-format on
