#include "staging.h"

#include "copy.h"
#include "factorisation.h"
#include "plans/choice.h"

enum { SMALLEST_SLICE = 2 << 20, EFFICIENT_SLICE = 8 << 20 };

/* Each step has a fixed cost, and filling and draining the pipeline costs four steps. So a small
 * job gets 4 slices and a large one 16. Powers of two, so that buffers are seldom allocated again.
 */
static int64_t begin_slices(gpu_stager *s, int64_t total, int64_t smallest, tb_report *report) {
    int64_t bytes = SMALLEST_SLICE;
    while (bytes < smallest || bytes * (bytes < EFFICIENT_SLICE ? 4 : 16) < total)
        bytes *= 2;
    bytes = tb_min(bytes, gpu_largest_slice(s));
    gpu_begin_slices(&s->line, bytes, report);
    return bytes;
}

/* How many columns of this many bytes go in a slice: whole tiles, where there is room for one. */
static int64_t columns_per_slice(int64_t slice_bytes, int64_t column_bytes) {
    int64_t columns = tb_max(1, slice_bytes / column_bytes);
    int64_t unit = columns >= GPU_GRANULE          ? GPU_GRANULE
                   : columns >= GPU_LINE_ALIGNMENT ? GPU_LINE_ALIGNMENT
                                                   : 1;
    return columns / unit * unit;
}

static int64_t column_bytes(const tb_matrix *m, triblas_type type) {
    return tb_round_up(m->rows, GPU_LINE_ALIGNMENT) * tb_element_size(type);
}

/* The pivots and info that go with one item. */
static int64_t integer_bytes(const tb_problem *p) {
    const tb_definition *definition = tb_definition_of(p);
    return ((definition->roles.pivots ? p->pivots.count : 0) + (definition->roles.info ? 1 : 0)) *
           (int64_t)sizeof(int64_t);
}

/* Copies between a host matrix and its copy on the device, in panels of columns. */
static void send_panels(gpu_stager *s, tb_problem copy, gpu_part resident, int64_t slice_bytes,
                        tb_report *report) {
    gpu_slice slice = {copy, resident, 0};
    for (int64_t first = 0, count; first < copy.a.cols; first += count) {
        int64_t top = copy.a.region == TB_WHOLE ? 0 : first;
        tb_matrix rest = tb_block(copy.a, top, first, copy.a.rows - top, copy.a.cols - first);
        count = tb_min(columns_per_slice(slice_bytes, column_bytes(&rest, copy.type)), rest.cols);
        slice.problem.a = tb_cols(rest, 0, count);
        slice.problem.b = tb_block(copy.b, top, first, rest.rows, count);
        slice.units = resident == GPU_SLICE_A ? count : 0;
        gpu_send(&s->line, &slice, report);
    }
}

static tb_problem copy_of(tb_matrix from, tb_matrix to, triblas_type type) {
    return (tb_problem){
        .operation = TB_COPY, .type = type, .alpha.re = 1, .a = from, .b = to, .batch = 1};
}

static tb_matrix make_resident(gpu_stager *s, const tb_matrix *m, triblas_type type,
                               int64_t slice_bytes, tb_report *report) {
    gpu_grow_resident(s, gpu_packed_bytes(m, type), report);
    tb_matrix resident = gpu_packed(m, s->resident.buffer, 0);
    send_panels(s, copy_of(*m, resident, type), GPU_SLICE_B, slice_bytes, report);
    return resident;
}

static void send_by_items(gpu_stager *s, const tb_problem *p, tb_report *report) {
    int64_t each = gpu_item_bytes(p);
    int64_t most = tb_max(1, begin_slices(s, each * p->batch, each, report) / each);
    for (int64_t first = 0; first < p->batch; first += most) {
        int64_t items = tb_min(most, p->batch - first);
        gpu_slice slice = {tb_items(*p, first, items), GPU_NO_OPERAND,
                           p->batch > 1 ? items : tb_output_columns(p)};
        gpu_send(&s->line, &slice, report);
    }
}

/* The vectors of a rank-2 update go with every slice. */
static bool has_vectors(const tb_problem *p) {
    return p->operation == TB_RANK2;
}

/* Every view of a square packs to the same bytes, so one copy serves its transpose too. */
static void send_by_columns(gpu_stager *s, const tb_problem *p, bool is_a_resident,
                            tb_report *report) {
    bool uploads_a = !has_vectors(p) && !p->blocks && !is_a_resident;
    int64_t fixed = has_vectors(p) ? 2 * column_bytes(&p->a, p->type) : integer_bytes(p);
    int64_t each =
        column_bytes(&p->b, p->type) + (has_vectors(p) ? 0 : column_bytes(&p->c, p->type));
    int64_t upload = uploads_a ? gpu_packed_bytes(&p->a, p->type) / 2 : 0;
    int64_t slice_bytes = begin_slices(s, tb_max(each * p->b.cols, upload), fixed + each, report);
    tb_problem placed = *p;
    if (p->blocks)
        placed.a = ((const gpu_blocks *)p->blocks)->resident;
    else if (is_a_resident)
        placed.a = gpu_packed(&p->a, s->resident.buffer, 0);
    else if (uploads_a)
        placed.a = make_resident(s, &p->a, p->type, slice_bytes, report);
    int64_t most = columns_per_slice(slice_bytes - fixed, each);
    for (int64_t first = 0; first < p->b.cols; first += most) {
        int64_t count = tb_min(most, p->b.cols - first);
        gpu_slice slice = {tb_definition_of(p)->some_columns(&placed, first, count),
                           has_vectors(p) ? GPU_NO_OPERAND : GPU_SLICE_A, count};
        gpu_send(&s->line, &slice, report);
    }
}

static int64_t least_slice_in_place(const tb_problem *p) {
    return tb_max(column_bytes(&p->b, p->type), integer_bytes(p));
}

/* The pivots and info come back first, and then the columns, in the order that lets the rest be
 * resumed. */
static void send_in_place(gpu_stager *s, const tb_problem *p, tb_report *report) {
    int64_t slice_bytes =
        begin_slices(s, gpu_packed_bytes(&p->b, p->type) / 2, least_slice_in_place(p), report);
    gpu_slice whole = {*p, GPU_SLICE_B, 0};
    whole.problem.b = make_resident(s, &p->b, p->type, slice_bytes, report);
    gpu_send(&s->line, &whole, report);
    tb_problem back = copy_of(whole.problem.b, p->b, p->type);
    if (p->operation == TB_LU_INVERT) {
        back.a = tb_cols_reversed(back.a);
        back.b = tb_cols_reversed(back.b);
    }
    send_panels(s, back, GPU_SLICE_A, slice_bytes, report);
}

/* The factors stay on the device for the solve. Returns the columns that finished. */
static int64_t run_system(gpu_stager *s, const tb_problem *p, tb_report *report) {
    tb_problem factoring = tb_factoring_of(p);
    send_in_place(s, &factoring, report);
    int64_t factored = gpu_end_slices(&s->line, report);
    if (report->status)
        return factored;
    if (*tb_info_of(p))
        return tb_output_columns(p);
    tb_problem solving = tb_solving_of(p);
    send_by_columns(s, &solving, true, report);
    return factored + gpu_end_slices(&s->line, report);
}

/* A search that changes nothing is not worth the trip. */
static bool goes_by_items(const gpu_stager *s, const tb_problem *p) {
    int64_t most = tb_min(p->batch > 1 ? GPU_LARGEST_SLICE : SMALLEST_SLICE, gpu_largest_slice(s));
    return (tb_definition_of(p)->roles.b & TB_WRITTEN) && gpu_item_bytes(p) <= most && !p->blocks &&
           !s->holds_a;
}

static bool can_be_resident(const gpu_stager *s, const tb_matrix *m, triblas_type type) {
    return gpu_packed_bytes(m, type) <= gpu_largest_resident(s);
}

static bool lacks_room(const gpu_stager *s, const tb_problem *p) {
    const tb_matrix *resident = tb_definition_of(p)->roles.a ? &p->a : &p->b;
    return !has_vectors(p) && !p->blocks && !can_be_resident(s, resident, p->type);
}

/* Rows are swapped and copied faster where they are. */
bool gpu_fits(const gpu_stager *s, const tb_problem *p) {
    const tb_definition *definition = tb_definition_of(p);
    if (definition->reach == TB_HOST_ONLY || p->operation == TB_SWAP || p->operation == TB_COPY)
        return false;
    if (goes_by_items(s, p))
        return true;
    return p->batch == 1 && definition->resume && !lacks_room(s, p) &&
           (definition->some_columns || least_slice_in_place(p) <= gpu_largest_slice(s));
}

static tb_matrix upload(gpu_stager *s, const tb_matrix *m, triblas_type type, tb_report *report) {
    int64_t slice_bytes =
        begin_slices(s, gpu_packed_bytes(m, type) / 2, column_bytes(m, type), report);
    tb_matrix resident = make_resident(s, m, type, slice_bytes, report);
    gpu_end_slices(&s->line, report);
    return resident;
}

/* One buffer for all the tiles: a driver may free an outgrown one only later. An estimate's solves
 * all have the same matrix. */
void gpu_begin_staging(gpu_stager *s, const tb_problem *whole, tb_report *report) {
    gpu_claim_memory(s, report);
    s->line.threads = whole->threads;
    s->holds_a = whole->operation == TB_CONDITION && !lacks_room(s, whole);
    if (s->holds_a)
        upload(s, &whole->a, whole->type, report);
    else if (lacks_room(s, whole))
        gpu_grow_resident(s, gpu_largest_resident(s), report);
}

void gpu_run_staged(gpu_stager *s, const tb_problem *p, tb_report *report) {
    tb_problem item = tb_host_problem(p, 0);
    if (tb_is_system(p) && !goes_by_items(s, p)) {
        report->finished = run_system(s, &item, report);
        return;
    }
    if (goes_by_items(s, p))
        send_by_items(s, p, report);
    else if (tb_definition_of(p)->some_columns)
        send_by_columns(s, &item, s->holds_a, report);
    else
        send_in_place(s, &item, report);
    report->finished = gpu_end_slices(&s->line, report);
}

tb_matrix gpu_install(gpu_stager *s, const tb_matrix *m, triblas_type type, tb_report *report) {
    int64_t bytes = gpu_packed_bytes(m, type);
    if (2 * bytes > gpu_resident_budget(s) || !can_be_resident(s, m, type))
        return (tb_matrix){0};
    gpu_free_resident(s);
    tb_matrix installed = upload(s, m, type, report);
    s->installed_bytes += s->resident.bytes;
    s->resident = (gpu_space){0};
    return installed;
}

void gpu_evict(gpu_stager *s, const tb_matrix *installed, triblas_type type) {
    if (installed->base)
        s->installed_bytes -= gpu_packed_bytes(installed, type);
    gpu_free(s->context.device, (void *)installed->base);
}
