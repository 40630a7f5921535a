/* MKL's batch of trsm in groups, each with its own flags and sizes. */
#include "names/exports.h"

static tb_routine trsm_batch = {"trsm_batch", .a = "A", .b = "B"};

static const tb_places places = {
    [TB_BAD_SIDE] = 1,    [TB_BAD_UPLO] = 2,  [TB_BAD_TRANS] = 3, [TB_BAD_DIAG] = 4,
    [TB_BAD_M] = 5,       [TB_BAD_N] = 6,     [TB_BAD_LDA] = 9,   [TB_BAD_LDB] = 11,
    [TB_BAD_GROUPS] = 12, [TB_BAD_BATCH] = 13};

#define CBLAS_PARAMETERS(unused)                                                                   \
    int layout, const int *side, const int *uplo, const int *trans, const int *diag,               \
        const void *m, const void *n, const void *alpha, const void *const *a, const void *lda,    \
        void *const *b, const void *ldb, int64_t groups, const void *batch
#define CBLAS_ARGUMENTS(unused)                                                                    \
    layout, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, groups, batch

/* Checks every group before it solves any, so that a bad argument changes nothing. */
HANDLER cblas(tb_call *call, CBLAS_PARAMETERS()) {
    triblas_type type = call->symbol->type;
    groups = tb_integer(call, groups);
    if (groups < 0)
        return tb_reject(call, TB_BAD_GROUPS, places);
    for (int is_checked = 0; is_checked < 2; is_checked++)
        for (int64_t g = 0, first = 0; g < groups; g++) {
            tb_flags f = {layout, side[g], uplo[g], trans[g], diag[g]};
            tb_problem p;
            tb_fault fault = tb_describe_trsm(
                &p, type, f, tb_integer_at(call, m, g), tb_integer_at(call, n, g),
                tb_read_scalar(type, (const char *)alpha + g * tb_element_size(type)),
                triblas_pointers(a + first, tb_integer_at(call, lda, g)),
                triblas_pointers(b + first, tb_integer_at(call, ldb, g)));
            if (!fault)
                fault = tb_describe_batch(&p, tb_integer_at(call, batch, g));
            if (fault)
                return tb_reject(call, fault, places);
            tb_function host = is_checked ? tb_route(call, &p) : NULL;
            if (host)
                return host;
            call->has_begun |= is_checked && !tb_is_empty(&p);
            first += p.batch;
        }
    return NULL;
}

// clang-format off
CBLAS(trsm_batch, S, cblas_strsm_batch)
CBLAS(trsm_batch, D, cblas_dtrsm_batch)
CBLAS(trsm_batch, C, cblas_ctrsm_batch)
CBLAS(trsm_batch, Z, cblas_ztrsm_batch)
// clang-format on
