#include "packing.h"

#include "copy.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { TASK_BYTES = 64 << 10 };

tb_matrix gpu_packed(const tb_matrix *m, const void *buffer, int64_t offset) {
    return tb_packed_like(m, buffer, offset, GPU_LINE_ALIGNMENT);
}

int64_t gpu_packed_bytes(const tb_matrix *m, triblas_type type) {
    return tb_round_up(gpu_packed(m, NULL, 0).item_stride, GPU_LINE_ALIGNMENT) *
           tb_element_size(type);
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

static void copy_lines(const gpu_transfer *t, int64_t item, int64_t first, int64_t count) {
    tb_matrix host = tb_host_item(*t->operand, t->problem->first_item + item);
    tb_matrix packed = tb_host_item(t->packed, item);
    tb_copy_lines(t->is_unpacking ? &host : &packed, t->is_unpacking ? &packed : &host,
                  tb_element_size(t->problem->type), first, count, stream);
}

/* Each transfer is cut into tasks by its lines, counted through all the items. */
typedef struct {
    const gpu_transfer *transfer;
    int64_t lines, lines_per_task, tasks;
} share;

static void run_task(void *shares, int64_t task) {
    const share *s = shares;
    for (; task >= s->tasks; s++)
        task -= s->tasks;
    int64_t per_item = tb_line_count(s->transfer->operand);
    int64_t end = tb_min((task + 1) * s->lines_per_task, s->lines);
    for (int64_t line = task * s->lines_per_task, count; line < end; line += count) {
        count = tb_min(per_item - line % per_item, end - line);
        copy_lines(s->transfer, line / per_item, line % per_item, count);
    }
    finish_streaming();
}

void gpu_run_transfers(const tb_config *config, int threads, int count,
                       const gpu_transfer transfers[]) {
    share shares[GPU_MOST_TRANSFERS];
    int64_t tasks = 0;
    int64_t total = 0;
    for (int i = 0; i < count; i++) {
        const gpu_transfer *t = &transfers[i];
        int64_t lines = tb_line_count(t->operand) * t->problem->batch;
        int64_t bytes = gpu_packed_bytes(t->operand, t->problem->type) * t->problem->batch;
        int64_t lines_per_task = tb_max(1, lines * TASK_BYTES / bytes);
        shares[i] = (share){t, lines, lines_per_task, tb_ceil_div(lines, lines_per_task)};
        tasks += shares[i].tasks;
        total += bytes;
    }
    config->parallel_for(total > 4L * TASK_BYTES ? threads : 1, tasks, run_task, shares);
}

tb_pivots gpu_packed_pivots(const tb_pivots *pivots, const void *buffer, int64_t offset) {
    return (tb_pivots){pivots->count,
                       buffer,
                       offset,
                       .step = 1,
                       .item_stride = pivots->count,
                       .is_64_bit = true,
                       .are_undone = pivots->are_undone};
}

void gpu_pack_pivots(int64_t *packed, const tb_problem *p) {
    tb_problem item = *p;
    for (int64_t t = 0; t < p->batch; t++) {
        tb_point_at_pivots(&item.pivots, &p->pivots, p->first_item + t);
        for (int64_t i = 0; i < p->pivots.count; i++)
            *packed++ = p->origin + tb_pivot_row(&item, i) + 1;
    }
}

void gpu_unpack_pivots(const tb_problem *p, const int64_t *packed) {
    tb_problem item = *p;
    for (int64_t t = 0; t < p->batch; t++) {
        tb_point_at_pivots(&item.pivots, &p->pivots, p->first_item + t);
        for (int64_t i = 0; i < p->pivots.count; i++)
            tb_set_pivot_row(&item, i, *packed++ - 1 - p->origin);
    }
}
