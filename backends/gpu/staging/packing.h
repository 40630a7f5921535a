/* Copies a slice's operands between the caller's memory and pinned memory, on the pool. */
#ifndef GPU_PACKING_H
#define GPU_PACKING_H

#include "tb_module.h"

/* Lines are packed to a multiple of this many elements. */
enum { GPU_LINE_ALIGNMENT = 16 };

/* Where a matrix's packed copy lies in a buffer, and what one item of it takes there at most. */
tb_matrix gpu_packed(const tb_matrix *m, const void *buffer, int64_t offset);
int64_t gpu_packed_bytes(const tb_matrix *m, triblas_type type);

/* The copying of one operand of a problem, in all its items. */
typedef struct {
    const tb_problem *problem;
    const tb_matrix *operand;
    tb_matrix packed;
    bool is_unpacking;
} gpu_transfer;

enum { GPU_MOST_TRANSFERS = 4 };

void gpu_run_transfers(const tb_config *config, int threads, int count,
                       const gpu_transfer transfers[]);

/* Packed pivots have 64 bits, and their items lie end to end. */
tb_pivots gpu_packed_pivots(const tb_pivots *pivots, const void *buffer, int64_t offset);
void gpu_pack_pivots(int64_t *packed, const tb_problem *p);
void gpu_unpack_pivots(const tb_problem *p, const int64_t *packed);

#endif
