/* The handlers of the LAPACK names. */
#include "describe.h"
#include "entries.h"
#include "router.h"

TB_INLINE void set_info(const tb_call *call, void *info, int64_t value) {
    if (tb_has_64_bit_integers(call))
        *(int64_t *)info = value;
    else
        *(int32_t *)info = (int32_t)value;
}

static tb_function reject(tb_call *call, const char *fault, const char *names, void *info) {
    set_info(call, info, -tb_place_of(fault, names));
    return tb_reject(call, fault, names);
}

TB_INLINE tb_function finish(tb_call *call, tb_problem *p, int64_t zero_pivot, void *info) {
    set_info(call, info, zero_pivot);
    return zero_pivot ? NULL : tb_route(call, p);
}

tb_function tb_fortran_trtri(tb_call *call, TRTRI_PARAMETERS) {
    tb_problem p;
    const char *fault =
        tb_describe_trtri(&p, call->symbol->type, TRIBLAS_COL_MAJOR, tb_uplo(*uplo), tb_diag(*diag),
                          tb_integer_at(call, n, 0), tb_fortran_array(call, a, lda));
    if (fault)
        return reject(call, fault, TB_NAMES(TRTRI_ARGUMENTS), info);
    return finish(call, &p, tb_first_zero_pivot(&p, &p.b), info);
}

tb_function tb_fortran_trtrs(tb_call *call, TRTRS_PARAMETERS) {
    tb_flags f = tb_left_flags(TRIBLAS_COL_MAJOR, tb_uplo(*uplo), tb_trans(*trans), tb_diag(*diag));
    tb_problem p;
    const char *fault = tb_describe_trtrs(
        &p, call->symbol->type, f, tb_integer_at(call, n, 0), tb_integer_at(call, nrhs, 0),
        tb_fortran_array(call, a, lda), tb_fortran_array(call, b, ldb));
    if (fault)
        return reject(call, fault, TB_NAMES(TRTRS_ARGUMENTS), info);
    return finish(call, &p, tb_first_zero_pivot(&p, &p.a), info);
}

tb_function tb_fortran_potrs(tb_call *call, POTRS_PARAMETERS) {
    tb_problem p;
    const char *fault =
        tb_describe_potrs(&p, call->symbol->type, TRIBLAS_COL_MAJOR, tb_uplo(*uplo),
                          tb_integer_at(call, n, 0), tb_integer_at(call, nrhs, 0),
                          tb_fortran_array(call, a, lda), tb_fortran_array(call, b, ldb));
    if (fault)
        return reject(call, fault, TB_NAMES(POTRS_ARGUMENTS), info);
    return finish(call, &p, 0, info);
}

tb_function tb_fortran_getrs(tb_call *call, GETRS_PARAMETERS) {
    tb_problem p;
    const char *fault = tb_describe_getrs(
        &p, call->symbol->type, TRIBLAS_COL_MAJOR, tb_trans(*trans), tb_integer_at(call, n, 0),
        tb_integer_at(call, nrhs, 0), tb_fortran_array(call, a, lda),
        (tb_pivots){ipiv, tb_has_64_bit_integers(call)}, tb_fortran_array(call, b, ldb));
    if (fault)
        return reject(call, fault, TB_NAMES(GETRS_ARGUMENTS), info);
    return finish(call, &p, 0, info);
}
