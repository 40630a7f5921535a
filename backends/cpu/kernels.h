/* What kernels/all.c provides, once for each precision and instruction set. A kernel takes one
 * item of a problem in host memory, and runs on the calling thread. */
#ifndef CPU_KERNELS_H
#define CPU_KERNELS_H

#include "scratch.h"
#include "tb_module.h"

enum {
    CPU_LEAF = 256,          /* the largest order of a triangular kernel */
    CPU_TINY = 4,            /* the largest order of the tiny kernels */
    CPU_ROW_BYTES = 320,     /* scratch that such a kernel needs for each row */
    CPU_BLOCK = 64,          /* the largest inverted block */
    CPU_NARROW_COLUMNS = 16, /* what a narrow kernel takes in one pass over A */
    CPU_RANK2_GROUP = 4,     /* columns that rank2 takes together */
    CPU_CACHED_ORDER = 64,   /* up to here a triangle stays in the cache, whatever its strides */
    CPU_STACK_BYTES = 128 * CPU_ROW_BYTES,
    CPU_LU_LEAF_BYTES = 1 << 20, /* what the LU kernel may have to read again and again */
    CPU_HEAP_BYTES = 3 << 20
};

/* Block i is a size × size matrix in inverses. */
typedef struct {
    tb_blocks header;
    char *inverses;
    char *verdicts;
} cpu_blocks;

/* The leading dimension for a compact copy: an odd number of cache lines, once that matters. */
TB_INLINE int64_t cpu_copy_ld(int64_t order, int64_t element_size) {
    int64_t line = 64 / element_size;
    return order < 4 * line ? order : (tb_ceil_div(order, line) | 1) * line;
}

/* The scratch that LU packs its rows in. */
TB_INLINE int64_t cpu_lu_bytes(const tb_problem *p, int lanes, int panel_columns) {
    /* A tall tile is packed by its columns, and has no lanes to fill. */
    int64_t cols = p->b.cols > lanes ? panel_columns : p->b.rows > CPU_LEAF ? p->b.cols : lanes;
    return ((p->b.rows + lanes - 1) & -lanes) * cols * tb_element_size(p->type);
}

typedef void cpu_kernel(const tb_problem *p, cpu_scratch scratch);

typedef struct {
    /* Vectors run across the columns of b. */
    cpu_kernel *substitute, *substitute_tiny, *solve_by_inverses, *multiply, *invert, *update;
    /* Vectors run along the lines of a: for a few columns. */
    cpu_kernel *substitute_narrow, *update_narrow;
    cpu_kernel *cholesky, *lu, *gram, *rank2, *find_zero, *column_sums;
    /* Small problems that are not primitives, in one go. */
    cpu_kernel *solve_factored_tiny, *checked_invert, *cholesky_invert, *lu_invert;
    /* This alone takes a whole batch. */
    cpu_kernel *factor_across_items;
    /* Inverts and judges each diagonal block of a solve's triangle, or takes the caller's inverse.
     */
    void (*invert_blocks)(const tb_problem *solve, const tb_supplied *supplied,
                          const cpu_blocks *blocks, cpu_scratch scratch);
    bool (*is_finite)(const tb_matrix *m);
    int lanes;         /* columns of b in one vector */
    int panel_columns; /* columns of b in one register tile */
} cpu_kernels;

#endif
