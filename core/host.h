/* The program's own BLAS: where it is, how wide its integers are, and how it reports errors. */
#ifndef TB_HOST_H
#define TB_HOST_H

#include "linker.h"
#include "log.h"

#include <stdatomic.h>

typedef enum { TB_HOSTS_INTEGERS, TB_32_BIT, TB_64_BIT } tb_integers;

/* One exported name. */
typedef struct {
    const char *name;
    tb_routine routine;
    triblas_type type;
    tb_integers integers;
    _Atomic(tb_function) host;
} tb_symbol;

/* One call of such a name. */
typedef struct {
    tb_symbol *symbol;
    const void *caller;
    tb_event event;         /* of a call that is passed on, for the log */
    const tb_symbol *outer; /* what this thread was passing on before */
    const void *outer_frame;
} tb_call;

extern _Atomic tb_integers tb_probed_integers;
tb_integers tb_probe_integers(const void *caller);

TB_INLINE bool tb_has_64_bit_integers(const tb_call *call) {
    tb_integers integers = call->symbol->integers;
    if (!integers)
        integers = atomic_load_explicit(&tb_probed_integers, memory_order_relaxed);
    return (integers ? integers : tb_probe_integers(call->caller)) == TB_64_BIT;
}

/* The host's function of the same name, or NULL if it has none or has just called us back with
 * that name. The entry point calls the function, and then tb_return_from_host. */
tb_function tb_pass_to_host(tb_call *call);
void tb_return_from_host(tb_call *call);

/* Has a bad argument reported, by the host function that this returns or else through xerbla.
 * parameters lists the routine's parameter names with a comma after each. */
tb_function tb_reject(tb_call *call, const char *fault, const char *parameters);

/* The place, from 1, of a fault's argument in such a list. */
int tb_place_of(const char *fault, const char *parameters);

#endif
