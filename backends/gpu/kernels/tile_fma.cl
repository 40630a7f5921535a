/* Tiles by fma, on any device. The threads form a grid, which repeats down and across the tile.
 * With 6 threads, 3 of them down:
 *
 *     0 3 0 3
 *     1 4 1 4      A thread reads a left factor for each of its rows,
 *     2 5 2 5      and a right factor for each of its columns.
 *     0 3 0 3
 *     1 4 1 4
 *     2 5 2 5
 */
typedef real summand;

enum {
    STEP = 1,
    THREADS_DOWN = HAS_WHOLE_ROWS   ? ROWS
                   : THREADS >= 256 ? 16
                                    : 8,
    MY_ROWS = ROWS / THREADS_DOWN,
    MY_COLS = COLS / (THREADS / THREADS_DOWN),
    MY_FACTORS = MY_COLS
};

enum { LINE_PADDING = 1, SLAB_SKEW = 0 };

INLINE int my_depth(void) {
    return 0;
}

INLINE int my_row(int i) {
    return THREAD % THREADS_DOWN + i * THREADS_DOWN;
}

INLINE int my_col(int j) {
    return THREAD / THREADS_DOWN + j * (THREADS / THREADS_DOWN);
}

INLINE int my_factor(int j) {
    return my_col(j);
}

INLINE void add_real_products(summand c[MY_ROWS][MY_COLS], const summand *left,
                              const summand *right, int count) {
    UNROLL
    for (int j = 0; j < MY_COLS; j++) {
        UNROLL
        for (int i = 0; i < MY_ROWS; i++)
            if (j < count)
                c[i][j] = fma(left[i], right[j], c[i][j]);
    }
}
