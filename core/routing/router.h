/* Takes a described call to a backend, and to another if that one fails. */
#ifndef TB_ROUTER_H
#define TB_ROUTER_H

#include "operation.h"
#include "pass_on.h"

/* The cpu module, once it is known that small calls need nothing else: no log, no named method,
 * no other backend. Unless it is tuned, that holds only for calls of little work. */
extern _Atomic(const tb_module *) tb_shortcut;
extern atomic_bool tb_shortcut_is_tuned;

/* Up to this order, and this many elements of b, no GPU can win. Up to this much work, no call
 * gets a second thread, and none is passed on for speed. */
enum { TB_SMALL_ORDER = 512, TB_SMALL_CALL = 1 << 14, TB_LITTLE_WORK = 1 << 14 };

/* For a problem of small order. */
TB_INLINE int64_t tb_work(const tb_problem *p) {
    return p->b.rows * (p->b.cols + (tb_is_system(p) ? p->b.rows : 0)) * (p->b.rows + 1);
}

tb_function tb_route_in_full(tb_call *call, tb_problem *p);

/* Whether a call is passed on, unless a GPU takes it. */
bool tb_may_go_to_host(const tb_call *call, const tb_problem *p);

/* Runs a small problem on the cpu at once, if the settings allow that. */
TB_INLINE bool tb_take_shortcut(const tb_thread_queries *queries, tb_problem *p) {
    const tb_module *cpu = atomic_load_explicit(&tb_shortcut, memory_order_acquire);
    if (!cpu || p->b.rows > TB_SMALL_ORDER || p->b.rows * p->b.cols > TB_SMALL_CALL || p->batch > 1)
        return false;
    if (tb_work(p) > TB_LITTLE_WORK) {
        if (!atomic_load_explicit(&tb_shortcut_is_tuned, memory_order_relaxed))
            return false;
        p->threads = tb_thread_count(queries);
    }
    tb_report report;
    tb_begin(&report);
    cpu->run(NULL, p, &report);
    return true;
}

/* Runs a call that came by a BLAS name, or returns the host function that is to run it. */
TB_INLINE tb_function tb_route(tb_call *call, tb_problem *p) {
    if (tb_is_empty(p) || tb_take_shortcut(&call->binding->thread_queries, p))
        return NULL;
    return tb_route_in_full(call, p);
}

/* Where a call runs, and why. */
typedef struct {
    tb_backend backend;
    const tb_module *module;
    tb_context *context;
    const char *reason;
} tb_target;

/* The target for host data, given the backend that was asked for. The cpu module must be there. */
tb_target tb_choose(tb_backend asked, const tb_problem *p);

/* Runs p with the log and the numerics check. Only a call on device data can fail. */
void tb_run(tb_target target, tb_routine *routine, tb_problem *p, tb_report *report);

#endif
