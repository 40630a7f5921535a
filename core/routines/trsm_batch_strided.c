/* MKL's batch of trsm whose items are a fixed stride apart. */
#include "names/exports.h"

static tb_routine trsm_batch = {"trsm_batch", .a = "A", .b = "B"};

static const tb_places places = {
    [TB_BAD_SIDE] = 1, [TB_BAD_UPLO] = 2,     [TB_BAD_TRANS] = 3, [TB_BAD_DIAG] = 4,
    [TB_BAD_M] = 5,    [TB_BAD_N] = 6,        [TB_BAD_LDA] = 9,   [TB_BAD_STRIDEA] = 10,
    [TB_BAD_LDB] = 12, [TB_BAD_STRIDEB] = 13, [TB_BAD_BATCH] = 14};

#define CBLAS_PARAMETERS(alpha_type)                                                               \
    int layout, int side, int uplo, int trans, int diag, int64_t m, int64_t n, alpha_type alpha,   \
        const void *a, int64_t lda, int64_t stridea, void *b, int64_t ldb, int64_t strideb,        \
        int64_t batch
#define CBLAS_ARGUMENTS(alpha)                                                                     \
    layout, side, uplo, trans, diag, m, n, alpha, a, lda, stridea, b, ldb, strideb, batch

HANDLER cblas(tb_call *call, CBLAS_PARAMETERS(const void *)) {
    triblas_type type = call->symbol->type;
    tb_flags f = {layout, side, uplo, trans, diag};
    tb_problem p;
    tb_fault fault = tb_describe_trsm(
        &p, type, f, tb_integer(call, m), tb_integer(call, n), tb_read_scalar(type, alpha),
        triblas_strided(a, tb_integer(call, lda), tb_integer(call, stridea)),
        triblas_strided(b, tb_integer(call, ldb), tb_integer(call, strideb)));
    batch = tb_integer(call, batch);
    if (!fault && (p.a.item_stride < 0 || tb_overflows(batch, p.a.item_stride)))
        fault = TB_BAD_STRIDEA | TB_OWN_CHECK;
    if (!fault && (p.b.item_stride < 0 || tb_overflows(batch, p.b.item_stride)))
        fault = TB_BAD_STRIDEB | TB_OWN_CHECK;
    if (!fault)
        fault = tb_describe_batch(&p, batch);
    if (!fault && tb_outputs_overlap(&p))
        fault = TB_BAD_STRIDEB | TB_OWN_CHECK;
    return tb_conclude_blas(call, &p, fault, places);
}

// clang-format off
CBLAS(trsm_batch, S, cblas_strsm_batch_strided)
CBLAS(trsm_batch, D, cblas_dtrsm_batch_strided)
CBLAS(trsm_batch, C, cblas_ctrsm_batch_strided)
CBLAS(trsm_batch, Z, cblas_ztrsm_batch_strided)
// clang-format on
