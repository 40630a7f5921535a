#include "pipeline.h"

#include "copy.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { PACK, UPLOAD, COMPUTE, DOWNLOAD, UNPACK };
enum { A, B, C };
enum { LINE_ALIGNMENT = 16, TASK_BYTES = 64 << 10 };

int64_t gpu_packed_bytes(const tb_matrix *m, triblas_type type) {
    int64_t elements = tb_packed_like(m, NULL, 0, LINE_ALIGNMENT).item_stride;
    return tb_round_up(elements, LINE_ALIGNMENT) * tb_element_size(type);
}

static const tb_matrix *operand(const tb_problem *p, int which) {
    return which == A ? &p->a : which == B ? &p->b : &p->c;
}

static tb_region region(const gpu_parcel *parcel, int which) {
    if (parcel->is_copy)
        return parcel->copied;
    return which == A   ? tb_region_of_a(&parcel->problem)
           : which == B ? tb_region_of_b(&parcel->problem)
                        : TB_WHOLE;
}

static bool is_sent(const gpu_parcel *parcel, int which) {
    bool is_overwritten = parcel->is_copy || parcel->problem.operation == TB_INVERT_BLOCK;
    return parcel->on_host[which] && !(which == B && is_overwritten);
}

/* An operand's items as they lie in a slot, on the host or the device. */
static tb_matrix packed(const gpu_flight *flight, int which, const void *slot) {
    const tb_problem *p = &flight->parcel.problem;
    int64_t offset = flight->start[which] / tb_element_size(p->type);
    return tb_packed_like(operand(p, which), slot, offset, LINE_ALIGNMENT);
}

/* The copying of one operand, cut into tasks by lines. */
typedef struct {
    const gpu_flight *flight;
    int which;
    bool is_unpacking;
    tb_matrix packed;
    int64_t lines, lines_per_task, tasks;
} transfer;

typedef struct {
    transfer transfers[4];
    int count;
    int64_t tasks, bytes;
} transfers;

static void add_transfer(transfers *all, const gpu_flight *flight, int which, char *slot,
                         bool is_unpacking) {
    const tb_problem *p = &flight->parcel.problem;
    transfer t = {flight, which, is_unpacking, packed(flight, which, slot), 0, 0, 0};
    int64_t bytes = flight->end[which] - flight->start[which];
    t.lines = tb_line_count(operand(p, which)) * p->batch;
    t.lines_per_task = tb_max(1, t.lines * TASK_BYTES / bytes);
    t.tasks = tb_ceil_div(t.lines, t.lines_per_task);
    all->transfers[all->count++] = t;
    all->tasks += t.tasks;
    all->bytes += bytes;
}

/* A memcpy that writes past the caches, which saves reading each line before it is overwritten.
 * The C library does that only for a single copy larger than ours. */
static void *stream(void *to, const void *from, size_t bytes) {
    size_t done = 0;
#ifdef __SSE2__
    enum { LINE = 64, SHORTEST = 1024, AHEAD = 2048 };
    if (bytes >= SHORTEST) {
        done = -(uintptr_t)to % LINE;
        memcpy(to, from, done);
        for (; done + LINE <= bytes; done += LINE) {
            const __m128i *line = (const __m128i *)((const char *)from + done);
            __builtin_prefetch((const char *)line + AHEAD, 0, 2);
            for (int i = 0; i < LINE / 16; i++)
                _mm_stream_si128((__m128i *)((char *)to + done) + i, _mm_loadu_si128(line + i));
        }
    }
#endif
    memcpy((char *)to + done, (const char *)from + done, bytes - done);
    return to;
}

static void finish_streaming(void) {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

/* LU's row swaps are made in the slot, while the columns are in the cache. */
static void copy_lines(const transfer *t, int64_t item, int64_t first, int64_t count) {
    const tb_problem *p = &t->flight->parcel.problem;
    tb_matrix host = tb_host_item(*operand(p, t->which), p->first_item + item);
    tb_matrix slot = tb_host_item(t->packed, item);
    tb_problem columns = *p;
    columns.b = tb_cols(slot, first, count);
    bool has_swaps = p->operation == TB_LU_SOLVE && t->which == B && p->b.rows > 1;
    if (has_swaps && t->is_unpacking)
        tb_swap_rows_after(&columns);
    tb_copy_lines(t->is_unpacking ? &host : &slot, t->is_unpacking ? &slot : &host,
                  tb_element_size(p->type), region(&t->flight->parcel, t->which), first, count,
                  has_swaps && !t->is_unpacking ? memcpy : stream);
    if (has_swaps && !t->is_unpacking)
        tb_swap_rows_before(&columns);
}

static void run_transfer_task(void *context, int64_t task) {
    const transfer *t = ((const transfers *)context)->transfers;
    for (; task >= t->tasks; t++)
        task -= t->tasks;
    int64_t per_item = t->lines / t->flight->parcel.problem.batch;
    int64_t end = tb_min((task + 1) * t->lines_per_task, t->lines);
    for (int64_t line = task * t->lines_per_task, count; line < end; line += count) {
        count = tb_min(per_item - line % per_item, end - line);
        copy_lines(t, line / per_item, line % per_item, count);
    }
    finish_streaming();
}

/* The parcel in a stage, or NULL. Its number, which picks its slots, is step − stage. */
static gpu_flight *in_stage(gpu_pipeline *line, int stage) {
    gpu_flight *flight = &line->flights[(line->step - stage) % GPU_STAGES];
    return flight->is_present ? flight : NULL;
}

static void pack_and_unpack(gpu_pipeline *line) {
    transfers all = {.count = 0};
    const gpu_flight *leaving = in_stage(line, PACK);
    const gpu_flight *back = in_stage(line, UNPACK);
    for (int which = A; leaving && which <= C; which++)
        if (is_sent(&leaving->parcel, which))
            add_transfer(&all, leaving, which, line->outgoing[(line->step - PACK) % 2].memory,
                         false);
    if (back && back->parcel.on_host[B])
        add_transfer(&all, back, B, line->incoming[(line->step - UNPACK) % 2].memory, true);
    line->config->parallel_for(all.bytes > 4L * TASK_BYTES ? line->threads : 1, all.tasks,
                               run_transfer_task, &all);
    if (back)
        line->finished += back->parcel.units;
}

static void compute(gpu_pipeline *line, const gpu_flight *flight, tb_report *report) {
    tb_problem p = flight->parcel.problem;
    tb_matrix *operands[] = {&p.a, &p.b, &p.c};
    for (int which = A; which <= C; which++)
        if (flight->parcel.on_host[which])
            *operands[which] = packed(flight, which, line->slots[(line->step - COMPUTE) % 3]);
    p.first_item = 0;
    p.pivots.data = NULL;
    if (flight->parcel.is_copy)
        gpu_copy(line->context, &p, flight->parcel.copied, report);
    else
        gpu_run(line->context, &p, report);
}

static void advance(gpu_pipeline *line, tb_report *report) {
    gpu_queue *busy[3];
    int count = 0;
    const gpu_flight *flight = in_stage(line, UPLOAD);
    int64_t number = line->step - UPLOAD;
    if (flight && (is_sent(&flight->parcel, A) || is_sent(&flight->parcel, B))) {
        gpu_upload(line->up, line->slots[number % 3], 0, line->outgoing[number % 2].memory,
                   flight->end[is_sent(&flight->parcel, B) ? C : A], report);
        gpu_flush(busy[count++] = line->up, report);
    }
    flight = in_stage(line, DOWNLOAD);
    number = line->step - DOWNLOAD;
    if (flight && flight->parcel.on_host[B]) {
        gpu_download(line->down, line->incoming[number % 2].memory + flight->start[B],
                     line->slots[number % 3], flight->start[B], flight->end[B] - flight->start[B],
                     report);
        gpu_flush(busy[count++] = line->down, report);
    }
    flight = in_stage(line, COMPUTE);
    if (flight) {
        compute(line, flight, report);
        gpu_flush(busy[count++] = line->context->queue, report);
    }
    if (!report->status)
        pack_and_unpack(line);
    while (count > 0)
        gpu_finish(busy[--count], report);
    line->step++;
    line->flights[line->step % GPU_STAGES].is_present = false;
}

void gpu_free_slots(gpu_pipeline *line) {
    for (int i = 0; i < 3; i++) {
        gpu_free(line->context->device, line->slots[i]);
        line->slots[i] = NULL;
    }
    for (int i = 0; i < 2; i++) {
        gpu_unpin(line->up, line->outgoing[i]);
        gpu_unpin(line->up, line->incoming[i]);
        line->outgoing[i] = line->incoming[i] = (gpu_pinned){0};
    }
    line->slot_bytes = 0;
}

static void resize_slots(gpu_pipeline *line, int64_t bytes, tb_report *report) {
    gpu_free_slots(line);
    for (int i = 0; i < 3; i++)
        line->slots[i] = gpu_allocate(line->context->device, bytes, report);
    for (int i = 0; i < 2; i++) {
        line->outgoing[i] = gpu_pin(line->up, bytes, report);
        line->incoming[i] = gpu_pin(line->up, bytes, report);
    }
    line->slot_bytes = report->status ? 0 : bytes;
}

void gpu_begin_parcels(gpu_pipeline *line, int64_t slot_bytes, tb_report *report) {
    if (slot_bytes > line->slot_bytes && !report->status)
        resize_slots(line, slot_bytes, report);
    for (int stage = 0; stage < GPU_STAGES; stage++)
        line->flights[stage].is_present = false;
    line->step = GPU_STAGES;
    line->finished = 0;
}

void gpu_send(gpu_pipeline *line, const gpu_parcel *parcel, tb_report *report) {
    if (report->status)
        return;
    gpu_flight *flight = &line->flights[line->step % GPU_STAGES];
    flight->parcel = *parcel;
    flight->is_present = true;
    const tb_problem *p = &parcel->problem;
    for (int64_t which = A, used = 0; which <= C; which++) {
        flight->start[which] = used;
        if (parcel->on_host[which])
            used += gpu_packed_bytes(operand(p, (int)which), p->type) * p->batch;
        flight->end[which] = used;
    }
    if (flight->end[C] > line->slot_bytes)
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "the device memory that may be used is too small");
    else
        advance(line, report);
}

int64_t gpu_end_parcels(gpu_pipeline *line, tb_report *report) {
    for (int stage = UPLOAD; stage < GPU_STAGES && !report->status; stage++)
        advance(line, report);
    return line->finished;
}
