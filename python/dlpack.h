/* The start of DLPack's DLManagedTensor, which a capsule named "dltensor" points to. */
#ifndef PYTHON_DLPACK_H
#define PYTHON_DLPACK_H

#include <stdint.h>

enum { DLPACK_COMPLEX = 5 };

typedef struct {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    const int64_t *shape;
    const int64_t *strides; /* in elements, or NULL if it is contiguous by rows */
    uint64_t byte_offset;
} dlpack_tensor;

#endif
