/* A peer for the host benchmark: the routines that a user would write with copies around cuBLAS and
 * cuSOLVER. It keeps its device buffers between calls. */
#include "nvidia_status.h"

#include <cublas_v2.h>
#include <cusolverDn.h>

typedef struct {
    void *memory;
    size_t bytes;
} buffer;

static buffer device_a, device_b, work, device_pivots, device_info;

static void *with_room(buffer *b, size_t bytes) {
    if (bytes > b->bytes) {
        MUST(cudaFree(b->memory));
        MUST(cudaMalloc(&b->memory, bytes));
        b->bytes = bytes;
    }
    return b->memory;
}

static size_t bytes_of(int rows, int cols) {
    return sizeof(double) * (size_t)rows * (size_t)cols;
}

static void upload(buffer *b, const void *host, size_t bytes) {
    MUST(cudaMemcpy(with_room(b, bytes), host, bytes, cudaMemcpyHostToDevice));
}

static void download(void *host, const buffer *b, size_t bytes) {
    MUST(cudaMemcpy(host, b->memory, bytes, cudaMemcpyDeviceToHost));
}

static cublasFillMode_t fill_mode(const char *uplo) {
    return *uplo == 'U' ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
}

void dtrsm_(const char *side, const char *uplo, const char *trans, const char *diag, const int *m,
            const int *n, const double *alpha, const double *a, const int *lda, double *b,
            const int *ldb) {
    static cublasHandle_t handle;
    if (!handle)
        MUST(cublasCreate(&handle));
    upload(&device_a, a, bytes_of(*lda, *side == 'L' ? *m : *n));
    upload(&device_b, b, bytes_of(*ldb, *n));
    MUST(cublasDtrsm(handle, *side == 'L' ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, fill_mode(uplo),
                     *trans == 'N' ? CUBLAS_OP_N : CUBLAS_OP_T,
                     *diag == 'U' ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, *m, *n, alpha,
                     device_a.memory, *lda, device_b.memory, *ldb));
    download(b, &device_b, bytes_of(*ldb, *n));
}

static cusolverDnHandle_t solver(void) {
    static cusolverDnHandle_t handle;
    if (!handle)
        MUST(cusolverDnCreate(&handle));
    return handle;
}

void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info) {
    int lwork;
    upload(&device_a, a, bytes_of(*lda, *n));
    MUST(cusolverDnDpotrf_bufferSize(solver(), fill_mode(uplo), *n, device_a.memory, *lda, &lwork));
    MUST(cusolverDnDpotrf(solver(), fill_mode(uplo), *n, device_a.memory, *lda,
                          with_room(&work, bytes_of(lwork, 1)), lwork,
                          with_room(&device_info, sizeof *info)));
    download(a, &device_a, bytes_of(*lda, *n));
    download(info, &device_info, sizeof *info);
}

/* Leaves the factors and the pivots on the device too. */
static void factorise(int m, int n, double *a, int lda, int *pivots, int *info) {
    size_t pivot_bytes = sizeof *pivots * (size_t)(m < n ? m : n);
    int lwork;
    upload(&device_a, a, bytes_of(lda, n));
    MUST(cusolverDnDgetrf_bufferSize(solver(), m, n, device_a.memory, lda, &lwork));
    MUST(cusolverDnDgetrf(
        solver(), m, n, device_a.memory, lda, with_room(&work, bytes_of(lwork, 1)),
        with_room(&device_pivots, pivot_bytes), with_room(&device_info, sizeof *info)));
    download(a, &device_a, bytes_of(lda, n));
    download(pivots, &device_pivots, pivot_bytes);
    download(info, &device_info, sizeof *info);
}

void dgetrf_(const int *m, const int *n, double *a, const int *lda, int *pivots, int *info) {
    factorise(*m, *n, a, *lda, pivots, info);
}

void dgesv_(const int *n, const int *nrhs, double *a, const int *lda, int *pivots, double *b,
            const int *ldb, int *info) {
    factorise(*n, *n, a, *lda, pivots, info);
    if (*info)
        return;
    upload(&device_b, b, bytes_of(*ldb, *nrhs));
    MUST(cusolverDnDgetrs(solver(), CUBLAS_OP_N, *n, *nrhs, device_a.memory, *lda,
                          device_pivots.memory, device_b.memory, *ldb, device_info.memory));
    download(b, &device_b, bytes_of(*ldb, *nrhs));
}
