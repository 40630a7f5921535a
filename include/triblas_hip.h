/* triblas on data in HIP device memory. */
#ifndef TRIBLAS_HIP_H
#define TRIBLAS_HIP_H

#include "triblas.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Calls on the handle go to this stream: a hipStream_t of the current device. */
TRIBLAS_API triblas_status triblas_hip_create(triblas_handle **handle, void *stream);

#ifdef __cplusplus
}
#endif
#endif
