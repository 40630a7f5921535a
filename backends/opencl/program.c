/* Builds each kernel from its source on first use. */
#include "device.h"
#include "shelter.h"
#include "sources.stamp.h"

#include <stdlib.h>
#include <string.h>

GPU_EMBED(prelude_source, "kernels/prelude.cl");
GPU_EMBED(guard_source, "guard.h");
GPU_EMBED(catalogue_source, "kernels/catalogue.h");
GPU_EMBED(ptx_source, "kernels/ptx.cl");
GPU_EMBED(scalar_source, "kernels/scalar.cl");
GPU_EMBED(variant_source, "kernels/variant.cl");
GPU_EMBED(tile_source, "kernels/tile.cl");
GPU_EMBED(block_source, "kernels/block.cl");
GPU_EMBED(base_source, "kernels/base.cl");
GPU_EMBED(substitute_source, "kernels/substitute.cl");
GPU_EMBED(invert_source, "kernels/invert.cl");
GPU_EMBED(solve_source, "kernels/solve.cl");
GPU_EMBED(sweep_source, "kernels/sweep.cl");
GPU_EMBED(multiply_source, "kernels/multiply.cl");
GPU_EMBED(update_source, "kernels/update.cl");
GPU_EMBED(elementwise_source, "kernels/elementwise.cl");
GPU_EMBED(pivots_source, "kernels/pivots.cl");

#define NAME_AND_SOURCE(name, source, ...) {#name, source##_source},
static const struct { const char *name, *source; } catalogue[] = {GPU_KERNELS(NAME_AND_SOURCE)};

typedef struct {
    gpu_device *device;
    triblas_type type;
    gpu_kernel kernel;
    tb_report *report;
} request;

static void report_build_log(const request *r, cl_program program, cl_int code) {
    size_t size = 0;
    clGetProgramBuildInfo(program, r->device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (log)
        clGetProgramBuildInfo(program, r->device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    const char *line = !log ? "" : strstr(log, "error") ? strstr(log, "error") : log;
    tb_fail(r->report, TRIBLAS_DEVICE_ERROR, "kernel %s did not build (OpenCL error %d): %.*s",
            catalogue[r->kernel].name, code, (int)strcspn(line, "\n"), line);
    free(log);
}

static cl_program create_program(const request *r) {
    bool has_tiles = r->kernel >= GPU_solve_8 && r->kernel <= GPU_update_large;
    bool has_base = r->kernel == GPU_invert || r->kernel == GPU_adopt || r->kernel == GPU_sweep;
    bool has_blocks = has_tiles && !has_base && r->kernel < GPU_update_small;
    const char *sources[] = {prelude_source,
                             guard_source,
                             catalogue_source,
                             ptx_source,
                             scalar_source,
                             variant_source,
                             has_tiles ? tile_source : "\n",
                             has_blocks ? block_source : "\n",
                             has_base ? base_source : "\n",
                             catalogue[r->kernel].source};
    cl_int code;
    cl_program program = clCreateProgramWithSource(
        r->device->context, sizeof sources / sizeof *sources, sources, NULL, &code);
    opencl_check(code, "clCreateProgramWithSource", r->report);
    return program;
}

static cl_kernel compile(const request *r, int group_limit) {
    const gpu_device *d = r->device;
    cl_program program = create_program(r);
    if (!program)
        return NULL;
    char text[256];
    snprintf(text, sizeof text,
             "-cl-std=CL1.2 -w -DNAME=%s -DREAL_BYTES=%d -DPARTS=%d -DMMA=%d -DGROUP_LIMIT=%d%s%s",
             catalogue[r->kernel].name, tb_is_double(r->type) ? 8 : 4,
             tb_is_complex(r->type) ? 2 : 1, d->limits.has_mma, group_limit,
             d->limits.summary.is_cpu ? " -DROLLED_LOOPS" : "",
             d->divides_exactly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
    cl_kernel kernel = NULL;
    cl_int code = clBuildProgram(program, 1, &d->id, text, NULL, NULL);
    if (code == CL_SUCCESS) {
        kernel = clCreateKernel(program, gpu_kernel_names[r->kernel], &code);
        opencl_check(code, "clCreateKernel", r->report);
    } else {
        report_build_log(r, program, code);
    }
    clReleaseProgram(program);
    return kernel;
}

/* A kernel that needs many registers may be allowed smaller groups than the device is. */
static bool fits_its_groups(const request *r, cl_kernel kernel) {
    size_t wanted[3] = {0};
    size_t allowed = 0;
    return OPENCL_CALL(r->report, clGetKernelWorkGroupInfo, kernel, r->device->id,
                       CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof wanted, wanted, NULL) &&
           OPENCL_CALL(r->report, clGetKernelWorkGroupInfo, kernel, r->device->id,
                       CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed, &allowed, NULL) &&
           wanted[0] <= allowed;
}

/* The mma kernels are made for their groups, and for devices that take them. */
static void build(void *argument) {
    const request *r = argument;
    gpu_device *d = r->device;
    for (int limit = d->group_limit; limit >= GPU_LEAST_GROUP && !r->report->status; limit /= 2) {
        cl_kernel kernel = compile(r, limit);
        if (!kernel)
            return;
        if (d->limits.has_mma || fits_its_groups(r, kernel)) {
            d->kernels[r->type][r->kernel] = (opencl_kernel){kernel, limit};
            return;
        }
        clReleaseKernel(kernel);
    }
    tb_fail(r->report, TRIBLAS_DEVICE_ERROR, "kernel %s does not fit work-groups of %d",
            catalogue[r->kernel].name, GPU_LEAST_GROUP);
}

int gpu_build(gpu_device *device, triblas_type type, gpu_kernel kernel, tb_report *report) {
    const opencl_kernel *built = &device->kernels[type][kernel];
    if (!built->object)
        gpu_run_sheltered(build, &(request){device, type, kernel, report}, report);
    return built->object ? built->group_limit : GPU_LARGEST_GROUP;
}
