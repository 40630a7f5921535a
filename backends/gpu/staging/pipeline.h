/* Moves host data through the device in slices. Five are under way at once, one in each stage:
 *
 *     the caller's memory ─ pack → pinned ─ upload → device ┐
 *                                                           compute
 *     the caller's memory ← unpack ─ pinned ← download ─────┘
 *
 * The caller's data changes only in the last stage, which cannot fail. So a slice is either done or
 * untouched. */
#ifndef GPU_PIPELINE_H
#define GPU_PIPELINE_H

#include "packing.h"
#include "plans/run.h"

enum { GPU_PACK, GPU_UPLOAD, GPU_COMPUTE, GPU_DOWNLOAD, GPU_UNPACK, GPU_STAGES };

/* A slice holds a buffer through some stages, so that many buffers take turns. */
enum {
    GPU_UPLOAD_BUFFERS = GPU_UPLOAD - GPU_PACK + 1,
    GPU_DEVICE_BUFFERS = GPU_DOWNLOAD - GPU_UPLOAD + 1,
    GPU_DOWNLOAD_BUFFERS = GPU_UNPACK - GPU_DOWNLOAD + 1,
    GPU_LARGEST_SLICE = 65 << 20
};

/* In the order in which they lie in a buffer: inputs first, so that each way takes one copy. */
typedef enum {
    GPU_SLICE_A,
    GPU_SLICE_C,
    GPU_SLICE_B,
    GPU_SLICE_PIVOTS,
    GPU_SLICE_INFO,
    GPU_NO_OPERAND
} gpu_part;

typedef struct {
    tb_problem problem;
    gpu_part resident; /* the operand that is on the device already */
    int64_t units;     /* what it adds to the count of finished columns or items */
} gpu_slice;

/* A slice on its way. Its problem has a batch of 0 if the stage is empty. */
typedef struct {
    gpu_slice slice;
    int64_t start[GPU_NO_OPERAND + 1]; /* of each part in the buffers, and their end, in bytes */
    char *to_upload, *downloaded;
    void *on_device;
} gpu_stage;

typedef struct {
    const tb_config *config;
    tb_context *context;
    gpu_queue *up, *down;
    int threads;
    int64_t buffer_bytes;
    gpu_pinned upload_buffers[GPU_UPLOAD_BUFFERS], download_buffers[GPU_DOWNLOAD_BUFFERS];
    void *device_buffers[GPU_DEVICE_BUFFERS];
    gpu_stage stages[GPU_STAGES];
    int64_t turns, finished;
} gpu_pipeline;

/* What one item of a problem takes, with all its operands. */
int64_t gpu_item_bytes(const tb_problem *p);
/* Its pivots and info alone. */
int64_t gpu_integer_bytes(const tb_problem *p);

int64_t gpu_column_bytes(const tb_matrix *m, triblas_type type);
/* Whole tiles, where there is room for one. */
int64_t gpu_columns_per_slice(int64_t slice_bytes, int64_t column_bytes);

/* A copy between a matrix on the host and one on the device. */
static inline tb_problem gpu_copy_of(tb_matrix from, tb_matrix to, triblas_type type) {
    return (tb_problem){
        .operation = TB_COPY, .type = type, .alpha.re = 1, .a = from, .b = to, .batch = 1};
}

/* As many of its columns, from first to before end, as a slice holds. */
gpu_slice gpu_copy_slice(const tb_problem *copy, gpu_part resident, int64_t first, int64_t end,
                         int64_t slice_bytes);

/* Starts a run of slices of up to this size. */
void gpu_begin_slices(gpu_pipeline *line, int64_t bytes, tb_report *report);
void gpu_send(gpu_pipeline *line, const gpu_slice *slice, tb_report *report);
/* Returns the units of the slices that finished. They are always the first ones sent. */
int64_t gpu_end_slices(gpu_pipeline *line, tb_report *report);

/* gpu_send is one turn, in which each slice goes through one stage. A caller that takes the turn in
 * these two halves may queue work of its own between them. slice may be NULL. */
void gpu_begin_turn(gpu_pipeline *line, const gpu_slice *slice, tb_report *report);
void gpu_end_turn(gpu_pipeline *line, tb_report *report);
/* From the third turn on: a slice with nothing to upload follows that work. It takes over the
 * buffers of the slice that has just been computed, which must have nothing to download. */
void gpu_send_back(gpu_pipeline *line, const gpu_slice *slice, tb_report *report);
/* Between two turns: downloads up to a slice's bytes at once. They last until the next turn. */
const void *gpu_peek(gpu_pipeline *line, gpu_space range, tb_report *report);

void gpu_free_pipeline(gpu_pipeline *line);

#endif
