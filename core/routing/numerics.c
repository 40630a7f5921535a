#include "numerics.h"

#include "operation.h"
#include "process/message.h"

#include <math.h>

typedef struct {
    const tb_module *module;
    tb_context *context;
    const tb_routine *routine;
    const tb_problem *p;
    tb_role role;
} search;

static void announce(const search *s, const char *name) {
    tb_say("%c%s: NaN or Inf in %s %s", tb_type_letter(s->p->type), s->routine->name,
           s->role == TB_READ ? "input" : "output", name);
}

static void check(const search *s, const tb_matrix *operand, tb_role role, const char *name) {
    tb_report report;
    tb_begin(&report);
    if (!(role & s->role))
        return;
    bool is_finite = s->module->is_finite(s->context, s->p, operand, &report);
    if (report.status)
        tb_say("cannot search %s for NaN and Inf: %s", name, report.cause);
    else if (!is_finite)
        announce(s, name);
}

/* A Hermitian update by rows has its vectors conjugated, and the other way round. */
static void check_operands(const search *s) {
    const tb_problem *p = s->p;
    const tb_definition *definition = tb_definition_of(p);
    check(s, p->c.conjugate ? &p->c : &p->a, definition->roles.a, s->routine->a);
    check(s, p->c.conjugate ? &p->a : &p->c, definition->roles.c, s->routine->c);
    check(s, &p->b, definition->roles.b, s->routine->b);
}

void tb_check_inputs(const tb_module *module, tb_context *context, const tb_routine *routine,
                     const tb_problem *p) {
    search s = {module, context, routine, p, TB_READ};
    if (p->alpha.data) {
        tb_matrix alpha = tb_dense(p->alpha.data, p->alpha.offset, 1, 1);
        alpha.item_stride = 0;
        check(&s, &alpha, TB_READ, "alpha");
    } else if (!isfinite(p->alpha.re) || !isfinite(p->alpha.im)) {
        announce(&s, "alpha");
    }
    if (!tb_equals(p->alpha, 0))
        check_operands(&s);
}

void tb_check_outputs(const tb_module *module, tb_context *context, const tb_routine *routine,
                      const tb_problem *p) {
    check_operands(&(search){module, context, routine, p, TB_WRITTEN});
}
