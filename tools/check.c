/* `triblas check`: verifies each backend on this machine. */
#include "backends.h"
#include "bind.h"
#include "commands.h"
#include "process/message.h"
#include "routine.h"
#include "spelling.h"
#include "suites.h"

#include <stdlib.h>
#include <string.h>

static bool passes(void *library, const shape *s) {
    trial t = make_trial(s, NULL);
    char *result = memcpy(allocate_or_exit(t.b.bytes), t.b.data, (size_t)t.b.bytes);
    call c;
    bool is_bound = bind_call(&c, library, &t);
    if (is_bound)
        c.make(&c, result);
    bool passed = is_bound && is_right(&t, result, &c.integers);
    unbind_call(&c);
    free(result);
    free_trial(&t);
    return passed;
}

static bool verify(void *library, const backend *b, int index, const char *device) {
    (void)index;
    shape_list list = {0};
    add_shapes(&list, "check");
    int wrong = 0;
    for (int i = 0; i < list.count; i++)
        if (!passes(library, &list.shapes[i])) {
            printf("%-7s WRONG: %s\n", b->name, name_of(&list.shapes[i]).text);
            wrong++;
        }
    printf("%-7s %s: %d of %d results are right on %s\n", b->name, wrong ? "FAILED" : "passed",
           list.count - wrong, list.count, device);
    free(list.shapes);
    return wrong == 0;
}

int check_backends(int argc, char **argv, const char *library) {
    bool is_named[BACKEND_COUNT] = {false};
    for (int i = 1; i < argc; i++) {
        int which = 0;
        while (which < BACKEND_COUNT && strcasecmp(argv[i], backends[which].name) != 0)
            which++;
        if (which == BACKEND_COUNT) {
            bool is_asked = strcmp(argv[i], "--help") == 0;
            if (!is_asked)
                tb_say("no backend is called \"%s\"", argv[i]);
            fputs("usage: triblas check [cpu|opencl|cuda|hip]...\n"
                  "Verifies every routine on the backends named, or on all that are available.\n",
                  is_asked ? stdout : stderr);
            return is_asked ? 0 : 2;
        }
        is_named[which] = true;
    }
    bool has_failed = false;
    for (int i = 0; i < BACKEND_COUNT; i++) {
        outcome result =
            argc == 1 || is_named[i] ? try_backend(library, &backends[i], -1, verify) : PASSED;
        has_failed |= result == FAILED || (result == MISSING && (is_named[i] || i == 0));
    }
    return has_failed;
}
