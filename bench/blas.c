#include "blas.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* Every Fortran argument is an address, so one unprototyped type serves them all. */
typedef void fortran();

static void *find(void *library, const char *prefix, triblas_type type, const char *name,
                  const char *suffix) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "%s%c%s%s", prefix, "sdcz"[type], name, suffix);
    return dlsym(library, symbol);
}

static bool bind_prepared(blas_call *call, void *library) {
    const trial *t = call->trial;
    tb_flags f = t->flags;
    call->function = NATIVE(library, triblas_solve);
    return !NATIVE(library, triblas_create)(&call->handle, NULL) &&
           !NATIVE(library, triblas_prepare)(call->handle, t->shape.type, f.layout, f.side, f.uplo,
                                             f.trans, f.diag, t->shape.order, 128,
                                             triblas_single(t->a, t->lda), NULL, &call->triangle);
}

bool bind_call(blas_call *call, void *library, const trial *t) {
    const shape *s = &t->shape;
    *call = (blas_call){.trial = t, .m = (int32_t)t->m, .n = (int32_t)t->n, .one = {1}};
    call->lda = (int32_t)t->lda;
    call->ldb = (int32_t)t->ldb;
    if (!tb_is_double(s->type))
        __builtin_memcpy(call->one, (float[]){1, 0}, sizeof(float[2]));
    if (s->routine == PREPARED && NATIVE(library, triblas_solve))
        return bind_prepared(call, library);
    const char *name = routine_names[s->routine == PREPARED ? TRSM : s->routine];
    if (s->batch > 1)
        call->function =
            s->routine == TRSM ? find(library, "cblas_", s->type, name, "_batch_strided") : NULL;
    else if (s->by_rows)
        call->function = find(library, "cblas_", s->type, name, "");
    else
        call->function = find(library, "", s->type, name, "_");
    return call->function;
}

void unbind_call(blas_call *call, void *library) {
    if (call->handle) {
        NATIVE(library, triblas_release)(call->triangle);
        NATIVE(library, triblas_destroy)(call->handle);
    }
}

/* CBLAS takes a real alpha by value, which needs a prototype for each kind. */
#define CBLAS_CALLER(name, alpha_type, alpha)                                                      \
    static void name(const blas_call *c, void *b) {                                                \
        typedef void trsm(int, int, int, int, int, int, int, alpha_type, void *, int, void *,      \
                          int);                                                                    \
        typedef void batch(int, int, int, int, int, int, int, alpha_type, void *, int, int,        \
                           void *, int, int, int);                                                 \
        typedef void rank2(int, int, int, alpha_type, void *, int, void *, int, void *, int);      \
        const trial *t = c->trial;                                                                 \
        tb_flags f = t->flags;                                                                     \
        if (t->shape.batch > 1)                                                                    \
            ((batch *)c->function)(f.layout, f.side, f.uplo, f.trans, f.diag, c->m, c->n, alpha,   \
                                   t->a, c->lda, (int)t->a_stride, b, c->ldb, (int)t->b_stride,    \
                                   (int)t->shape.batch);                                           \
        else if (t->shape.routine == SYR2 || t->shape.routine == HER2)                             \
            ((rank2 *)c->function)(f.layout, f.uplo, c->n, alpha, t->a, 1, t->a + t->a_bytes / 2,  \
                                   1, b, c->ldb);                                                  \
        else                                                                                       \
            ((trsm *)c->function)(f.layout, f.side, f.uplo, f.trans, f.diag, c->m, c->n, alpha,    \
                                  t->a, c->lda, b, c->ldb);                                        \
    }

CBLAS_CALLER(call_single, float, 1)
CBLAS_CALLER(call_double, double, 1)
CBLAS_CALLER(call_complex, const void *, c->one)

static void call_cblas(const blas_call *c, void *b) {
    const trial *t = c->trial;
    tb_flags f = t->flags;
    if (t->shape.routine == TRSV)
        ((fortran *)c->function)(f.layout, f.uplo, f.trans, f.diag, c->m, t->a, c->lda, b, 1);
    else if (tb_is_complex(t->shape.type))
        call_complex(c, b);
    else
        (t->shape.type == TRIBLAS_FLOAT ? call_single : call_double)(c, b);
}

static void call_fortran(const blas_call *c, void *b) {
    const trial *t = c->trial;
    const char *f = t->shape.flags;
    const int32_t step = 1;
    const size_t one = 1;
    int32_t info;
    fortran *function = (fortran *)c->function;
    switch (t->shape.routine) {
    case TRSV:
        function(f + 1, f + 2, f + 3, &c->m, t->a, &c->lda, b, &step, one, one, one);
        break;
    case TRTRI:
        function(f + 1, f + 3, &c->m, b, &c->ldb, &info, one, one);
        break;
    case TRTRS:
        function(f + 1, f + 2, f + 3, &c->m, &c->n, t->a, &c->lda, b, &c->ldb, &info, one, one,
                 one);
        break;
    case POTRS:
        function(f + 1, &c->m, &c->n, t->a, &c->lda, b, &c->ldb, &info, one);
        break;
    case GETRS:
        function(f + 2, &c->m, &c->n, t->a, &c->lda, t->pivots, b, &c->ldb, &info, one);
        break;
    case SYR2:
    case HER2:
        function(f + 1, &c->m, c->one, t->a, &step, t->a + t->a_bytes / 2, &step, b, &c->ldb, one);
        break;
    default:
        function(f, f + 1, f + 2, f + 3, &c->m, &c->n, c->one, t->a, &c->lda, b, &c->ldb, one, one,
                 one, one);
    }
}

void make_call(const blas_call *c, void *b) {
    const shape *s = &c->trial->shape;
    if (c->triangle)
        ((__typeof__(triblas_solve) *)c->function)(c->triangle, s->count, triblas_value(1, 0),
                                                   triblas_single(b, c->ldb));
    else if (s->by_rows || s->batch > 1)
        call_cblas(c, b);
    else
        call_fortran(c, b);
}

static void *lapack;

void offer_lapack(void *library) {
    if (!lapack && library && dlsym(library, "dgetrf_"))
        lapack = library;
}

void factorise_on_host(triblas_type type, int64_t order, void *a, int64_t lda) {
    offer_lapack(lapack ? NULL : dlopen("liblapack.so.3", RTLD_NOW));
    if (!lapack) {
        fprintf(stderr, "LU factors need liblapack.so.3: %s\n", dlerror());
        exit(1);
    }
    const int32_t n = (int32_t)order;
    const int32_t ld = (int32_t)lda;
    int32_t *pivots = allocate_or_exit(order * (int64_t)sizeof *pivots);
    int32_t info;
    ((fortran *)find(lapack, "", type, "getrf", "_"))(&n, &n, a, &ld, pivots, &info);
    free(pivots);
}
