/* The kernels and their arguments, for the host and the device alike.
 *
 * Tile sizes depend on MMA (whether the device has FP64 m16n8k4), on ROOMY (MMA under CUDA's
 * driver, which has more shared memory to give), on PARTS (2 for complex) and on REAL_BYTES.
 * Without MMA they fit the 32 KiB of local memory that every OpenCL device has, and any work-group
 * limit from 32 up. */
#ifndef GPU_CATALOGUE_H
#define GPU_CATALOGUE_H

#define GPU_ELEMENT (PARTS * REAL_BYTES)

/* The order of an inverted diagonal block. */
#define GPU_BLOCK (!MMA ? 32 / PARTS : GPU_ELEMENT <= 8 ? 64 : 32)

/* Threads: one for each column, with at most 16 KiB of columns; and a warp for each 16 rows. */
#define GPU_TEAMS(order) ((order)*GPU_ELEMENT <= 128 ? 128 : 16384 / ((order)*GPU_ELEMENT))
#define GPU_SLIM (MMA ? 2 * GPU_BLOCK : 64)

/* Sides of the update's tiles. */
#define GPU_SMALL (MMA ? 64 / PARTS : 32)
#define GPU_LARGE (MMA ? 64 : 64 / PARTS)

/* The columns that a thread of rank2 takes. */
#define GPU_RANK2_COLS (MMA && GPU_ELEMENT == 8 ? 4 : 8 / PARTS)

/* update_huge is no faster than update_large on other sizes of element. */
#define GPU_HUGE_THREADS (ROOMY && GPU_ELEMENT == 8 ? 256 : 0)

/* What update_huge is launched with, and the bytes that it copies at once. */
enum { GPU_ROOMY_BYTES = 200 << 10, GPU_CHUNK_BYTES = 16 };

/* As many resident groups as leave registers enough. */
#define GPU_SOLVERS (PARTS * GPU_BLOCK > 64 ? 2 : 3)
#define GPU_STREAMERS (PARTS == 2 ? 4 : REAL_BYTES == 4 ? 5 : 6)

/* Each kernel's name, source file, threads, tile rows and tile columns; and how many groups should
 * fit on one multiprocessor, which caps the registers of a thread. A device lacks the kernels that
 * have no threads on it. */
// clang-format off
#define GPU_KERNELS(X)                                                                             \
    X(substitute_8,  substitute,  GPU_TEAMS(8),    8,           8,         4)                      \
    X(substitute_16, substitute,  GPU_TEAMS(16),   16,          16,        4)                      \
    X(substitute_32, substitute,  GPU_TEAMS(32),   32,          32,        4)                      \
    X(invert,        invert,      4 * GPU_BLOCK,   GPU_BLOCK,   GPU_BLOCK, 3)                      \
    X(adopt,         invert,      4 * GPU_BLOCK,   GPU_BLOCK,   GPU_BLOCK, 2)                      \
    X(solve_8,       solve,       GPU_SLIM,        GPU_BLOCK,   8,         2)                      \
    X(solve_16,      solve,       128,             GPU_BLOCK,   16,        2)                      \
    X(solve_32,      solve,       128,             GPU_BLOCK,   32,        GPU_SOLVERS)            \
    X(solve_64,      solve,       MMA ? 128 : 256, GPU_BLOCK,   64,        GPU_SOLVERS)            \
    X(sweep,         sweep,       MMA ? 128 : 0,   64,          64 / PARTS, 2)                     \
    X(multiply,      multiply,    128,             GPU_BLOCK,   16,        GPU_SOLVERS)            \
    X(update_small,  update,      128,             GPU_SMALL,   GPU_SMALL, 3)                      \
    X(update_large,  update,      MMA ? 128 : 256, 128 / PARTS, GPU_LARGE, 2)                      \
    X(update_huge,   update,      GPU_HUGE_THREADS, 128 / PARTS, 128,       1)                      \
    X(copy,          elementwise, 256,             1,           8 / PARTS, 4)                      \
    X(scale,         elementwise, 256,             1,           8 / PARTS, 4)                      \
    X(rank2,         elementwise, 256,             1,           GPU_RANK2_COLS, GPU_STREAMERS)          \
    X(find_special,  elementwise, 256,             1,           8 / PARTS, 4)                      \
    X(find_zero,     pivots,      128,             1,           1,         1)
// clang-format on

#define GPU_KERNEL_ID(name, source, threads, rows, cols, resident) GPU_##name,
typedef enum { GPU_KERNELS(GPU_KERNEL_ID) GPU_KERNEL_COUNT } gpu_kernel;

/* Every kernel takes these buffers, any of which may be NULL, and then a gpu_parameters. */
enum {
    GPU_A,
    GPU_B,
    GPU_C,
    GPU_A_ITEMS,
    GPU_B_ITEMS,
    GPU_C_ITEMS,
    GPU_WORK,     /* inverted blocks and their verdicts, or alpha */
    GPU_GATE,     /* a 64-bit word per item: if it is not zero, leave that item alone */
    GPU_COUNTERS, /* if given, the groups of a solve wait for each other through these */
    GPU_BUFFER_COUNT
};

enum {
    GPU_UNIT = 1,
    GPU_CONJUGATE = 2,
    GPU_LOWER = 4,      /* elementwise kernels keep to the lower triangle */
    GPU_PAD = 8,        /* copy fills the rest of b from the identity */
    GPU_FROM_HALF = 16, /* copy reads a in half precision */
    GPU_TO_HALF = 32,
    GPU_HERMITIAN = 64,
    GPU_NO_INVERSE = 128, /* the guard sends every block to substitution */
    GPU_REVERSED = 256    /* find_zero counts from the last pivot */
};

/* All fields are 64 bits wide, which every compiler lays out alike. */
typedef struct {
    long offset, down, across, item_stride;
} gpu_operand;

typedef struct {
    gpu_operand a, b, c;
    long rows, cols; /* of b */
    long depth;      /* the columns of a */
    long first_item, items, first_group, groups;
    long runs, run_length; /* of an elementwise kernel's threads, for each item */
    long flags;
    long position, block_size; /* position is within the first block */
    long supplied_position, supplied_size;
    long blocks;             /* for each item */
    long inverses, verdicts; /* where the first is in the work buffer, in bytes */
    long gate_offset, gate_stride;
    long alpha_offset;
    union {
        long bits[2];
#ifdef REAL_IN_KERNEL
        REAL_IN_KERNEL parts[2];
#endif
    } alpha;
} gpu_parameters;

/* Whether the threads of an elementwise kernel run down the columns of b. */
#define GPU_BY_COLUMNS(p) ((p).b.down == 1 || (p).b.down == -1 || (p).cols == 1)

#endif
