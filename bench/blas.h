/* Calls any BLAS, triblas among them, by its exported names. */
#ifndef BENCH_BLAS_H
#define BENCH_BLAS_H

#include "trial.h"

/* A function of the native API, from a library that was loaded with dlopen. */
#define NATIVE(library, name) ((__typeof__(name) *)dlsym(library, #name))

/* A trial bound to one library's function. */
typedef struct {
    void *function;
    const trial *trial;
    int32_t m, n, lda, ldb;
    double one[2];
    triblas_handle *handle;
    triblas_triangle *triangle;
} blas_call;

/* False if the library lacks the routine. A peer's answer to a prepared solve is plain trsm. */
bool bind_call(blas_call *call, void *library, const trial *t);
void make_call(const blas_call *call, void *b);
void unbind_call(blas_call *call, void *library);

/* A factoriser, through the first LAPACK that has been offered. */
void offer_lapack(void *library);
void factorise_on_host(triblas_type type, int64_t order, void *a, int64_t lda);

#endif
