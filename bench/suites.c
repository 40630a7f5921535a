#include "suites.h"

#include "spelling.h"
#include "suites/compose.h"

#include <fnmatch.h>
#include <string.h>

static const suite *const lists[] = {host_suites, device_suites, NULL};

bool add_shapes(shape_list *list, const char *word) {
    for (int i = 0; lists[i]; i++)
        for (const suite *each = lists[i]; each->name; each++)
            if (strcasecmp(word, each->name) == 0) {
                restart_draws();
                each->add(list);
                return true;
            }
    shape s;
    return parse_shape(word, &s) && append(list, s);
}

void keep_matching(shape_list *list, const char *pattern) {
    int kept = 0;
    for (int i = 0; i < list->count; i++)
        if (fnmatch(pattern, name_of(&list->shapes[i]).text, FNM_CASEFOLD | FNM_EXTMATCH) == 0)
            list->shapes[kept++] = list->shapes[i];
    list->count = kept;
}

void describe_suites(FILE *stream) {
    fprintf(
        stream,
        "A shape is ROUTINE:[FLAGS:]ORDER[xCOLUMNS[xBATCH]][:rows][:pad=N][:lu][:gp][:cold], as "
        "in\n"
        "dtrsm:RLTN:256x64 or zpotrf:LUNN:100. FLAGS are side, uplo, trans and diag; to an\n"
        "estimator, a transpose means the infinity norm. lu asks for true LU factors, gp for the\n"
        "kernel matrix of a Gaussian process, and cold for data that is in no cache of the host.\n"
        "A routine is s, d, c or z, and one of:\n");
    for (routine r = 0; r < ROUTINE_COUNT; r++)
        fprintf(stream, "%s%s", r == 0 ? "  " : r == POTRF ? "\n  " : " ", routine_rows[r]->name);
    fprintf(stream, "\nThe suites:\n");
    for (int i = 0; lists[i]; i++)
        for (const suite *each = lists[i]; each->name; each++)
            fprintf(stream, "  %-19s %s\n", each->name, each->about);
}
