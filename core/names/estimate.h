/* What gecon, pocon and trcon share. Each describes the solve with its matrix, for two columns of
 * workspace, and that becomes the estimate. */
#ifndef TB_ESTIMATE_H
#define TB_ESTIMATE_H

#include "conclude.h"

enum { TB_ESTIMATE_COLUMNS = 2 };

/* For exports.h. The second workspace is of integers, or of reals. */
#define WORK_PARAMETERS void *work, void *unused_work
#define WORK_ARGUMENTS work, unused_work
#define NO_WORK NULL, NULL

/* Its leading dimension passes the checks in either layout, and is then replaced. */
TB_INLINE triblas_array tb_estimate_columns(void *work, int64_t n) {
    return triblas_single(work, tb_max(n, TB_ESTIMATE_COLUMNS));
}

TB_INLINE double tb_real_at(const tb_call *call, const void *address) {
    return tb_is_double(call->symbol->type) ? *(const double *)address : *(const float *)address;
}

/* Allocates the workspace if the solve's b has none. */
tb_function tb_conclude_estimate(tb_call *call, tb_problem *solve, tb_fault fault,
                                 const tb_places places, double norm, void *rcond, void *info);

#endif
