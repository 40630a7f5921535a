/* CUDA, cuBLAS and cuSOLVER all return 0 for success. The benchmarks stop at anything else. */
#ifndef BENCH_NVIDIA_STATUS_H
#define BENCH_NVIDIA_STATUS_H

#include <stdio.h>
#include <stdlib.h>

static inline void must(int status, const char *call) {
    if (status) {
        fprintf(stderr, "%s failed with status %d\n", call, status);
        exit(1);
    }
}

#define MUST(call) must((int)(call), #call)

#endif
