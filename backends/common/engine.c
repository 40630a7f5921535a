#include "engine.h"

tb_outcome tb_run_on(tb_engine *engine, const tb_problem *p) {
    const tb_definition *definition = tb_definition_of(p);
    if (!definition->split || engine->is_leaf(engine, p))
        return engine->run(engine, p);
    return definition->split(engine, p);
}

tb_outcome tb_run_steps(tb_engine *engine, int count, const tb_problem steps[]) {
    tb_outcome outcome = TB_DONE;
    for (int i = 0; i < count && !outcome; i++)
        outcome = tb_run_on(engine, &steps[i]);
    return outcome;
}

tb_outcome tb_run_later_columns(tb_engine *engine, const tb_problem *p, int64_t done) {
    tb_problem rest = tb_definition_of(p)->some_columns(p, done, p->b.cols - done);
    return tb_run_on(engine, &rest);
}

tb_problem tb_trailing_part(const tb_problem *p, int64_t first) {
    tb_problem part = *p;
    part.b = tb_block(p->b, first, first, p->b.rows - first, p->b.cols - first);
    return part;
}

tb_outcome tb_run_trailing_part(tb_engine *engine, const tb_problem *p, int64_t done) {
    tb_problem rest = tb_trailing_part(p, done);
    return tb_run_on(engine, &rest);
}

int64_t tb_split_order(const tb_engine *engine, const tb_problem *p) {
    int64_t granule = engine->granule;
    if (p->blocks && granule % p->blocks->size)
        granule = p->blocks->size;
    int64_t panel = engine->panel_rows ? engine->panel_rows(engine, p) : 0;
    int64_t end = panel >= granule ? p->b.rows - panel + granule - 1 : (p->b.rows + granule) / 2;
    return (p->position + end) / granule * granule - p->position;
}

tb_problem tb_diagonal_part(const tb_problem *p, int64_t first, int64_t order) {
    tb_problem part = *p;
    part.a = tb_block(p->a, first, first, order, order);
    part.b = tb_rows(p->b, first, order);
    part.position += first;
    return part;
}

tb_problem tb_update_below(const tb_problem *p, int64_t n1) {
    int64_t n2 = p->b.rows - n1;
    tb_problem update = *p;
    update.operation = TB_UPDATE;
    update.a = tb_whole(tb_block(p->a, n1, 0, n2, n1));
    update.b = tb_rows(p->b, n1, n2);
    update.c = tb_rows(p->b, 0, n1);
    return update;
}

int64_t tb_inner_block_size(int64_t outer, int64_t limit) {
    while (outer % limit)
        limit -= 16;
    return limit;
}
