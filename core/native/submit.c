#include "submit.h"

#include "routing/loader.h"

tb_fault tb_check_contiguous(triblas_array array, int64_t item_size, tb_fault fault) {
    bool is_sound = array.data && !array.items && (array.stride == 0 || array.stride == item_size);
    return is_sound ? tb_check_offset(array.offset, fault) : fault;
}

tb_fault tb_check_pivots(const triblas_handle *handle, const tb_problem *p) {
    const tb_pivots *v = &p->pivots;
    if (tb_is_empty(p))
        return TB_NO_FAULT;
    if ((!v->base && !v->items) || v->step < 1 || tb_overflows(v->count, v->step) ||
        tb_overflows(1, v->offset) || tb_overflows(p->batch, v->item_stride))
        return TB_BAD_PIVOTS;
    if (tb_definition_of(p)->roles.pivots == TB_WRITTEN)
        return p->batch > 1 && !v->items && v->item_stride == 0 ? TB_BAD_STRIDE : TB_NO_FAULT;
    tb_problem item = *p;
    for (int64_t t = 0; !handle->target.context && t < p->batch; t++) {
        tb_point_at_pivots(&item.pivots, v, t);
        if (tb_has_stray_pivot(&item))
            return TB_BAD_PIVOTS;
    }
    return TB_NO_FAULT;
}

tb_fault tb_check_blocks(tb_flags flags, int64_t n, int64_t nb, triblas_array a,
                         const triblas_array *inverses) {
    tb_fault fault = tb_check_triangle(flags, n, a);
    if (fault)
        return fault;
    if (nb < 16 || nb > 256 || nb % 16)
        return TB_BAD_NB;
    if (n == 0)
        return TB_NO_FAULT;
    if (!a.data || a.items || tb_check_offset(a.offset, TB_BAD_A))
        return TB_BAD_A;
    if (!inverses)
        return TB_NO_FAULT;
    bool is_padded = inverses->ld != 0 && inverses->ld != nb;
    return is_padded ? TB_BAD_INVERSES : tb_check_contiguous(*inverses, nb * nb, TB_BAD_INVERSES);
}

triblas_status tb_find_target(const tb_target *wanted, tb_problem *p, tb_target *target) {
    tb_report report;
    tb_begin(&report);
    if (wanted->context) {
        *target = *wanted;
        tb_load(target->backend, &report);
    } else {
        p->threads = tb_thread_count(NULL);
        *target = tb_choose(wanted->backend, p);
    }
    return tb_conclude(&report);
}

triblas_status tb_submit(const triblas_handle *handle, tb_routine *routine, tb_problem *p,
                         tb_fault fault) {
    if (fault)
        return tb_check_fault(routine->name, fault);
    if (tb_is_empty(p) && !(p->info.base && p->batch > 0))
        return TRIBLAS_SUCCESS;
    if (handle->target.backend <= TB_CPU && tb_take_shortcut(NULL, p))
        return TRIBLAS_SUCCESS;
    tb_target target;
    triblas_status status = tb_find_target(&handle->target, p, &target);
    if (status)
        return status;
    tb_report report;
    tb_begin(&report);
    tb_run(target, routine, p, &report);
    return tb_conclude(&report);
}
