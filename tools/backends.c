#include "backends.h"

#include "bind.h"
#include "hardware.h"
#include "process/message.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROW(NAME, name, to_build, to_run) {TB_##NAME, #name, to_build, to_run},
const backend backends[BACKEND_COUNT] = {TB_BACKENDS(ROW)};

static outcome try_here(const char *path, const backend *b, int index, backend_job *job) {
    char number[16];
    snprintf(number, sizeof number, "%d", index);
    if (index >= 0)
        setenv("TRIBLAS_DEVICE", number, 1);
    setenv("TRIBLAS_BACKEND", b->name, 1);
    setenv("TRIBLAS_STRICT", "1", 1);
    void *library = dlopen(path, RTLD_NOW);
    if (!library) {
        tb_say("%s", dlerror());
        return FAILED;
    }
    triblas_handle *handle;
    if (!NATIVE(library, triblas_create)(&handle, b->name)) {
        bool passed = job(library, b, index, NATIVE(library, triblas_device_name)(handle));
        NATIVE(library, triblas_destroy)(handle);
        return passed ? PASSED : FAILED;
    }
    const char *cause = strchr(NATIVE(library, triblas_last_error)(), ' ') + 1;
    if (index <= 0 && strstr(cause, "/libtriblas-"))
        printf("%-7s missing: the module was not built. Install %s, and build again: with "
               "`pip install --force-reinstall`, or after `meson setup --reconfigure`.\n",
               b->name, b->to_build);
    else if (index <= 0 && b->id != TB_CPU && !has_gpu_for(b->id))
        printf("%-7s missing: %s. This machine shows no GPU for it.\n", b->name, cause);
    else if (index <= 0)
        printf("%-7s missing: %s. Install %s.\n", b->name, cause, b->to_run);
    return MISSING;
}

outcome try_backend(const char *path, const backend *b, int index, backend_job *job) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        exit((int)try_here(path, b, index, job));
    int status;
    if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status))
        return WEXITSTATUS(status) <= MISSING ? (outcome)WEXITSTATUS(status) : FAILED;
    printf("%-7s FAILED: its process died\n", b->name);
    return FAILED;
}
