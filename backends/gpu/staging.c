#include "staging.h"

#include "blocked.h"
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
    return tb_min(bytes, gpu_largest_slot(s));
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
                        tb_region region, bool is_download, int64_t slot_bytes, tb_report *report) {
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
        gpu_send(&s->line, &parcel, report);
    }
}

static tb_matrix make_resident(gpu_stager *s, const tb_problem *p, const tb_matrix *m,
                               tb_region region, int64_t slot_bytes, tb_report *report) {
    gpu_grow_resident(s, gpu_packed_bytes(m, p->type), report);
    tb_matrix resident = resident_like(m, s->resident.buffer);
    send_panels(s, p, *m, resident, region, false, slot_bytes, report);
    return resident;
}

/* a goes up once, if it is a matrix, and the columns of b stream past it. */
static void stream_columns(gpu_stager *s, const tb_problem *p, tb_report *report) {
    bool is_rank2 = tb_is_rank2(p);
    gpu_parcel parcel = {.on_host = {is_rank2, true, is_rank2 || p->operation == TB_UPDATE}};
    int64_t fixed = is_rank2 ? 2 * column_bytes(&p->a, p->type) : 0;
    int64_t each = column_bytes(&p->b, p->type) +
                   (p->operation == TB_UPDATE ? column_bytes(&p->c, p->type) : 0);
    int64_t upload = p->blocks || is_rank2 ? 0 : gpu_packed_bytes(&p->a, p->type) / 2;
    int64_t slot_bytes = slot_for(s, tb_max(each * p->b.cols, upload), fixed + each);
    gpu_begin_parcels(&s->line, slot_bytes, report);
    tb_problem placed = *p;
    if (p->blocks)
        placed.a = ((const gpu_blocks *)p->blocks)->resident;
    else if (!is_rank2)
        placed.a = make_resident(s, p, &p->a, tb_region_of_a(p), slot_bytes, report);
    int64_t most = columns_per_parcel(slot_bytes - fixed, each);
    for (int64_t first = 0; first < p->b.cols; first += most) {
        parcel.units = tb_min(most, p->b.cols - first);
        parcel.problem = tb_some_columns(&placed, first, parcel.units);
        gpu_send(&s->line, &parcel, report);
    }
}

/* The columns come back from the left. What then remains is the inversion of a smaller triangle. */
static void invert_resident(gpu_stager *s, const tb_problem *p, tb_report *report) {
    int64_t slot_bytes =
        slot_for(s, gpu_packed_bytes(&p->b, p->type) / 2, column_bytes(&p->b, p->type));
    gpu_begin_parcels(&s->line, slot_bytes, report);
    gpu_parcel parcel = {.problem = *p};
    parcel.problem.b = make_resident(s, p, &p->b, tb_region_of_b(p), slot_bytes, report);
    gpu_send(&s->line, &parcel, report);
    send_panels(s, p, p->b, parcel.problem.b, tb_region_of_b(p), true, slot_bytes, report);
}

static int64_t item_bytes(const tb_problem *p) {
    return gpu_packed_bytes(&p->a, p->type) + gpu_packed_bytes(&p->b, p->type) +
           gpu_packed_bytes(&p->c, p->type);
}

static bool travels_in_whole_items(const gpu_stager *s, const tb_problem *p) {
    int64_t most = tb_min(p->batch > 1 ? GPU_LARGEST_SLOT : SMALLEST_SLOT, gpu_largest_slot(s));
    return p->operation == TB_INVERT_BLOCK || (item_bytes(p) <= most && !p->blocks);
}

static void stream_items(gpu_stager *s, const tb_problem *p, tb_report *report) {
    int64_t each = item_bytes(p);
    int64_t slot_bytes = slot_for(s, each * p->batch, each);
    int64_t most = tb_max(1, slot_bytes / each);
    gpu_begin_parcels(&s->line, slot_bytes, report);
    gpu_parcel parcel = {.on_host = {p->operation != TB_INVERT, true, p->c.rows > 0}};
    for (int64_t first = 0; first < p->batch; first += most) {
        parcel.problem = tb_items(*p, first, tb_min(most, p->batch - first));
        parcel.units = p->batch > 1 ? parcel.problem.batch : p->b.cols;
        gpu_send(&s->line, &parcel, report);
    }
}

static bool can_be_resident(const gpu_stager *s, const tb_matrix *m, triblas_type type) {
    return gpu_packed_bytes(m, type) <= gpu_largest_resident(s);
}

static bool lacks_room(const gpu_stager *s, const tb_problem *p) {
    return !tb_is_rank2(p) && !p->blocks &&
           !can_be_resident(s, p->operation == TB_INVERT ? &p->b : &p->a, p->type);
}

/* The pipeline swaps LU's rows as it copies columns, so those must be contiguous. */
bool gpu_fits(const gpu_stager *s, const tb_problem *p) {
    if (p->operation == TB_LU_SOLVE && !tb_lines_are_columns(&p->b))
        return false;
    return travels_in_whole_items(s, p) || (p->batch == 1 && !lacks_room(s, p));
}

/* One buffer for all the tiles: a driver may free an outgrown one only later. */
void gpu_begin_staging(gpu_stager *s, const tb_problem *whole, tb_report *report) {
    gpu_claim_memory(s, report);
    s->line.threads = whole->threads;
    if (lacks_room(s, whole))
        gpu_grow_resident(s, gpu_largest_resident(s), report);
}

void gpu_run_staged(gpu_stager *s, const tb_problem *p, tb_report *report) {
    tb_problem item = tb_host_problem(p, 0);
    if (travels_in_whole_items(s, p))
        stream_items(s, p, report);
    else if (p->operation == TB_INVERT)
        invert_resident(s, &item, report);
    else
        stream_columns(s, &item, report);
    report->finished = gpu_end_parcels(&s->line, report);
}

tb_matrix gpu_install(gpu_stager *s, const tb_problem *p, const tb_matrix *m, tb_region region,
                      tb_report *report) {
    int64_t bytes = gpu_packed_bytes(m, p->type);
    if (2 * bytes > gpu_resident_budget(s) || !can_be_resident(s, m, p->type))
        return (tb_matrix){0};
    gpu_free_resident(s);
    int64_t slot_bytes = slot_for(s, bytes / 2, column_bytes(m, p->type));
    gpu_begin_parcels(&s->line, slot_bytes, report);
    tb_matrix installed = make_resident(s, p, m, region, slot_bytes, report);
    gpu_end_parcels(&s->line, report);
    s->installed_bytes += s->resident.bytes;
    s->resident = (gpu_space){0};
    return installed;
}

void gpu_evict(gpu_stager *s, const tb_matrix *installed, triblas_type type) {
    if (installed->base)
        s->installed_bytes -= gpu_packed_bytes(installed, type);
    gpu_free(s->context.device, (void *)installed->base);
}
