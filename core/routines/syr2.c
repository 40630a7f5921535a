/* syr2: A += alpha·x·yᵀ + alpha·y·xᵀ. her2: A += alpha·x·yᴴ + conj(alpha)·y·xᴴ. */
#include "names/exports.h"
#include "native/submit.h"

static tb_routine syr2 = {"syr2", .a = "x", .b = "A", .c = "y"};
static tb_routine her2 = {"her2", .a = "x", .b = "A", .c = "y"};

static const tb_places places = {
    [TB_BAD_UPLO] = 1, [TB_BAD_N] = 2, [TB_BAD_INCX] = 5, [TB_BAD_INCY] = 7, [TB_BAD_LDA] = 9};

#define FORTRAN_PARAMETERS                                                                         \
    const char *uplo, const void *n, const void *alpha, const void *x, const void *incx,           \
        const void *y, const void *incy, void *a, const void *lda
#define FORTRAN_ARGUMENTS uplo, n, alpha, x, incx, y, incy, a, lda

HANDLER fortran(tb_call *call, FORTRAN_PARAMETERS) {
    triblas_type type = call->symbol->type;
    tb_problem p;
    tb_fault fault = tb_describe_rank2(
        &p, call->symbol->routine == &her2, type, TRIBLAS_COL_MAJOR, tb_uplo(*uplo),
        tb_integer_at(call, n, 0), tb_read_scalar(type, alpha), tb_fortran_array(call, x, incx),
        tb_fortran_array(call, y, incy), tb_fortran_array(call, a, lda));
    return tb_conclude_blas(call, &p, fault, places);
}

#define CBLAS_PARAMETERS(alpha_type)                                                               \
    int layout, int uplo, int64_t n, alpha_type alpha, const void *x, int64_t incx, const void *y, \
        int64_t incy, void *a, int64_t lda
#define CBLAS_ARGUMENTS(alpha) layout, uplo, n, alpha, x, incx, y, incy, a, lda

HANDLER cblas(tb_call *call, CBLAS_PARAMETERS(const void *)) {
    triblas_type type = call->symbol->type;
    tb_problem p;
    tb_fault fault = tb_describe_rank2(&p, call->symbol->routine == &her2, type, layout, uplo,
                                       tb_integer(call, n), tb_read_scalar(type, alpha),
                                       tb_cblas_array(call, x, incx), tb_cblas_array(call, y, incy),
                                       tb_cblas_array(call, a, lda));
    return tb_conclude_blas(call, &p, fault, places);
}

static triblas_status native(triblas_handle *handle, tb_routine *routine, triblas_type type,
                             triblas_layout layout, triblas_uplo uplo, int64_t n,
                             triblas_scalar alpha, triblas_array x, triblas_array y,
                             triblas_array a, int64_t batch) {
    triblas_status status = tb_check_handle(handle, type);
    if (status)
        return status;
    tb_problem p;
    tb_fault fault =
        tb_either(tb_check_offset(x.offset, TB_BAD_X), tb_check_offset(y.offset, TB_BAD_Y));
    fault = tb_either(tb_check_alpha(alpha), tb_either(fault, tb_check_offset(a.offset, TB_BAD_A)));
    if (!fault)
        fault = tb_describe_rank2(&p, routine == &her2 && tb_is_complex(type), type, layout, uplo,
                                  n, tb_resolve_alpha(handle, type, alpha), x, y, a);
    if (!fault)
        fault = tb_check_batch(&p, batch, a, TB_BAD_A);
    if (!fault && !tb_is_empty(&p))
        fault = tb_either(tb_check_array(x, TB_BAD_X), tb_check_array(y, TB_BAD_Y));
    return tb_submit(handle, routine, &p, fault);
}

triblas_status triblas_syr2(triblas_handle *handle, triblas_type type, triblas_layout layout,
                            triblas_uplo uplo, int64_t n, triblas_scalar alpha, triblas_array x,
                            triblas_array y, triblas_array a, int64_t batch) {
    return native(handle, &syr2, type, layout, uplo, n, alpha, x, y, a, batch);
}

triblas_status triblas_her2(triblas_handle *handle, triblas_type type, triblas_layout layout,
                            triblas_uplo uplo, int64_t n, triblas_scalar alpha, triblas_array x,
                            triblas_array y, triblas_array a, int64_t batch) {
    return native(handle, &her2, type, layout, uplo, n, alpha, x, y, a, batch);
}

// clang-format off
BLAS(syr2, S, ssyr2_, ssyr2, SSYR2)
BLAS(syr2, D, dsyr2_, dsyr2, DSYR2)
BLAS(syr2, C, csyr2_, csyr2, CSYR2)
BLAS(syr2, Z, zsyr2_, zsyr2, ZSYR2)
BLAS(her2, C, cher2_, cher2, CHER2)
BLAS(her2, Z, zher2_, zher2, ZHER2)

CBLAS(syr2, S, cblas_ssyr2)
CBLAS(syr2, D, cblas_dsyr2)
CBLAS(her2, C, cblas_cher2)
CBLAS(her2, Z, cblas_zher2)
// clang-format on
