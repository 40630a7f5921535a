/* potrs: B = A⁻¹·B, from the Cholesky factor of A. */
#include "names/exports.h"
#include "native/submit.h"

static tb_routine potrs = {"potrs", .a = "A", .b = "B"};

static const tb_places places = {
    [TB_BAD_UPLO] = 1, [TB_BAD_N] = 2, [TB_BAD_NRHS] = 3, [TB_BAD_A] = 4,
    [TB_BAD_LDA] = 5,  [TB_BAD_B] = 6, [TB_BAD_LDB] = 7};

#define FORTRAN_PARAMETERS                                                                         \
    const char *uplo, const void *n, const void *nrhs, const void *a, const void *lda, void *b,    \
        const void *ldb, void *info
#define FORTRAN_ARGUMENTS uplo, n, nrhs, a, lda, b, ldb, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    tb_problem p;
    tb_fault fault =
        tb_describe_potrs(&p, call->symbol->type, TRIBLAS_COL_MAJOR, tb_uplo(*uplo),
                          tb_integer_at(call, n, 0), tb_integer_at(call, nrhs, 0),
                          tb_fortran_array(call, a, lda), tb_fortran_array(call, b, ldb));
    return tb_conclude_lapack(call, &p, fault, places, NULL, info);
}

#define LAPACKE_PARAMETERS                                                                         \
    int layout, char uplo, int64_t n, int64_t nrhs, const void *a, int64_t lda, void *b, int64_t ldb
#define LAPACKE_ARGUMENTS layout, uplo, n, nrhs, a, lda, b, ldb

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS) {
    tb_problem p;
    tb_fault fault = tb_describe_potrs(
        &p, call->symbol->type, layout, tb_uplo(uplo), tb_integer(call, n), tb_integer(call, nrhs),
        tb_lapacke_array(call, layout, a, lda, n), tb_lapacke_array(call, layout, b, ldb, nrhs));
    return tb_conclude_lapacke(call, &p, fault, places, NULL, info);
}

triblas_status triblas_potrs(triblas_handle *handle, triblas_type type, triblas_layout layout,
                             triblas_uplo uplo, int64_t n, int64_t nrhs, triblas_array a,
                             triblas_array b, int64_t batch) {
    triblas_status status = tb_check_handle(handle, type);
    if (status)
        return status;
    tb_problem p;
    tb_fault fault = tb_check_offsets(a, b);
    if (!fault)
        fault = tb_describe_potrs(&p, type, layout, uplo, n, nrhs, a, b);
    if (!fault)
        fault = tb_check_batch_of_solves(&p, batch, a, b);
    return tb_submit(handle, &potrs, &p, fault);
}

// clang-format off
LAPACK(potrs, S, spotrs_, spotrs, SPOTRS)
LAPACK(potrs, D, dpotrs_, dpotrs, DPOTRS)
LAPACK(potrs, C, cpotrs_, cpotrs, CPOTRS)
LAPACK(potrs, Z, zpotrs_, zpotrs, ZPOTRS)

LAPACKE(potrs, S, LAPACKE_spotrs)
LAPACKE(potrs, D, LAPACKE_dpotrs)
LAPACKE(potrs, C, LAPACKE_cpotrs)
LAPACKE(potrs, Z, LAPACKE_zpotrs)
// clang-format on
