/* Prints the family for each AMD device that is named, or none. */
#include "architecture.h"

#include <hip/hip_runtime_api.h>

static char **devices;

int hipGetDeviceProperties(hipDeviceProp_t *properties, int id) {
    properties->gcnArchName = devices[id];
    return 0;
}

int main(int argc, char **argv) {
    devices = argv;
    for (int id = 1; id < argc; id++) {
        tb_report report = {0};
        gpu_family family = hip_family_of(id, &report);
        puts(report.status ? "none" : gpu_family_name(family));
    }
    return 0;
}
