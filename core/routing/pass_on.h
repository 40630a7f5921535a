/* Passes a call on to the program's own BLAS. */
#ifndef TB_PASS_ON_H
#define TB_PASS_ON_H

#include "log.h"
#include "process/binding.h"

/* One call of an exported name. */
typedef struct {
    tb_symbol *symbol;
    const tb_binding *binding;
    const void *caller;
    bool has_begun;         /* some of it has run, so the host can no longer take it */
    tb_event event;         /* of a call that is passed on; it has no reason unless it is timed */
    const tb_symbol *outer; /* what this thread was passing on before */
    const void *outer_frame;
} tb_call;

TB_INLINE bool tb_has_64_bit_integers(const tb_call *call) {
    return call->binding->integers == TB_64_BIT;
}

/* The host's function of the same name, or NULL if it has none or has just called us back with
 * that name. The entry point calls the function, and then tb_return_from_host. */
tb_function tb_pass_to_host(tb_call *call);
/* The same for a call whose integers are of unknown width, and which only the host can take. */
tb_function tb_pass_untouched(tb_call *call);
void tb_return_from_host(tb_call *call);

#endif
