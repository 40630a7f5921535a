/* The inverses of a triangle's diagonal blocks. */
#include "native/submit.h"

static tb_routine invert_blocks = {"invert_blocks", .a = "A", .b = "inverses"};

/* The full blocks are one batch, and the ragged block another. */
triblas_status triblas_invert_blocks(triblas_handle *handle, triblas_type type,
                                     triblas_layout layout, triblas_uplo uplo, triblas_diag diag,
                                     int64_t n, int64_t nb, triblas_array a,
                                     triblas_array inverses) {
    bool takes_half = type == TRIBLAS_HALF && handle && handle->target.context;
    triblas_status status = tb_check_handle(handle, takes_half ? TRIBLAS_FLOAT : type);
    if (status)
        return status;
    tb_fault fault =
        tb_check_blocks(tb_left_flags(layout, uplo, TRIBLAS_NO_TRANS, diag), n, nb, a, &inverses);
    if (fault || n == 0)
        return tb_check_fault(invert_blocks.name, fault);
    tb_problem p;
    tb_start_problem(&p, TB_INVERT_BLOCK, type, triblas_value(1, 0));
    p.a = tb_lower(tb_matrix_of(a, layout, nb, nb), diag == TRIBLAS_UNIT);
    p.a.item_stride = tb_min(n, nb) * (a.ld + 1);
    p.b = tb_dense(inverses.data, inverses.offset, nb, nb);
    if (uplo == TRIBLAS_UPPER) {
        p.a = tb_transposed(p.a);
        p.b = tb_transposed(p.b);
    }
    tb_problem ragged = tb_items(p, n / nb, n % nb > 0);
    ragged.a.rows = ragged.a.cols = n % nb;
    p.batch = n / nb;
    status = tb_submit(handle, &invert_blocks, &p, TB_NO_FAULT);
    return status ? status : tb_submit(handle, &invert_blocks, &ragged, TB_NO_FAULT);
}
