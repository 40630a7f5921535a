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

tb_kernels gpu_kernels_of(gpu_family family) {
    return gpu_can(family, GPU_MFMA)         ? TB_MFMA
           : gpu_can(family, GPU_TALL_MMA)   ? TB_SM90
           : gpu_can(family, GPU_ASYNC_COPY) ? TB_SM80
                                             : TB_FMA;
}

gpu_family gpu_lesser_family(gpu_family family) {
    static const gpu_family below[] = {[TB_FMA] = GPU_fma_plain_family,
                                       [TB_SM80] = GPU_fma_nvidia_family,
                                       [TB_SM90] = GPU_sm80_family,
                                       [TB_MFMA] = GPU_fma_amd_family};
    return below[gpu_kernels_of(family)];
}

bool gpu_is_within(gpu_family family, tb_kernels cap) {
    tb_kernels own = gpu_kernels_of(family);
    return cap == TB_BEST_KERNELS || own == cap || own == TB_FMA ||
           (own == TB_SM80 && cap == TB_SM90);
}

gpu_family gpu_image_family(gpu_family family, triblas_type type) {
    return family == GPU_mfma_family && !tb_is_double(type) ? GPU_fma_amd_family : family;
}

/* From 8.0 on all have FP64 mma, but it is fast only on these three. */
gpu_family gpu_nvidia_family(int major, int minor, bool is_opencl) {
    if ((major == 9 || major == 10) && minor == 0)
        return is_opencl ? GPU_sm90_opencl_family : GPU_sm90_family;
    if (major >= 8)
        return major == 8 && minor == 0 ? GPU_sm80_family : GPU_sm80_fma_family;
    return major == 7 ? GPU_fma_nvidia_family : GPU_fma_plain_family;
}
