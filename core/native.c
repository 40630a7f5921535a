/* The native API's routines. */
#include "native.h"

#include "loader.h"

triblas_status tb_check_fault(const char *routine, const char *fault) {
    if (!fault)
        return TRIBLAS_SUCCESS;
    return tb_refuse(TRIBLAS_BAD_ARGUMENT, "triblas_%s: %s has an illegal value", routine,
                     fault + (*fault == *TB_OWN_CHECK));
}

/* For an array whose items can only lie end to end. A stride of 0 leaves that unsaid. */
static const char *check_contiguous(triblas_array array, int64_t item_size, const char *name) {
    bool is_sound = array.data && !array.items && (array.stride == 0 || array.stride == item_size);
    return is_sound ? tb_check_offset(array.offset, name) : name;
}

const char *tb_check_blocks(tb_flags flags, int64_t n, int64_t nb, triblas_array a,
                            const triblas_array *inverses) {
    const char *fault = tb_check_triangle(flags, n, a);
    if (fault)
        return fault;
    if (nb < 16 || nb > 256 || nb % 16)
        return "nb";
    if (n == 0)
        return NULL;
    if (!a.data || a.items || tb_check_offset(a.offset, "a"))
        return "a";
    if (!inverses)
        return NULL;
    bool is_padded = inverses->ld != 0 && inverses->ld != nb;
    return is_padded ? "inverses" : check_contiguous(*inverses, nb * nb, "inverses");
}

triblas_scalar tb_resolve_alpha(const triblas_handle *handle, triblas_type type,
                                triblas_scalar alpha) {
    if (alpha.data && !handle->target.context)
        return tb_read_scalar(type,
                              (const char *)alpha.data + alpha.offset * tb_element_size(type));
    if (!tb_is_complex(type))
        alpha.im = 0;
    return alpha;
}

triblas_status tb_find_target(const triblas_handle *handle, tb_problem *p, tb_target *target) {
    tb_report report;
    tb_begin(&report);
    if (handle->target.context) {
        *target = handle->target;
        tb_load(target->backend, &report);
    } else {
        p->threads = tb_thread_count(NULL);
        *target = tb_choose(handle->target.backend, p);
    }
    return tb_conclude(&report);
}

static triblas_status submit(const triblas_handle *handle, tb_routine routine, tb_problem *p) {
    if (tb_is_empty(p) && !p->info)
        return TRIBLAS_SUCCESS;
    if (handle->target.backend <= TB_CPU && tb_take_shortcut(p))
        return TRIBLAS_SUCCESS;
    tb_target target;
    triblas_status status = tb_find_target(handle, p, &target);
    if (status)
        return status;
    tb_report report;
    tb_begin(&report);
    tb_run(target, routine, p, &report);
    return tb_conclude(&report);
}

/* The checks that the BLAS names cannot make. An input that is not read may be NULL. */
static const char *check_batch(tb_problem *p, int64_t batch, triblas_array output,
                               const char *name) {
    const char *fault = tb_describe_batch(p, batch);
    if (fault || tb_is_empty(p))
        return fault;
    return tb_outputs_overlap(p) ? "stride" : tb_check_array(output, name);
}

triblas_status triblas_trsm(triblas_handle *handle, triblas_type type, triblas_layout layout,
                            triblas_side side, triblas_uplo uplo, triblas_transpose trans,
                            triblas_diag diag, int64_t m, int64_t n, triblas_scalar alpha,
                            triblas_array a, triblas_array b, int64_t batch) {
    triblas_status status = tb_check_handle(handle, type);
    if (status)
        return status;
    tb_problem p;
    const char *fault = tb_either(tb_check_offset(a.offset, "a"), tb_check_offset(b.offset, "b"));
    fault = tb_either(tb_check_alpha(alpha), fault);
    if (!fault)
        fault = tb_describe_trsm(&p, type, (tb_flags){layout, side, uplo, trans, diag}, m, n,
                                 tb_resolve_alpha(handle, type, alpha), a, b);
    if (!fault)
        fault = check_batch(&p, batch, b, "b");
    if (!fault && !tb_is_empty(&p) && !tb_equals(p.alpha, 0))
        fault = tb_check_array(a, "a");
    return fault ? tb_check_fault("trsm", fault) : submit(handle, TB_TRSM, &p);
}

triblas_status triblas_trsv(triblas_handle *handle, triblas_type type, triblas_layout layout,
                            triblas_uplo uplo, triblas_transpose trans, triblas_diag diag,
                            int64_t n, triblas_array a, triblas_array x, int64_t batch) {
    triblas_status status = tb_check_handle(handle, type);
    if (status)
        return status;
    tb_problem p;
    const char *fault = tb_either(tb_check_offset(a.offset, "a"), tb_check_offset(x.offset, "x"));
    if (!fault)
        fault = tb_describe_trsv(&p, type, tb_left_flags(layout, uplo, trans, diag), n, a, x);
    if (!fault)
        fault = check_batch(&p, batch, x, "x");
    if (!fault && !tb_is_empty(&p))
        fault = tb_check_array(a, "a");
    return fault ? tb_check_fault("trsv", fault) : submit(handle, TB_TRSV, &p);
}

/* Inverts each run of items that have no zero pivot. */
static triblas_status invert_on_host(const triblas_handle *handle, const tb_problem *p,
                                     int64_t *info) {
    triblas_status status = TRIBLAS_SUCCESS;
    for (int64_t first = 0, t = 0; !status && t <= p->batch; t++) {
        if (t < p->batch) {
            tb_matrix item = p->b.rows ? tb_host_item(p->b, t) : p->b;
            info[t] = tb_first_zero_pivot(p, &item);
            if (!info[t])
                continue;
        }
        tb_problem run = tb_items(*p, first, t - first);
        status = submit(handle, TB_TRTRI, &run);
        first = t + 1;
    }
    return status;
}

triblas_status triblas_trtri(triblas_handle *handle, triblas_type type, triblas_layout layout,
                             triblas_uplo uplo, triblas_diag diag, int64_t n, triblas_array a,
                             triblas_array info, int64_t batch) {
    triblas_status status = tb_check_handle(handle, type);
    if (status)
        return status;
    tb_problem p;
    const char *fault = tb_check_offset(a.offset, "a");
    if (!fault)
        fault = tb_describe_trtri(&p, type, layout, uplo, diag, n, a);
    if (!fault)
        fault = check_batch(&p, batch, a, "a");
    if (!fault && batch > 0)
        fault = check_contiguous(info, 1, "info");
    if (fault || batch == 0)
        return tb_check_fault("trtri", fault);
    if (!handle->target.context)
        return invert_on_host(handle, &p, (int64_t *)info.data + info.offset);
    p.info = info.data;
    p.info_offset = info.offset;
    return submit(handle, TB_TRTRI, &p);
}

static triblas_status rank2(triblas_handle *handle, tb_routine routine, triblas_type type,
                            triblas_layout layout, triblas_uplo uplo, int64_t n,
                            triblas_scalar alpha, triblas_array x, triblas_array y, triblas_array a,
                            int64_t batch) {
    triblas_status status = tb_check_handle(handle, type);
    if (status)
        return status;
    tb_operation operation =
        routine == TB_HER2 && tb_is_complex(type) ? TB_HERMITIAN : TB_SYMMETRIC;
    tb_problem p;
    const char *fault = tb_either(tb_check_offset(x.offset, "x"), tb_check_offset(y.offset, "y"));
    fault = tb_either(tb_check_alpha(alpha), tb_either(fault, tb_check_offset(a.offset, "a")));
    if (!fault)
        fault = tb_describe_rank2(&p, operation, type, layout, uplo, n,
                                  tb_resolve_alpha(handle, type, alpha), x, y, a);
    if (!fault)
        fault = check_batch(&p, batch, a, "a");
    if (!fault && !tb_is_empty(&p))
        fault = tb_either(tb_check_array(x, "x"), tb_check_array(y, "y"));
    return fault ? tb_check_fault(tb_routine_names[routine], fault) : submit(handle, routine, &p);
}

triblas_status triblas_syr2(triblas_handle *handle, triblas_type type, triblas_layout layout,
                            triblas_uplo uplo, int64_t n, triblas_scalar alpha, triblas_array x,
                            triblas_array y, triblas_array a, int64_t batch) {
    return rank2(handle, TB_SYR2, type, layout, uplo, n, alpha, x, y, a, batch);
}

triblas_status triblas_her2(triblas_handle *handle, triblas_type type, triblas_layout layout,
                            triblas_uplo uplo, int64_t n, triblas_scalar alpha, triblas_array x,
                            triblas_array y, triblas_array a, int64_t batch) {
    return rank2(handle, TB_HER2, type, layout, uplo, n, alpha, x, y, a, batch);
}

/* The full blocks are one batch, and the ragged block another. */
triblas_status triblas_invert_blocks(triblas_handle *handle, triblas_type type,
                                     triblas_layout layout, triblas_uplo uplo, triblas_diag diag,
                                     int64_t n, int64_t nb, triblas_array a,
                                     triblas_array inverses) {
    bool takes_half = type == TRIBLAS_HALF && handle && handle->target.context;
    triblas_status status = tb_check_handle(handle, takes_half ? TRIBLAS_FLOAT : type);
    if (status)
        return status;
    const char *fault =
        tb_check_blocks(tb_left_flags(layout, uplo, TRIBLAS_NO_TRANS, diag), n, nb, a, &inverses);
    if (fault || n == 0)
        return tb_check_fault("invert_blocks", fault);
    tb_problem p;
    tb_start_problem(&p, TB_INVERT_BLOCK, type, triblas_value(1, 0));
    p.unit = diag == TRIBLAS_UNIT;
    p.a = tb_matrix_of(a, layout, nb, nb);
    p.a.item_stride = tb_min(n, nb) * (a.ld + 1);
    p.b = tb_dense(inverses.data, inverses.offset, nb, nb);
    if (uplo == TRIBLAS_UPPER) {
        p.a = tb_transposed(p.a);
        p.b = tb_transposed(p.b);
    }
    tb_problem ragged = tb_items(p, n / nb, n % nb > 0);
    ragged.a.rows = ragged.a.cols = n % nb;
    p.batch = n / nb;
    status = submit(handle, TB_DIAGONAL_INVERSE, &p);
    return status ? status : submit(handle, TB_DIAGONAL_INVERSE, &ragged);
}
