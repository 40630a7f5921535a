#include "bind.h"

#include "process/message.h"
#include "routine.h"

#include <stdio.h>

static void *find(void *library, const char *prefix, triblas_type type, const char *name,
                  const char *suffix) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "%s%c%s%s", prefix, "sdcz"[type], name, suffix);
    return dlsym(library, symbol);
}

/* All of these take Fortran's arguments, with 32-bit integers. */
static void *find_fortran(void *library, triblas_type type, const char *name) {
    static const char *const spellings[][2] = {
        {"", "_"}, {"scipy_", "_"}, {"blasfeo_blas_", ""}, {"blasfeo_lapack_", ""}};
    void *found = NULL;
    for (size_t i = 0; !found && i < sizeof spellings / sizeof *spellings; i++)
        found = find(library, spellings[i][0], type, name, spellings[i][1]);
    return found;
}

static void *find_native(void *library, const shape *s) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "triblas_%s",
             s->routine == PREPARED ? "solve" : row_of(s)->name);
    return row_of(s)->native ? dlsym(library, symbol) : NULL;
}

static void must(void *library, triblas_status status) {
    if (status) {
        tb_say("%s", NATIVE(library, triblas_last_error)());
        exit(1);
    }
}

static void call_native(const call *c, void *b) {
    must(c->library, row_of(&c->trial->shape)->native(c, b));
}

bool bind_native(call *c, void *library, triblas_handle *handle, const trial *t, void *a,
                 void *wide_integers) {
    const shape *s = &t->shape;
    tb_flags f = t->flags;
    *c = (call){call_native, library, find_native(library, s), t, s->type, a, .handle = handle};
    c->integers = (integers){.data = wide_integers, .width = sizeof(int64_t)};
    if (c->function && s->routine == PREPARED)
        must(library, NATIVE(library, triblas_prepare)(
                          handle, s->type, f.layout, f.side, f.uplo, f.trans, f.diag, s->order, 128,
                          triblas_single(a, t->a.ld), NULL, &c->triangle));
    return c->function;
}

void unbind_native(call *c) {
    NATIVE(c->library, triblas_release)(c->triangle);
}

static void call_each_item(const call *c, void *b) {
    const trial *t = c->trial;
    caller *make = row_of(&t->shape)->fortran;
    int64_t size = tb_element_size(c->type);
    call one = *c;
    for (int64_t k = 0; k < t->shape.batch; k++) {
        make(&one, (char *)b + k * t->b.stride * size);
        one.a += t->a.stride * size;
        one.pivots += t->shape.order;
        one.info++;
    }
}

/* The estimators need up to four vectors, and two more of integers or reals. */
static void give_workspace(call *c) {
    const trial *t = c->trial;
    int64_t size = tb_element_size(c->type);
    c->more_work = allocate_or_exit(2 * t->shape.order * size);
    c->work = allocate_or_exit(4 * t->shape.order * size);
    if (!row_of(&t->shape)->asks_for_workspace)
        return;
    tb_write_scalar(c->type, c->work, triblas_value(0, 0));
    c->lwork = -1;
    row_of(&t->shape)->fortran(c, t->b.data);
    c->lwork = (int32_t)tb_max((int64_t)tb_read_scalar(c->type, c->work).re, t->shape.order);
    free(c->work);
    c->work = allocate_or_exit(c->lwork * size);
}

static bool bind_exported(call *c, void *library, const trial *t, caller *make, void *function) {
    const shape *s = &t->shape;
    *c = (call){make, library, function, t, s->type, t->a.data, .letters = s->flags};
    if (!function)
        return false;
    c->m = (int32_t)t->m;
    c->n = (int32_t)t->n;
    c->lda = (int32_t)t->a.ld;
    c->ldb = (int32_t)t->b.ld;
    c->integers = make_integers(t, sizeof(int32_t));
    c->pivots = (int32_t *)c->integers.data;
    c->info = c->pivots + first_info(t);
    tb_write_scalar(s->type, c->one, triblas_value(1, 0));
    give_workspace(c);
    return true;
}

bool bind_call(call *c, void *library, const trial *t) {
    const shape *s = &t->shape;
    const routine_row *row = row_of(s);
    const char *name = s->routine == PREPARED ? TRSM_ROW.name : row->name;
    caller *cblas = s->batch > 1 ? row->cblas_batch : s->by_rows ? row->cblas : NULL;
    const char *suffix = s->batch > 1 ? "_batch_strided" : "";
    bool needs_native = s->routine == PREPARED || (!cblas && (s->batch > 1 || s->by_rows));
    if (needs_native && find_native(library, s)) {
        triblas_handle *handle;
        must(library, NATIVE(library, triblas_create)(&handle, NULL));
        return bind_native(c, library, handle, t, t->a.data,
                           make_integers(t, sizeof(int64_t)).data);
    }
    if (cblas &&
        bind_exported(c, library, t, cblas, find(library, "cblas_", s->type, name, suffix)))
        return true;
    return bind_exported(c, library, t, s->batch > 1 ? call_each_item : row->fortran,
                         s->by_rows ? NULL : find_fortran(library, s->type, name));
}

void unbind_call(call *c) {
    if (c->handle) {
        unbind_native(c);
        NATIVE(c->library, triblas_destroy)(c->handle);
    }
    free(c->integers.data);
    free(c->work);
    free(c->more_work);
}

static void *offered;

void offer_lapack(void *library) {
    offered = library;
}

void factorise_on_host(triblas_type type, int64_t order, void *a, int64_t lda) {
    call c = {.m = (int32_t)order, .n = (int32_t)order, .ldb = (int32_t)lda, .info = &(int32_t){0}};
    c.function = offered ? find_fortran(offered, type, GETRF_ROW.name) : NULL;
    void *system = c.function ? NULL : dlopen("liblapack.so.3", RTLD_NOW);
    if (system)
        c.function = find_fortran(system, type, GETRF_ROW.name);
    if (!c.function) {
        tb_say("LU factors need getrf, from the library or from liblapack.so.3");
        exit(1);
    }
    c.pivots = allocate_or_exit(order * (int64_t)sizeof *c.pivots);
    GETRF_ROW.fortran(&c, a);
    free(c.pivots);
}
