#include "table.h"

#include "process/message.h"
#include "routine.h"
#include "spelling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The time of the fastest peer that was right, over our own; or 0. */
static double ratio(const table *t, const timing *row, int own) {
    double best = INFINITY;
    for (int peer = t->own_count; peer < t->count; peer++)
        if (row->seconds[peer] > 0 && !row->is_wrong[peer])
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
    if (t->as_csv)
        printf("\"%s\",", s->group);
    printf(t->as_csv ? "%s" : "%-34s", name_of(s).text);
    for (int i = 0; i < t->count; i++)
        print_number(t, 1e6 * row->seconds[i], row->is_wrong[i] ? " WRONG" : "");
    double per_nanosecond = row->seconds[0] > 0 ? 1e-9 / row->seconds[0] : 0;
    print_number(t, row->flops * per_nanosecond, "");
    print_number(t, row->bytes * per_nanosecond, "");
    for (int i = 0; i < t->own_count; i++)
        print_number(t, round(100 * ratio(t, row, i)) / 100, "");
    printf("\n");
}

typedef struct {
    double logs, least;
    int count;
    const shape *worst;
} summary;

static void add_ratio(summary *s, const shape *of, double r) {
    s->logs += log(r);
    if (s->count++ == 0 || r < s->least) {
        s->least = r;
        s->worst = of;
    }
}

static void print_summary(const table *t, const char *indent, const char *label, int own,
                          const summary *s) {
    if (s->count)
        fprintf(t->as_csv ? stderr : stdout,
                "%s%s: %s is %.2fx the best peer, %.2fx at worst (%s, of %d shapes)\n", indent,
                label, t->names[own], exp(s->logs / s->count), s->least, name_of(s->worst).text,
                s->count);
}

/* The group's, and then each routine's if it has several. */
static void print_means(const table *t, const shape_list *list, const timing *timings,
                        const char *group, int own) {
    summary whole = {0};
    summary parts[ROUTINE_COUNT] = {0};
    for (int i = 0; i < list->count; i++) {
        const shape *s = &list->shapes[i];
        double r = ratio(t, &timings[i], own);
        if (r > 0 && strcmp(s->group, group) == 0) {
            add_ratio(&whole, s, r);
            add_ratio(&parts[s->routine], s, r);
        }
    }
    print_summary(t, "", group, own, &whole);
    for (routine r = 0; r < ROUTINE_COUNT; r++)
        if (parts[r].count < whole.count)
            print_summary(t, "  ", routine_rows[r]->name, own, &parts[r]);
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
            wrong += timings[i].is_wrong[own];
    }
    free(order);
    for (int i = 0; i < list->count; i++) {
        int first = 0;
        while (strcmp(list->shapes[first].group, list->shapes[i].group) != 0)
            first++;
        for (int own = 0; first == i && own < t->own_count; own++)
            print_means(t, list, timings, list->shapes[i].group, own);
    }
    if (wrong)
        tb_say("%d of its results were WRONG", wrong);
    return wrong;
}
