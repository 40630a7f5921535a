/* Reads the arguments of the BLAS and LAPACK names.
 *
 * Integers come in the caller's width: by address as void pointers, and by value as int64_t, whose
 * upper half is ignored for a 32-bit caller. Fortran's hidden string lengths are never read. */
#ifndef TB_ARGUMENTS_H
#define TB_ARGUMENTS_H

#include "routing/pass_on.h"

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

TB_INLINE triblas_array tb_cblas_array(const tb_call *call, const void *data, int64_t ld) {
    return triblas_single(data, tb_integer(call, ld));
}

/* By rows, LAPACKE lets a matrix without columns have a leading dimension of 0. */
TB_INLINE triblas_array tb_lapacke_array(const tb_call *call, int layout, const void *data,
                                         int64_t ld, int64_t cols) {
    ld = tb_integer(call, ld);
    bool has_empty_rows = layout == TRIBLAS_ROW_MAJOR && ld == 0 && tb_integer(call, cols) == 0;
    return triblas_single(data, has_empty_rows ? 1 : ld);
}

/* They are counted once the sizes are known to be sound. */
TB_INLINE tb_pivots tb_lapack_pivots(const tb_call *call, const void *ipiv) {
    return (tb_pivots){.base = ipiv, .step = 1, .is_64_bit = tb_has_64_bit_integers(call)};
}

/* The flag for a Fortran letter: the first flag plus its place in letters, or 0 for any other. */
TB_INLINE int tb_flag(char letter, const char *letters, int first) {
    char upper = (char)(letter & ~0x20);
    for (int i = 0; letters[i]; i++)
        if (upper == letters[i])
            return first + i;
    return 0;
}

TB_INLINE int tb_side(char letter) {
    return tb_flag(letter, "LR", TRIBLAS_LEFT);
}

TB_INLINE int tb_uplo(char letter) {
    return tb_flag(letter, "UL", TRIBLAS_UPPER);
}

TB_INLINE int tb_trans(char letter) {
    return tb_flag(letter, "NTC", TRIBLAS_NO_TRANS);
}

/* The ∞-norm is the 1-norm of the transpose. */
TB_INLINE int tb_trans_for_norm(char letter) {
    return letter == '1' ? TRIBLAS_NO_TRANS : tb_flag(letter, "OI", TRIBLAS_NO_TRANS);
}

TB_INLINE int tb_diag(char letter) {
    return tb_flag(letter, "NU", TRIBLAS_NON_UNIT);
}

#endif
