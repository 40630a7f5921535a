#include "hardware.h"

#include "process/gpus.h"
#include "process/procfs.h"

#include <glob.h>

enum { DISPLAY_CONTROLLER = 0x03, ACCELERATOR = 0x12 };
enum { AMD = 0x1002, INTEL = 0x8086, NVIDIA = 0x10de };

static long read_number(const char *device, const char *name) {
    char text[32];
    tb_read_line(tb_open_file("%s/%s", device, name), text, sizeof text);
    return strtol(text, NULL, 16);
}

/* Servers and virtual machines have display controllers of other makes, which cannot compute. */
static bool suits(const char *device, tb_backend id) {
    long kind = read_number(device, "class") >> 16;
    long vendor = read_number(device, "vendor");
    return (kind == DISPLAY_CONTROLLER || kind == ACCELERATOR) &&
           ((vendor == NVIDIA && id != TB_HIP) || (vendor == AMD && id != TB_CUDA) ||
            (vendor == INTEL && id == TB_OPENCL));
}

/* A card without a driver has no device node, and a GPU on the processor's chip may be on no bus.
 */
bool has_gpu_for(tb_backend id) {
    glob_t devices;
    bool found = tb_may_have_gpu(id);
    if (glob("/sys/bus/pci/devices/*", GLOB_NOSORT, NULL, &devices) == 0)
        for (size_t i = 0; !found && i < devices.gl_pathc; i++)
            found = suits(devices.gl_pathv[i], id);
    globfree(&devices);
    return found;
}
