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
    GPU_LARGEST_SLICE = 64 << 20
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
    int64_t sent, finished;
} gpu_pipeline;

/* What one item of a problem takes, with all its operands. */
int64_t gpu_item_bytes(const tb_problem *p);

/* Starts a run of slices of up to this size. */
void gpu_begin_slices(gpu_pipeline *line, int64_t bytes, tb_report *report);
void gpu_send(gpu_pipeline *line, const gpu_slice *slice, tb_report *report);
/* Returns the units of the slices that finished. They are always the first ones sent. */
int64_t gpu_end_slices(gpu_pipeline *line, tb_report *report);

void gpu_free_pipeline(gpu_pipeline *line);

#endif
