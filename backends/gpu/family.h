/* The host's view of kernels/families.h. */
#ifndef GPU_FAMILY_H
#define GPU_FAMILY_H

#include "kernels/families.h"
#include "tb_module.h"

#define GPU_FAMILY_ID(name) GPU_##name##_family,
typedef enum { GPU_FAMILIES(GPU_FAMILY_ID) GPU_FAMILY_COUNT } gpu_family;

/* The types, by the letters in the names of images. */
enum {
    GPU_TYPE_s = TRIBLAS_FLOAT,
    GPU_TYPE_d = TRIBLAS_DOUBLE,
    GPU_TYPE_c = TRIBLAS_COMPLEX_FLOAT,
    GPU_TYPE_z = TRIBLAS_COMPLEX_DOUBLE
};

#define GPU_TUNING_FIELD(name, value) int name;
typedef struct {
    GPU_TUNINGS(GPU_TUNING_FIELD, GPU_PLAIN, 1, 4)
} gpu_tuning;

const char *gpu_family_name(gpu_family family);
bool gpu_can(gpu_family family, int capability);
const gpu_tuning *gpu_tuning_of(gpu_family family, triblas_type type);

/* What users know a family as. */
tb_kernels gpu_kernels_of(gpu_family family);
/* The next less capable family that the same devices run. Each line ends in fma_plain. */
gpu_family gpu_lesser_family(gpu_family family);
/* Whether it is the family that cap names, or one of those below that. */
bool gpu_is_within(gpu_family family, tb_kernels cap);

/* The family whose build has this type's kernels. In single precision, mfma is fma_amd. */
gpu_family gpu_image_family(gpu_family family, triblas_type type);

/* By compute capability. OpenCL reaches less of the same device than CUDA's driver does. */
gpu_family gpu_nvidia_family(int major, int minor, bool is_opencl);

#endif
