#include "architecture.h"

#include <fnmatch.h>
#include <hip/hip_runtime_api.h>
#include <string.h>

/* A generic target stands for these processors, as in LLVM's guide to its AMDGPU backend. */
static const char *pattern_of(const char *target) {
    static const char *const generic[][2] = {
        {"gfx9-generic", "gfx90[02469c]"},   {"gfx9-4-generic", "gfx9@(4[0-2]|50)"},
        {"gfx10-1-generic", "gfx101[0-3]"},  {"gfx10-3-generic", "gfx103[0-6]"},
        {"gfx11-generic", "gfx11[05][0-3]"}, {"gfx12-generic", "gfx120[01]"}};
    for (size_t i = 0; i < sizeof generic / sizeof *generic; i++)
        if (strcmp(target, generic[i][0]) == 0)
            return generic[i][1];
    return target;
}

/* Both are a processor and its features, as in gfx90a:xnack-. A target may leave features out. */
static bool suits(char *target, const char *device) {
    char processor[32];
    snprintf(processor, sizeof processor, "%.*s", (int)strcspn(device, ":"), device);
    bool is_match = fnmatch(pattern_of(strsep(&target, ":")), processor, FNM_EXTMATCH) == 0;
    while (is_match && target)
        is_match = strstr(device, strsep(&target, ":"));
    return is_match;
}

static bool any_suits(char *targets, const char *device) {
    while (targets)
        if (suits(strsep(&targets, ","), device))
            return true;
    return false;
}

gpu_family hip_family_of(int id, tb_report *report) {
    hipDeviceProp_t properties;
    if (report->status || hipGetDeviceProperties(&properties, id))
        tb_fail(report, TRIBLAS_DEVICE_ERROR, "HIP failed to name its device's architecture");
    else if (any_suits((char[]){MFMA_ARCHITECTURES}, properties.gcnArchName))
        return GPU_mfma_family;
    else if (!any_suits((char[]){AMD_ARCHITECTURES}, properties.gcnArchName))
        tb_fail(report, TRIBLAS_UNAVAILABLE,
                "the device is a %s, but the build has amd_architectures=%s",
                properties.gcnArchName, AMD_ARCHITECTURES);
    return GPU_fma_amd_family;
}
