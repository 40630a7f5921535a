#include "compose.h"

#include <math.h>

static uint64_t state;

void restart_draws(void) {
    state = 2027;
}

int64_t below(int64_t limit) {
    return (int64_t)(next_uniform(&state) * (double)limit);
}

int64_t log_uniform(int64_t least, int64_t most) {
    return (int64_t)((double)least * pow((double)(most + 1) / (double)least, next_uniform(&state)));
}

shape *append(shape_list *list, shape s) {
    list->shapes = reallocarray(list->shapes, (size_t)list->count + 1, sizeof s);
    if (!list->shapes)
        abort();
    list->shapes[list->count] = s;
    return &list->shapes[list->count++];
}

shape *add(shape_list *list, const char *group, routine r, triblas_type type, const char *flags,
           int64_t order, int64_t count) {
    shape s = {group, r, type, .order = order, .count = count, .batch = 1};
    if (flags)
        memcpy(s.flags, flags, sizeof s.flags);
    else
        memcpy(s.flags,
               (char[]){"LR"[below(2)], "LU"[below(2)], "NTC"[below(3)], "NU"[below(2)], 0},
               sizeof s.flags);
    s.routine = r == SYR2 && tb_is_complex(type) ? HER2 : r;
    return append(list, normalised(s));
}

void add_types(shape_list *list, const char *group, routine r, int64_t order, int64_t count,
               int draws) {
    for (int i = 0; i < 4 * draws; i++)
        add(list, group, r, (triblas_type)(i / draws), NULL, order, count);
}

void add_triangles(shape_list *list, shape s) {
    s.count = s.routine == POSV || s.routine == GESV ? 1 : s.order;
    s.batch = tb_max(s.batch, 1);
    for (int is_upper = 0; is_upper <= row_of(&s)->takes[UPLO]; is_upper++) {
        memcpy(s.flags, is_upper ? "LUNN" : "LLNN", sizeof s.flags);
        append(list, s);
    }
}

void add_squares(shape_list *list, const char *group, routine r, int64_t order) {
    FOR_EACH_TYPE (type)
        add_triangles(list, (shape){group, r, type, .order = order});
}

void add_doubles(shape_list *list, const char *group, routine r, int64_t order) {
    add_triangles(list, (shape){group, r, TRIBLAS_DOUBLE, .order = order});
}
