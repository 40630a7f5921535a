/* One call to time or verify: its shape, its seeded inputs, and a check of its result. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "names/describe.h"
#include "tb_clock.h"

typedef enum {
    TRSM,
    TRSV,
    TRTRI,
    TRTRS,
    POTRS,
    GETRS,
    SYR2,
    HER2,
    PREPARED,
    ROUTINE_COUNT
} routine;

extern const char *const routine_names[];

typedef struct {
    const char *group; /* trials of a group share a mean */
    routine routine;
    triblas_type type;
    char flags[5]; /* side, uplo, trans, diag */
    bool by_rows, on_lu_factors;
    int64_t order, count, batch;
    int64_t pad; /* added to each leading dimension */
} shape;

typedef struct {
    shape shape;
    tb_flags flags;
    int64_t m, n, lda, ldb;
    int64_t a_stride, b_stride; /* in elements */
    int64_t a_bytes, b_bytes;
    char *a; /* the triangle, or x and then y */
    char *b; /* the operand that is overwritten, as it is before the call */
    int32_t *pivots;
} trial;

/* Reads a shape such as dtrsm:LLNN:256x64, or dtrsm:RUTN:8x8x1000:rows:pad=3:lu. */
bool parse_shape(const char *text, shape *s);
void print_shape(const shape *s, char *text, size_t size);

/* factorise overwrites a column-major square with its pivoted LU factors, and may be NULL unless
 * the shape asks for those. Exits if memory runs out. */
typedef void factoriser(triblas_type type, int64_t order, void *a, int64_t lda);
trial make_trial(const shape *s, factoriser *factorise);
void free_trial(trial *t);

double trial_flops(const trial *t);
/* What a call must read and write at least. */
double trial_bytes(const trial *t);

/* The backward error of result, in units of rounding. Under 30 is right. */
double trial_error(const trial *t, const void *result);

/* The next of a seeded sequence, uniform in [0, 1). */
double next_uniform(uint64_t *state);
void *allocate_or_exit(int64_t bytes);
int core_count(void);

#endif
