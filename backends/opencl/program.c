/* Builds each kernel from its source on first use. */
#include "device.h"
#include "isolation.h"
#include "kernel_files.h"
#include "sources.stamp.h"

#include <stdlib.h>
#include <string.h>

#define EMBED_FILE(symbol, name) GPU_EMBED(symbol##_text, name);
#define LIST_FILE(symbol, name) {"#include \"" name "\"\n", symbol##_text},
GPU_KERNEL_FILES(EMBED_FILE)
static const struct { const char *directive, *text; } files[] = {GPU_KERNEL_FILES(LIST_FILE)};
enum { FILE_COUNT = sizeof files / sizeof *files };

#define NAME_AND_SOURCE(name, source, ...)                                                         \
    {#name, "#include \"common.cl\"\n#include \"variant.cl\"\n#include \"" #source ".cl\"\n"},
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

/* A program's text. No file is included twice, and each cuts the one that includes it in two. */
typedef struct {
    const char *starts[2 * FILE_COUNT + 1];
    size_t lengths[2 * FILE_COUNT + 1];
    cl_uint count;
} pieces;

/* To OpenCL, a length of 0 means the whole string. */
static void add_piece(pieces *all, const char *start, const char *end) {
    if (end > start) {
        all->starts[all->count] = start;
        all->lengths[all->count++] = (size_t)(end - start);
    }
}

/* A driver would look for included files on the disk, so they are put in their places here. */
static void add_with_includes(pieces *all, const char *text) {
    for (const char *line = text; (line = strstr(line, "#include")); line++)
        for (int i = 0; i < FILE_COUNT; i++) {
            size_t length = strlen(files[i].directive);
            if (strncmp(line, files[i].directive, length) == 0) {
                add_piece(all, text, line);
                add_with_includes(all, files[i].text);
                text = line + length;
            }
        }
    add_piece(all, text, text + strlen(text));
}

static cl_program create_program(const request *r) {
    pieces all = {.count = 0};
    add_with_includes(&all, catalogue[r->kernel].source);
    cl_int code;
    cl_program program =
        clCreateProgramWithSource(r->device->context, all.count, all.starts, all.lengths, &code);
    opencl_check(code, "clCreateProgramWithSource", r->report);
    return program;
}

static cl_kernel compile(const request *r, int group_limit) {
    const gpu_device *d = r->device;
    cl_program program = create_program(r);
    if (!program)
        return NULL;
    char text[256];
    snprintf(
        text, sizeof text,
        "-cl-std=CL1.2 -w -DNAME=%s -DREAL_BYTES=%d -DPARTS=%d -DFAMILY=%s -DGROUP_LIMIT=%d%s%s",
        catalogue[r->kernel].name, tb_is_double(r->type) ? 8 : 4, tb_is_complex(r->type) ? 2 : 1,
        gpu_family_name(d->limits.family), group_limit,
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
        if (gpu_can(d->limits.family, GPU_MMA) || fits_its_groups(r, kernel)) {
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
        gpu_run_isolated(build, &(request){device, type, kernel, report}, report);
    return built->object ? built->group_limit : GPU_LARGEST_GROUP;
}
