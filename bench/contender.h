/* A library that works on device data, as the device benchmark sees it. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include "trial.h"

/* A runtime's memory and its one queue. Every function exits on an error. */
typedef struct {
    void *(*allocate)(int64_t bytes);
    void (*release)(void *buffer);
    void (*write)(void *buffer, const void *host, int64_t bytes);
    void (*read)(void *host, void *buffer, int64_t bytes);
    void (*copy)(void *to, void *from, int64_t bytes);
    void (*finish)(void);
    void *queue;
} device_runtime;

enum { MOST_COPIES = 16 };

/* A trial on the device. Each call of a run gets a copy of b. */
typedef struct {
    const trial *trial;
    void *a, *original_b, *b[MOST_COPIES], *integers;
    void *input; /* what those are copies of: original_b, unless the contender changes it */
    int copies;
    void *state; /* the contender's own */
} placed_trial;

typedef struct contender contender;
struct contender {
    const char *name;
    const device_runtime *runtime;
    void *handle;
    int64_t integer_width;
    /* Untimed set-up. False if the library lacks the routine. */
    bool (*begin)(const contender *self, placed_trial *p);
    void (*call)(const contender *self, const placed_trial *p, int copy);
    void (*end)(const contender *self, placed_trial *p);
};

/* Both start their runtime, and return NULL if it has no device. */
const device_runtime *cuda_runtime(void);
const device_runtime *opencl_runtime(void);

/* Each is false if its library is missing. */
bool open_nvidia_libraries(contender *c);
bool open_clblast(contender *c);

/* A factoriser, through cuSOLVER. */
void factorise_on_device(triblas_type type, int64_t order, void *a, int64_t lda);

#endif
