/* Moves host data through the device in parcels. Five are in flight: one is being packed into
 * pinned memory, one uploaded, one computed, one downloaded and one unpacked. The caller's data
 * changes only in the last stage, which cannot fail, so a parcel is either done or untouched. */
#ifndef GPU_PIPELINE_H
#define GPU_PIPELINE_H

#include "run.h"

enum { GPU_STAGES = 5, GPU_LARGEST_SLOT = 64 << 20 };

typedef struct {
    tb_problem problem;
    bool on_host[3];  /* which of a, b and c travel; the others are on the device already */
    bool is_copy;     /* of a to b, instead of the problem's operation */
    tb_region copied; /* which part of it */
    int64_t units;    /* what this adds to the count of finished columns or items */
} gpu_parcel;

typedef struct {
    gpu_parcel parcel;
    bool is_present;
    int64_t start[3], end[3]; /* of each operand in the slot, in bytes */
} gpu_flight;

typedef struct {
    const tb_config *config;
    tb_context *context;
    gpu_queue *up, *down;
    int threads;
    int64_t slot_bytes;
    gpu_pinned outgoing[2], incoming[2];
    void *slots[3];
    gpu_flight flights[GPU_STAGES];
    int64_t step, finished;
} gpu_pipeline;

/* What one item of a matrix takes in a slot, at most. */
int64_t gpu_packed_bytes(const tb_matrix *m, triblas_type type);

/* Starts a run of parcels of up to this size. */
void gpu_begin_parcels(gpu_pipeline *line, int64_t slot_bytes, tb_report *report);
void gpu_send(gpu_pipeline *line, const gpu_parcel *parcel, tb_report *report);
/* Returns the units of the parcels that finished. They are always the first ones sent. */
int64_t gpu_end_parcels(gpu_pipeline *line, tb_report *report);

void gpu_free_slots(gpu_pipeline *line);

#endif
