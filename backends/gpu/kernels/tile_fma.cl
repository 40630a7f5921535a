/* Tiles by fma, on any device. The threads form a grid, which repeats down and across the tile.
 * With 8 threads, 2 of them down:
 *
 *     0 1 4 5 0 1 4 5      A thread reads a left factor for each of its rows, and a right factor
 *     2 3 6 7 2 3 6 7      for each of its columns. Neighbours come in squares of four, since
 *     0 1 4 5 0 1 4 5      NVIDIA's shared memory is twice as fast when lanes read in pairs.
 *     2 3 6 7 2 3 6 7
 */
typedef real summand;

enum {
    STEP = 1,
    THREADS_ACROSS = THREADS >= 256 && COLS >= 16 ? 16 : 8,
    THREADS_DOWN = THREADS / THREADS_ACROSS,
    MY_ROWS = ROWS / THREADS_DOWN,
    MY_COLS = COLS / THREADS_ACROSS,
    MY_FACTORS = MY_COLS
};

/* One instruction reads 16 aligned bytes. */
enum { LINE_PADDING = 16 / ELEMENT_BYTES, SLAB_SKEW = 0 };
enum {
    LEFT_RUN = LESSER((int)MY_ROWS, 16 / ELEMENT_BYTES),
    RIGHT_RUN = LESSER((int)MY_COLS, 16 / ELEMENT_BYTES)
};

INLINE int my_depth(void) {
    return 0;
}

INLINE int my_row(int i) {
    return THREAD / 2 % THREADS_DOWN + i * THREADS_DOWN;
}

INLINE int my_col(int j) {
    return THREAD / (2 * THREADS_DOWN) * 2 + THREAD % 2 + j * THREADS_ACROSS;
}

INLINE int my_factor(int j) {
    return my_col(j);
}

/* Down one column and up the next, so that each fma shares a factor with the one before. */
INLINE void add_real_products(summand c[MY_ROWS][MY_COLS], const summand *left,
                              const summand *right, int count) {
    UNROLL
    for (int j = 0; j < MY_COLS; j++) {
        UNROLL
        for (int n = 0; n < MY_ROWS; n++) {
            int i = j % 2 ? MY_ROWS - 1 - n : n;
            if (j < count)
                c[i][j] = fma(left[i], right[j], c[i][j]);
        }
    }
}
