/* `triblas run`: starts a program with the library preloaded. */
#include "commands.h"
#include "process/environment.h"
#include "process/message.h"
#include "process/settings.h"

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

static const char *const log_names[] = {"off", "summary", "calls", NULL};

/* The options that set a variable. One that has no names takes a whole number. */
static const struct {
    const char *option, *variable;
    const char *const *names;
    int least;
    const char *about;
} settings[] = {
    {"backend", "TRIBLAS_BACKEND", tb_backend_names, 0, "auto, cpu, opencl, hip, cuda or host"},
    {"device", "TRIBLAS_DEVICE", NULL, 0, "the index of a GPU, from 0"},
    {"threads", "TRIBLAS_NUM_THREADS", NULL, 1, "the most CPU threads to use, from 1"},
    {"method", "TRIBLAS_METHOD", tb_method_names, 0, "auto, inverse or substitution"},
    {"log", "TRIBLAS_LOG", log_names, 0, "off, summary or calls"},
};

enum {
    SETTING_COUNT = sizeof settings / sizeof *settings,
    STRICT = 'S',
    SUMMARY = 's',
    HELP = 'h'
};

static int usage(FILE *stream) {
    fputs("usage: triblas run [OPTION]... COMMAND [ARGUMENT]...\n"
          "Runs COMMAND with triblas preloaded.\n\n"
          "  --summary       at the end, tell which calls triblas caught\n",
          stream);
    for (int i = 0; i < SETTING_COUNT; i++) {
        char form[32];
        snprintf(form, sizeof form, "--%s %s", settings[i].option,
                 settings[i].names ? "NAME" : "N");
        fprintf(stream, "  %-15s %s\n", form, settings[i].about);
    }
    fputs("  --strict        abort instead of falling back from the named backend\n", stream);
    return stream == stdout ? 0 : OWN_FAILURE;
}

/* The library would only warn of a bad value, and run on without it. */
static bool set(int which, const char *value) {
    const char *rest = "";
    bool is_valid = settings[which].names ? tb_find_name(value, settings[which].names) >= 0
                                          : tb_leading_count(value, &rest) >= settings[which].least;
    if (is_valid && !*tb_skip_blanks(rest))
        return setenv(settings[which].variable, value, 1) == 0;
    tb_say("--%s takes %s; not \"%s\"", settings[which].option, settings[which].about, value);
    return false;
}

static bool has_named_backend(void) {
    const char *name = tb_value_of("TRIBLAS_BACKEND");
    return name && tb_find_name(name, tb_backend_names) > TB_AUTO;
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
        tb_say("the dynamic linker cannot take this path: %s", library);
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
    tb_say("cannot run %s: %s", command[0], strerror(error));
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
    struct option options[SETTING_COUNT + 4] = {
        [SETTING_COUNT] = {"strict", no_argument, NULL, STRICT},
        {"summary", no_argument, NULL, SUMMARY},
        {"help", no_argument, NULL, HELP}};
    for (int i = 0; i < SETTING_COUNT; i++)
        options[i] = (struct option){settings[i].option, required_argument, NULL, i};
    bool has_summary = false;
    bool has_other_log = false;
    bool is_strict = false;
    for (int option; (option = getopt_long(argc, argv, "+h", options, NULL)) != -1;) {
        if (option == '?' || option == HELP)
            return usage(option == HELP ? stdout : stderr);
        if (option < SETTING_COUNT && !set(option, optarg))
            return OWN_FAILURE;
        if (option < SETTING_COUNT && settings[option].names == log_names)
            has_other_log = tb_find_name(optarg, log_names) != TB_LOG_SUMMARY;
        has_summary |= option == SUMMARY;
        is_strict |= option == STRICT;
    }
    if (optind == argc) {
        tb_say("run needs a program");
        return usage(stderr);
    }
    if (has_summary && has_other_log) {
        tb_say("--summary is a log itself: use it or --log, not both");
        return OWN_FAILURE;
    }
    if (is_strict && !has_named_backend()) {
        tb_say("--strict needs a backend other than auto, from --backend or TRIBLAS_BACKEND");
        return OWN_FAILURE;
    }
    if (is_strict)
        setenv("TRIBLAS_STRICT", "1", 1);
    if (!preload(library))
        return OWN_FAILURE;
    return has_summary ? supervise(argv + optind) : become(argv + optind);
}
