/* Shapes as users write them. */
#ifndef BENCH_SPELLING_H
#define BENCH_SPELLING_H

#include "shape.h"

/* Reads a shape such as dtrsm:LLNN:256x64, or dtrsm:RUTN:8x8x1000:rows:pad=3:lu. */
bool parse_shape(const char *text, shape *s);

typedef struct {
    char text[96];
} shape_name;

shape_name name_of(const shape *s);

#endif
