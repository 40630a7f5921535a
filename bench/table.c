#include "table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_right(const timing *row, int contender) {
    return row->error[contender] < 30;
}

/* The time of the fastest peer that was right, over our own; or 0. */
static double ratio(const table *t, const timing *row, int own) {
    double best = INFINITY;
    for (int peer = t->own_count; peer < t->count; peer++)
        if (row->seconds[peer] > 0 && is_right(row, peer))
            best = fmin(best, row->seconds[peer]);
    return row->seconds[own] > 0 && best < INFINITY ? best / row->seconds[own] : 0;
}

/* Names come from the user, so in CSV they are quoted. */
static void print_name(const table *t, const char *name, const char *unit) {
    if (!t->as_csv) {
        printf(" %*.*s%s", 13 - (int)strlen(unit), 13 - (int)strlen(unit), name, unit);
        return;
    }
    printf(",\"");
    for (; *name; name++)
        printf(*name == '"' ? "\"%c" : "%c", *name);
    printf("%s\"", unit);
}

static void print_number(const table *t, double value, const char *mark) {
    if (value > 0)
        printf(t->as_csv ? ",%.5g%s" : *mark ? " %7.5g%s" : " %13.5g%s", value, mark);
    else
        printf(t->as_csv ? ",%s" : " %13s", t->as_csv ? "" : "-");
}

static void print_header(const table *t) {
    printf(t->as_csv ? "group,%s" : "%-34s", "shape");
    for (int i = 0; i < t->count; i++)
        print_name(t, t->names[i], " us");
    print_name(t, "GFLOP/s", "");
    print_name(t, "GB/s", "");
    for (int i = 0; i < t->own_count; i++)
        print_name(t, t->names[i], " x");
    printf("\n");
}

static void print_row(const table *t, const shape *s, const timing *row) {
    char name[96];
    print_shape(s, name, sizeof name);
    if (t->as_csv)
        printf("\"%s\",", s->group);
    printf(t->as_csv ? "%s" : "%-34s", name);
    for (int i = 0; i < t->count; i++)
        print_number(t, 1e6 * row->seconds[i], is_right(row, i) ? "" : " WRONG");
    double per_nanosecond = row->seconds[0] > 0 ? 1e-9 / row->seconds[0] : 0;
    print_number(t, row->flops * per_nanosecond, "");
    print_number(t, row->bytes * per_nanosecond, "");
    for (int i = 0; i < t->own_count; i++)
        print_number(t, round(100 * ratio(t, row, i)) / 100, "");
    printf("\n");
}

static void print_mean(const table *t, const shape_list *list, const timing *timings,
                       const char *group, int own) {
    double logs = 0;
    double least = INFINITY;
    int count = 0;
    for (int i = 0; i < list->count; i++) {
        double r = ratio(t, &timings[i], own);
        if (r > 0 && strcmp(list->shapes[i].group, group) == 0) {
            logs += log(r);
            least = fmin(least, r);
            count++;
        }
    }
    if (count)
        fprintf(t->as_csv ? stderr : stdout,
                "%s: %s is %.2fx the best peer, %.2fx at worst (%d shapes)\n", group, t->names[own],
                exp(logs / count), least, count);
}

typedef struct {
    int index;
    double ratio;
} ranked;

static int by_ratio(const void *a, const void *b) {
    double difference = ((const ranked *)a)->ratio - ((const ranked *)b)->ratio;
    return (difference > 0) - (difference < 0);
}

int print_table(const table *t, const shape_list *list, const timing *timings) {
    ranked *order = allocate_or_exit(list->count * (int64_t)sizeof *order);
    for (int i = 0; i < list->count; i++)
        order[i] = (ranked){i, ratio(t, &timings[i], 0)};
    if (t->worst_first)
        qsort(order, (size_t)list->count, sizeof *order, by_ratio);
    print_header(t);
    int wrong = 0;
    for (int i = 0; i < list->count; i++) {
        print_row(t, &list->shapes[order[i].index], &timings[order[i].index]);
        for (int own = 0; own < t->own_count; own++)
            wrong += !is_right(&timings[i], own);
    }
    free(order);
    for (int i = 0; i < list->count; i++) {
        int first = 0;
        while (strcmp(list->shapes[first].group, list->shapes[i].group) != 0)
            first++;
        for (int own = 0; first == i && own < t->own_count; own++)
            print_mean(t, list, timings, list->shapes[i].group, own);
    }
    if (wrong)
        fprintf(stderr, "%d results of triblas were WRONG\n", wrong);
    return wrong;
}
