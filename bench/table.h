/* Prints timings: triblas beside the fastest peer of each shape. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "suites.h"

enum { MOST_CONTENDERS = 32 };

typedef struct {
    double flops, bytes;
    double seconds[MOST_CONTENDERS]; /* 0 where a contender lacks the routine */
    bool is_wrong[MOST_CONTENDERS];
} timing;

/* The first own_count names are ways to run triblas, and each gets a ratio. The rest are peers. */
typedef struct {
    const char *names[MOST_CONTENDERS];
    int count, own_count;
    bool as_csv, worst_first;
} table;

/* Returns the number of wrong results from triblas. */
int print_table(const table *t, const shape_list *list, const timing *timings);

#endif
