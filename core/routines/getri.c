/* getri: A = A⁻¹, from its LU factors. */
#include "names/exports.h"
#include "native/submit.h"
#include "process/waiting.h"

#include <math.h>

static tb_routine getri = {"getri", .b = "A"};

/* A is the problem's b. */
static const tb_places places = {
    [TB_BAD_N] = 1, [TB_BAD_B] = 2, [TB_BAD_LDA] = 3, [TB_BAD_IPIV] = 4, [TB_BAD_LWORK] = 6};

enum { PANEL_COLUMNS = 192, QUERY = -1 };

static void use_panel(tb_problem *p, void *memory, int64_t columns) {
    p->c = p->b.row_stride == 1 ? tb_dense(memory, 0, p->b.rows, columns)
                                : tb_transposed(tb_dense(memory, 0, columns, p->b.rows));
    p->c.item_stride = 0;
}

/* The panel is our own where there is memory for it, so that the bits do not depend on lwork. Until
 * the clean-up is popped, it is freed even if a signal handler jumps out of the call. */
static bool push_panel(tb_cleanup *cleanup, tb_problem *p, void *work, int64_t lwork) {
    void *own = NULL;
    int64_t columns = 2 * PANEL_COLUMNS;
    while (!own && (columns /= 2) > 0)
        own = malloc((size_t)(p->b.rows * columns * tb_element_size(p->type)));
    if (!own && !work)
        return false;
    use_panel(p, own ? own : work, own ? columns : tb_min(lwork / p->b.rows, PANEL_COLUMNS));
    _pthread_cleanup_push(cleanup, free, own);
    return true;
}

/* Single precision cannot hold every size, and one that is too small would be refused. */
static void answer_query(const tb_call *call, int64_t n, void *work) {
    double size = (double)tb_max(n, 1);
    if (!tb_is_double(call->symbol->type) && (float)size < size)
        size = nextafterf((float)size, INFINITY);
    tb_write_scalar(call->symbol->type, work, triblas_value(size, 0));
}

/* LAPACKE's plain form has no work. */
static tb_function invert(tb_call *call, int layout, int64_t n, triblas_array a, const void *ipiv,
                          void *work, int64_t lwork, void *info) {
    tb_problem p;
    tb_fault fault = tb_describe_general(&p, TB_LU_INVERT, call->symbol->type, layout, n, n, a,
                                         tb_lapack_pivots(call, ipiv));
    if (!fault && work && lwork == QUERY) {
        /* With only the workspace that we need, the host would invert a column at a time. */
        tb_function host = tb_may_go_to_host(call, &p) ? tb_pass_to_host(call) : NULL;
        if (host)
            return host;
        answer_query(call, n, work);
        tb_store_info(call, info, 0);
        return NULL;
    }
    if (!fault && lwork < tb_max(n, 1))
        fault = TB_BAD_LWORK;
    if (!fault && tb_has_stray_pivot(&p))
        fault = TB_BAD_IPIV | TB_OWN_CHECK;
    tb_cleanup cleanup;
    bool has_panel = !fault && n > TB_ORDER_WITHOUT_PANEL;
    if (has_panel && !push_panel(&cleanup, &p, work, lwork))
        return tb_lack_workspace(call, info);
    tb_function host = tb_conclude_either(call, &p, fault, places, info);
    if (has_panel)
        _pthread_cleanup_pop(&cleanup, true);
    if (!fault && work)
        answer_query(call, n, work);
    return host;
}

#define FORTRAN_PARAMETERS                                                                         \
    const void *n, void *a, const void *lda, const void *ipiv, void *work, const void *lwork,      \
        void *info
#define FORTRAN_ARGUMENTS n, a, lda, ipiv, work, lwork, info

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    return invert(call, TRIBLAS_COL_MAJOR, tb_integer_at(call, n, 0),
                  tb_fortran_array(call, a, lda), ipiv, work, tb_integer_at(call, lwork, 0), info);
}

#define LAPACKE_PARAMETERS(real) int layout, int64_t n, void *a, int64_t lda, const void *ipiv
#define LAPACKE_ARGUMENTS layout, n, a, lda, ipiv
#define WORK_PARAMETERS void *work, int64_t lwork
#define WORK_ARGUMENTS work, lwork
#define NO_WORK NULL, tb_max(tb_integer(&call, n), 1)

HANDLER lapacke(tb_call *call, int64_t *info, LAPACKE_PARAMETERS(double), WORK_PARAMETERS) {
    return invert(call, layout, tb_integer(call, n), tb_lapacke_array(call, layout, a, lda, n),
                  ipiv, work, tb_integer(call, lwork), info);
}

triblas_status triblas_getri(triblas_handle *handle, triblas_type type, triblas_layout layout,
                             int64_t n, triblas_array a, triblas_array pivots, triblas_array info,
                             int64_t batch) {
    triblas_status status = tb_begin_in_place(handle, &getri, type, a);
    if (status)
        return status;
    tb_problem p;
    tb_fault fault =
        tb_describe_general(&p, TB_LU_INVERT, type, layout, n, n, a, tb_native_pivots(pivots));
    fault = tb_check_in_place(handle, &p, fault, a, info, batch);
    if (fault || handle->target.context || n <= TB_ORDER_WITHOUT_PANEL || batch == 0)
        return tb_submit(handle, &getri, &p, fault);
    tb_cleanup cleanup;
    if (!push_panel(&cleanup, &p, NULL, 0))
        return tb_refuse(TRIBLAS_OUT_OF_MEMORY, "no host memory for one column of workspace");
    status = tb_submit(handle, &getri, &p, fault);
    _pthread_cleanup_pop(&cleanup, true);
    return status;
}

// clang-format off
LAPACK(getri, S, sgetri_, sgetri, SGETRI)
LAPACK(getri, D, dgetri_, dgetri, DGETRI)
LAPACK(getri, C, cgetri_, cgetri, CGETRI)
LAPACK(getri, Z, zgetri_, zgetri, ZGETRI)

LAPACKE_WITH_WORK(getri, S, LAPACKE_sgetri)
LAPACKE_WITH_WORK(getri, D, LAPACKE_dgetri)
LAPACKE_WITH_WORK(getri, C, LAPACKE_cgetri)
LAPACKE_WITH_WORK(getri, Z, LAPACKE_zgetri)
// clang-format on
