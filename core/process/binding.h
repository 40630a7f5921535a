/* What a call of one of our names would have reached without triblas. One process can hold several
 * BLAS libraries, with integers of different widths, so the answer depends on the caller. */
#ifndef TB_BINDING_H
#define TB_BINDING_H

#include "tb_matrix.h"
#include "thread_count.h"

#include <stdatomic.h>

typedef enum { TB_UNKNOWN_WIDTH, TB_32_BIT, TB_64_BIT } tb_integers;

typedef struct tb_binding {
    uintptr_t start, span; /* the addresses of the callers for which it holds */
    tb_integers integers;
    tb_function host; /* or NULL if there is none */
    bool is_tuned;    /* whether the host is an optimised BLAS */
    tb_thread_queries thread_queries;
    uint64_t load_count; /* if not 0, it holds only while this is the linker's */
    const char *path;    /* of the callers' library, if that can be unloaded */
    const struct tb_binding *next;
} tb_binding;

typedef enum { TB_BLAS, TB_LAPACK, TB_CBLAS, TB_LAPACKE } tb_interface;

/* One exported name. */
typedef struct {
    const char *name;
    tb_interface interface;
    struct tb_routine *routine;
    triblas_type type;
    tb_integers integers; /* unknown if the name does not tell */
    bool is_mkls;         /* other libraries use the name for something else */
    _Atomic(const tb_binding *) lasting, all;
} tb_symbol;

/* What a symbol's lasting binding starts as. It holds for no caller. */
extern const tb_binding tb_unbound;

const tb_binding *tb_bind(tb_symbol *symbol, const void *caller);

TB_INLINE const tb_binding *tb_binding_of(tb_symbol *symbol, const void *caller) {
    const tb_binding *b = atomic_load_explicit(&symbol->lasting, memory_order_acquire);
    return __builtin_expect((uintptr_t)caller - b->start < b->span, 1) ? b
                                                                       : tb_bind(symbol, caller);
}

/* The function of this name that the caller could reach, or else any that is loaded, or NULL. */
tb_function tb_find_foreign(const char *name, const void *caller);

#endif
