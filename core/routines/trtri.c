/* trtri: A = A⁻¹. */
#include "names/exports.h"
#include "native/submit.h"

static tb_routine trtri = {"trtri", .b = "A"};

/* A is the problem's b. */
static const tb_places places = {
    [TB_BAD_UPLO] = 1, [TB_BAD_DIAG] = 2, [TB_BAD_N] = 3, [TB_BAD_B] = 4, [TB_BAD_LDA] = 5};

#define FORTRAN_PARAMETERS                                                                         \
    const char *uplo, const char *diag, const void *n, void *a, const void *lda, void *info
#define FORTRAN_ARGUMENTS uplo, diag, n, a, lda, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    tb_problem p;
    tb_fault fault =
        tb_describe_trtri(&p, call->symbol->type, TRIBLAS_COL_MAJOR, tb_uplo(*uplo), tb_diag(*diag),
                          tb_integer_at(call, n, 0), tb_fortran_array(call, a, lda));
    return tb_conclude_lapack(call, &p, fault, places, &p.b, info);
}

#define LAPACKE_PARAMETERS int layout, char uplo, char diag, int64_t n, void *a, int64_t lda
#define LAPACKE_ARGUMENTS layout, uplo, diag, n, a, lda

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS) {
    tb_problem p;
    tb_fault fault =
        tb_describe_trtri(&p, call->symbol->type, layout, tb_uplo(uplo), tb_diag(diag),
                          tb_integer(call, n), tb_lapacke_array(call, layout, a, lda, n));
    return tb_conclude_lapacke(call, &p, fault, places, &p.b, info);
}

triblas_status triblas_trtri(triblas_handle *handle, triblas_type type, triblas_layout layout,
                             triblas_uplo uplo, triblas_diag diag, int64_t n, triblas_array a,
                             triblas_array info, int64_t batch) {
    triblas_status status = tb_begin_in_place(handle, &trtri, type, a);
    if (status)
        return status;
    tb_problem p;
    tb_fault fault = tb_describe_trtri(&p, type, layout, uplo, diag, n, a);
    p.operation = TB_CHECKED_INVERT;
    return tb_submit(handle, &trtri, &p, tb_check_in_place(handle, &p, fault, a, info, batch));
}

// clang-format off
LAPACK(trtri, S, strtri_, strtri, STRTRI)
LAPACK(trtri, D, dtrtri_, dtrtri, DTRTRI)
LAPACK(trtri, C, ctrtri_, ctrtri, CTRTRI)
LAPACK(trtri, Z, ztrtri_, ztrtri, ZTRTRI)

LAPACKE(trtri, S, LAPACKE_strtri)
LAPACKE(trtri, D, LAPACKE_dtrtri)
LAPACKE(trtri, C, LAPACKE_ctrtri)
LAPACKE(trtri, Z, LAPACKE_ztrtri)
// clang-format on
