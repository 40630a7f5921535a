/* What the native API's routines share: the checks that the BLAS names cannot make, and the way to
 * the router. */
#ifndef TB_SUBMIT_H
#define TB_SUBMIT_H

#include "handle.h"
#include "names/describe_factors.h"

/* Each of these gives the fault that it is given, or none. Offsets are checked before anything is
 * added to them. */
TB_INLINE tb_fault tb_check_offset(int64_t offset, tb_fault fault) {
    return tb_overflows(1, offset) ? fault : TB_NO_FAULT;
}

/* For an array that must hold data. An input that is not read may be NULL. */
TB_INLINE tb_fault tb_check_array(triblas_array array, tb_fault fault) {
    return array.data || array.items ? TB_NO_FAULT : fault;
}

/* For an array whose items can only lie end to end. A stride of 0 leaves that unsaid. */
tb_fault tb_check_contiguous(triblas_array array, int64_t item_size, tb_fault fault);

/* Makes a described problem a batch, and checks its output. */
TB_INLINE tb_fault tb_check_batch(tb_problem *p, int64_t batch, triblas_array output,
                                  tb_fault of_output) {
    tb_fault fault = tb_describe_batch(p, batch);
    if (fault || tb_is_empty(p))
        return fault;
    return tb_outputs_overlap(p) ? TB_BAD_STRIDE : tb_check_array(output, of_output);
}

/* The same for a solve that reads a. */
TB_INLINE tb_fault tb_check_batch_of_solves(tb_problem *p, int64_t batch, triblas_array a,
                                            triblas_array b) {
    tb_fault fault = tb_check_batch(p, batch, b, TB_BAD_B);
    return fault || tb_is_empty(p) || tb_equals(p->alpha, 0) ? fault : tb_check_array(a, TB_BAD_A);
}

TB_INLINE tb_fault tb_check_offsets(triblas_array a, triblas_array b) {
    return tb_either(tb_check_offset(a.offset, TB_BAD_A), tb_check_offset(b.offset, TB_BAD_B));
}

TB_INLINE tb_pivots tb_native_pivots(triblas_array array) {
    return (tb_pivots){0,           array.data,       array.offset, array.ld, array.stride,
                       array.items, .is_64_bit = true};
}

/* For a batch that has been checked. Pivots that are read from host memory must all name a row. */
tb_fault tb_check_pivots(const triblas_handle *handle, const tb_problem *p);

/* A routine that overwrites a, and gives an info for each item, makes these checks before it
 * describes its problem, and those below after. */
TB_INLINE triblas_status tb_begin_in_place(const triblas_handle *handle, const tb_routine *routine,
                                           triblas_type type, triblas_array a) {
    triblas_status status = tb_check_handle(handle, type);
    tb_fault fault = tb_check_offset(a.offset, TB_BAD_A);
    return status || !fault ? status : tb_check_fault(routine->name, fault);
}

TB_INLINE tb_fault tb_check_in_place(const triblas_handle *handle, tb_problem *p, tb_fault fault,
                                     triblas_array a, triblas_array info, int64_t batch) {
    p->info = (tb_info){(void *)info.data, info.offset};
    if (!fault)
        fault = tb_check_batch(p, batch, a, TB_BAD_A);
    if (!fault && batch > 0)
        fault = tb_check_contiguous(info, 1, TB_BAD_INFO);
    return fault || !p->pivots.count ? fault : tb_check_pivots(handle, p);
}

TB_INLINE tb_fault tb_check_alpha(triblas_scalar alpha) {
    return alpha.data ? tb_check_offset(alpha.offset, TB_BAD_ALPHA) : TB_NO_FAULT;
}

/* For one triangle and its inverted diagonal blocks, which may be NULL. */
tb_fault tb_check_blocks(tb_flags flags, int64_t n, int64_t nb, triblas_array a,
                         const triblas_array *inverses);

/* Reads an alpha that is in host memory, and drops the imaginary part of a real one. */
TB_INLINE triblas_scalar tb_resolve_alpha(const triblas_handle *handle, triblas_type type,
                                          triblas_scalar alpha) {
    if (alpha.data && !handle->target.context)
        return tb_read_scalar(type,
                              (const char *)alpha.data + alpha.offset * tb_element_size(type));
    if (!tb_is_complex(type))
        alpha.im = 0;
    return alpha;
}

/* Where a handle with this target sends the problem. Fails for device data in a forked child. */
triblas_status tb_find_target(const tb_target *wanted, tb_problem *p, tb_target *target);

/* Runs the problem, unless there is a fault. */
triblas_status tb_submit(const triblas_handle *handle, tb_routine *routine, tb_problem *p,
                         tb_fault fault);

#endif
