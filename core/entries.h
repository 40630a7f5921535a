/* The parameters of each exported routine, and the handlers behind them. A handler returns NULL
 * once it has dealt with the call, or the host function that the entry point is to call instead.
 *
 * Integers come in the caller's width: by address as void pointers, and by value as int64_t, whose
 * upper half is ignored for a 32-bit caller. Fortran's hidden string lengths are never read. */
#ifndef TB_ENTRIES_H
#define TB_ENTRIES_H

#include "host.h"

#define TRSM_PARAMETERS                                                                            \
    const char *side, const char *uplo, const char *trans, const char *diag, const void *m,        \
        const void *n, const void *alpha, const void *a, const void *lda, void *b, const void *ldb
#define TRSM_ARGUMENTS side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb

#define TRSV_PARAMETERS                                                                            \
    const char *uplo, const char *trans, const char *diag, const void *n, const void *a,           \
        const void *lda, void *x, const void *incx
#define TRSV_ARGUMENTS uplo, trans, diag, n, a, lda, x, incx

#define RANK2_PARAMETERS                                                                           \
    const char *uplo, const void *n, const void *alpha, const void *x, const void *incx,           \
        const void *y, const void *incy, void *a, const void *lda
#define RANK2_ARGUMENTS uplo, n, alpha, x, incx, y, incy, a, lda

#define TRTRI_PARAMETERS                                                                           \
    const char *uplo, const char *diag, const void *n, void *a, const void *lda, void *info
#define TRTRI_ARGUMENTS uplo, diag, n, a, lda, info

#define TRTRS_PARAMETERS                                                                           \
    const char *uplo, const char *trans, const char *diag, const void *n, const void *nrhs,        \
        const void *a, const void *lda, void *b, const void *ldb, void *info
#define TRTRS_ARGUMENTS uplo, trans, diag, n, nrhs, a, lda, b, ldb, info

#define POTRS_PARAMETERS                                                                           \
    const char *uplo, const void *n, const void *nrhs, const void *a, const void *lda, void *b,    \
        const void *ldb, void *info
#define POTRS_ARGUMENTS uplo, n, nrhs, a, lda, b, ldb, info

#define GETRS_PARAMETERS                                                                           \
    const char *trans, const void *n, const void *nrhs, const void *a, const void *lda,            \
        const void *ipiv, void *b, const void *ldb, void *info
#define GETRS_ARGUMENTS trans, n, nrhs, a, lda, ipiv, b, ldb, info

/* CBLAS takes a real alpha by value and a complex one by address; handlers take an address. */
#define CBLAS_TRSM_PARAMETERS(alpha_type)                                                          \
    int layout, int side, int uplo, int trans, int diag, int64_t m, int64_t n, alpha_type alpha,   \
        const void *a, int64_t lda, void *b, int64_t ldb
#define CBLAS_TRSM_ARGUMENTS(alpha) layout, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb

#define CBLAS_TRSV_PARAMETERS(unused)                                                              \
    int layout, int uplo, int trans, int diag, int64_t n, const void *a, int64_t lda, void *x,     \
        int64_t incx
#define CBLAS_TRSV_ARGUMENTS(unused) layout, uplo, trans, diag, n, a, lda, x, incx

#define CBLAS_RANK2_PARAMETERS(alpha_type)                                                         \
    int layout, int uplo, int64_t n, alpha_type alpha, const void *x, int64_t incx, const void *y, \
        int64_t incy, void *a, int64_t lda
#define CBLAS_RANK2_ARGUMENTS(alpha) layout, uplo, n, alpha, x, incx, y, incy, a, lda

#define CBLAS_STRIDED_PARAMETERS(alpha_type)                                                       \
    int layout, int side, int uplo, int trans, int diag, int64_t m, int64_t n, alpha_type alpha,   \
        const void *a, int64_t lda, int64_t stridea, void *b, int64_t ldb, int64_t strideb,        \
        int64_t batch
#define CBLAS_STRIDED_ARGUMENTS(alpha)                                                             \
    layout, side, uplo, trans, diag, m, n, alpha, a, lda, stridea, b, ldb, strideb, batch

#define CBLAS_GROUPS_PARAMETERS(unused)                                                            \
    int layout, const int *side, const int *uplo, const int *trans, const int *diag,               \
        const void *m, const void *n, const void *alpha, const void *const *a, const void *lda,    \
        void *const *b, const void *ldb, int64_t groups, const void *batch
#define CBLAS_GROUPS_ARGUMENTS(unused)                                                             \
    layout, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, groups, batch

#define LAPACKE_TRTRS_PARAMETERS                                                                   \
    int layout, char uplo, char trans, char diag, int64_t n, int64_t nrhs, const void *a,          \
        int64_t lda, void *b, int64_t ldb
#define LAPACKE_TRTRS_ARGUMENTS layout, uplo, trans, diag, n, nrhs, a, lda, b, ldb

#define LAPACKE_POTRS_PARAMETERS                                                                   \
    int layout, char uplo, int64_t n, int64_t nrhs, const void *a, int64_t lda, void *b, int64_t ldb
#define LAPACKE_POTRS_ARGUMENTS layout, uplo, n, nrhs, a, lda, b, ldb

#define LAPACKE_GETRS_PARAMETERS                                                                   \
    int layout, char trans, int64_t n, int64_t nrhs, const void *a, int64_t lda, const void *ipiv, \
        void *b, int64_t ldb
#define LAPACKE_GETRS_ARGUMENTS layout, trans, n, nrhs, a, lda, ipiv, b, ldb

#define LAPACKE_TRTRI_PARAMETERS int layout, char uplo, char diag, int64_t n, void *a, int64_t lda
#define LAPACKE_TRTRI_ARGUMENTS layout, uplo, diag, n, a, lda

/* The parameter names of a list of arguments, in the form that tb_reject takes. */
#define TB_NAMES(...) TB_TEXT(__VA_ARGS__)
#define TB_TEXT(...) #__VA_ARGS__ ","

tb_function tb_fortran_trsm(tb_call *call, TRSM_PARAMETERS);
tb_function tb_fortran_trsv(tb_call *call, TRSV_PARAMETERS);
tb_function tb_fortran_rank2(tb_call *call, RANK2_PARAMETERS);
tb_function tb_fortran_trtri(tb_call *call, TRTRI_PARAMETERS);
tb_function tb_fortran_trtrs(tb_call *call, TRTRS_PARAMETERS);
tb_function tb_fortran_potrs(tb_call *call, POTRS_PARAMETERS);
tb_function tb_fortran_getrs(tb_call *call, GETRS_PARAMETERS);
tb_function tb_cblas_trsm(tb_call *call, CBLAS_TRSM_PARAMETERS(const void *));
tb_function tb_cblas_trsv(tb_call *call, CBLAS_TRSV_PARAMETERS());
tb_function tb_cblas_rank2(tb_call *call, CBLAS_RANK2_PARAMETERS(const void *));
tb_function tb_cblas_strided(tb_call *call, CBLAS_STRIDED_PARAMETERS(const void *));
tb_function tb_cblas_groups(tb_call *call, CBLAS_GROUPS_PARAMETERS());
tb_function tb_lapacke_trtri(tb_call *call, int64_t *info, LAPACKE_TRTRI_PARAMETERS);
tb_function tb_lapacke_trtrs(tb_call *call, int64_t *info, LAPACKE_TRTRS_PARAMETERS);
tb_function tb_lapacke_potrs(tb_call *call, int64_t *info, LAPACKE_POTRS_PARAMETERS);
tb_function tb_lapacke_getrs(tb_call *call, int64_t *info, LAPACKE_GETRS_PARAMETERS);

TB_INLINE int64_t tb_integer_at(const tb_call *call, const void *address, int64_t index) {
    return tb_has_64_bit_integers(call) ? ((const int64_t *)address)[index]
                                        : ((const int32_t *)address)[index];
}

TB_INLINE int64_t tb_integer(const tb_call *call, int64_t value) {
    return tb_has_64_bit_integers(call) ? value : (int32_t)value;
}

TB_INLINE triblas_array tb_fortran_array(const tb_call *call, const void *data, const void *ld) {
    return triblas_single(data, tb_integer_at(call, ld, 0));
}

/* The flag for a Fortran letter: the first flag plus its place in letters, or 0 for any other. */
TB_INLINE int tb_flag(char letter, const char *letters, int first) {
    char upper = (char)(letter & ~0x20);
    for (int i = 0; letters[i]; i++)
        if (upper == letters[i])
            return first + i;
    return 0;
}

TB_INLINE int tb_uplo(char letter) {
    return tb_flag(letter, "UL", TRIBLAS_UPPER);
}

TB_INLINE int tb_trans(char letter) {
    return tb_flag(letter, "NTC", TRIBLAS_NO_TRANS);
}

TB_INLINE int tb_diag(char letter) {
    return tb_flag(letter, "NU", TRIBLAS_NON_UNIT);
}

#endif
