#include "family.h"

#define FIELD(name, value) .name = (value),
#define TUNING(name, parts, bytes)                                                                 \
    { GPU_TUNINGS(FIELD, GPU_COLUMN_OF(name), parts, bytes) }
#define ROW(name)                                                                                  \
    {#name,                                                                                        \
     GPU_CAPABILITIES_OF(name),                                                                    \
     {TUNING(name, 1, 4), TUNING(name, 1, 8), TUNING(name, 2, 8), TUNING(name, 2, 16)}},

static const struct {
    const char *name;
    int capabilities;
    gpu_tuning tunings[TRIBLAS_COMPLEX_DOUBLE + 1];
    // NOLINTNEXTLINE(bugprone-branch-clone,misc-redundant-expression): sizes may happen to be equal
} families[] = {GPU_FAMILIES(ROW)};

const char *gpu_family_name(gpu_family family) {
    return families[family].name;
}

bool gpu_can(gpu_family family, int capability) {
    return families[family].capabilities & capability;
}

const gpu_tuning *gpu_tuning_of(gpu_family family, triblas_type type) {
    return &families[family].tunings[type];
}

/* Only 9.0 and 10.0 have both the instruction and fast FP64. */
gpu_family gpu_nvidia_family(int major, int minor, bool is_opencl) {
    if ((major == 9 || major == 10) && minor == 0)
        return is_opencl ? GPU_sm90_opencl_family : GPU_sm90_family;
    return major >= 7 ? GPU_fma_nvidia_family : GPU_fma_plain_family;
}
