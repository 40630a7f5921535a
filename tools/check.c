/* `triblas check`: verifies each backend on this machine. */
#include "backends.h"
#include "blas.h"
#include "commands.h"
#include "suites.h"

#include <stdlib.h>
#include <string.h>

static bool is_right(void *library, const shape *s) {
    trial t = make_trial(s, NULL);
    char *result = memcpy(allocate_or_exit(t.b_bytes), t.b, (size_t)t.b_bytes);
    blas_call call;
    bool is_bound = bind_call(&call, library, &t);
    if (is_bound)
        make_call(&call, result);
    unbind_call(&call, library);
    bool passed = is_bound && trial_error(&t, result) < 30;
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
        if (!is_right(library, &list.shapes[i])) {
            char name[96];
            print_shape(&list.shapes[i], name, sizeof name);
            printf("%-7s WRONG: %s\n", b->name, name);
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
