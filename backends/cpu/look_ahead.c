#include "look_ahead.h"

#include "factorisation.h"

/* Each strip packs the panel again, which costs as much as some 20 of its columns. */
enum { NARROWEST_STRIP = 2 * CPU_GRANULE, STRIPS_PER_THREAD = 2 };

typedef struct {
    tb_engine one_thread;
    cpu_plan plan;
    const tb_problem *p;
    tb_outcome (*factor)(tb_engine *engine, const tb_problem *p, tb_range columns);
    tb_outcome (*eliminate)(tb_engine *engine, const tb_problem *p, tb_range factored,
                            tb_range later);
    int64_t diagonal, panel_width, strip_width;
    tb_range factored, next;
    tb_outcome outcome;
} schedule;

static bool takes_all(const tb_engine *engine, const tb_problem *p) {
    (void)engine;
    (void)p;
    return true;
}

static tb_outcome run_here(tb_engine *engine, const tb_problem *p) {
    return cpu_run_serial(((const schedule *)engine)->plan, p);
}

/* A wide panel makes the updates efficient, and a narrow one keeps many threads from waiting. */
static int64_t panel_width_for(int64_t order) {
    return CPU_GRANULE * (order < 1536 ? 2 : order < 3072 ? 3 : order < 6144 ? 4 : 5);
}

static tb_range panel_at(const schedule *s, int64_t first) {
    return (tb_range){first, tb_min(s->panel_width, s->diagonal - first)};
}

/* Task 0 is the critical path. */
static void run_task(void *context, int64_t task) {
    schedule *s = context;
    if (task > 0) {
        int64_t first = s->next.first + s->next.count + (task - 1) * s->strip_width;
        s->eliminate(&s->one_thread, s->p, s->factored,
                     (tb_range){first, tb_min(s->strip_width, s->p->b.cols - first)});
    } else if (s->next.count > 0) {
        s->eliminate(&s->one_thread, s->p, s->factored, s->next);
        s->outcome = s->factor(&s->one_thread, s->p, s->next);
    }
}

/* Left to the end, all the later swaps in a column are made while it is in the cache. */
static void swap_in_panel(void *context, int64_t index) {
    schedule *s = context;
    int64_t end = (index + 1) * s->panel_width;
    tb_problem swap = tb_swap_step(s->p, tb_cols(s->p->b, end - s->panel_width, s->panel_width),
                                   end, s->diagonal - end);
    tb_run_on(&s->one_thread, &swap);
}

tb_outcome cpu_factor_by_panels(const tb_config *config, cpu_plan plan, tb_engine *all_threads,
                                const tb_problem *p) {
    bool is_lu = p->operation == TB_LU;
    schedule s = {{takes_all, run_here, CPU_GRANULE, NULL},
                  plan,
                  p,
                  is_lu ? tb_factor_lu : tb_factor_cholesky,
                  is_lu ? tb_eliminate_lu : tb_eliminate_cholesky,
                  .diagonal = tb_min(p->b.rows, p->b.cols)};
    s.panel_width = panel_width_for(s.diagonal);
    s.next = panel_at(&s, 0);
    s.outcome = s.factor(all_threads, p, s.next);
    int64_t strips = p->threads > 1 ? STRIPS_PER_THREAD * p->threads : 1;
    while (!s.outcome && s.next.count > 0) {
        s.factored = s.next;
        s.next = panel_at(&s, s.factored.first + s.factored.count);
        int64_t rest = p->b.cols - s.next.first - s.next.count;
        s.strip_width = tb_max(NARROWEST_STRIP, tb_round_up(rest / strips, CPU_GRANULE));
        config->parallel_for(p->threads, 1 + tb_ceil_div(rest, s.strip_width), run_task, &s);
    }
    if (is_lu)
        config->parallel_for(p->threads, (s.diagonal - 1) / s.panel_width, swap_in_panel, &s);
    return s.outcome;
}
