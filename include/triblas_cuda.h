/* triblas on data in CUDA device memory. */
#ifndef TRIBLAS_CUDA_H
#define TRIBLAS_CUDA_H

#include "triblas.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Calls on the handle go to this stream: a cudaStream_t or CUstream of the current context. */
TRIBLAS_API triblas_status triblas_cuda_create(triblas_handle **handle, void *stream);

#ifdef __cplusplus
}
#endif
#endif
