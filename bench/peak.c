/* The ceilings of one core: its double-precision FMA rate, and how fast it reads memory. */
#include "trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef double vector __attribute__((vector_size(__BIGGEST_ALIGNMENT__), aligned(8)));

enum { LANES = sizeof(vector) / sizeof(double), CHAINS = 12, STEPS = 1 << 24, BYTES = 1 << 30 };

static volatile double opaque = 0.5;

static double fma_seconds(void) {
    vector sums[CHAINS];
    vector factor = opaque - (vector){0};
    for (int i = 0; i < CHAINS; i++)
        sums[i] = factor * (double)i;
    double start = tb_seconds();
    for (int step = 0; step < STEPS; step++)
#pragma GCC unroll 12
        for (int i = 0; i < CHAINS; i++)
            sums[i] = sums[i] * factor + factor;
    for (int i = 0; i < CHAINS; i++)
        opaque += 0 * sums[i][0];
    return tb_seconds() - start;
}

static double read_seconds(const vector *memory) {
    enum { STREAMS = 8, LENGTH = BYTES / sizeof(vector) / STREAMS };
    vector sum = {0};
    double start = tb_seconds();
    for (int64_t i = 0; i < LENGTH; i++)
        for (int64_t stream = 0; stream < STREAMS; stream++)
            sum += memory[stream * LENGTH + i];
    opaque += sum[0];
    return tb_seconds() - start;
}

int main(void) {
    vector *memory = memset(allocate_or_exit(BYTES), 1, BYTES);
    double computing = INFINITY;
    double reading = INFINITY;
    for (int run = 0; run < 5; run++) {
        computing = fmin(computing, fma_seconds());
        reading = fmin(reading, read_seconds(memory));
    }
    printf("one core: %.1f GFLOP/s of FMA, %.1f GB/s from memory\n",
           2e-9 * LANES * CHAINS * STEPS / computing, 1e-9 * BYTES / reading);
    free(memory);
    return 0;
}
