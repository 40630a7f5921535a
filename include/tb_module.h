/* The interface between libtriblas.so and a backend module. */
#ifndef TB_MODULE_H
#define TB_MODULE_H

#include "tb_problem.h"

#include <stdarg.h>
#include <stdio.h>

/* Rises with every change to the types here or in tb_problem.h. */
enum { TB_MODULE_VERSION = 5 };

enum { TB_MOST_THREADS = 1024 };

typedef enum { TB_BEST_ISA, TB_BASELINE, TB_AVX2, TB_AVX512 } tb_isa;

/* The families of GPU kernels, as users know them. */
typedef enum { TB_BEST_KERNELS, TB_FMA, TB_SM80, TB_SM90, TB_MFMA } tb_kernels;
#define TB_KERNELS_NAMES "best", "fma", "sm80", "sm90", "mfma"

typedef void tb_task(void *context, int64_t index);

typedef struct {
    tb_isa isa;
    tb_kernels gpu_kernels; /* the most capable to use */
    int device;             /* or −1 for local_rank modulo the number of devices */
    int local_rank;
    int64_t device_memory; /* or 0 for no cap */
    /* Runs task for each index below count, on the process's pool. */
    void (*parallel_for)(int threads, int64_t count, tb_task *task, void *context);
    /* Tells the user, in one line. */
    __attribute__((format(printf, 1, 2))) void (*say)(const char *format, ...);
} tb_config;

/* How a call went. The first failure sticks, and makes later device work a no-op. */
typedef struct {
    triblas_status status;
    tb_method method;
    tb_kernels kernels; /* those that a GPU ran */
    /* For a GPU on host data: the items that it finished, or the columns of b if there
     * is only one item. They are the first ones, and all the others are untouched. */
    int64_t finished;
    char cause[240];
} tb_report;

typedef struct {
    char name[128];
    int count; /* of this backend's devices */
    bool is_cpu, is_gpu;
    bool is_untuned; /* an optimised BLAS is faster on all but small calls */
    bool has_double;
} tb_device;

/* Inverses of the diagonal blocks of a problem's a, from the caller. Block t is item t. */
typedef struct {
    int64_t size;
    tb_matrix inverses; /* base is NULL where there are none */
} tb_supplied;

/* A caller's queue, for device data. NULL stands for host data. */
typedef struct tb_context tb_context;

/* What a GPU module needs for host data, all on the GPU thread. A call goes between begin and end,
 * cut by the router into problems that fit. */
typedef struct {
    void (*begin)(const tb_problem *whole, tb_report *report);
    bool (*fits)(const tb_problem *problem);
    void (*end)(void);
    /* Frees the buffers that are kept from call to call. */
    void (*free_buffers)(void);
    /* Frees them, and makes do with half as much for a while. Fails if that is too little. */
    bool (*use_less_memory)(void);
} tb_staging;

typedef struct {
    int version;
    /* Keeps config, and names the device for host data without starting it. */
    void (*open)(const tb_config *config, tb_device *device, tb_report *report);
    /* The cpu module never fails. */
    void (*run)(tb_context *context, const tb_problem *problem, tb_report *report);
    tb_blocks *(*prepare)(tb_context *context, const tb_problem *solve, const tb_supplied *supplied,
                          tb_report *report);
    void (*release)(tb_context *context, tb_blocks *blocks);
    /* Whether operand, in each of the problem's items, is free of NaN and Inf. */
    bool (*is_finite)(tb_context *context, const tb_problem *problem, const tb_matrix *operand,
                      tb_report *report);

    /* The rest is for GPU modules alone. */
    tb_staging staging;
    void (*warm_up)(tb_context *context, triblas_type type, tb_report *report);
    tb_context *(*attach)(void *queue, tb_device *device, tb_report *report);
    void (*detach)(tb_context *context);
    int64_t (*workspace_size)(tb_context *context, triblas_type type, int64_t order, int64_t batch);
    void (*set_workspace)(tb_context *context, void *memory, int64_t bytes, tb_report *report);
    void (*wait)(tb_context *context, uint32_t count, const void *events, tb_report *report);
    void (*record)(tb_context *context, void *event, tb_report *report);
} tb_module;

/* A module's one export. */
TRIBLAS_API extern const tb_module triblas_module;

/* Cheaper than an initialiser, which would clear the cause too. */
TB_INLINE void tb_begin(tb_report *report) {
    report->status = TRIBLAS_SUCCESS;
    report->method = TB_ANY_METHOD;
    report->kernels = TB_BEST_KERNELS;
}

__attribute__((format(printf, 3, 4))) static inline void
tb_fail(tb_report *report, triblas_status status, const char *format, ...) {
    if (report->status)
        return;
    report->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report->cause, sizeof report->cause, format, arguments);
    va_end(arguments);
}

#endif
