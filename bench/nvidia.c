/* The CUDA runtime, with cuBLAS and cuSOLVER as one peer. */
#include "contender.h"

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <stdio.h>
#include <stdlib.h>

static void must(int status, const char *call) {
    if (status) {
        fprintf(stderr, "%s failed with status %d\n", call, status);
        exit(1);
    }
}

#define MUST(call) must((int)(call), #call)

static cudaStream_t stream;
static cusolverDnHandle_t solver;

static void finish(void) {
    MUST(cudaStreamSynchronize(stream));
}

static void *allocate(int64_t bytes) {
    void *buffer;
    MUST(cudaMalloc(&buffer, (size_t)bytes));
    return buffer;
}

static void release(void *buffer) {
    MUST(cudaFree(buffer));
}

static void copy(void *to, void *from, int64_t bytes) {
    MUST(cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDefault, stream));
}

static void write_buffer(void *buffer, const void *host, int64_t bytes) {
    copy(buffer, (void *)host, bytes);
    finish();
}

static void read_buffer(void *host, void *buffer, int64_t bytes) {
    write_buffer(host, buffer, bytes);
}

const device_runtime *cuda_runtime(void) {
    static device_runtime runtime = {allocate, release, write_buffer, read_buffer,
                                     copy,     finish,  NULL};
    if (!stream && cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking))
        return NULL;
    runtime.queue = stream;
    return &runtime;
}

static cusolverDnHandle_t open_solver(void) {
    if (!solver) {
        MUST(cusolverDnCreate(&solver));
        MUST(cusolverDnSetStream(solver, stream));
    }
    return solver;
}

static const cudaDataType data_types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};

void factorise_on_device(triblas_type type, int64_t order, void *a, int64_t lda) {
    int64_t bytes = lda * order * tb_element_size(type);
    void *square = allocate(bytes);
    int64_t *pivots = allocate((order + 1) * (int64_t)sizeof *pivots);
    size_t on_device;
    size_t on_host;
    cudaDataType t = data_types[type];
    write_buffer(square, a, bytes);
    MUST(cusolverDnXgetrf_bufferSize(open_solver(), NULL, order, order, t, square, lda, t,
                                     &on_device, &on_host));
    void *work = allocate((int64_t)on_device + 1);
    void *host_work = allocate_or_exit((int64_t)on_host);
    MUST(cusolverDnXgetrf(solver, NULL, order, order, t, square, lda, pivots, t, work, on_device,
                          host_work, on_host, (int *)(pivots + order)));
    read_buffer(a, square, bytes);
    free(host_work);
    release(work);
    release(pivots);
    release(square);
}

typedef struct {
    void *memory; /* trtri's workspace, or the pointer arrays of a batch: a's, then each b's */
    void *host_work;
    size_t on_device, on_host;
} extras;

static cublasFillMode_t uplo_of(const trial *t) {
    return t->flags.uplo == TRIBLAS_UPPER ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
}

static cublasDiagType_t diag_of(const trial *t) {
    return t->flags.diag == TRIBLAS_UNIT ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}

static void *pointer_arrays(const placed_trial *p) {
    const trial *t = p->trial;
    int64_t batch = t->shape.batch;
    int64_t bytes = (p->copies + 1) * batch * (int64_t)sizeof(void *);
    char **pointers = allocate_or_exit(bytes);
    for (int64_t i = 0; i < (p->copies + 1) * batch; i++)
        pointers[i] =
            (char *)(i < batch ? p->a : p->b[i / batch - 1]) +
            i % batch * (i < batch ? t->a_stride : t->b_stride) * tb_element_size(t->shape.type);
    void *buffer = allocate(bytes);
    write_buffer(buffer, pointers, bytes);
    free(pointers);
    return buffer;
}

static bool begin(const contender *self, placed_trial *p) {
    (void)self;
    const trial *t = p->trial;
    if (t->shape.by_rows || (t->shape.batch > 1 && t->shape.routine != TRSM))
        return false;
    extras *e = p->state = allocate_or_exit(sizeof *e);
    *e = (extras){.memory = t->shape.batch > 1 ? pointer_arrays(p) : NULL};
    if (t->shape.routine == TRTRI) {
        MUST(cusolverDnXtrtri_bufferSize(open_solver(), uplo_of(t), diag_of(t), t->m,
                                         data_types[t->shape.type], p->b[0], t->ldb, &e->on_device,
                                         &e->on_host));
        e->memory = allocate((int64_t)e->on_device + 1);
        e->host_work = allocate_or_exit((int64_t)e->on_host);
    }
    return true;
}

static void end(const contender *self, placed_trial *p) {
    (void)self;
    extras *e = p->state;
    release(e->memory);
    free(e->host_work);
    free(e);
}

/* The four precisions differ only in their pointer types. */
typedef cublasStatus_t any_routine();
#define IN_TYPE(s, d, c, z) (any_routine *[]){s, d, c, z}[t->shape.type]
#define TYPED(name) IN_TYPE(cublasS##name, cublasD##name, cublasC##name, cublasZ##name)

static void call(const contender *self, const placed_trial *p, int which) {
    static const double double_one[2] = {1};
    static const float single_one[2] = {1};
    const trial *t = p->trial;
    const extras *e = p->state;
    const void *one = tb_is_double(t->shape.type) ? (const void *)double_one : single_one;
    cublasSideMode_t side = t->flags.side == TRIBLAS_LEFT ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
    cublasOperation_t trans = (cublasOperation_t)(t->flags.trans - TRIBLAS_NO_TRANS);
    int m = (int)t->m;
    int n = (int)t->n;
    void *b = p->b[which];
    if (t->shape.routine == TRTRI)
        MUST(cusolverDnXtrtri(solver, uplo_of(t), diag_of(t), m, data_types[t->shape.type], b,
                              t->ldb, e->memory, e->on_device, e->host_work, e->on_host, p->info));
    else if (t->shape.routine == SYR2 || t->shape.routine == HER2)
        MUST(IN_TYPE(cublasSsyr2, cublasDsyr2, cublasCher2,
                     cublasZher2)(self->handle, uplo_of(t), m, one, p->a, 1,
                                  (char *)p->a + t->a_bytes / 2, 1, b, (int)t->ldb));
    else if (t->shape.routine == TRSV)
        MUST(TYPED(trsv)(self->handle, uplo_of(t), trans, diag_of(t), m, p->a, (int)t->lda, b, 1));
    else if (t->shape.batch > 1)
        MUST(TYPED(trsmBatched)(
            self->handle, side, uplo_of(t), trans, diag_of(t), m, n, one, e->memory, (int)t->lda,
            (void **)e->memory + (which + 1) * t->shape.batch, (int)t->ldb, (int)t->shape.batch));
    else
        MUST(TYPED(trsm)(self->handle, side, uplo_of(t), trans, diag_of(t), m, n, one, p->a,
                         (int)t->lda, b, (int)t->ldb));
}

bool open_nvidia_libraries(contender *c) {
    cublasHandle_t handle;
    if (!cuda_runtime())
        return false;
    MUST(cublasCreate(&handle));
    MUST(cublasSetStream(handle, stream));
    *c = (contender){"cublas", cuda_runtime(), handle, begin, call, end};
    return true;
}
