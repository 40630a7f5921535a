/* The handlers of the Fortran BLAS and CBLAS names. */
#include "describe.h"
#include "entries.h"
#include "router.h"

TB_INLINE tb_function finish(tb_call *call, tb_problem *p, const char *fault, const char *names) {
    return fault ? tb_reject(call, fault, names) : tb_route(call, p);
}

TB_INLINE triblas_array cblas_array(const tb_call *call, const void *data, int64_t ld) {
    return triblas_single(data, tb_integer(call, ld));
}

TB_INLINE tb_operation rank2_operation(const tb_call *call) {
    return call->symbol->routine == TB_HER2 ? TB_HERMITIAN : TB_SYMMETRIC;
}

tb_function tb_fortran_trsm(tb_call *call, TRSM_PARAMETERS) {
    triblas_type type = call->symbol->type;
    tb_flags f = {TRIBLAS_COL_MAJOR, tb_flag(*side, "LR", TRIBLAS_LEFT), tb_uplo(*uplo),
                  tb_trans(*trans), tb_diag(*diag)};
    tb_problem p;
    const char *fault =
        tb_describe_trsm(&p, type, f, tb_integer_at(call, m, 0), tb_integer_at(call, n, 0),
                         tb_read_scalar(type, alpha), tb_fortran_array(call, a, lda),
                         tb_fortran_array(call, b, ldb));
    return finish(call, &p, fault, TB_NAMES(TRSM_ARGUMENTS));
}

tb_function tb_cblas_trsm(tb_call *call, CBLAS_TRSM_PARAMETERS(const void *)) {
    triblas_type type = call->symbol->type;
    tb_flags f = {layout, side, uplo, trans, diag};
    tb_problem p;
    const char *fault = tb_describe_trsm(&p, type, f, tb_integer(call, m), tb_integer(call, n),
                                         tb_read_scalar(type, alpha), cblas_array(call, a, lda),
                                         cblas_array(call, b, ldb));
    return finish(call, &p, fault, TB_NAMES(CBLAS_TRSM_ARGUMENTS(alpha)));
}

tb_function tb_fortran_trsv(tb_call *call, TRSV_PARAMETERS) {
    tb_flags f = tb_left_flags(TRIBLAS_COL_MAJOR, tb_uplo(*uplo), tb_trans(*trans), tb_diag(*diag));
    tb_problem p;
    const char *fault =
        tb_describe_trsv(&p, call->symbol->type, f, tb_integer_at(call, n, 0),
                         tb_fortran_array(call, a, lda), tb_fortran_array(call, x, incx));
    return finish(call, &p, fault, TB_NAMES(TRSV_ARGUMENTS));
}

tb_function tb_cblas_trsv(tb_call *call, CBLAS_TRSV_PARAMETERS()) {
    tb_problem p;
    const char *fault = tb_describe_trsv(
        &p, call->symbol->type, tb_left_flags(layout, uplo, trans, diag), tb_integer(call, n),
        cblas_array(call, a, lda), cblas_array(call, x, incx));
    return finish(call, &p, fault, TB_NAMES(CBLAS_TRSV_ARGUMENTS()));
}

tb_function tb_fortran_rank2(tb_call *call, RANK2_PARAMETERS) {
    triblas_type type = call->symbol->type;
    tb_problem p;
    const char *fault = tb_describe_rank2(
        &p, rank2_operation(call), type, TRIBLAS_COL_MAJOR, tb_uplo(*uplo),
        tb_integer_at(call, n, 0), tb_read_scalar(type, alpha), tb_fortran_array(call, x, incx),
        tb_fortran_array(call, y, incy), tb_fortran_array(call, a, lda));
    return finish(call, &p, fault, TB_NAMES(RANK2_ARGUMENTS));
}

tb_function tb_cblas_rank2(tb_call *call, CBLAS_RANK2_PARAMETERS(const void *)) {
    triblas_type type = call->symbol->type;
    tb_problem p;
    const char *fault =
        tb_describe_rank2(&p, rank2_operation(call), type, layout, uplo, tb_integer(call, n),
                          tb_read_scalar(type, alpha), cblas_array(call, x, incx),
                          cblas_array(call, y, incy), cblas_array(call, a, lda));
    return finish(call, &p, fault, TB_NAMES(CBLAS_RANK2_ARGUMENTS(alpha)));
}

tb_function tb_cblas_strided(tb_call *call, CBLAS_STRIDED_PARAMETERS(const void *)) {
    triblas_type type = call->symbol->type;
    tb_flags f = {layout, side, uplo, trans, diag};
    tb_problem p;
    const char *fault = tb_describe_trsm(
        &p, type, f, tb_integer(call, m), tb_integer(call, n), tb_read_scalar(type, alpha),
        triblas_strided(a, tb_integer(call, lda), tb_integer(call, stridea)),
        triblas_strided(b, tb_integer(call, ldb), tb_integer(call, strideb)));
    batch = tb_integer(call, batch);
    if (!fault && (p.a.item_stride < 0 || tb_overflows(batch, p.a.item_stride)))
        fault = TB_OWN_CHECK "stridea";
    if (!fault && (p.b.item_stride < 0 || tb_overflows(batch, p.b.item_stride)))
        fault = TB_OWN_CHECK "strideb";
    if (!fault)
        fault = tb_describe_batch(&p, batch);
    if (!fault && tb_outputs_overlap(&p))
        fault = TB_OWN_CHECK "strideb";
    return finish(call, &p, fault, TB_NAMES(CBLAS_STRIDED_ARGUMENTS(alpha)));
}

/* Checks every group before it solves any, so that a bad argument changes nothing. */
tb_function tb_cblas_groups(tb_call *call, CBLAS_GROUPS_PARAMETERS()) {
    const char *names = TB_NAMES(CBLAS_GROUPS_ARGUMENTS());
    triblas_type type = call->symbol->type;
    groups = tb_integer(call, groups);
    if (groups < 0)
        return tb_reject(call, "groups", names);
    for (int is_checked = 0; is_checked < 2; is_checked++)
        for (int64_t g = 0, first = 0; g < groups; g++) {
            tb_flags f = {layout, side[g], uplo[g], trans[g], diag[g]};
            tb_problem p;
            const char *fault = tb_describe_trsm(
                &p, type, f, tb_integer_at(call, m, g), tb_integer_at(call, n, g),
                tb_read_scalar(type, (const char *)alpha + g * tb_element_size(type)),
                triblas_pointers(a + first, tb_integer_at(call, lda, g)),
                triblas_pointers(b + first, tb_integer_at(call, ldb, g)));
            if (!fault)
                fault = tb_describe_batch(&p, tb_integer_at(call, batch, g));
            if (fault)
                return tb_reject(call, fault, names);
            tb_function host = is_checked ? tb_route(call, &p) : NULL;
            if (host)
                return host;
            call->has_begun |= is_checked && !tb_is_empty(&p);
            first += p.batch;
        }
    return NULL;
}
