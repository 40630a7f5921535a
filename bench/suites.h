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
void describe_suites(FILE *stream);

#endif
