#include "factorisation.h"

tb_outcome tb_resume_system(tb_engine *engine, const tb_problem *p, int64_t done) {
    tb_problem factoring = tb_factoring_of(p);
    tb_problem solving = tb_solving_of(p);
    if (done < p->a.cols &&
        tb_definition_of(&factoring)->resume(engine, &factoring, done) == TB_FAILED)
        return TB_FAILED;
    if (*tb_info_of(p))
        return TB_SINGULAR;
    return tb_run_later_columns(engine, &solving, tb_max(done - p->a.cols, 0));
}
