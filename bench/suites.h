/* The lists of shapes that the benchmarks run. */
#ifndef BENCH_SUITES_H
#define BENCH_SUITES_H

#include "trial.h"

#include <stdio.h>

typedef struct {
    shape *shapes;
    int count;
} shape_list;

/* Adds the suite of that name, or the one shape that the word spells. False if it is neither. */
bool add_shapes(shape_list *list, const char *word);
/* Drops the shapes whose names do not match a shell pattern. */
void keep_matching(shape_list *list, const char *pattern);
void describe_suites(FILE *stream);

#endif
