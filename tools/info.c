/* `triblas info`: the backends and their devices. */
#include "backends.h"
#include "commands.h"
#include "process/message.h"

#include <stdio.h>
#include <string.h>

static bool print_device(void *library, const backend *b, int index, const char *device) {
    (void)library;
    if (b == backends)
        printf("%-7s %s\n", b->name, device);
    else
        printf("%-7s device %d: %s\n", b->name, index, device);
    return true;
}

int show_info(int argc, char **argv, const char *library) {
    if (argc > 1) {
        bool is_asked = strcmp(argv[1], "--help") == 0;
        if (!is_asked)
            tb_say("info takes no arguments");
        fputs("usage: triblas info\nLists the backends and their devices.\n",
              is_asked ? stdout : stderr);
        return is_asked ? 0 : 2;
    }
    printf("triblas %s, %s\n", TB_VERSION, library);
    for (const backend *b = backends; b < backends + BACKEND_COUNT; b++) {
        int index = 0;
        while (try_backend(library, b, index, print_device) == PASSED && b != backends)
            index++;
    }
    return 0;
}
