/* What a call is to be: its routine, precision, flags and sizes. */
#ifndef BENCH_SHAPE_H
#define BENCH_SHAPE_H

#include "tb_matrix.h"

/* Each has its row in a file under routines/. */
// clang-format off
#define ROUTINES(X)                                                                                \
    X(TRSM) X(TRSV) X(TRTRI) X(TRTRS) X(POTRS) X(GETRS) X(SYR2) X(HER2) X(PREPARED)                \
    X(POTRF) X(POSV) X(POTRI) X(GETRF) X(GESV) X(GETRI) X(GECON) X(POCON) X(TRCON)
// clang-format on

#define ROUTINE_ID(NAME) NAME,
typedef enum { ROUTINES(ROUTINE_ID) ROUTINE_COUNT } routine;

enum { SIDE, UPLO, TRANS, DIAG, FLAG_COUNT };

typedef struct {
    const char *group; /* trials of a group share a mean */
    routine routine;
    triblas_type type;
    char flags[FLAG_COUNT + 1];
    bool by_rows, on_lu_factors, on_gaussian_process, is_cold;
    int64_t order, count, batch;
    int64_t pad; /* added to each leading dimension */
} shape;

#endif
