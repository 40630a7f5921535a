/* Prints how many threads of its own triblas used for a solve, or whether it borrowed the BLAS's.
 * usage: thread_user [SETTER COUNT [fork]], where SETTER
 * names a function that takes an int, to be called between a small call and the solve. */
#include "problem.h"

#include <dlfcn.h>
#include <glob.h>
#include <sched.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Waits until the other threads sleep, and returns how often they have gone to sleep. */
static long sleeps_of_others(void) {
    glob_t files;
    REQUIRE(glob("/proc/self/task/*/status", 0, NULL, &files) == 0);
    long total = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char text[4096] = "";
        if (strtol(files.gl_pathv[i] + strlen("/proc/self/task/"), NULL, 10) == getpid())
            continue;
        while (!strstr(text, "(sleeping)")) {
            FILE *file = fopen(files.gl_pathv[i], "r");
            REQUIRE(file && usleep(1000) == 0);
            text[fread(text, 1, sizeof text - 1, file)] = '\0';
            fclose(file);
        }
        const char *key = "\nvoluntary_ctxt_switches:";
        total += strtol(strstr(text, key) + strlen(key), NULL, 10);
    }
    return total;
}

int main(int argc, char **argv) {
    solve_with(dtrsm_, 2, 2);
    if (argc > 2)
        ((void (*)(int))dlsym(RTLD_DEFAULT, argv[1]))((int)strtol(argv[2], NULL, 10));
    if (argc > 3) {
        solve_with(dtrsm_, 600, 600);
        int status;
        if (fork() > 0)
            return wait(&status) < 0 || status;
        alarm(60);
    }
    long sleeps = sleeps_of_others();
    solve_with(dtrsm_, 600, 600);
    bool had_help = sleeps_of_others() > sleeps;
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
    return printf("threads %d cores %d borrowed %d\n", threads, CPU_COUNT(&cores),
                  had_help && threads == 1) < 0;
}
