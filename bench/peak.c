/* The ceilings of one core: its double-precision FMA rate, and how fast it reads memory. Or,
 * given a BLAS, the rate of its dgemm on all its threads. usage: peak [BLAS [ORDER]...] */
#include "trial.h"

#include <dlfcn.h>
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

static void time_dgemm(void (*dgemm)(), int order) {
    int64_t elements = (int64_t)order * order;
    double *a = allocate_or_exit(3 * elements * (int64_t)sizeof *a);
    uint64_t state = 1;
    for (int64_t i = 0; i < 3 * elements; i++)
        a[i] = next_uniform(&state) - 0.5;
    double one = 1;
    double best = INFINITY;
    double spent = 0;
    for (int run = 0; run < 2 || spent < 0.3; run++) {
        double start = tb_seconds();
        dgemm("N", "N", &order, &order, &order, &one, a, &order, a + elements, &order, &one,
              a + 2 * elements, &order, (size_t)1, (size_t)1);
        double seconds = tb_seconds() - start;
        best = fmin(best, seconds);
        spent += seconds;
    }
    printf("dgemm of order %d: %.1f GFLOP/s\n", order, 2e-9 * order * (double)elements / best);
    free(a);
}

static int time_blas(const char *path, char **orders) {
    void *library = dlopen(path, RTLD_NOW);
    void *dgemm = library ? dlsym(library, "dgemm_") : NULL;
    if (!dgemm) {
        fprintf(stderr, "peak: %s\n", dlerror());
        return 1;
    }
    for (; *orders; orders++)
        time_dgemm((void (*)())dgemm, (int)tb_max(strtol(*orders, NULL, 10), 1));
    return 0;
}

int main(int argc, char **argv) {
    if (argc > 1)
        return time_blas(argv[1], argv + 2);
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
