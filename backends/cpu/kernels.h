/* What kernels/all.c provides, once for each precision and instruction set. A kernel takes one
 * item of a problem in host memory, and runs on the calling thread. */
#ifndef CPU_KERNELS_H
#define CPU_KERNELS_H

#include "baton.h"
#include "engine.h"
#include "scratch.h"
#include "tb_module.h"

enum {
    CPU_LEAF = 256,               /* the largest order of a triangular kernel */
    CPU_LONG_LEAF = 512,          /* and of a substitution that reads its triangle by rows */
    CPU_DEPTH = 256,              /* the most that an update packs of its depth at once */
    CPU_TINY = 4,                 /* the largest order of the tiny kernels */
    CPU_SCALAR_ORDER = 8,         /* the largest that is factored in scalars, with no scratch */
    CPU_LANE_ORDER = 32,          /* the largest that is factored with an item in each lane */
    CPU_LONE_ORDER = 200,         /* up to here nothing goes in a sweep */
    CPU_ROW_BYTES = 320,          /* scratch that such a kernel needs for each row */
    CPU_FACTORED_ROW_BYTES = 384, /* and one that solves with two triangles */
    CPU_LITTLE_WORK = 1 << 20,    /* in products */
    CPU_BLOCK = 64,               /* the largest inverted block */
    CPU_NARROW_COLUMNS = 16,      /* what a narrow kernel takes in one pass over A */
    CPU_RANK2_GROUP = 4,          /* columns that rank2 takes together */
    CPU_CACHED_ORDER = 64, /* up to here a triangle stays in the cache, whatever its strides */
    CPU_STACK_BYTES = 128 * CPU_ROW_BYTES,
    CPU_CHUNK_COLUMNS = 8,
    CPU_THIN_COLUMNS = 20, /* the most that LU factors where they are */
    CPU_TALL = 8,          /* past so many rows for each column, an LU is all panel */
    CPU_HEAP_BYTES = 3 << 20
};

/* The size of a core's L2 cache. */
extern int64_t cpu_cache_bytes __attribute__((visibility("hidden")));

/* An update's a is packed in groups of rows, which take so many bytes for each column. */
typedef struct {
    int64_t rows, bytes;
} cpu_packing;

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

/* The vectors in a chunk of a factorisation, which has whole blocks of columns. The odd one keeps
 * chunks off each other's cache sets. */
TB_INLINE int64_t cpu_chunk_vectors(const tb_matrix *b, int64_t lanes, int64_t parts) {
    int64_t unit = b->rows == b->cols ? lanes : CPU_CHUNK_COLUMNS;
    return ((b->cols + unit - 1) & -unit) * parts + 1;
}

/* In these the chain from pivot to pivot takes as long as the rest, so packing would not pay. */
TB_INLINE bool cpu_is_scalar_lu(const tb_matrix *m, bool is_complex) {
    if (m->rows == m->cols)
        return m->rows <= CPU_SCALAR_ORDER;
    return m->rows == 1 || m->rows * m->cols * (tb_min(m->rows, m->cols) + 2) <= 250 >> is_complex;
}

/* Whether it is factored where it is: for having few columns, or too many rows to pack. */
TB_INLINE bool cpu_is_thin_lu(const tb_matrix *m) {
    if (m->cols == 1 || (m->cols <= CPU_CHUNK_COLUMNS && m->rows > 1 << 13))
        return true;
    return m->row_stride == 1 && m->cols <= CPU_THIN_COLUMNS && m->rows > m->cols &&
           (m->cols <= 6 || m->rows >= m->cols * m->cols / 2);
}

/* Of a solve with factors, or a system: whether it goes a column at a time. */
TB_INLINE bool cpu_goes_by_columns(const tb_problem *p) {
    bool is_short_pair = p->b.cols == 2 && p->b.rows <= CPU_SCALAR_ORDER && !tb_is_complex(p->type);
    return p->b.row_stride == 1 && p->method != TB_INVERSE && (p->b.cols == 1 || is_short_pair);
}

/* A row that may be the pivot's. size has the bits of its element's size. */
typedef struct {
    _Alignas(64) _Atomic int64_t turn;
    int64_t size, row;
    _Alignas(64) char elements[CPU_LEAF * sizeof(double[2])];
} cpu_offer;

/* Of an LU: a copy of the top rows, and some rows of its own. */
typedef struct {
    const tb_problem *p;
    int64_t top;
    tb_range rows;
    cpu_scratch memory;
} cpu_tier;

/* That one gives the results of the top rows. */
TB_INLINE bool cpu_is_first_tier(const cpu_tier *t) {
    return t->rows.first == t->top;
}

typedef void cpu_kernel(const tb_problem *p, cpu_scratch scratch);

typedef struct {
    /* Vectors run across the columns of b. */
    cpu_kernel *substitute, *substitute_tiny, *solve_by_inverses, *multiply, *invert, *update;
    /* This takes each product straight from b, as all of LU's kernels do. */
    cpu_kernel *update_for_lu;
    /* For updates that share an a, packed once. Each call takes some rows, from the start of a
     * group, and packed is the place of that group. For a lower b they may start above row 0. */
    cpu_packing (*packing_of)(const tb_problem *p);
    void (*pack_shared)(const tb_problem *p, tb_range rows, void *packed);
    void (*update_from_shared)(const tb_problem *p, tb_range rows, const void *packed,
                               bool is_for_lu, cpu_scratch scratch);
    void (*conjugate)(const tb_matrix *lower);
    /* Vectors run along the lines of a: for a few columns. */
    cpu_kernel *substitute_narrow, *update_narrow;
    cpu_kernel *cholesky, *lu, *gram, *rank2, *find_zero, *column_sums;
    void (*cholesky_leg)(cpu_baton *baton, int64_t leg), (*lu_leg)(cpu_baton *baton, int64_t leg);
    /* Takes the pivot of column j − 1, and makes an offer for column j. The first turn packs the
     * tier, and the one after the last column unpacks it. */
    void (*take_turn)(const cpu_tier *t, int64_t j, const cpu_offer *pivot, cpu_offer *offer);
    /* Small problems that are not primitives, in one go. */
    cpu_kernel *solve_factored, *solve_factored_tiny, *solve_factored_columns, *solve_system;
    cpu_kernel *invert_tiny, *checked_invert, *cholesky_invert, *lu_invert;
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
