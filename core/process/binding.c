#include "binding.h"

#include "message.h"

#include <errno.h>
#include <stdlib.h>

const tb_binding tb_unbound;

/* This is 1 to a library with 32-bit integers. One with 64 sees a negative count, and returns. */
static const int64_t ONE_OR_NEGATIVE = 1 - (INT64_C(1) << 32);

static tb_integers width_of_dscal(tb_function dscal, bool is_cblas) {
    double x = 1;
    if (is_cblas)
        ((void (*)(int64_t, double, double *, int64_t))dscal)(ONE_OR_NEGATIVE, 2, &x, 1);
    else
        ((void (*)(const int64_t *, const double *, double *, const int64_t *))dscal)(
            &ONE_OR_NEGATIVE, &(double){2}, &x, &(int64_t){1});
    return x == 2 ? TB_32_BIT : TB_64_BIT;
}

/* An empty matrix is factored, to see how much of info is cleared. */
static tb_integers width_of_dgetrf(tb_function dgetrf) {
    typedef void signature(int64_t *, int64_t *, double *, int64_t *, int64_t *, int64_t *);
    int64_t info = -1;
    ((signature *)dgetrf)(&(int64_t){0}, &(int64_t){0}, &(double){0}, &(int64_t){1}, &(int64_t){0},
                          &info);
    return info == 0 ? TB_64_BIT : (int32_t)info == 0 ? TB_32_BIT : TB_UNKNOWN_WIDTH;
}

static const char *const witnesses[] = {[TB_BLAS] = "dscal_",
                                        [TB_LAPACK] = "dgetrf_",
                                        [TB_CBLAS] = "cblas_dscal",
                                        [TB_LAPACKE] = "dgetrf_"};

static tb_integers width_of_witness(tb_function witness, tb_interface interface) {
    if (!witness)
        return TB_UNKNOWN_WIDTH;
    if (interface == TB_LAPACK || interface == TB_LAPACKE)
        return width_of_dgetrf(witness);
    return width_of_dscal(witness, interface == TB_CBLAS);
}

/* A harmless routine of the same interface tells the width. It must be in the same library, since
 * one with a dtrtri_ of its own may also need a LAPACK. Only LAPACKE is known to be a wrapper. */
static tb_integers width_of(tb_function host, const tb_symbol *symbol) {
    tb_library library = tb_library_at(host);
    tb_interface interface = symbol->interface;
    if (symbol->is_mkls && !tb_find_in(&library, "DSCAL"))
        return TB_UNKNOWN_WIDTH;
    tb_function witness = interface == TB_LAPACKE ? tb_find_from(&library, witnesses[interface])
                                                  : tb_find_in(&library, witnesses[interface]);
    if (!witness && interface == TB_CBLAS)
        witness = tb_find_in(&library, witnesses[interface = TB_BLAS]);
    return width_of_witness(witness, interface);
}

static tb_function find_for(const tb_library *caller, const char *name) {
    tb_function global = tb_find_global(name);
    return global ? global : tb_find_from(caller, name);
}

tb_function tb_find_foreign(const char *name, const void *caller) {
    tb_library library = tb_library_at(caller);
    tb_function found = find_for(&library, name);
    return found ? found : tb_find_next(&(tb_walk){0}, name);
}

/* After a tail call, any library that imports the name may be the true caller. */
static void bind_to_importers(tb_binding *b, const tb_symbol *symbol) {
    tb_walk walk = {0};
    b->host = tb_find_next_imported(&walk, symbol->name);
    b->integers = b->host ? width_of(b->host, symbol) : TB_UNKNOWN_WIDTH;
    for (tb_function other; (other = tb_find_next_imported(&walk, symbol->name));)
        if (other != b->host && (!b->integers || width_of(other, symbol) != b->integers)) {
            tb_say("cannot tell whose %s was meant, %s's or %s's: their integers may differ, and a "
                   "tail call or a pointer hides the caller",
                   symbol->name, tb_library_at(b->host).path, tb_library_at(other).path);
            abort();
        }
}

/* If none imports it, the caller has looked the name up itself, or is an underlinked library. */
static void bind_to_any(tb_binding *b, const tb_symbol *symbol, const tb_library *caller) {
    uint64_t load_count = tb_load_count();
    bind_to_importers(b, symbol);
    if (!b->host) {
        b->host = tb_find_foreign(symbol->name, (const void *)caller->start);
        b->integers = b->host ? width_of(b->host, symbol) : TB_UNKNOWN_WIDTH;
    }
    b->load_count = b->host || b->path ? load_count : 0;
}

/* The global scope comes first, unless the caller was built for, and so bound to, another width. */
static void bind_to_scope(tb_binding *b, const tb_symbol *symbol, const tb_library *caller) {
    tb_function own = tb_find_from(caller, symbol->name);
    if (own && (!b->host || width_of(own, symbol) != width_of(b->host, symbol)))
        b->host = own;
    b->integers = b->host ? width_of(b->host, symbol) : TB_UNKNOWN_WIDTH;
}

/* Where triblas alone has the routine, the caller's BLAS sets the width, if it has one. */
static tb_integers width_without_host(const tb_library *caller) {
    tb_integers integers = width_of_witness(find_for(caller, witnesses[TB_BLAS]), TB_BLAS);
    return integers ? integers : TB_32_BIT;
}

/* An underlinked library relies on the scope of the one that loaded it. */
static bool relies_on_others(const tb_library *caller) {
    return !tb_is_permanent(caller) && !tb_mentions(caller, "libtriblas.so.0");
}

static tb_binding find_binding(const tb_symbol *symbol, const tb_library *caller) {
    tb_binding b = {.span = UINTPTR_MAX, .integers = symbol->integers};
    b.host = tb_find_global(symbol->name);
    tb_library owner = tb_library_at(b.host);
    if (symbol->integers) {
        b.host = tb_find_foreign(symbol->name, (const void *)caller->start);
    } else if (b.host && tb_is_permanent(&owner)) {
        b.integers = width_of(b.host, symbol);
    } else {
        b.start = caller->start;
        b.span = caller->span;
        b.path = tb_is_permanent(caller) ? NULL : caller->path;
        bool is_direct = tb_imports(caller, symbol->name);
        if (is_direct)
            bind_to_scope(&b, symbol, caller);
        if (!is_direct || (!b.host && relies_on_others(caller)))
            bind_to_any(&b, symbol, caller);
        if (!b.host)
            b.integers = width_without_host(caller);
    }
    b.thread_queries = tb_find_thread_queries(b.host, caller);
    /* Every optimised BLAS has one of these, and the reference has neither. */
    owner = tb_library_at(b.host);
    b.is_tuned = b.host && (b.thread_queries.blas_threads || tb_find_from(&owner, "daxpby_"));
    return b;
}

/* Another library may since have been loaded in the place of one that was closed. */
static bool holds_for(const tb_binding *b, const tb_library *caller) {
    return b->start == caller->start && b->span == caller->span &&
           (!b->path || strcmp(b->path, caller->path) == 0) &&
           (!b->load_count || b->load_count == tb_load_count());
}

/* Bindings are never freed, so no reader needs a lock. */
static const tb_binding *remember(tb_symbol *symbol, const tb_binding *found) {
    static _Thread_local tb_binding for_one_call;
    size_t path_bytes = found->path ? strlen(found->path) + 1 : 0;
    tb_binding *b = malloc(sizeof *b + path_bytes);
    if (!b) {
        for_one_call = *found;
        return &for_one_call;
    }
    *b = *found;
    b->path = found->path ? memcpy(b + 1, found->path, path_bytes) : NULL;
    b->next = symbol->all;
    while (!atomic_compare_exchange_weak(&symbol->all, &b->next, b)) {
    }
    if (!b->path && !b->load_count)
        symbol->lasting = b;
    return b;
}

const tb_binding *tb_bind(tb_symbol *symbol, const void *caller) {
    tb_library library = tb_library_at(caller);
    for (const tb_binding *b = symbol->all; b; b = b->next)
        if (holds_for(b, &library))
            return b;
    int callers_errno = errno;
    tb_binding found = find_binding(symbol, &library);
    const tb_binding *b = remember(symbol, &found);
    errno = callers_errno;
    return b;
}
