#include "gpus.h"

#include "environment.h"
#include "linker.h"
#include "procfs.h"

#include <glob.h>
#include <unistd.h>

static bool exists(const char *pattern) {
    glob_t found;
    bool has_match = glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found) == 0;
    globfree(&found);
    return has_match;
}

static bool hides_all(const char *variable) {
    const char *list = getenv(variable);
    return list && (!*tb_skip_blanks(list) || *tb_skip_blanks(list) == '-');
}

static bool has_any(const char *text, const char *const *parts) {
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts;
}

static bool may_drive_gpu(const char *driver) {
    static const char *const for_cpus[] = {"pocl", "intelocl", "oclgrind", "alteracl", NULL};
    return *driver && !has_any(driver, for_cpus);
}

/* The OpenCL loader starts every driver that is listed, so the list is read first. Where variables
 * change that list, it is taken on trust. */
static bool has_opencl_gpu_driver(void) {
    if (tb_value_of("OCL_ICD_VENDORS") || tb_value_of("OCL_ICD_FILENAMES") ||
        tb_value_of("OPENCL_VENDOR_PATH"))
        return true;
    glob_t files;
    bool found = false;
    if (glob("/etc/OpenCL/vendors/*.icd", GLOB_NOSORT, NULL, &files) == 0)
        for (size_t i = 0; !found && i < files.gl_pathc; i++) {
            char driver[512];
            tb_read_line(tb_open_file("%s", files.gl_pathv[i]), driver, sizeof driver);
            found = may_drive_gpu(driver);
        }
    globfree(&files);
    return found;
}

/* Under WSL, every GPU is behind dxg. NVIDIA's node may be made only as its runtime starts. */
bool tb_may_have_gpu(tb_backend backend) {
    if (hides_all("CUDA_VISIBLE_DEVICES"))
        return false;
    bool has_nvidia = exists("{/dev/{nvidiactl,nvgpu,nvhost-gpu,dxg},/proc/driver/nvidia/gpus/*}");
    if (backend == TB_CUDA)
        return has_nvidia;
    if (hides_all("HIP_VISIBLE_DEVICES") || hides_all("ROCR_VISIBLE_DEVICES"))
        return false;
    if (backend == TB_HIP)
        return exists("/dev/{kfd,dxg}");
    return (has_nvidia || exists("/dev/{kfd,dri/renderD*,mali*,kgsl*}")) && has_opencl_gpu_driver();
}

static bool is_loaded(const char *const *names, int among_first) {
    for (tb_walk walk = {0}; tb_next_library(&walk) && walk.index < among_first;)
        if (has_any(walk.path, names))
            return true;
    return false;
}

static const char *const cuda_libraries[] = {"/libcuda.so", "/libcudart", "/libcublas", NULL};
static const char *const hip_libraries[] = {"/libamdhip64", NULL};

static bool has_started_cuda(void) {
    enum { NOT_INITIALIZED = 3 };
    int count;
    tb_function count_devices = tb_find_next(&(tb_walk){0}, "cuDeviceGetCount");
    return count_devices && ((int (*)(int *))count_devices)(&count) != NOT_INITIALIZED;
}

/* Any question to HIP would start it. A started one has its device open. */
static bool has_started_hip(void) {
    glob_t files;
    bool found = false;
    if (glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &files) == 0)
        for (size_t i = 0; !found && i < files.gl_pathc; i++) {
            char target[16] = "";
            found = readlink(files.gl_pathv[i], target, sizeof target - 1) > 0 &&
                    (strcmp(target, "/dev/kfd") == 0 || strcmp(target, "/dev/dxg") == 0);
        }
    globfree(&files);
    return found;
}

bool tb_has_dormant_runtime(void) {
    return (tb_may_have_gpu(TB_CUDA) && is_loaded(cuda_libraries, INT_MAX) &&
            !has_started_cuda()) ||
           (tb_may_have_gpu(TB_HIP) && is_loaded(hip_libraries, INT_MAX) && !has_started_hip());
}

/* Every driver exports this function. So does their loader, which opens them on its first call. */
static bool has_inherited_opencl(int inherited) {
    tb_walk walk = {0};
    for (tb_function found;
         (found = tb_find_next(&walk, "clGetExtensionFunctionAddress")) && walk.index < inherited;)
        if (!strstr(tb_library_at(found).path, "/libOpenCL"))
            return true;
    return false;
}

/* CUDA's driver refuses such a child by itself. */
bool tb_has_inherited_runtime(tb_backend backend) {
    int inherited = tb_inherited_libraries();
    if (backend == TB_HIP)
        return is_loaded(hip_libraries, inherited) && has_started_hip();
    return backend == TB_OPENCL && inherited > 0 && has_inherited_opencl(inherited);
}
