/* Every BLAS and LAPACK name that triblas exports, from one table. */
#include "entries.h"

#define BEGIN_CALL(spelling, width, which, precision)                                              \
    static tb_symbol symbol = {                                                                    \
        .name = #spelling, .routine = (which), .type = (precision), .integers = (width)};          \
    tb_call call;                                                                                  \
    call.symbol = &symbol;                                                                         \
    call.caller = __builtin_return_address(0)

/* The host gets a hidden length of 1 for each of up to four letters. */
#define FORTRAN_ENTRY(name, integers, routine, type, SIGNATURE, handler)                           \
    TRIBLAS_API void name(SIGNATURE##_PARAMETERS) {                                                \
        BEGIN_CALL(name, integers, routine, type);                                                 \
        tb_function host = handler(&call, SIGNATURE##_ARGUMENTS);                                  \
        if (!host)                                                                                 \
            return;                                                                                \
        ((void (*)(SIGNATURE##_PARAMETERS, size_t, size_t, size_t, size_t))host)(                  \
            SIGNATURE##_ARGUMENTS, 1, 1, 1, 1);                                                    \
        tb_return_from_host(&call);                                                                \
    }

#define CBLAS_ENTRY(name, integers, routine, type, SIGNATURE, handler, alpha_type, address)        \
    TRIBLAS_API void name(SIGNATURE##_PARAMETERS(alpha_type)) {                                    \
        BEGIN_CALL(name, integers, routine, type);                                                 \
        tb_function host = handler(&call, SIGNATURE##_ARGUMENTS(address));                         \
        if (!host)                                                                                 \
            return;                                                                                \
        ((void (*)(SIGNATURE##_PARAMETERS(alpha_type)))host)(SIGNATURE##_ARGUMENTS(alpha));        \
        tb_return_from_host(&call);                                                                \
    }

#define LAPACKE_ENTRY(name, integers, type)                                                        \
    TRIBLAS_API int64_t name(LAPACKE_TRTRI_PARAMETERS) {                                           \
        BEGIN_CALL(name, integers, TB_TRTRI, type);                                                \
        int64_t info;                                                                              \
        tb_function host = tb_lapacke_trtri(&call, &info, LAPACKE_TRTRI_ARGUMENTS);                \
        if (!host)                                                                                 \
            return info;                                                                           \
        info = ((int64_t(*)(LAPACKE_TRTRI_PARAMETERS))host)(LAPACKE_TRTRI_ARGUMENTS);              \
        tb_return_from_host(&call);                                                                \
        return info;                                                                               \
    }

/* The spellings: plain, 64-bit as in OpenBLAS and Julia, 64-bit as in MKL, and the two of the
 * SciPy and NumPy wheels. */
#define SPELLINGS(ENTRY, name, ...)                                                                \
    ENTRY(name, TB_HOSTS_INTEGERS, __VA_ARGS__)                                                    \
    ENTRY(name##64_, TB_64_BIT, __VA_ARGS__)                                                       \
    ENTRY(scipy_##name, TB_32_BIT, __VA_ARGS__)                                                    \
    ENTRY(scipy_##name##64_, TB_64_BIT, __VA_ARGS__)
#define EVERY_SPELLING(ENTRY, stem, name, ...)                                                     \
    SPELLINGS(ENTRY, name, __VA_ARGS__)                                                            \
    ENTRY(stem##_64, TB_64_BIT, __VA_ARGS__)

#define FORTRAN(stem, ...) EVERY_SPELLING(FORTRAN_ENTRY, stem, stem##_, __VA_ARGS__)
#define CBLAS(stem, ...) EVERY_SPELLING(CBLAS_ENTRY, cblas_##stem, cblas_##stem, __VA_ARGS__)
#define LAPACKE(stem, type) EVERY_SPELLING(LAPACKE_ENTRY, LAPACKE_##stem, LAPACKE_##stem, type)

// clang-format off
#define ROUTINES(x, type, ...)                                                                     \
    FORTRAN(x##trsm, TB_TRSM, type, TRSM, tb_fortran_trsm)                                         \
    FORTRAN(x##trsv, TB_TRSV, type, TRSV, tb_fortran_trsv)                                         \
    FORTRAN(x##syr2, TB_SYR2, type, RANK2, tb_fortran_rank2)                                       \
    FORTRAN(x##trtri, TB_TRTRI, type, TRTRI, tb_fortran_trtri)                                     \
    FORTRAN(x##trtrs, TB_TRTRS, type, TRTRS, tb_fortran_trtrs)                                     \
    FORTRAN(x##potrs, TB_POTRS, type, POTRS, tb_fortran_potrs)                                     \
    FORTRAN(x##getrs, TB_GETRS, type, GETRS, tb_fortran_getrs)                                     \
    CBLAS(x##trsm, TB_TRSM, type, CBLAS_TRSM, tb_cblas_trsm, __VA_ARGS__)                          \
    CBLAS(x##trsv, TB_TRSV, type, CBLAS_TRSV, tb_cblas_trsv, __VA_ARGS__)                          \
    CBLAS(x##trsm_batch, TB_TRSM_BATCH, type, CBLAS_GROUPS, tb_cblas_groups, __VA_ARGS__)          \
    CBLAS(x##trsm_batch_strided, TB_TRSM_BATCH, type, CBLAS_STRIDED, tb_cblas_strided, __VA_ARGS__)\
    LAPACKE(x##trtri, type)                                                                        \
    LAPACKE(x##trtri_work, type)

#define REAL_ROUTINES(x, type, real)                                                               \
    ROUTINES(x, type, real, &alpha)                                                                \
    CBLAS(x##syr2, TB_SYR2, type, CBLAS_RANK2, tb_cblas_rank2, real, &alpha)

#define COMPLEX_ROUTINES(x, type)                                                                  \
    ROUTINES(x, type, const void *, alpha)                                                         \
    FORTRAN(x##her2, TB_HER2, type, RANK2, tb_fortran_rank2)                                       \
    CBLAS(x##her2, TB_HER2, type, CBLAS_RANK2, tb_cblas_rank2, const void *, alpha)

REAL_ROUTINES(s, TRIBLAS_FLOAT, float)
REAL_ROUTINES(d, TRIBLAS_DOUBLE, double)
COMPLEX_ROUTINES(c, TRIBLAS_COMPLEX_FLOAT)
COMPLEX_ROUTINES(z, TRIBLAS_COMPLEX_DOUBLE)
// clang-format on
