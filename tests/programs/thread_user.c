/* Prints how many threads triblas used for a solve. usage: thread_user [SETTER COUNT], where SETTER
 * names a function that takes an int, to be called between a small call and the solve. */
#include "problem.h"

#include <dlfcn.h>
#include <glob.h>
#include <sched.h>
#include <string.h>

int main(int argc, char **argv) {
    solve_with(dtrsm_, 2, 2);
    if (argc > 2)
        ((void (*)(int))dlsym(RTLD_DEFAULT, argv[1]))((int)strtol(argv[2], NULL, 10));
    solve_with(dtrsm_, 600, 600);
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    glob_t names;
    REQUIRE(glob("/proc/self/task/*/comm", 0, NULL, &names) == 0);
    int threads = 1;
    for (size_t i = 0; i < names.gl_pathc; i++) {
        char name[32] = "";
        FILE *file = fopen(names.gl_pathv[i], "r");
        REQUIRE(file && fgets(name, sizeof name, file) && fclose(file) == 0);
        cpu_set_t its;
        sched_getaffinity((pid_t)strtol(names.gl_pathv[i] + strlen("/proc/self/task/"), NULL, 10),
                          sizeof its, &its);
        if (strcmp(name, "triblas\n") == 0) {
            threads++;
            CPU_OR(&cores, &cores, &its);
        }
    }
    return printf("threads %d cores %d\n", threads, CPU_COUNT(&cores)) < 0;
}
