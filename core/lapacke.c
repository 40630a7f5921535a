/* The handlers of the LAPACKE names. */
#include "copy.h"
#include "describe.h"
#include "entries.h"
#include "router.h"

#include <math.h>
#include <stdlib.h>

/* By rows, LAPACKE lets an empty matrix have a leading dimension of 0. */
static triblas_array array_of(const tb_call *call, int layout, const void *data, int64_t ld,
                              int64_t cols) {
    ld = tb_integer(call, ld);
    bool is_empty_row = layout == TRIBLAS_ROW_MAJOR && ld == 0 && tb_integer(call, cols) == 0;
    return triblas_single(data, is_empty_row ? 1 : ld);
}

TB_INLINE bool has_nan_in_run(const void *lowest, int64_t reals, bool is_double) {
    bool found = false;
    for (int64_t i = 0; i < reals; i++)
        found |= is_double ? isnan(((const double *)lowest)[i]) : isnan(((const float *)lowest)[i]);
    return found;
}

static bool has_nan(triblas_type type, const tb_matrix *m, tb_region region) {
    for (int64_t line = 0; line < tb_line_count(m); line++) {
        tb_matrix run = tb_line_like(m, m, region, line);
        int64_t step = tb_abs(run.row_stride) == 1 ? run.rows : 1;
        run = run.row_stride < 0 ? tb_rows_reversed(run) : run;
        for (int64_t i = 0; i < run.rows; i += step) {
            const void *lowest = tb_address(&run, tb_element_size(type), i, 0);
            int64_t reals = step * (tb_is_complex(type) ? 2 : 1);
            if (tb_is_double(type) ? has_nan_in_run(lowest, reals, true)
                                   : has_nan_in_run(lowest, reals, false))
                return true;
        }
    }
    return false;
}

/* LAPACKE refuses a NaN unless told not to. */
static const char *find_nan(const tb_call *call, const tb_problem *p) {
    const char *setting = getenv("LAPACKE_NANCHECK");
    if (strstr(call->symbol->name, "_work") || (setting && strtol(setting, NULL, 10) == 0))
        return NULL;
    if (has_nan(p->type, &p->a, tb_region_of_a(p)))
        return "a";
    return !has_nan(p->type, &p->b, tb_region_of_b(p)) ? NULL : p->a.rows ? "b" : "a";
}

/* A program may also have told the host to accept NaN, so that decides. triangle is the operand
 * whose diagonal must have no zero, or NULL. */
static tb_function finish(tb_call *call, tb_problem *p, const char *fault, const char *names,
                          const tb_matrix *triangle, int64_t *info) {
    const char *with_nan = fault ? NULL : find_nan(call, p);
    if (fault || with_nan) {
        *info = -tb_place_of(fault ? fault : with_nan, names);
        return fault ? tb_reject(call, fault, names) : tb_pass_to_host(call);
    }
    *info = triangle ? tb_first_zero_pivot(p, triangle) : 0;
    return *info ? NULL : tb_route(call, p);
}

tb_function tb_lapacke_trtri(tb_call *call, int64_t *info, LAPACKE_TRTRI_PARAMETERS) {
    tb_problem p;
    const char *fault =
        tb_describe_trtri(&p, call->symbol->type, layout, tb_uplo(uplo), tb_diag(diag),
                          tb_integer(call, n), array_of(call, layout, a, lda, n));
    return finish(call, &p, fault, TB_NAMES(LAPACKE_TRTRI_ARGUMENTS), &p.b, info);
}

tb_function tb_lapacke_trtrs(tb_call *call, int64_t *info, LAPACKE_TRTRS_PARAMETERS) {
    tb_flags f = tb_left_flags(layout, tb_uplo(uplo), tb_trans(trans), tb_diag(diag));
    tb_problem p;
    const char *fault =
        tb_describe_trtrs(&p, call->symbol->type, f, tb_integer(call, n), tb_integer(call, nrhs),
                          array_of(call, layout, a, lda, n), array_of(call, layout, b, ldb, nrhs));
    return finish(call, &p, fault, TB_NAMES(LAPACKE_TRTRS_ARGUMENTS), &p.a, info);
}

tb_function tb_lapacke_potrs(tb_call *call, int64_t *info, LAPACKE_POTRS_PARAMETERS) {
    tb_problem p;
    const char *fault = tb_describe_potrs(
        &p, call->symbol->type, layout, tb_uplo(uplo), tb_integer(call, n), tb_integer(call, nrhs),
        array_of(call, layout, a, lda, n), array_of(call, layout, b, ldb, nrhs));
    return finish(call, &p, fault, TB_NAMES(LAPACKE_POTRS_ARGUMENTS), NULL, info);
}

tb_function tb_lapacke_getrs(tb_call *call, int64_t *info, LAPACKE_GETRS_PARAMETERS) {
    tb_problem p;
    const char *fault = tb_describe_getrs(
        &p, call->symbol->type, layout, tb_trans(trans), tb_integer(call, n),
        tb_integer(call, nrhs), array_of(call, layout, a, lda, n),
        (tb_pivots){ipiv, tb_has_64_bit_integers(call)}, array_of(call, layout, b, ldb, nrhs));
    return finish(call, &p, fault, TB_NAMES(LAPACKE_GETRS_ARGUMENTS), NULL, info);
}
