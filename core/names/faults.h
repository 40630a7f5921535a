/* What can be wrong with a call's arguments. */
#ifndef TB_FAULTS_H
#define TB_FAULTS_H

#include "tb_matrix.h"

// clang-format off
#define TB_ARGUMENTS(F)                                                                            \
    F(LAYOUT, layout) F(SIDE, side) F(UPLO, uplo) F(TRANS, trans) F(DIAG, diag)                    \
    F(M, m) F(N, n) F(NRHS, nrhs) F(NB, nb) F(ORDER, order) F(COUNT, count) F(ALPHA, alpha)        \
    F(A, a) F(LDA, lda) F(B, b) F(LDB, ldb) F(X, x) F(INCX, incx) F(Y, y) F(INCY, incy)            \
    F(IPIV, ipiv) F(PIVOTS, pivots) F(INFO, info) F(INVERSES, inverses)                            \
    F(NORM, norm) F(ANORM, anorm) F(LWORK, lwork)                                                  \
    F(STRIDE, stride) F(STRIDEA, stridea) F(STRIDEB, strideb) F(GROUPS, groups) F(BATCH, batch)    \
    F(HANDLE, handle) F(TRIANGLE, triangle) F(MEMORY, memory) F(BYTES, bytes)                      \
    F(EVENT, event) F(EVENTS, events)
// clang-format on

#define TB_FAULT_ID(NAME, name) TB_BAD_##NAME,
enum {
    TB_NO_FAULT,
    TB_ARGUMENTS(TB_FAULT_ID) TB_FAULT_COUNT,
    /* Added to a fault that the reference does not look for. */
    TB_OWN_CHECK = 0x100
};
typedef int tb_fault;

/* For each fault, the number of its argument in a routine's Fortran form. */
typedef unsigned char tb_places[TB_FAULT_COUNT];

/* The first of two faults. */
TB_INLINE tb_fault tb_either(tb_fault fault, tb_fault other) {
    return fault ? fault : other;
}

#define TB_ARGUMENT_NAME(NAME, name) [TB_BAD_##NAME] = #name,
static inline const char *tb_argument_name(tb_fault fault) {
    static const char *const names[] = {TB_ARGUMENTS(TB_ARGUMENT_NAME)};
    return names[fault & ~TB_OWN_CHECK];
}

#endif
