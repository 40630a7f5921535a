#include "estimate.h"

#include "process/waiting.h"

#include <math.h>

static tb_function conclude(tb_call *call, tb_problem *p, const tb_places places, void *rcond,
                            void *info) {
    double result[2] = {0};
    if (p->b.rows == 0)
        tb_write_scalar(p->type, result, triblas_value(1, 0));
    tb_set_matrix(&p->c, tb_dense(result, 0, 1, 1));
    tb_function host = tb_conclude_either(call, p, TB_NO_FAULT, places, info);
    if (!host && (call->symbol->interface != TB_LAPACKE || *(int64_t *)info == 0))
        tb_is_double(p->type) ? memcpy(rcond, result, sizeof(double))
                              : memcpy(rcond, result, sizeof(float));
    return host;
}

/* Versions of LAPACK differ over a norm that is not finite, so the host decides. */
tb_function tb_conclude_estimate(tb_call *call, tb_problem *solve, tb_fault fault,
                                 const tb_places places, double norm, void *rcond, void *info) {
    fault = fault == TB_BAD_TRANS ? TB_BAD_NORM : fault;
    if (!fault && (!isfinite(norm) || norm < 0))
        fault = TB_BAD_ANORM;
    if (fault)
        return tb_conclude_lapack(call, solve, fault, places, NULL, info);
    int64_t n = solve->b.rows;
    tb_matrix columns = tb_dense(solve->b.base, 0, n, TB_ESTIMATE_COLUMNS);
    if (solve->b.row_stride < 0)
        tb_set_matrix(&solve->b, tb_rows_reversed(columns));
    else
        tb_set_matrix(&solve->b, columns);
    solve->a.hermitian = solve->operation == TB_CHOLESKY_SOLVE;
    solve->operation = TB_CONDITION;
    solve->pivots.count = 0;
    solve->alpha.re = norm;
    if (solve->b.base || n == 0)
        return conclude(call, solve, places, rcond, info);
    void *work = malloc((size_t)(columns.item_stride * tb_element_size(solve->type)));
    if (!work)
        return tb_lack_workspace(call, info);
    solve->b.base = work;
    tb_cleanup cleanup;
    _pthread_cleanup_push(&cleanup, free, work);
    tb_function host = conclude(call, solve, places, rcond, info);
    _pthread_cleanup_pop(&cleanup, true);
    return host;
}
