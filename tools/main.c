/* The `triblas` command. */
#include "commands.h"
#include "host_bench.h"
#include "process/message.h"

#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv, const char *library);
    const char *about;
} commands[] = {
    {"run", run_program, "run a program with triblas preloaded"},
    {"info", show_info, "list the backends and their devices"},
    {"check", check_backends, "verify every backend that runs on this machine"},
    {"bench", run_host_bench, "time triblas beside this machine's BLAS"},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static int usage(FILE *stream) {
    fprintf(stream, "usage: triblas COMMAND [ARGUMENT]...\n\n");
    for (int i = 0; i < COMMAND_COUNT; i++)
        fprintf(stream, "  %-6s %s\n", commands[i].name, commands[i].about);
    fprintf(stream, "\nSee `triblas COMMAND --help` and `triblas --version`.\n");
    return stream == stdout ? 0 : 2;
}

/* Beside this program in the build tree, and in the library directory once installed. The command
 * is not linked to the library, which would then stand in for the peers of a benchmark. */
static bool find_library(char *path) {
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return false;
    const char *directory = dirname(self);
    const char *const places[] = {".", LIBDIR_FROM_BINDIR};
    for (int i = 0; i < 2; i++) {
        char candidate[2 * PATH_MAX];
        snprintf(candidate, sizeof candidate, "%s/%s/libtriblas.so.0", directory, places[i]);
        if (realpath(candidate, path))
            return true;
    }
    return false;
}

int main(int argc, char **argv) {
    const char *word = argc > 1 ? argv[1] : "";
    if (strcasecmp(word, "--help") == 0 || strcasecmp(word, "-h") == 0 ||
        strcasecmp(word, "help") == 0)
        return usage(stdout);
    if (strcasecmp(word, "--version") == 0)
        return puts("triblas " TB_VERSION) < 0;
    for (int i = 0; i < COMMAND_COUNT; i++) {
        char library[PATH_MAX];
        if (strcasecmp(word, commands[i].name) != 0)
            continue;
        argv[1] = "triblas"; /* getopt starts its messages with this */
        if (argc > 2 && strcmp(argv[2], "-h") == 0)
            argv[2] = "--help";
        if (find_library(library))
            return commands[i].run(argc - 1, argv + 1, library);
        tb_say("libtriblas.so.0 is neither beside this program nor in %s", LIBDIR_FROM_BINDIR);
        return 1;
    }
    if (argc > 1)
        tb_say("no command is called \"%s\"", word);
    else
        tb_say("a command is needed");
    return usage(stderr);
}
