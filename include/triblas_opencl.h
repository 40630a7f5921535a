/* triblas on data in OpenCL buffers. */
#ifndef TRIBLAS_OPENCL_H
#define TRIBLAS_OPENCL_H

#include "triblas.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What cl_command_queue, cl_event and cl_mem point to, so that CL/cl.h may come in any order. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
struct _cl_command_queue;
struct _cl_event;
struct _cl_mem;
/* NOLINTEND(bugprone-reserved-identifier) */

/* Calls on the handle go to this queue, and run in order even if the queue is out-of-order. */
TRIBLAS_API triblas_status triblas_opencl_create(triblas_handle **handle,
                                                 struct _cl_command_queue *queue);
/* Later calls on the handle start once these events are complete. */
TRIBLAS_API triblas_status triblas_opencl_wait(triblas_handle *handle, uint32_t count,
                                               struct _cl_event *const *events);
/* Makes an event that completes with the handle's calls so far. The caller releases it. */
TRIBLAS_API triblas_status triblas_opencl_record(triblas_handle *handle, struct _cl_event **event);

static inline triblas_array triblas_opencl_array(struct _cl_mem *buffer, int64_t offset, int64_t ld,
                                                 int64_t stride) {
    triblas_array array = {buffer, offset, ld, stride, NULL};
    return array;
}

/* OpenCL's pointer array: offsets holds one cl_long per item, an offset into buffer. */
static inline triblas_array triblas_opencl_offsets(struct _cl_mem *buffer, struct _cl_mem *offsets,
                                                   int64_t ld) {
    triblas_array array = {buffer, 0, ld, 0, offsets};
    return array;
}

#ifdef __cplusplus
}
#endif
#endif
