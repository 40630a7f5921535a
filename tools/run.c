/* `triblas run`: starts a program with the library preloaded. */
#include "commands.h"

#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* As for env and timeout. */
enum { OWN_FAILURE = 125, CANNOT_RUN = 126, NOT_FOUND = 127 };

static const struct option options[] = {{"backend", required_argument, NULL, 0},
                                        {"device", required_argument, NULL, 0},
                                        {"threads", required_argument, NULL, 0},
                                        {"method", required_argument, NULL, 0},
                                        {"log", required_argument, NULL, 0},
                                        {"strict", no_argument, NULL, 0},
                                        {"summary", no_argument, NULL, 's'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
static const char *const variables[] = {"TRIBLAS_BACKEND", "TRIBLAS_DEVICE", "TRIBLAS_NUM_THREADS",
                                        "TRIBLAS_METHOD",  "TRIBLAS_LOG",    "TRIBLAS_STRICT"};

static int usage(FILE *stream) {
    fputs("usage: triblas run [OPTION]... COMMAND [ARGUMENT]...\n"
          "Runs COMMAND with triblas preloaded.\n\n"
          "  --summary       at the end, tell which calls triblas caught\n"
          "  --backend NAME  auto, cpu, opencl, hip, cuda or host\n"
          "  --device N      the index of the GPU\n"
          "  --threads N     the most CPU threads to use\n"
          "  --method NAME   auto, inverse or substitution\n"
          "  --log NAME      summary or calls\n"
          "  --strict        abort instead of falling back from the named backend\n",
          stream);
    return stream == stdout ? 0 : OWN_FAILURE;
}

/* A sanitizer's runtime, if it is already there, has to stay first. */
static bool append_to(const char *variable, const char *entry) {
    const char *old = getenv(variable);
    char *joined;
    if (asprintf(&joined, "%s%s%s", old ? old : "", old && *old ? ":" : "", entry) < 0)
        return false;
    bool is_set = setenv(variable, joined, 1) == 0;
    free(joined);
    return is_set;
}

/* LD_PRELOAD splits at blanks, and LD_LIBRARY_PATH does not. */
static bool preload(const char *library) {
    if (strpbrk(library, ":;$")) {
        fprintf(stderr, "triblas: the dynamic linker cannot take this path: %s\n", library);
        return false;
    }
    if (!strchr(library, ' '))
        return append_to("LD_PRELOAD", library);
    return append_to("LD_PRELOAD", strrchr(library, '/') + 1) &&
           append_to("LD_LIBRARY_PATH", dirname(strdupa(library)));
}

static int become(char **command) {
    execvp(command[0], command);
    int error = errno;
    fprintf(stderr, "triblas: cannot run %s: %s\n", command[0], strerror(error));
    return error == ENOENT ? NOT_FOUND : CANNOT_RUN;
}

/* Returns the child's wait status. The terminal's signals reach it without our help. */
static int pass_signals_until_exit(pid_t child, const sigset_t *signals) {
    for (;;) {
        siginfo_t info;
        int status;
        int number = sigwaitinfo(signals, &info);
        if (number == SIGCHLD && waitpid(child, &status, WNOHANG) == child)
            return status;
        if (number > 0 && number != SIGCHLD && info.si_code <= 0)
            kill(child, number);
    }
}

static void print_summary(int log, int status) {
    char text[4096];
    bool is_empty = true;
    for (ssize_t count; (count = read(log, text, sizeof text)) > 0; is_empty = false)
        fwrite(text, 1, (size_t)count, stderr);
    if (is_empty && WIFSIGNALED(status))
        fputs("triblas: the program was killed before it could write a summary\n", stderr);
    else if (is_empty)
        fputs("triblas: nothing was caught: the program made no such call, has its BLAS linked "
              "statically, or left by _exit\n",
              stderr);
}

/* Every process of the program appends its summary to a file that only exists in memory. */
static int supervise(char **command) {
    char path[64];
    int log = memfd_create("triblas-log", MFD_CLOEXEC);
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), log);
    setenv("TRIBLAS_LOG_FILE", path, 1);
    setenv("TRIBLAS_LOG", "summary", 1);
    sigset_t signals;
    sigset_t callers;
    sigfillset(&signals);
    sigdelset(&signals, SIGTSTP);
    sigprocmask(SIG_BLOCK, &signals, &callers);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t child = log < 0 ? -1 : fork();
    if (child < 0) {
        perror("triblas: cannot start the program");
        return OWN_FAILURE;
    }
    if (child == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &callers, NULL);
        _exit(become(command));
    }
    int status = pass_signals_until_exit(child, &signals);
    if (!WIFEXITED(status) ||
        (WEXITSTATUS(status) != CANNOT_RUN && WEXITSTATUS(status) != NOT_FOUND))
        print_summary(log, status);
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    /* Dies of the same signal, but leaves the program's core dump alone. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(WTERMSIG(status), SIG_DFL);
    sigdelset(&signals, WTERMSIG(status));
    sigprocmask(SIG_SETMASK, &signals, NULL);
    raise(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}

int run_program(int argc, char **argv, const char *library) {
    bool has_summary = false;
    for (int option, index; (option = getopt_long(argc, argv, "+h", options, &index)) != -1;) {
        if (option == '?' || option == 'h')
            return usage(option == 'h' ? stdout : stderr);
        if (option == 's')
            has_summary = true;
        else
            setenv(variables[index], optarg ? optarg : "1", 1);
    }
    if (optind == argc)
        return usage(stderr);
    if (!preload(library))
        return OWN_FAILURE;
    return has_summary ? supervise(argv + optind) : become(argv + optind);
}
