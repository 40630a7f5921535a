#include "architecture.h"

#include <hip/hip_runtime_api.h>
#include <string.h>

#ifdef __HIP_PLATFORM_AMD__

/* Both are a processor and its features, as in gfx90a:xnack-. A target may leave features out. */
static bool suits(char *target, const char *device) {
    const char *processor = strsep(&target, ":");
    size_t length = strcspn(device, ":");
    bool is_match = strlen(processor) == length && strncmp(processor, device, length) == 0;
    while (is_match && target)
        is_match = strstr(device, strsep(&target, ":"));
    return is_match;
}

void hip_check_architecture(int id, tb_report *report) {
    hipDeviceProp_t properties;
    if (hipGetDeviceProperties(&properties, id)) {
        tb_fail(report, TRIBLAS_DEVICE_ERROR, "HIP failed to name its device's architecture");
        return;
    }
    char targets[] = AMD_ARCHITECTURES;
    for (char *rest = targets; rest;)
        if (suits(strsep(&rest, ","), properties.gcnArchName))
            return;
    tb_fail(report, TRIBLAS_UNAVAILABLE,
            "the device is a %s, but the build has amd_architectures=%s", properties.gcnArchName,
            AMD_ARCHITECTURES);
}

#else

void hip_check_architecture(int id, tb_report *report) {
    (void)id;
    (void)report;
}

#endif
