#include "look_ahead.h"

#include "factorisation.h"

typedef struct {
    cpu_parallel_engine pool;
    const tb_problem *p;
    tb_range next;
    tb_outcome outcome;
} schedule;

/* A wide panel makes the updates efficient. One that is a twentieth of what is left takes one
 * thread about as long as the update takes fifteen. */
static tb_range panel_at(const tb_problem *p, int64_t first) {
    int64_t left = tb_min(p->b.rows, p->b.cols) - first;
    int64_t granules =
        tb_min(tb_max((left / 20 + CPU_GRANULE / 2) / CPU_GRANULE, left > 768 ? 2 : 1), 5);
    return (tb_range){first, tb_min(granules * CPU_GRANULE, left)};
}

static void factor_next(schedule *s, const tb_problem *p) {
    s->outcome =
        (p->operation == TB_LU ? tb_factor_lu : tb_factor_cholesky)(&s->pool.engine, p, s->next);
}

static void factor_next_alone(void *context) {
    schedule *s = context;
    tb_problem alone = *s->p;
    alone.threads = 1;
    factor_next(s, &alone);
}

/* Eliminates the panel that has been factored, and factors the next. */
static void advance(schedule *s) {
    const tb_problem *p = s->p;
    tb_range factored = s->next;
    int64_t end = factored.first + factored.count;
    tb_range later = {end, p->b.cols - end};
    s->next = panel_at(p, end);
    if (p->operation == TB_LU && later.count > 0)
        tb_solve_for_u(&s->pool.engine, p, factored, later);
    if (s->next.count == 0)
        return;
    tb_problem update =
        (p->operation == TB_LU ? tb_lu_update : tb_cholesky_update)(p, factored, later);
    const tb_definition *definition = tb_definition_of(&update);
    /* A panel that is a large part of what is left is worth all the threads. */
    if (p->threads < 2 || later.count < 2 * s->next.count) {
        tb_run_on(&s->pool.engine, &update);
        factor_next(s, p);
        return;
    }
    tb_problem of_next = definition->some_columns(&update, 0, s->next.count);
    tb_problem of_rest =
        definition->some_columns(&update, s->next.count, later.count - s->next.count);
    tb_run_on(&s->pool.engine, &of_next);
    cpu_update_beside(&s->pool, &of_rest, factor_next_alone, s);
}

/* Left to the end, all the later swaps in a column are made while it is in the cache. Every panel
 * starts at a granule. */
static void swap_in_granule(void *context, int64_t index) {
    const schedule *s = context;
    const tb_problem *p = s->p;
    int64_t end = 0;
    while (end <= index * CPU_GRANULE)
        end += panel_at(p, end).count;
    if (end == p->pivots.count)
        return;
    tb_problem swap = tb_swap_step(p, tb_cols(p->b, index * CPU_GRANULE, CPU_GRANULE), end,
                                   p->pivots.count - end);
    cpu_run_serial(s->pool.plan, &swap);
}

typedef struct {
    cpu_parallel_engine pool;
    const tb_problem *p;
    int threads;
} batch_job;

static void factor_item(void *context, int64_t t) {
    const batch_job *batch = context;
    tb_problem p = tb_host_problem(batch->p, t);
    p.threads = batch->threads;
    schedule s = {batch->pool, &p, panel_at(&p, 0), TB_DONE};
    factor_next(&s, &p);
    while (!s.outcome && s.next.count > 0)
        advance(&s);
    s.pool.config->parallel_for(p.threads, p.pivots.count / CPU_GRANULE, swap_in_granule, &s);
}

void cpu_factor_by_panels(const tb_config *config, cpu_plan plan, const tb_problem *p) {
    bool by_items = p->batch >= p->threads;
    batch_job batch = {cpu_parallel_engine_for(config, plan), p, by_items ? 1 : p->threads};
    config->parallel_for(by_items ? p->threads : 1, p->batch, factor_item, &batch);
}
