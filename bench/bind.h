/* Binds a trial to a function of any BLAS or LAPACK, triblas among them. */
#ifndef BENCH_BIND_H
#define BENCH_BIND_H

#include "call.h"

#include <dlfcn.h>

/* A function of the native API, from a library that was loaded with dlopen. */
#define NATIVE(library, name) ((__typeof__(name) *)dlsym(library, #name))

/* For host data. triblas takes a batch at once, and a peer that cannot gets a loop. A peer's answer
 * to a prepared solve is plain trsm. False if the library lacks the routine. Unbind either way. */
bool bind_call(call *c, void *library, const trial *t);
void unbind_call(call *c);

/* For a and 64-bit integers that are where the handle needs them. A call that fails exits. */
bool bind_native(call *c, void *library, triblas_handle *handle, const trial *t, void *a,
                 void *wide_integers);
void unbind_native(call *c);

/* A factoriser, through the library that was offered or else liblapack.so.3. */
void offer_lapack(void *library);
void factorise_on_host(triblas_type type, int64_t order, void *a, int64_t lda);

#endif
