/* Tiles by NVIDIA's FP64 mma.m16n8k4: 16 × 8 sums += 16 × 4 left factors · 4 × 8 right factors.
 * Lane 4·g + t of a warp holds
 *
 *                              right    col g
 *                              k = t  [   ●      ]
 *
 *     left       k = t         sums     2t 2t+1
 *     row g     [  ●  ]               [   ● ●    ]
 *     row g + 8 [  ●  ]               [   ● ●    ]
 *
 * Its upper and lower halves are each an mma.m8n8k4. A warp repeats it down and across its own
 * rectangle of the tile. */

/* Single precision is summed in double: the tensor cores do that faster than FP32 FMA. */
typedef double summand;

enum {
    LANES = GPU_LANES,
    STEP = 4,
    WARPS_DOWN = HAS_WHOLE_ROWS ? LESSER(ROWS / 16, THREADS / LANES) : 2,
    MY_ROWS = ROWS / WARPS_DOWN / 8,
    MY_FACTORS = COLS / (THREADS / LANES / WARPS_DOWN) / 8,
    MY_COLS = 2 * MY_FACTORS
};

/* In shared memory, these keep the reads of a STEP's lines off each other's banks. */
enum { LINE_PADDING = 32 / ELEMENT_BYTES, SLAB_SKEW = 128 / ELEMENT_BYTES };
enum { LEFT_RUN = 1, RIGHT_RUN = 1 };

INLINE int my_depth(void) {
    return THREAD % 4;
}

INLINE int my_row(int i) {
    return THREAD / LANES % WARPS_DOWN * 8 * MY_ROWS + 8 * i + THREAD % LANES / 4;
}

INLINE int my_factor(int j) {
    return THREAD / LANES / WARPS_DOWN * 8 * MY_FACTORS + 8 * j + THREAD % LANES / 4;
}

INLINE int my_col(int j) {
    return THREAD / LANES / WARPS_DOWN * 8 * MY_FACTORS + j / 2 * 8 + THREAD % 4 * 2 + j % 2;
}

/* The lane that has this thread's rows in one of the first 8 columns. */
INLINE int lane_with_col(int col) {
    return THREAD % LANES / 4 * 4 + col / 2;
}

INLINE void add_real_products(summand c[MY_ROWS][MY_COLS], const summand *left,
                              const summand *right, int count) {
    UNROLL
    for (int i = 0; i < MY_ROWS; i += 2) {
        UNROLL
        for (int j = 0; j < MY_FACTORS; j++)
            if (j < count)
                multiply_in_warp(&c[i][2 * j], &c[i + 1][2 * j], &left[i], right[j]);
    }
}
