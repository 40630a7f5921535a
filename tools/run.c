/* `triblas run`: starts a program with the library preloaded. */
#include "commands.h"
#include "process/environment.h"
#include "process/message.h"
#include "process/settings.h"
#include "program.h"
#include "summary.h"

#include <getopt.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    COMPARE = 'c',
    HELP = 'h'
};

static int usage(FILE *stream) {
    fputs("usage: triblas run [OPTION]... COMMAND [ARGUMENT]...\n"
          "Runs COMMAND with triblas preloaded.\n\n"
          "  --summary       at the end, print a table of the calls that triblas caught\n"
          "  --compare       run it twice, without triblas and with it, and print both times\n",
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

/* For a program that brings triblas along, by linking, by an inherited preload or from Python. */
static void leave_calls_to_host(void) {
    setenv("TRIBLAS_BACKEND", "host", 1);
    setenv("TRIBLAS_LOG", "off", 1);
}

/* Both runs read the same input, if that is a file. */
static ending run_without_triblas(char **command) {
    off_t start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    ending e = supervise(command, leave_calls_to_host);
    lseek(STDIN_FILENO, start, SEEK_SET);
    return e;
}

static bool has_succeeded(const ending *e) {
    return e->wait_status == 0 && !e->was_told_to_stop;
}

static int run_and_report(char **command, const char *library, bool has_summary, bool compares) {
    ending without = compares ? run_without_triblas(command) : (ending){0};
    if (!has_succeeded(&without)) {
        if (without.has_started)
            tb_say("nothing to compare: the program failed, or was stopped, without triblas");
        return end_like(&without);
    }
    const tb_tally *tally = has_summary ? start_summary() : NULL;
    if ((has_summary && !tally) || !preload(library))
        return OWN_FAILURE;
    if (!has_summary && !compares)
        return become(command);
    ending with = supervise(command, NULL);
    if (tally && (with.has_started || tb_count_rows(tally)))
        print_summary(tally, with.seconds);
    if (compares && has_succeeded(&with))
        tb_say("%.3f s without triblas, and %.3f s with it: %.2fx the speed", without.seconds,
               with.seconds, without.seconds / with.seconds);
    else if (compares)
        tb_say("the program took %.3f s without triblas, and failed, or was stopped, with it",
               without.seconds);
    return end_like(&with);
}

int run_program(int argc, char **argv, const char *library) {
    struct option options[SETTING_COUNT + 5] = {
        [SETTING_COUNT] = {"strict", no_argument, NULL, STRICT},
        {"summary", no_argument, NULL, SUMMARY},
        {"compare", no_argument, NULL, COMPARE},
        {"help", no_argument, NULL, HELP}};
    for (int i = 0; i < SETTING_COUNT; i++)
        options[i] = (struct option){settings[i].option, required_argument, NULL, i};
    bool has_summary = false;
    bool compares = false;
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
        compares |= option == COMPARE;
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
    return run_and_report(argv + optind, library, has_summary, compares);
}
