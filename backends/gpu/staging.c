#include "staging.h"

#include "copy.h"

enum { GRANULE = 128, SMALLEST_SLOT = 2 << 20, EFFICIENT_SLOT = 8 << 20, ALIGNMENT = 16 };

static tb_matrix resident_like(const tb_matrix *m, const void *buffer) {
    return tb_packed_like(m, buffer, 0, ALIGNMENT);
}

/* Each step has a fixed cost, and filling and draining the pipeline costs four steps. So a small
 * job gets 4 parcels and a large one 16. Powers of two, so that slots are seldom allocated again.
 */
static int64_t slot_for(const gpu_stager *s, int64_t total, int64_t smallest_parcel) {
    int64_t bytes = SMALLEST_SLOT;
    while (bytes < smallest_parcel || bytes * (bytes < EFFICIENT_SLOT ? 4 : 16) < total)
        bytes *= 2;
    return tb_min(bytes, s->largest_slot);
}

/* How many columns of this many bytes go in a parcel: whole tiles, where there is room for one. */
static int64_t columns_per_parcel(int64_t slot_bytes, int64_t column_bytes) {
    int64_t columns = tb_max(1, slot_bytes / column_bytes);
    int64_t unit = columns >= GRANULE ? GRANULE : columns >= ALIGNMENT ? ALIGNMENT : 1;
    return columns / unit * unit;
}

static int64_t column_bytes(const tb_matrix *m, triblas_type type) {
    return tb_round_up(m->rows, ALIGNMENT) * tb_element_size(type);
}

/* Sends a region between a host matrix and its copy on the device, in panels of columns. */
static void send_panels(gpu_stager *s, const tb_problem *p, tb_matrix host, tb_matrix device,
                        tb_region region, bool is_download, int64_t slot_bytes) {
    gpu_parcel parcel = {.on_host = {!is_download, is_download}, .is_copy = true, .copied = region};
    parcel.problem = (tb_problem){.type = p->type, .batch = 1};
    for (int64_t first = 0, count; first < host.cols; first += count) {
        int64_t top = region == TB_WHOLE ? 0 : first;
        tb_matrix rest = tb_block(host, top, first, host.rows - top, host.cols - first);
        count = tb_min(columns_per_parcel(slot_bytes, column_bytes(&rest, p->type)), rest.cols);
        tb_matrix here = tb_cols(rest, 0, count);
        tb_matrix there = tb_block(device, top, first, rest.rows, count);
        parcel.problem.a = is_download ? there : here;
        parcel.problem.b = is_download ? here : there;
        parcel.units = is_download ? count : 0;
        gpu_send(&s->line, &parcel, s->report);
    }
}

static void drop_resident(gpu_stager *s) {
    gpu_free(s->context.device, s->resident.buffer);
    s->resident = (gpu_space){0};
}

static void grow_resident(gpu_stager *s, int64_t bytes) {
    if (bytes <= s->resident.bytes)
        return;
    drop_resident(s);
    s->resident.buffer = gpu_allocate(s->context.device, bytes, s->report);
    s->resident.bytes = s->resident.buffer ? bytes : 0;
}

static tb_matrix make_resident(gpu_stager *s, const tb_problem *p, const tb_matrix *m,
                               tb_region region, int64_t slot_bytes) {
    grow_resident(s, gpu_packed_bytes(m, p->type));
    tb_matrix resident = resident_like(m, s->resident.buffer);
    send_panels(s, p, *m, resident, region, false, slot_bytes);
    return resident;
}

static void finish_on_cpu(const gpu_stager *s, tb_problem rest) {
    rest.blocks = NULL;
    rest.position = 0;
    if (rest.batch > 0 && rest.b.cols > 0)
        s->config->run_on_cpu(&rest);
}

static void end_columns(gpu_stager *s, const tb_problem *p) {
    int64_t done = gpu_end_parcels(&s->line, s->report);
    finish_on_cpu(s, tb_some_columns(p, done, p->b.cols - done));
}

/* a goes up once, if it is a matrix, and the columns of b stream past it. */
static void stream_columns(gpu_stager *s, const tb_problem *p) {
    bool is_rank2 = tb_is_rank2(p);
    gpu_parcel parcel = {.on_host = {is_rank2, true, is_rank2 || p->operation == TB_UPDATE}};
    int64_t fixed = is_rank2 ? 2 * column_bytes(&p->a, p->type) : 0;
    int64_t each = column_bytes(&p->b, p->type) +
                   (p->operation == TB_UPDATE ? column_bytes(&p->c, p->type) : 0);
    int64_t upload = p->blocks || is_rank2 ? 0 : gpu_packed_bytes(&p->a, p->type) / 2;
    int64_t slot_bytes = slot_for(s, tb_max(each * p->b.cols, upload), fixed + each);
    gpu_begin_parcels(&s->line, slot_bytes, s->report);
    tb_problem placed = *p;
    if (p->blocks)
        placed.a = ((const gpu_blocks *)p->blocks)->resident;
    else if (!is_rank2)
        placed.a = make_resident(s, p, &p->a, tb_region_of_a(p), slot_bytes);
    int64_t most = columns_per_parcel(slot_bytes - fixed, each);
    for (int64_t first = 0; first < p->b.cols; first += most) {
        parcel.units = tb_min(most, p->b.cols - first);
        parcel.problem = tb_some_columns(&placed, first, parcel.units);
        gpu_send(&s->line, &parcel, s->report);
    }
    end_columns(s, p);
}

/* The columns come back from the left. What then remains is the inversion of a smaller triangle. */
static void invert_resident(gpu_stager *s, const tb_problem *p) {
    int64_t slot_bytes =
        slot_for(s, gpu_packed_bytes(&p->b, p->type) / 2, column_bytes(&p->b, p->type));
    gpu_begin_parcels(&s->line, slot_bytes, s->report);
    gpu_parcel parcel = {.problem = *p};
    parcel.problem.b = make_resident(s, p, &p->b, tb_region_of_b(p), slot_bytes);
    gpu_send(&s->line, &parcel, s->report);
    send_panels(s, p, p->b, parcel.problem.b, tb_region_of_b(p), true, slot_bytes);
    end_columns(s, p);
}

static int64_t largest_resident(const gpu_stager *s) {
    return tb_min(s->budget, s->context.limits.largest_allocation);
}

static bool fits(const gpu_stager *s, const tb_matrix *m, triblas_type type) {
    return gpu_packed_bytes(m, type) <= largest_resident(s);
}

/* Halves the longer side of a until it fits. */
static void update_in_tiles(gpu_stager *s, const tb_problem *p) {
    if (fits(s, &p->a, p->type) || s->report->status) {
        stream_columns(s, p);
        return;
    }
    tb_problem first = *p;
    tb_problem second = *p;
    int64_t half = tb_round_up(tb_max(p->a.rows, p->a.cols) / 2, ALIGNMENT);
    if (p->a.rows > p->a.cols) {
        first.a.rows = first.b.rows = half;
        second.a = tb_rows(p->a, half, p->a.rows - half);
        second.b = tb_rows(p->b, half, p->a.rows - half);
    } else {
        first.a.cols = first.c.rows = half;
        second.a = tb_cols(p->a, half, p->a.cols - half);
        second.c = tb_rows(p->c, half, p->a.cols - half);
        second.alpha = triblas_value(1, 0);
    }
    update_in_tiles(s, &first);
    update_in_tiles(s, &second);
}

static bool is_leaf(const tb_engine *engine, const tb_problem *p) {
    const gpu_stager *s = (const gpu_stager *)engine;
    return tb_is_rank2(p) || p->blocks || s->report->status ||
           fits(s, p->operation == TB_INVERT ? &p->b : &p->a, p->type);
}

static void run_leaf(tb_engine *engine, const tb_problem *p) {
    gpu_stager *s = (gpu_stager *)engine;
    if (p->operation == TB_UPDATE)
        update_in_tiles(s, p);
    else if (p->operation == TB_INVERT)
        invert_resident(s, p);
    else
        stream_columns(s, p);
}

static void stream_items(gpu_stager *s, const tb_problem *p, int64_t each) {
    int64_t slot_bytes = slot_for(s, each * p->batch, each);
    int64_t most = tb_max(1, slot_bytes / each);
    gpu_begin_parcels(&s->line, slot_bytes, s->report);
    gpu_parcel parcel = {.on_host = {p->operation != TB_INVERT, true, tb_is_rank2(p)}};
    for (int64_t first = 0; first < p->batch; first += most) {
        parcel.units = tb_min(most, p->batch - first);
        parcel.problem = tb_items(*p, first, parcel.units);
        gpu_send(&s->line, &parcel, s->report);
    }
    int64_t done = gpu_end_parcels(&s->line, s->report);
    finish_on_cpu(s, tb_items(*p, done, p->batch - done));
}

static void run_item(gpu_stager *s, const tb_problem *p) {
    if (is_leaf(&s->engine, p)) {
        run_leaf(&s->engine, p);
        return;
    }
    /* One buffer for all the tiles: a driver may free an outgrown one only later. */
    grow_resident(s, largest_resident(s));
    tb_run_with_swaps(&s->engine, p);
}

void gpu_run_staged(gpu_stager *s, const tb_problem *p, tb_report *report) {
    if (report->status || (p->operation == TB_SOLVE && tb_equals(p->alpha, 0))) {
        finish_on_cpu(s, *p);
        return;
    }
    s->report = report;
    int64_t each = gpu_packed_bytes(&p->a, p->type) + gpu_packed_bytes(&p->b, p->type) +
                   gpu_packed_bytes(&p->c, p->type);
    int64_t whole = tb_min(p->batch > 1 ? GPU_LARGEST_SLOT : SMALLEST_SLOT, s->largest_slot);
    if (p->operation == TB_INVERT_BLOCK || (each <= whole && !p->blocks))
        stream_items(s, p, each);
    else
        for (int64_t t = 0; t < p->batch; t++) {
            tb_problem item = tb_host_problem(p, t);
            run_item(s, &item);
        }
    /* A buffer that is kept saves the next call its allocation, but the program may want the room.
     */
    if (s->resident.bytes > s->context.limits.memory / 16)
        drop_resident(s);
}

tb_matrix gpu_install(gpu_stager *s, const tb_problem *p, const tb_matrix *m, tb_region region,
                      tb_report *report) {
    int64_t bytes = gpu_packed_bytes(m, p->type);
    if (2 * bytes > s->budget || !fits(s, m, p->type))
        return (tb_matrix){0};
    s->report = report;
    drop_resident(s);
    int64_t slot_bytes = slot_for(s, bytes / 2, column_bytes(m, p->type));
    gpu_begin_parcels(&s->line, slot_bytes, report);
    tb_matrix installed = make_resident(s, p, m, region, slot_bytes);
    gpu_end_parcels(&s->line, report);
    s->budget -= s->resident.bytes;
    s->resident = (gpu_space){0};
    return installed;
}

void gpu_evict(gpu_stager *s, const tb_matrix *installed, triblas_type type) {
    if (installed->base)
        s->budget += gpu_packed_bytes(installed, type);
    gpu_free(s->context.device, (void *)installed->base);
}

void gpu_start_stager(gpu_stager *s, tb_report *report) {
    tb_context *context = &s->context;
    int64_t allowed = context->limits.memory / 4 * 3;
    if (s->config->device_memory)
        allowed = tb_min(allowed, s->config->device_memory);
    s->engine = (tb_engine){is_leaf, run_leaf, GRANULE, NULL};
    int64_t largest = context->limits.largest_allocation;
    int64_t workspace = tb_min(tb_min(GPU_DEFAULT_WORKSPACE, largest), allowed / 8);
    s->largest_slot = tb_min(tb_min(GPU_LARGEST_SLOT, largest), allowed / 16);
    /* The self-check has a reserve of its own for a moment. */
    s->budget = allowed - 2L * GPU_RESERVE_BYTES - 3 * s->largest_slot -
                (workspace > GPU_RESERVE_BYTES ? workspace : 0);
    context->queue = gpu_new_queue(context->device, report);
    s->line = (gpu_pipeline){.context = context, .threads = s->config->threads};
    s->line.up = gpu_new_queue(context->device, report);
    s->line.down = gpu_new_queue(context->device, report);
    gpu_equip(context, workspace, report);
    s->identity = report->status ? 0 : gpu_buffer_identity(context->reserve);
}

void gpu_check_for_reset(const gpu_stager *s, tb_report *report) {
    if (!report->status && gpu_buffer_identity(s->context.reserve) != s->identity)
        tb_fail(report, TRIBLAS_DEVICE_ERROR, "the device has been reset or lost");
}
