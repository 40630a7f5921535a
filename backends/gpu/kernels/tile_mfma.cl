/* Tiles by AMD's v_mfma_f64_16x16x4: 16 × 16 sums += 16 × 4 left factors · 4 × 16 right factors.
 * Lane 16·t + g of a wavefront holds
 *
 *                              right    col g
 *                              k = t  [   ●                    ]
 *
 *     left       k = t         sums     t   t+4   t+8   t+12
 *     row g     [  ●  ]               [ ●    ●     ●     ●     ]
 *
 * This is the instruction's transpose, so that neighbouring lanes go down a column. A wavefront
 * repeats it down and across its own rectangle of the tile. */
typedef double summand;

enum {
    LANES = 64,
    STEP = 4,
    WAVEFRONTS_DOWN = 2,
    MY_ROWS = ROWS / WAVEFRONTS_DOWN / 16,
    MY_FACTORS = COLS / (THREADS / LANES / WAVEFRONTS_DOWN) / 16,
    MY_COLS = 4 * MY_FACTORS
};

/* The lanes that read at once all have the same k. The padding is for copies that go along k. */
enum { LINE_PADDING = 16 / ELEMENT_BYTES, SLAB_SKEW = 0 };
enum { LEFT_RUN = 1, RIGHT_RUN = 1 };

INLINE int my_depth(void) {
    return THREAD % LANES / 16;
}

INLINE int my_row(int i) {
    return THREAD / LANES % WAVEFRONTS_DOWN * 16 * MY_ROWS + 16 * i + THREAD % 16;
}

INLINE int my_factor(int j) {
    return THREAD / LANES / WAVEFRONTS_DOWN * 16 * MY_FACTORS + 16 * j + THREAD % 16;
}

INLINE int my_col(int j) {
    return THREAD / LANES / WAVEFRONTS_DOWN * 16 * MY_FACTORS + 4 * j + my_depth();
}

INLINE void add_real_products(summand c[MY_ROWS][MY_COLS], const summand *left,
                              const summand *right, int count) {
    UNROLL
    for (int i = 0; i < MY_ROWS; i++) {
        UNROLL
        for (int j = 0; j < MY_FACTORS; j++)
            if (j < count)
                multiply_in_wavefront(&c[i][4 * j], left[i], right[j]);
    }
}
