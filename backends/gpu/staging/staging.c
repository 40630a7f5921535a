#include "staging.h"

#include "factorisation.h"
#include "overlap.h"

/* Each is a little over a power of two, which leaves room for pivots beside whole tiles. */
enum { SMALLEST_SLICE = GPU_LARGEST_SLICE / 32, EFFICIENT_SLICE = GPU_LARGEST_SLICE / 8 };

/* Wider slices, where each waits for more launches that are slow on few columns. */
enum { FEWEST_SLICES = 4, WIDE_SLICES = 8, NARROW_SLICES = 16 };

/* Each step has a fixed cost, and filling and draining the pipeline costs four steps. So a small
 * job gets the fewest slices, and a large one about as many as asked. There are few sizes, so that
 * buffers are seldom allocated again. */
static int64_t slice_bytes_for(const gpu_stager *s, int64_t total, int64_t smallest, int slices) {
    int64_t bytes = SMALLEST_SLICE;
    while (bytes < smallest || bytes * (bytes < EFFICIENT_SLICE ? FEWEST_SLICES : slices) < total)
        bytes *= 2;
    return tb_min(bytes, gpu_largest_slice(s));
}

static int64_t begin_slices(gpu_stager *s, int64_t total, int64_t smallest, int slices,
                            tb_report *report) {
    int64_t bytes = slice_bytes_for(s, total, smallest, slices);
    gpu_begin_slices(&s->line, bytes, report);
    return bytes;
}

/* Copies between a host matrix and its copy on the device, in panels of columns. */
static void send_panels(gpu_stager *s, tb_problem copy, gpu_part resident, int64_t slice_bytes,
                        tb_report *report) {
    for (int64_t first = 0; first < copy.a.cols;) {
        gpu_slice slice = gpu_copy_slice(&copy, resident, first, copy.a.cols, slice_bytes);
        gpu_send(&s->line, &slice, report);
        first += slice.problem.a.cols;
    }
}

static tb_matrix make_resident(gpu_stager *s, const tb_matrix *m, triblas_type type,
                               int64_t slice_bytes, tb_report *report) {
    gpu_grow_resident(s, gpu_packed_bytes(m, type), report);
    tb_matrix resident = gpu_packed(m, s->resident.buffer, 0);
    send_panels(s, gpu_copy_of(*m, resident, type), GPU_SLICE_B, slice_bytes, report);
    return resident;
}

static int64_t run_by_items(gpu_stager *s, const tb_problem *p, tb_report *report) {
    int64_t each = gpu_item_bytes(p);
    int64_t most = tb_max(1, begin_slices(s, each * p->batch, each, NARROW_SLICES, report) / each);
    for (int64_t first = 0; first < p->batch; first += most) {
        int64_t items = tb_min(most, p->batch - first);
        gpu_slice slice = {tb_items(*p, first, items), GPU_NO_OPERAND,
                           p->batch > 1 ? items : tb_output_columns(p)};
        gpu_send(&s->line, &slice, report);
    }
    return gpu_end_slices(&s->line, report);
}

/* The vectors of a rank-2 update go with every slice. */
static bool has_vectors(const tb_problem *p) {
    return p->operation == TB_RANK2;
}

/* Every view of a square packs to the same bytes, so one copy serves its transpose too. */
static int64_t run_by_columns(gpu_stager *s, const tb_problem *p, bool is_a_resident,
                              tb_report *report) {
    bool uploads_a = !has_vectors(p) && !p->blocks && !is_a_resident;
    int64_t fixed = has_vectors(p) ? 2 * gpu_column_bytes(&p->a, p->type) : gpu_integer_bytes(p);
    int64_t each =
        gpu_column_bytes(&p->b, p->type) + (has_vectors(p) ? 0 : gpu_column_bytes(&p->c, p->type));
    int64_t upload = uploads_a ? gpu_packed_bytes(&p->a, p->type) / 2 : 0;
    int slices = tb_definition_of(p)->solves > 1 ? WIDE_SLICES : NARROW_SLICES;
    int64_t slice_bytes =
        begin_slices(s, tb_max(each * p->b.cols, upload), fixed + each, slices, report);
    tb_problem placed = *p;
    if (p->blocks)
        placed.a = ((const gpu_blocks *)p->blocks)->resident;
    else if (is_a_resident)
        placed.a = gpu_packed(&p->a, s->resident.buffer, 0);
    else if (uploads_a)
        placed.a = make_resident(s, &p->a, p->type, slice_bytes, report);
    int64_t most = gpu_columns_per_slice(slice_bytes - fixed, each);
    for (int64_t first = 0; first < p->b.cols; first += most) {
        int64_t count = tb_min(most, p->b.cols - first);
        gpu_slice slice = {tb_definition_of(p)->some_columns(&placed, first, count),
                           has_vectors(p) ? GPU_NO_OPERAND : GPU_SLICE_A, count};
        gpu_send(&s->line, &slice, report);
    }
    return gpu_end_slices(&s->line, report);
}

static int64_t least_slice_in_place(const tb_problem *p) {
    return tb_max(gpu_column_bytes(&p->b, p->type), gpu_integer_bytes(p));
}

/* The pivots and info come back first, and then the columns, in the order that lets the rest be
 * resumed. */
static int64_t run_in_place(gpu_stager *s, const tb_problem *p, tb_report *report) {
    int64_t bytes = gpu_packed_bytes(&p->b, p->type);
    int64_t slice_bytes = slice_bytes_for(s, p->b.region == TB_WHOLE ? bytes : bytes / 2,
                                          least_slice_in_place(p), WIDE_SLICES);
    if (gpu_can_overlap(s, p, slice_bytes))
        return gpu_factor_overlapped(s, p, slice_bytes, report);
    slice_bytes = begin_slices(s, bytes / 2, least_slice_in_place(p), NARROW_SLICES, report);
    gpu_slice whole = {*p, GPU_SLICE_B, 0};
    whole.problem.b = make_resident(s, &p->b, p->type, slice_bytes, report);
    gpu_send(&s->line, &whole, report);
    tb_problem back = gpu_copy_of(whole.problem.b, p->b, p->type);
    if (p->operation == TB_LU_INVERT) {
        back.a = tb_cols_reversed(back.a);
        back.b = tb_cols_reversed(back.b);
    }
    send_panels(s, back, GPU_SLICE_A, slice_bytes, report);
    return gpu_end_slices(&s->line, report);
}

/* The factors stay on the device for the solve. Returns the columns that finished. */
static int64_t run_system(gpu_stager *s, const tb_problem *p, tb_report *report) {
    tb_problem factoring = tb_factoring_of(p);
    int64_t factored = run_in_place(s, &factoring, report);
    if (report->status)
        return factored;
    if (*tb_info_of(p))
        return tb_output_columns(p);
    tb_problem solving = tb_solving_of(p);
    return factored + run_by_columns(s, &solving, true, report);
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
    int64_t slice_bytes = begin_slices(s, gpu_packed_bytes(m, type) / 2, gpu_column_bytes(m, type),
                                       NARROW_SLICES, report);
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
    if (goes_by_items(s, p))
        report->finished = run_by_items(s, p, report);
    else if (tb_is_system(p))
        report->finished = run_system(s, &item, report);
    else if (tb_definition_of(p)->some_columns)
        report->finished = run_by_columns(s, &item, s->holds_a, report);
    else
        report->finished = run_in_place(s, &item, report);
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
