/* Feeds the settings parser seeded mutations of likely values. */
#include "problem.h"
#include "process/settings.h"

#include <string.h>
#include <unistd.h>

static unsigned below(unsigned limit) {
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (unsigned)(state >> 33) % limit;
}

#define ANY_OF(array) (array)[below(sizeof(array) / sizeof *(array))]

static char *random_entry(void) {
    static const char *const names[] = {"TRIBLAS_BACKEND=",
                                        "TRIBLAS_STRICT=",
                                        "TRIBLAS_DEVICE=",
                                        "TRIBLAS_NUM_THREADS=",
                                        "TRIBLAS_METHOD=",
                                        "TRIBLAS_DEVICE_MEMORY=",
                                        "TRIBLAS_DEVICE_MEMORY=",
                                        "TRIBLAS_LOG=",
                                        "TRIBLAS_LOG_FILE=",
                                        "TRIBLAS_ISA=",
                                        "TRIBLAS_GPU_KERNELS=",
                                        "TRIBLAS_",
                                        "triblas_log=",
                                        "OMP_NUM_THREADS=",
                                        "SLURM_LOCALID=",
                                        "SLURM_STEP_TASKS_PER_NODE=",
                                        "SLURM_NODEID=",
                                        "MPI_LOCALNRANKS=",
                                        ""};
    static const char *const pieces[] = {
        "cpu",        "CUDA", "calls", "1",    "0",
        "-",          ".",    "5",     "G",    "mib",
        " ",          "\n",   "=",     "%s%n", "99999999999999999999",
        "2147483647", "(x",   "),"};
    char text[6000];
    size_t length = (size_t)snprintf(text, sizeof text, "%s", ANY_OF(names));
    for (unsigned left = below(200) ? below(5) : 250; left > 0; left--)
        if (below(8))
            length += (size_t)snprintf(text + length, sizeof text - length, "%s", ANY_OF(pieces));
        else
            text[length++] = (char)(1 + below(255));
    return strndup(text, length);
}

int main(void) {
    for (int round = 0; round < 30000; round++) {
        char *environment[] = {random_entry(), random_entry(), random_entry(), NULL};
        environ = environment;
        tb_settings s = tb_parse_settings();
        environ = NULL;
        REQUIRE(s.backend < TB_BACKEND_COUNT && s.method <= TB_SUBSTITUTION &&
                s.log <= TB_LOG_CALLS);
        REQUIRE(s.threads >= 0 && s.threads <= 1024 && s.config.isa <= TB_AVX512);
        REQUIRE(s.config.gpu_kernels <= TB_MFMA);
        REQUIRE(s.config.device >= -1 && s.config.local_rank >= 0 && s.ranks.count >= 1);
        REQUIRE(s.config.device_memory == 0 || s.config.device_memory >= 4 << 20);
        for (int i = 0; i < 3; i++)
            free(environment[i]);
    }
    return puts("right") < 0;
}
