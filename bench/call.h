/* A trial's arguments for one library's function, and what a routine's callers share. */
#ifndef BENCH_CALL_H
#define BENCH_CALL_H

#include "trial.h"

typedef struct call call;
typedef void caller(const call *c, void *b);

/* The arguments are ready, so that a small call is timed with little around it. */
struct call {
    caller *make;
    void *library, *function;
    const trial *trial;
    triblas_type type;
    char *a;
    integers integers;
    /* For the exported names. */
    const char *letters;
    int32_t m, n, lda, ldb, lwork;
    int32_t *pivots, *info;
    double one[2];
    void *work, *more_work;
    /* For the native API. */
    triblas_handle *handle;
    triblas_triangle *triangle;
};

/* Every Fortran argument is an address, so one unprototyped type serves them all. A
 * flag's hidden length follows the other arguments. */
#define UNTYPED(c) ((void (*)())(c)->function)
#define TYPED_AS(name, c) ((__typeof__(name) *)(c)->function)
#define LETTER(c, flag) (&(c)->letters[flag])
#define LENGTH ((size_t)1)

/* CBLAS takes a real alpha by value, which needs a prototype for each kind. */
#define WITH_CBLAS_ALPHA(c, CALL)                                                                  \
    (tb_is_complex((c)->type)      ? CALL(const void *, (c)->one)                                  \
     : (c)->type == TRIBLAS_DOUBLE ? CALL(double, 1)                                               \
                                   : CALL(float, 1))

static inline triblas_array native_a(const call *c) {
    return triblas_strided(c->a, c->trial->a.ld, c->trial->a.stride);
}

static inline triblas_array native_b(const call *c, void *b) {
    return triblas_strided(b, c->trial->b.ld, c->trial->b.stride);
}

static inline triblas_array native_pivots(const call *c) {
    return triblas_strided(c->integers.data, 1, c->trial->shape.order);
}

static inline triblas_array native_info(const call *c) {
    return (triblas_array){c->integers.data, first_info(c->trial), 1, 1, NULL};
}

/* In a system, b holds the matrix and then the right-hand sides. */
static inline void *right_hand_sides(const call *c, void *b) {
    return (char *)b + (int64_t)c->ldb * c->m * tb_element_size(c->type);
}

#endif
