#include "numerics.h"

#include "loader.h"

#include <math.h>

static void announce(tb_routine routine, const tb_problem *p, const char *role, const char *name) {
    tb_say("%c%s: NaN or Inf in %s %s", tb_type_letter(p->type), tb_routine_names[routine], role,
           name);
}

static void check(const tb_target *target, tb_routine routine, const tb_problem *p,
                  const tb_matrix *operand, tb_region region, const char *role, const char *name) {
    tb_report report;
    tb_begin(&report);
    const tb_module *module = target->context ? target->module : tb_load(TB_CPU, &report);
    if (!module->is_finite(target->context, p, operand, region, &report) && !report.status)
        announce(routine, p, role, name);
}

static const char *name_of_b(tb_routine routine, const tb_problem *p) {
    if (p->operation == TB_INVERT_BLOCK)
        return "inverses";
    if (p->operation == TB_INVERT || tb_is_rank2(p))
        return "A";
    return routine == TB_TRSV ? "x" : "B";
}

void tb_check_inputs(const tb_target *target, tb_routine routine, const tb_problem *p) {
    if (p->alpha.data) {
        tb_matrix alpha = {p->alpha.data, p->alpha.offset, 1, 1, 1, 1, 0, NULL};
        check(target, routine, p, &alpha, TB_WHOLE, "input", "alpha");
    } else if (!isfinite(p->alpha.re) || !isfinite(p->alpha.im)) {
        announce(routine, p, "input", "alpha");
    } else if (tb_equals(p->alpha, 0)) {
        return;
    }
    if (tb_is_rank2(p)) {
        check(target, routine, p, p->conjugate ? &p->c : &p->a, TB_WHOLE, "input", "x");
        check(target, routine, p, p->conjugate ? &p->a : &p->c, TB_WHOLE, "input", "y");
    } else if (p->operation != TB_INVERT) {
        check(target, routine, p, &p->a, tb_region_of_a(p), "input", "A");
    }
    if (p->operation != TB_INVERT_BLOCK)
        check(target, routine, p, &p->b, tb_region_of_b(p), "input", name_of_b(routine, p));
}

void tb_check_output(const tb_target *target, tb_routine routine, const tb_problem *p) {
    check(target, routine, p, &p->b, tb_region_of_b(p), "output", name_of_b(routine, p));
}
