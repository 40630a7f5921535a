/* The handlers of the LAPACK and LAPACKE names. */
#include "describe.h"
#include "entries.h"
#include "loader.h"
#include "router.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

/* trsm's checks, under LAPACK's names for the sizes. */
TB_INLINE const char *describe_solve(const tb_call *call, tb_problem *p, int uplo, int trans,
                                     int diag, const void *n, const void *nrhs, const void *a,
                                     const void *lda, void *b, const void *ldb) {
    const char *fault =
        tb_describe_trsm(p, call->symbol->type, tb_left_flags(TRIBLAS_COL_MAJOR, uplo, trans, diag),
                         tb_integer_at(call, n, 0), tb_integer_at(call, nrhs, 0),
                         triblas_value(1, 0), triblas_single(a, tb_integer_at(call, lda, 0)),
                         triblas_single(b, tb_integer_at(call, ldb, 0)));
    if (fault && strcmp(fault, "n") == 0)
        return "nrhs";
    return fault && strcmp(fault, "m") == 0 ? "n" : fault;
}

tb_function tb_fortran_trtri(tb_call *call, TRTRI_PARAMETERS) {
    tb_problem p;
    const char *fault = tb_describe_trtri(&p, call->symbol->type, TRIBLAS_COL_MAJOR, tb_uplo(*uplo),
                                          tb_diag(*diag), tb_integer_at(call, n, 0),
                                          triblas_single(a, tb_integer_at(call, lda, 0)));
    if (fault)
        return reject(call, fault, TB_NAMES(TRTRI_ARGUMENTS), info);
    return finish(call, &p, tb_first_zero_pivot(&p, &p.b), info);
}

tb_function tb_fortran_trtrs(tb_call *call, TRTRS_PARAMETERS) {
    tb_problem p;
    const char *fault = describe_solve(call, &p, tb_uplo(*uplo), tb_trans(*trans), tb_diag(*diag),
                                       n, nrhs, a, lda, b, ldb);
    if (fault)
        return reject(call, fault, TB_NAMES(TRTRS_ARGUMENTS), info);
    return finish(call, &p, tb_first_zero_pivot(&p, &p.a), info);
}

/* Describes the first of the two solves: with L, or with Uᴴ. */
tb_function tb_fortran_potrs(tb_call *call, POTRS_PARAMETERS) {
    int trans = tb_uplo(*uplo) == TRIBLAS_UPPER ? TRIBLAS_CONJ_TRANS : TRIBLAS_NO_TRANS;
    tb_problem p;
    const char *fault =
        describe_solve(call, &p, tb_uplo(*uplo), trans, TRIBLAS_NON_UNIT, n, nrhs, a, lda, b, ldb);
    if (fault)
        return reject(call, fault, TB_NAMES(POTRS_ARGUMENTS), info);
    p.operation = TB_CHOLESKY_SOLVE;
    return finish(call, &p, 0, info);
}

/* Describes the first of the two solves: with L, or with the transpose of U. */
tb_function tb_fortran_getrs(tb_call *call, GETRS_PARAMETERS) {
    bool plain = tb_trans(*trans) == TRIBLAS_NO_TRANS;
    tb_problem p;
    const char *fault =
        describe_solve(call, &p, plain ? TRIBLAS_LOWER : TRIBLAS_UPPER, tb_trans(*trans),
                       plain ? TRIBLAS_UNIT : TRIBLAS_NON_UNIT, n, nrhs, a, lda, b, ldb);
    p.operation = TB_LU_SOLVE;
    p.pivots = (tb_pivots){ipiv, tb_has_64_bit_integers(call)};
    for (int64_t i = 0; !fault && p.b.cols > 0 && i < p.b.rows; i++)
        if (tb_pivot(p.pivots, i) < 1 || tb_pivot(p.pivots, i) > p.b.rows)
            fault = TB_OWN_CHECK "ipiv";
    if (fault)
        return reject(call, fault, TB_NAMES(GETRS_ARGUMENTS), info);
    return finish(call, &p, 0, info);
}

static bool has_nan(const tb_problem *p) {
    tb_report report;
    tb_begin(&report);
    const tb_module *cpu = tb_load(TB_CPU, &report);
    if (cpu && cpu->is_finite(NULL, p, &p->b, tb_region_of_b(p), &report))
        return false;
    for (int64_t j = 0; j < p->b.cols; j++)
        for (int64_t i = j + p->unit; i < p->b.rows; i++) {
            const void *element = tb_address(&p->b, tb_element_size(p->type), i, j);
            triblas_scalar value = tb_read_scalar(p->type, element);
            if (isnan(value.re) || isnan(value.im))
                return true;
        }
    return false;
}

/* LAPACKE refuses a NaN unless told not to. A program may also tell the host, so that decides. */
static bool checks_for_nan(void) {
    const char *setting = getenv("LAPACKE_NANCHECK");
    return !setting || strtol(setting, NULL, 10) != 0;
}

tb_function tb_lapacke_trtri(tb_call *call, int64_t *info, LAPACKE_TRTRI_PARAMETERS) {
    const char *names = TB_NAMES(LAPACKE_TRTRI_ARGUMENTS);
    n = tb_integer(call, n);
    lda = tb_integer(call, lda);
    if (layout == TRIBLAS_ROW_MAJOR && n == 0 && lda == 0)
        lda = 1;
    tb_problem p;
    const char *fault = tb_describe_trtri(&p, call->symbol->type, layout, tb_uplo(uplo),
                                          tb_diag(diag), n, triblas_single(a, lda));
    if (fault) {
        *info = -tb_place_of(fault, names);
        return tb_reject(call, fault, names);
    }
    if (!strstr(call->symbol->name, "_work") && has_nan(&p) && checks_for_nan()) {
        *info = -tb_place_of("a", names);
        return tb_pass_to_host(call);
    }
    *info = tb_first_zero_pivot(&p, &p.b);
    return *info ? NULL : tb_route(call, &p);
}
