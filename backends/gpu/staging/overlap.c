#include "overlap.h"

#include "copy.h"
#include "factorisation.h"
#include "plans/choice.h"

/* LU's solves and updates are slow on narrow panels, but the first and the last overlap nothing. */
enum { EFFICIENT_PANEL = 1024, FEWEST_PANELS = 8 };
/* Fewer threads would take longer over the late swaps than sending columns back early saves. */
enum { LEAST_THREADS_TO_SWAP = 4, COLUMNS_PER_TASK = 32 };

typedef struct {
    tb_engine engine; /* queues each step on the device, whole */
    gpu_pipeline *line;
    tb_report *report;
    tb_problem host, resident;
    int64_t slice_bytes;
    int64_t panel_slices, panel_width; /* of LU */
    bool sends_back_early;
    /* Counts of columns: those that have reached each stage on the way up, that have their steps
     * queued, whose pivots and info the host has, and that have started back. */
    int64_t reached[GPU_COMPUTE + 1], factored, known, sent_back;
} overlap;

/* The info and then the pivots lie after the resident matrix. */
static gpu_space integers_of(const gpu_stager *s, const tb_problem *p) {
    return (gpu_space){s->resident.buffer, gpu_packed_bytes(&p->b, p->type), gpu_integer_bytes(p)};
}

static int64_t slice_width(const tb_problem *p, int64_t slice_bytes) {
    return gpu_columns_per_slice(slice_bytes, gpu_column_bytes(&p->b, p->type));
}

bool gpu_can_overlap(const gpu_stager *s, const tb_problem *p, int64_t slice_bytes) {
    gpu_space integers = integers_of(s, p);
    int64_t width = slice_width(p, slice_bytes);
    return (p->operation == TB_CHOLESKY || p->operation == TB_LU) && p->b.rows >= p->b.cols &&
           width >= GPU_GRANULE && p->b.cols > 2 * width &&
           integers.offset + integers.bytes <= gpu_largest_resident(s);
}

static bool is_leaf(const tb_engine *engine, const tb_problem *p) {
    (void)engine;
    (void)p;
    return true;
}

static tb_outcome queue(tb_engine *engine, const tb_problem *p) {
    const overlap *o = (const overlap *)engine;
    if (!tb_is_empty(p))
        gpu_run(o->line->context, p, o->report);
    return o->report->status ? TB_FAILED : TB_DONE;
}

static gpu_slice slice_up(const overlap *o, int64_t first) {
    tb_problem copy = gpu_copy_of(o->host.b, o->resident.b, o->host.type);
    return gpu_copy_slice(&copy, GPU_SLICE_B, first, copy.a.cols, o->slice_bytes);
}

static void begin_turn(overlap *o) {
    memmove(o->reached + 1, o->reached, GPU_COMPUTE * sizeof *o->reached);
    if (o->reached[GPU_PACK] == o->host.b.cols) {
        gpu_begin_turn(o->line, NULL, o->report);
        return;
    }
    gpu_slice slice = slice_up(o, o->reached[GPU_PACK]);
    o->reached[GPU_PACK] += slice.problem.a.cols;
    gpu_begin_turn(o->line, &slice, o->report);
}

/* The columns that may go back. */
static int64_t ready(const overlap *o) {
    return o->sends_back_early || o->factored == o->host.b.cols ? o->factored : 0;
}

static void fetch_integers(overlap *o) {
    const tb_problem *p = &o->host;
    int64_t count = tb_min(o->factored, p->pivots.count);
    int64_t first = tb_min(o->known, count);
    gpu_space range = {o->resident.info.base, o->resident.info.offset * (int64_t)sizeof(int64_t),
                       (1 + count) * (int64_t)sizeof(int64_t)};
    const int64_t *words = gpu_peek(o->line, range, o->report);
    if (o->report->status)
        return;
    tb_problem latest = tb_swap_step(p, p->b, first, count - first);
    gpu_unpack_pivots(&latest, words + 1 + first);
    *tb_info_of(p) = words[0];
    o->known = o->factored;
}

static void end_turn(overlap *o) {
    if (o->sent_back < ready(o)) {
        tb_problem copy = gpu_copy_of(o->resident.b, o->host.b, o->host.type);
        gpu_slice slice =
            gpu_copy_slice(&copy, GPU_SLICE_A, o->sent_back, o->factored, o->slice_bytes);
        gpu_send_back(o->line, &slice, o->report);
        o->sent_back += slice.units;
    }
    gpu_flush(o->line->context->queue, o->report);
    gpu_end_turn(o->line, o->report);
    if (o->known < ready(o))
        fetch_integers(o);
}

/* Moves a slice each way while the device does what has been queued. */
static void take_turn(overlap *o) {
    end_turn(o);
    begin_turn(o);
}

static void factor_cholesky_panel(overlap *o, tb_range panel) {
    tb_problem update = tb_cholesky_update(&o->resident, (tb_range){0, panel.first}, panel);
    if (panel.first > 0)
        queue(&o->engine, &update);
    tb_factor_cholesky(&o->engine, &o->resident, panel);
}

/* The earlier columns are eliminated in as many turns as a panel has slices. They have all started
 * back before they get this panel's swaps, or else none has. */
static void factor_lu_panel(overlap *o, tb_range panel) {
    const tb_problem *p = &o->resident;
    tb_matrix columns = tb_cols(p->b, panel.first, panel.count);
    tb_problem earlier_swaps = tb_swap_step(p, columns, 0, panel.first);
    if (panel.first > 0)
        queue(&o->engine, &earlier_swaps);
    int64_t depth = panel.first / o->panel_slices;
    for (int64_t first = 0; first < panel.first; first += depth) {
        tb_matrix l = tb_lower(tb_block(p->b, first, first, depth, depth), true);
        tb_problem steps[] = {tb_triangle_step(p, TB_SOLVE, l, tb_rows(columns, first, depth)),
                              tb_lu_update(p, (tb_range){first, depth}, panel)};
        if (first > 0)
            take_turn(o);
        tb_run_steps(&o->engine, 2, steps);
    }
    tb_problem own_swaps = tb_swap_step(p, tb_cols(p->b, 0, panel.first), panel.first, panel.count);
    tb_factor_lu(&o->engine, p, panel);
    queue(&o->engine, &own_swaps);
}

static void factor_next_panel(overlap *o) {
    bool is_lu = o->host.operation == TB_LU;
    tb_range panel = {o->factored, is_lu ? tb_min(o->panel_width, o->host.b.cols - o->factored)
                                         : slice_up(o, o->factored).problem.a.cols};
    if (o->reached[GPU_COMPUTE] < panel.first + panel.count)
        return;
    if (is_lu)
        factor_lu_panel(o, panel);
    else
        factor_cholesky_panel(o, panel);
    o->factored += panel.count;
}

/* Nothing is of use past a pivot of Cholesky's that has failed. */
static bool is_over(const overlap *o) {
    const tb_problem *p = &o->host;
    bool has_stopped = o->known > 0 && tb_outcome_on_host(p) == TB_SINGULAR;
    int64_t wanted = has_stopped ? *tb_info_of(p) - p->origin : p->b.cols;
    return o->report->status || o->line->finished >= wanted;
}

/* Columns of L came back with the swaps of their own panel, and lack those of the later ones. */
static void swap_late(void *context, int64_t task) {
    const overlap *o = context;
    int64_t first = task * COLUMNS_PER_TASK;
    int64_t swapped = tb_round_up(first + 1, o->panel_width);
    if (swapped >= o->known)
        return;
    tb_problem swaps = tb_swap_step(&o->host, tb_cols(o->host.b, first, COLUMNS_PER_TASK), swapped,
                                    o->known - swapped);
    tb_swap_rows(&swaps);
}

/* After a failure, the pivots that were never found swap nothing. So the finished columns have had
 * all the swaps, as a resumed LU expects. */
static void settle_pivots(overlap *o) {
    if (o->sends_back_early)
        o->line->config->parallel_for(o->line->threads, o->line->finished / COLUMNS_PER_TASK,
                                      swap_late, o);
    for (int64_t i = o->known; i < o->host.pivots.count; i++)
        tb_set_pivot_row(&o->host, i, i);
}

static tb_problem make_room(gpu_stager *s, const tb_problem *p, tb_report *report) {
    gpu_space integers = integers_of(s, p);
    gpu_grow_resident(s, integers.offset + integers.bytes, report);
    tb_problem resident = *p;
    resident.b = gpu_packed(&p->b, s->resident.buffer, 0);
    resident.info = (tb_info){s->resident.buffer, integers.offset / (int64_t)sizeof(int64_t)};
    resident.pivots = gpu_packed_pivots(&p->pivots, s->resident.buffer, resident.info.offset + 1);
    gpu_upload(s->context.queue, s->resident.buffer, integers.offset, tb_info_of(p),
               sizeof(int64_t), report);
    gpu_finish(s->context.queue, report);
    return resident;
}

int64_t gpu_factor_overlapped(gpu_stager *s, const tb_problem *p, int64_t slice_bytes,
                              tb_report *report) {
    if (report->status)
        return 0;
    int64_t width = slice_width(p, slice_bytes);
    int64_t slices =
        tb_max(1, (tb_min(EFFICIENT_PANEL, p->b.cols / FEWEST_PANELS) + width / 2) / width);
    overlap o = {{is_leaf, queue, GPU_GRANULE, .takes_whole_columns = true},
                 &s->line,
                 report,
                 *p,
                 make_room(s, p, report),
                 slice_bytes,
                 slices,
                 slices * width,
                 .sends_back_early =
                     p->operation == TB_CHOLESKY || s->line.threads >= LEAST_THREADS_TO_SWAP};
    gpu_begin_slices(o.line, slice_bytes, report);
    while (!is_over(&o)) {
        begin_turn(&o);
        if (o.factored < p->b.cols)
            factor_next_panel(&o);
        end_turn(&o);
    }
    if (p->operation == TB_LU)
        settle_pivots(&o);
    /* After a failure, steps may still be queued that no slice has waited for. */
    gpu_finish(s->context.queue, report);
    return report->status ? s->line.finished : p->b.cols;
}
