/* What the files of the OpenCL adapter share. */
#ifndef OPENCL_DEVICE_H
#define OPENCL_DEVICE_H

#include "runtime.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>

typedef struct {
    cl_kernel object;
    int group_limit;
} opencl_kernel;

/* Belongs to one context of ours, which one thread uses at a time. So do its kernel objects. */
struct gpu_device {
    cl_device_id id;
    cl_context context;
    gpu_limits limits;
    int group_limit;
    bool divides_exactly;
    opencl_kernel kernels[TRIBLAS_COMPLEX_DOUBLE + 1][GPU_KERNEL_COUNT];
};

extern const gpu_events opencl_events;

/* Records a failed call in the report, and returns whether all is still well. */
bool opencl_check(cl_int code, const char *call, tb_report *report);
/* The same for a call that only takes resources, so that a lack of them is no fault of the device.
 */
bool opencl_check_allocation(cl_int code, const char *call, tb_report *report);

#define OPENCL_CALL(report, function, ...)                                                         \
    (!(report)->status && opencl_check(function(__VA_ARGS__), #function, report))

#endif
