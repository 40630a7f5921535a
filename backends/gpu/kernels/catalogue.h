/* The kernels and their arguments, for the host and the device alike. Whoever reads the table
 * defines CAN and TUNED for a family of families.h, and PARTS and REAL_BYTES for a type. */
#ifndef GPU_CATALOGUE_H
#define GPU_CATALOGUE_H

#define GPU_ELEMENT (PARTS * REAL_BYTES)
#define GPU_BLOCK TUNED(block)

/* A thread for each column, with at most 16 KiB of columns. */
#define GPU_TEAMS(order) ((order)*GPU_ELEMENT <= 128 ? 128 : 16384 / ((order)*GPU_ELEMENT))

/* update_huge is no faster than update_large on other sizes of element. */
#define GPU_HAS_HUGE (CAN(LARGE_SHARED) && CAN(ASYNC_COPY) && GPU_ELEMENT == 8)

/* What the huge updates and update_wide are launched with, and the bytes in a chunk. */
enum { GPU_LARGE_SHARED_BYTES = 200 << 10, GPU_WIDE_SHARED_BYTES = 99 << 10, GPU_CHUNK_BYTES = 16 };

/* As many resident groups as leave registers enough. */
#define GPU_SOLVERS (PARTS * GPU_BLOCK > 64 ? 2 : 3)
#define GPU_STREAMERS (PARTS == 2 ? 4 : REAL_BYTES == 4 ? 5 : 6)

/* As many columns as take this many bytes of a thread's registers, for one row. */
#define GPU_FITTING(bytes, most) ((bytes) / GPU_ELEMENT < (most) ? (bytes) / GPU_ELEMENT : (most))
#define GPU_CHOLESKY_COLS GPU_FITTING(CAN(LARGE_CHAINS) ? 512 : 256, 64 / PARTS)
#define GPU_LU_COLS GPU_FITTING(CAN(LARGE_CHAINS) ? 128 : 64, 16 / PARTS)

/* The columns that the groups of a factorisation's chain publish at once. */
enum { GPU_CHOLESKY_PIECE = 16, GPU_LU_TURN = 4 };

/* For mail.cl: the shortest tile that has members, and the 64-bit words in each of their boxes. */
enum { GPU_LEAST_MEMBER_ROWS = 1024, GPU_MOST_MEMBERS = 32 };
#define GPU_BOX_WORDS(members, cols, element_words)                                                \
    (((members) > GPU_LU_TURN ? (members) : GPU_LU_TURN) * ((cols) * (element_words) + 1) +        \
     GPU_LU_TURN * GPU_LU_TURN * (element_words))

/* The threads that factor so many rows, if the group has them. In a small team, a search by
 * shuffles costs more than a second row for each thread. */
#define GPU_TEAM(rows, has_row_pairs)                                                              \
    ((has_row_pairs) && (rows) > 4 && (rows) < 32 ? (rows) / 2 : (rows))

/* Each kernel's name and source file; whether a device has it; its threads, tile rows and tile
 * columns; and how many groups should fit on one multiprocessor. meson.build reads the first three,
 * so they stay on one line. */
// clang-format off
#define GPU_KERNELS(X)                                                                             \
    X(substitute_8,  substitute,   1,            GPU_TEAMS(8), 8, 8, 4)                            \
    X(substitute_16, substitute,   1,            GPU_TEAMS(16), 16, 16, 4)                         \
    X(substitute_32, substitute,   1,            GPU_TEAMS(32), 32, 32, 4)                         \
    X(substitute_blocks, substitute_blocks, !CAN(MMA), GPU_TEAMS(32), 16, 16, 4)                   \
    X(substitute_narrow, substitute_narrow, CAN(WARPS), 128, 256 / PARTS, 4, 8 / PARTS)            \
    X(invert,        invert,       1,            4 * GPU_BLOCK, GPU_BLOCK, GPU_BLOCK, 3)           \
    X(adopt,         adopt,        1,            4 * GPU_BLOCK, GPU_BLOCK, GPU_BLOCK, 2)           \
    X(solve_8,       solve,        1,            TUNED(solve_8_threads), GPU_BLOCK, 8, 2)          \
    X(solve_16,      solve,        1, TUNED(wider_solve_threads), GPU_BLOCK, 16, 2)                \
    X(solve_32,      solve,        1, TUNED(wider_solve_threads), GPU_BLOCK, 32, GPU_SOLVERS)      \
    X(solve_64,      solve,        CAN(MMA),     128, GPU_BLOCK, 64, GPU_SOLVERS)                  \
    X(sweep,         sweep,        CAN(MMA),     128, 64, 64 / PARTS, 2)                           \
    X(multiply,      multiply,     1,            128, GPU_BLOCK, 16, GPU_SOLVERS)                  \
    X(update_small,  update,       1,                                                              \
      128, TUNED(small_update_side), TUNED(small_update_side), 3)                                  \
    X(update_large,  update,       1,                                                              \
      TUNED(large_update_threads), 128 / PARTS, TUNED(large_update_cols), 2)                       \
    X(update_huge,   update_huge,  GPU_HAS_HUGE, 256, 128 / PARTS, 128, 1)                         \
    X(update_wide,   update_wide,  GPU_HAS_HUGE, 256, 128 / PARTS, 128, 1)                         \
    X(update_general_small, update_general, 1,                                                     \
      128, TUNED(small_update_side), TUNED(small_update_side), 3)                                  \
    X(update_general_large, update_general, 1,                                                     \
      TUNED(large_update_threads), 128 / PARTS, TUNED(large_update_cols), 2)                       \
    X(update_general_huge, update_general_huge, GPU_HAS_HUGE, 256, 128 / PARTS, 128, 1)            \
    X(cholesky_8,    cholesky,     1,            128, 8, 8, 8)                                     \
    X(cholesky_16,   cholesky,     CAN(WARPS),   128, 16, 16, 4)                                   \
    X(cholesky_32,   cholesky,     1,            128, 32, 32, GPU_ELEMENT < 16 ? 4 : 2)            \
    X(cholesky_small, cholesky_chain, CAN(CHAIN), 128, 64, GPU_CHOLESKY_COLS, 3)                   \
    X(cholesky_large, cholesky_chain, CAN(LARGE_CHAINS), 128, 128 / PARTS, 64, 2)            \
    X(lu_4,          lu,           CAN(WARPS),   128, 4, 4, 8)                                     \
    X(lu_8,          lu,           1,            128, 8, 8, 4)                                     \
    X(lu_16,         lu,           CAN(WARPS),   128, 16, 16, GPU_ELEMENT < 16 ? 4 : 2)            \
    X(lu_32,         lu,           1,            128, 32, 32, GPU_ELEMENT < 16 ? 4 : 2)            \
    X(lu_256,        lu,           !CAN(CHAIN), 256, 256, GPU_FITTING(256, 32), 1)                 \
    X(lu_1024,       lu,           !CAN(CHAIN), 256, 1024, GPU_FITTING(128, 16), 1)                \
    X(lu_chain_64,   lu_chain,     CAN(CHAIN) && CAN(WARPS), 32, 64, GPU_LU_COLS, 16)              \
    X(lu_chain_128,  lu_chain,     CAN(CHAIN), CAN(WARPS) ? 32 : 64, 128, GPU_LU_COLS, 8)          \
    X(lu_chain_256,  lu_chain,     CAN(CHAIN), 64, 256, GPU_LU_COLS, 4)                            \
    X(lu_chain_512,  lu_chain,     CAN(CHAIN), 256, 512, GPU_LU_COLS, 2)                           \
    X(lu_chain_1024, lu_chain,     CAN(CHAIN), 256, 1024, GPU_LU_COLS, 1)                          \
    X(lu_chain_2048, lu_chain,     CAN(LARGE_CHAINS) && PARTS == 1,                          \
      256, 2048, GPU_FITTING(64, 16), 1)                                                           \
    X(lu_tall,       lu_tall,      1,            256, 1024, GPU_FITTING(64, 8), 1)                 \
    X(swap,          swap,         1,            256, TUNED(swapped_at_once), 16, 2)               \
    X(swap_serial,   swap_serial,  1,            128, 1, 1, 8)                                     \
    X(copy,          copy,         1,            256, 1, 8 / PARTS, 4)                             \
    X(scale,         scale,        1,            256, 1, 8 / PARTS, 4)                             \
    X(rank2,         rank2,        1,            256, 1, TUNED(rank2_cols), GPU_STREAMERS)         \
    X(find_special,  find_special, 1,            256, 1, 8 / PARTS, 4)                             \
    X(find_zero,     find_zero,    1,            128, 1, 1, 1)
// clang-format on

#define GPU_KERNEL_ID(name, source, exists, threads, rows, cols, resident) GPU_##name,
typedef enum { GPU_KERNELS(GPU_KERNEL_ID) GPU_KERNEL_COUNT } gpu_kernel;

/* Every kernel takes these buffers, any of which may be NULL, and then a gpu_parameters. */
enum {
    GPU_A,
    GPU_B,
    GPU_C, /* or the pivots, which on a device have 64 bits */
    GPU_A_ITEMS,
    GPU_B_ITEMS,
    GPU_C_ITEMS,
    GPU_WORK,     /* inverted blocks and their verdicts, or alpha */
    GPU_INFO,     /* a 64-bit word per item, like LAPACK's: if not zero, leave that item alone */
    GPU_COUNTERS, /* if given, the groups wait for each other through these */
    GPU_BUFFER_COUNT
};

/* For chain.cl, the counters are two of tickets, and then those of progress. */
enum { GPU_STARTED, GPU_FINISHED, GPU_PROGRESS };

enum {
    GPU_UNIT = 1,
    GPU_CONJUGATE = 2,  /* a; in rank2, c too */
    GPU_LOWER = 4,      /* elementwise kernels and general updates keep to that triangle */
    GPU_PAD = 8,        /* copy fills the rest of b from the identity */
    GPU_FROM_HALF = 16, /* copy reads a in half precision */
    GPU_TO_HALF = 32,
    GPU_HERMITIAN = 64,
    GPU_NO_INVERSE = 128,  /* the guard sends every block to substitution */
    GPU_REVERSED = 256,    /* find_zero and swap start from the last row */
    GPU_CONJUGATE_C = 512, /* in an update */
    GPU_UPPER = 1024,
    GPU_NEGATED = 2048, /* multiply and general updates add their product */
    GPU_GRAM = 4096     /* a general update's c is a lower triangle, and a is its adjoint */
};

/* All fields are 64 bits wide, which every compiler lays out alike. */
typedef struct {
    long offset, down, across, item_stride;
} gpu_operand;

typedef struct {
    gpu_operand a, b, c;
    long rows, cols; /* of b */
    long depth;      /* the columns of a */
    long first_item, items, first_group, groups, tickets;
    long runs, run_length; /* of an elementwise kernel's threads, for each item */
    long flags;
    long position, block_size; /* position is within the first block */
    long supplied_position, supplied_size;
    long blocks;             /* for each item */
    long inverses, verdicts; /* where the first is in the work buffer, in bytes */
    long info_offset, info_stride;
    long alpha_offset;
    union {
        long bits[2];
#ifdef REAL_IN_KERNEL
        REAL_IN_KERNEL parts[2];
#endif
    } alpha;
    long pivot_count, origin; /* origin is row 0's, as pivots and info count */
    long counters, mail;      /* how many a chain uses, and the first of them that holds mail */
} gpu_parameters;

/* Whether the threads of an elementwise kernel run down the columns of b. */
#define GPU_BY_COLUMNS(p) ((p).b.down == 1 || (p).b.down == -1 || (p).cols == 1)

#endif
