/* Runs the threads of a GPU's groups in turn, on one CPU thread. */
#ifndef EMULATOR_GROUP_H
#define EMULATOR_GROUP_H

#include <stdbool.h>

enum { WARP = 32, WAVEFRONT = 64 };

typedef struct {
    unsigned x;
} coordinate;

extern coordinate threadIdx, blockIdx;

/* shared is all the shared memory of the kernel that body calls. */
typedef struct {
    unsigned groups;
    int threads, lanes;
    void (*body)(void);
    char *shared, *shared_end;
} grid;

void run_grid(grid launch);

void wait_for_group(void);

/* Groups run one after another, but for a pair that wait for each other. These take turns. */
void wait_for_partner(void);

/* What one lane shows to the rest of its warp. */
typedef struct {
    double values[3];
} offer;

/* Returns the offers of all the warp's lanes. */
const offer *exchange_in_warp(offer mine);

/* The copy's destination holds NaN until it is awaited. Past source_bytes it gets zeros. */
void queue_copy(void *to, const void *source, int bytes, int source_bytes);
void end_batch_of_copies(void);
void await_copies(int pending_batches);

#endif
