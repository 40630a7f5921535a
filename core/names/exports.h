/* The rows that export a routine under each of its spellings. An entry point finds its binding,
 * calls its handler, and then calls the host if the handler says so.
 *
 * A routine's file defines a tb_routine, and for each interface a handler and two lists:
 *
 *   BLAS, LAPACK   fortran(call, …)         FORTRAN_PARAMETERS            FORTRAN_ARGUMENTS
 *   CBLAS          cblas(call, …)           CBLAS_PARAMETERS(alpha_type)  CBLAS_ARGUMENTS(alpha)
 *   LAPACKE        lapacke(call, info, …)   LAPACKE_PARAMETERS            LAPACKE_ARGUMENTS
 *
 * Where LAPACKE's _work form takes more, LAPACKE_PARAMETERS(real) has the type of a real, and
 * WORK_PARAMETERS and WORK_ARGUMENTS follow. The plain form's handler gets NO_WORK for those.
 *
 * CBLAS takes a real alpha by value and a complex one by address. A handler gets an address. */
#ifndef TB_EXPORTS_H
#define TB_EXPORTS_H

#include "conclude.h"

/* One copy serves all the spellings and precisions. */
#define HANDLER __attribute__((noinline)) static tb_function

/* Returns the function that must take the call untouched, or NULL. */
TB_INLINE tb_function tb_begin_call(tb_call *call, tb_symbol *symbol, const void *caller) {
    call->symbol = symbol;
    call->binding = tb_binding_of(symbol, caller);
    call->caller = caller;
    call->has_begun = false;
    return __builtin_expect(!call->binding->integers, 0) ? tb_pass_untouched(call) : NULL;
}

#define UNWRAP(...) __VA_ARGS__

/* The last four are in parentheses: the symbol's description, the function's parameters, the host's
 * parameters and the host's arguments. handling may set result. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ENTRY(name, handling, description, parameters, hosts_parameters, hosts_arguments)          \
    TRIBLAS_API int64_t name parameters {                                                          \
        static tb_symbol symbol = {#name, UNWRAP description, .lasting = &tb_unbound};             \
        tb_call call;                                                                              \
        int64_t result = 0;                                                                        \
        tb_function host = tb_begin_call(&call, &symbol, __builtin_return_address(0));             \
        host = host ? host : (handling);                                                           \
        if (host) {                                                                                \
            result = ((int64_t(*) hosts_parameters)host)hosts_arguments;                           \
            tb_return_from_host(&call);                                                            \
        }                                                                                          \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* The host gets a hidden length of 1 for each of up to four letters. */
#define FORTRAN_ENTRY(name, integers, interface, routine, type)                                    \
    ENTRY(name, fortran(&call, FORTRAN_ARGUMENTS), (interface, &(routine), type, integers),        \
          (FORTRAN_PARAMETERS), (FORTRAN_PARAMETERS, size_t, size_t, size_t, size_t),              \
          (FORTRAN_ARGUMENTS, 1, 1, 1, 1))

/* Without an underscore, the name may be a C function with other parameters. So whatever else is in
 * the registers, and next on the stack, is passed on too. */
#define SPARE_PARAMETERS                                                                           \
    size_t w0, size_t w1, size_t w2, size_t w3, size_t w4, size_t w5, double f0, double f1,        \
        double f2, double f3, double f4, double f5, double f6, double f7
#define SPARE_ARGUMENTS w0, w1, w2, w3, w4, w5, f0, f1, f2, f3, f4, f5, f6, f7
#define BARE_ENTRY(name, interface, routine, type)                                                 \
    ENTRY(name, fortran(&call, FORTRAN_ARGUMENTS), (interface, &(routine), type, .is_mkls = true), \
          (FORTRAN_PARAMETERS, SPARE_PARAMETERS), (FORTRAN_PARAMETERS, SPARE_PARAMETERS),          \
          (FORTRAN_ARGUMENTS, SPARE_ARGUMENTS))

#define CBLAS_ENTRY(name, integers, routine, type, alpha_type, alpha_address)                      \
    ENTRY(name, cblas(&call, CBLAS_ARGUMENTS(alpha_address)),                                      \
          (TB_CBLAS, &(routine), type, integers), (CBLAS_PARAMETERS(alpha_type)),                  \
          (CBLAS_PARAMETERS(alpha_type)), (CBLAS_ARGUMENTS(alpha)))

#define LAPACKE_ENTRY(name, integers, routine, type)                                               \
    ENTRY(name, lapacke(&call, &result, LAPACKE_ARGUMENTS),                                        \
          (TB_LAPACKE, &(routine), type, integers), (LAPACKE_PARAMETERS), (LAPACKE_PARAMETERS),    \
          (LAPACKE_ARGUMENTS))

#define WITHOUT_WORK_ENTRY(name, integers, routine, type, real)                                    \
    ENTRY(name, lapacke(&call, &result, LAPACKE_ARGUMENTS, NO_WORK),                               \
          (TB_LAPACKE, &(routine), type, integers), (LAPACKE_PARAMETERS(real)),                    \
          (LAPACKE_PARAMETERS(real)), (LAPACKE_ARGUMENTS))

#define WITH_WORK_ENTRY(name, integers, routine, type, real)                                       \
    ENTRY(name, lapacke(&call, &result, LAPACKE_ARGUMENTS, WORK_ARGUMENTS),                        \
          (TB_LAPACKE, &(routine), type, integers), (LAPACKE_PARAMETERS(real), WORK_PARAMETERS),   \
          (LAPACKE_PARAMETERS(real), WORK_PARAMETERS), (LAPACKE_ARGUMENTS, WORK_ARGUMENTS))

/* Plain; 64-bit as in OpenBLAS and Julia; 64-bit as in MKL; and the SciPy and NumPy wheels'. */
#define SPELLINGS(KIND, name, stem, ...)                                                           \
    KIND(name, TB_UNKNOWN_WIDTH, __VA_ARGS__)                                                      \
    KIND(name##64_, TB_64_BIT, __VA_ARGS__)                                                        \
    KIND(stem##_64, TB_64_BIT, __VA_ARGS__)                                                        \
    KIND(scipy_##name, TB_32_BIT, __VA_ARGS__)                                                     \
    KIND(scipy_##name##64_, TB_64_BIT, __VA_ARGS__)

/* MKL also has each Fortran name without the underscore, in both letter cases. */
#define FORTRAN_SPELLINGS(name, stem, STEM, ...)                                                   \
    SPELLINGS(FORTRAN_ENTRY, name, stem, __VA_ARGS__)                                              \
    FORTRAN_ENTRY(STEM##_64, TB_64_BIT, __VA_ARGS__)                                               \
    BARE_ENTRY(stem, __VA_ARGS__)                                                                  \
    BARE_ENTRY(STEM, __VA_ARGS__)

/* A precision: its type, that of its reals, and how CBLAS passes its alpha. */
#define TYPE_S TRIBLAS_FLOAT
#define TYPE_D TRIBLAS_DOUBLE
#define TYPE_C TRIBLAS_COMPLEX_FLOAT
#define TYPE_Z TRIBLAS_COMPLEX_DOUBLE
#define REAL_S float
#define REAL_D double
#define REAL_C float
#define REAL_Z double
#define ALPHA_S float, &alpha
#define ALPHA_D double, &alpha
#define ALPHA_C const void *, alpha
#define ALPHA_Z const void *, alpha

/* The rows. P is the letter of a precision. */
#define BLAS(routine, P, name, stem, STEM)                                                         \
    FORTRAN_SPELLINGS(name, stem, STEM, TB_BLAS, routine, TYPE_##P)
#define LAPACK(routine, P, name, stem, STEM)                                                       \
    FORTRAN_SPELLINGS(name, stem, STEM, TB_LAPACK, routine, TYPE_##P)
#define CBLAS(routine, P, name) SPELLINGS(CBLAS_ENTRY, name, name, routine, TYPE_##P, ALPHA_##P)
#define LAPACKE(routine, P, name)                                                                  \
    SPELLINGS(LAPACKE_ENTRY, name, name, routine, TYPE_##P)                                        \
    SPELLINGS(LAPACKE_ENTRY, name##_work, name##_work, routine, TYPE_##P)
#define LAPACKE_WITH_WORK(routine, P, name)                                                        \
    SPELLINGS(WITHOUT_WORK_ENTRY, name, name, routine, TYPE_##P, REAL_##P)                         \
    SPELLINGS(WITH_WORK_ENTRY, name##_work, name##_work, routine, TYPE_##P, REAL_##P)

#endif
