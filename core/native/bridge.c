#include "submit.h"
#include "tb_bridge.h"

triblas_status triblas_bridge_copy(triblas_handle *handle, triblas_type type, triblas_uplo uplo,
                                   int64_t n, const void *from, void *to, int64_t batch) {
    tb_problem p;
    tb_start_problem(&p, TB_COPY, type, triblas_value(1, 0));
    p.b = tb_dense(to, 0, n, n);
    p.b = uplo == TRIBLAS_LOWER ? tb_transposed(p.b) : p.b;
    p.a = tb_lower(p.b, false);
    p.a.base = from;
    p.batch = batch;
    tb_target target;
    triblas_status status = tb_find_target(&handle->target, &p, &target);
    if (status)
        return status;
    tb_report report;
    tb_begin(&report);
    target.module->run(target.context, &p, &report);
    return tb_conclude(&report);
}
