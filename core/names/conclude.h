/* How the handler of a BLAS or LAPACK name ends. Each function returns NULL once it has dealt with
 * the call, or the host function that the entry point is to call instead. */
#ifndef TB_CONCLUDE_H
#define TB_CONCLUDE_H

#include "arguments.h"
#include "describe_factors.h"
#include "factorisation.h"
#include "routing/router.h"

/* The number that the call's interface gives the argument. CBLAS and LAPACKE put the layout first.
 */
int tb_place_of(const tb_call *call, tb_fault fault, const tb_places places);

/* Has a bad argument reported, by the host or else through xerbla. */
tb_function tb_reject(tb_call *call, tb_fault fault, const tb_places places);

TB_INLINE tb_function tb_conclude_blas(tb_call *call, tb_problem *p, tb_fault fault,
                                       const tb_places places) {
    return fault ? tb_reject(call, fault, places) : tb_route(call, p);
}

TB_INLINE void tb_store_info(const tb_call *call, void *info, int64_t value) {
    if (call->symbol->interface == TB_LAPACKE || tb_has_64_bit_integers(call))
        *(int64_t *)info = value;
    else
        *(int32_t *)info = (int32_t)value;
}

/* triangle is the operand whose diagonal must have no zero, or NULL. */
TB_INLINE tb_function tb_conclude_lapack(tb_call *call, tb_problem *p, tb_fault fault,
                                         const tb_places places, const tb_matrix *triangle,
                                         void *info) {
    int64_t value = fault      ? -tb_place_of(call, fault, places)
                    : triangle ? tb_first_zero_on_diagonal(p->type, triangle)
                               : 0;
    tb_store_info(call, info, value);
    if (value > 0)
        return NULL;
    if (!fault && tb_definition_of(p)->roles.info)
        p->info.base = &value;
    /* With no right-hand side, a system is still factored. */
    if (!fault && tb_is_system(p) && p->b.cols == 0)
        tb_make_factoring(p);
    tb_function host = tb_conclude_blas(call, p, fault, places);
    p->info.base = NULL;
    if (value > 0)
        tb_store_info(call, info, value);
    return host;
}

/* What LAPACKE answers when it has no workspace, unless the host can do better. */
tb_function tb_lack_workspace(tb_call *call, int64_t *info);

/* The same, after LAPACKE's search for NaN. */
tb_function tb_conclude_lapacke(tb_call *call, tb_problem *p, tb_fault fault,
                                const tb_places places, const tb_matrix *triangle, int64_t *info);

/* For a handler that serves both interfaces. */
TB_INLINE tb_function tb_conclude_either(tb_call *call, tb_problem *p, tb_fault fault,
                                         const tb_places places, void *info) {
    return call->symbol->interface == TB_LAPACKE
               ? tb_conclude_lapacke(call, p, fault, places, NULL, info)
               : tb_conclude_lapack(call, p, fault, places, NULL, info);
}

#endif
