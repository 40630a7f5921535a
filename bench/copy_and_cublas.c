/* A peer for the host benchmark: the dtrsm_ that a user would write with cuBLAS. It keeps its
 * device buffers between calls. */
#include <cublas_v2.h>
#include <stdlib.h>

static double *on_device(int which, const double *host, size_t bytes) {
    static void *buffers[2];
    static size_t sizes[2];
    if (bytes > sizes[which] && (cudaFree(buffers[which]) || cudaMalloc(&buffers[which], bytes)))
        abort();
    sizes[which] = bytes > sizes[which] ? bytes : sizes[which];
    if (cudaMemcpy(buffers[which], host, bytes, cudaMemcpyHostToDevice))
        abort();
    return buffers[which];
}

void dtrsm_(const char *side, const char *uplo, const char *trans, const char *diag, const int *m,
            const int *n, const double *alpha, const double *a, const int *lda, double *b,
            const int *ldb) {
    static cublasHandle_t handle;
    if (!handle && cublasCreate(&handle))
        abort();
    size_t b_bytes = sizeof *b * (size_t)*ldb * (size_t)*n;
    double *device_a = on_device(0, a, sizeof *a * (size_t)*lda * (size_t)(*side == 'L' ? *m : *n));
    double *device_b = on_device(1, b, b_bytes);
    if (cublasDtrsm(handle, *side == 'L' ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT,
                    *uplo == 'U' ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
                    *trans == 'N' ? CUBLAS_OP_N : CUBLAS_OP_T,
                    *diag == 'U' ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, *m, *n, alpha, device_a,
                    *lda, device_b, *ldb) ||
        cudaMemcpy(b, device_b, b_bytes, cudaMemcpyDeviceToHost))
        abort();
}
