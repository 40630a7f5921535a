/* The native API on CUDA memory: a solve, captured in a graph. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <triblas_cuda.h>

int main(void) {
    double data[] = {2, 1, 0, 4, /* b: */ 2, 9};

    double *a;
    cudaStream_t stream;
    if (cudaStreamCreate(&stream) || cudaMalloc((void **)&a, sizeof data) ||
        cudaMemcpy(a, data, sizeof data, cudaMemcpyHostToDevice)) {
        fprintf(stderr, "no CUDA device\n");
        return 1;
    }
    triblas_handle *handle;
    if (triblas_cuda_create(&handle, stream) || triblas_warm_up(handle, TRIBLAS_DOUBLE) ||
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) ||
        triblas_trsm(handle, TRIBLAS_DOUBLE, TRIBLAS_COL_MAJOR, TRIBLAS_LEFT, TRIBLAS_LOWER,
                     TRIBLAS_NO_TRANS, TRIBLAS_NON_UNIT, 2, 1, triblas_value(1, 0),
                     triblas_single(a, 2), triblas_single(a + 4, 2), 1)) {
        fprintf(stderr, "%s\n", triblas_last_error());
        return 1;
    }
    cudaGraph_t graph;
    cudaGraphExec_t solve;
    if (cudaStreamEndCapture(stream, &graph) || cudaGraphInstantiateWithFlags(&solve, graph, 0) ||
        cudaGraphLaunch(solve, stream) || cudaMemcpy(data, a, sizeof data, cudaMemcpyDeviceToHost))
        return 1;
    printf("x = %g %g\n", data[4], data[5]);
    triblas_destroy(handle);
    return cudaGraphExecDestroy(solve) || cudaGraphDestroy(graph) || cudaFree(a);
}
