/* The handlers of potrf and potri, which both overwrite one triangle of A. Their files first define
 * the operation. */
#ifndef TB_IN_PLACE_HERMITIAN_H
#define TB_IN_PLACE_HERMITIAN_H

#include "exports.h"
#include "native/submit.h"

/* A is the problem's b. */
static const tb_places places = {
    [TB_BAD_UPLO] = 1, [TB_BAD_N] = 2, [TB_BAD_B] = 3, [TB_BAD_LDA] = 4};

#define FORTRAN_PARAMETERS const char *uplo, const void *n, void *a, const void *lda, void *info
#define FORTRAN_ARGUMENTS uplo, n, a, lda, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    tb_problem p;
    tb_fault fault =
        tb_describe_hermitian(&p, OPERATION, call->symbol->type, TRIBLAS_COL_MAJOR, tb_uplo(*uplo),
                              tb_integer_at(call, n, 0), tb_fortran_array(call, a, lda));
    return tb_conclude_lapack(call, &p, fault, places, NULL, info);
}

#define LAPACKE_PARAMETERS int layout, char uplo, int64_t n, void *a, int64_t lda
#define LAPACKE_ARGUMENTS layout, uplo, n, a, lda

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS) {
    tb_problem p;
    tb_fault fault =
        tb_describe_hermitian(&p, OPERATION, call->symbol->type, layout, tb_uplo(uplo),
                              tb_integer(call, n), tb_lapacke_array(call, layout, a, lda, n));
    return tb_conclude_lapacke(call, &p, fault, places, NULL, info);
}

TB_INLINE triblas_status native(triblas_handle *handle, tb_routine *routine, triblas_type type,
                                triblas_layout layout, triblas_uplo uplo, int64_t n,
                                triblas_array a, triblas_array info, int64_t batch) {
    triblas_status status = tb_begin_in_place(handle, routine, type, a);
    if (status)
        return status;
    tb_problem p;
    tb_fault fault = tb_describe_hermitian(&p, OPERATION, type, layout, uplo, n, a);
    return tb_submit(handle, routine, &p, tb_check_in_place(handle, &p, fault, a, info, batch));
}

#endif
