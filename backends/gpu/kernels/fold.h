/* How rank2's threads cover a lower triangle, for the host and the kernel alike. The columns are
 * cut into strips. A run of threads goes down one strip from its diagonal, and the threads that
 * would lie above the diagonal take a short strip from the far end:
 *
 *     0              strip 0 has no threads to spare
 *     0 1
 *     0 1 2          strip 1 shares its run with strip 4, and strip 2 with strip 3
 *     0 1 2 2
 *     0 1 2 2 1
 *
 * The triangle may be taller than wide, and a run is then longer than a column. */
#ifndef GPU_FOLD_H
#define GPU_FOLD_H

#ifndef GPU_INLINE
#define GPU_INLINE static inline
#endif

typedef struct {
    long rows, width; /* the width is of all the strips, the last of which may be ragged */
    long runs, run_length;
} gpu_fold;

GPU_INLINE gpu_fold gpu_fold_of(long rows, long cols, long strip_width) {
    long strips = (cols + strip_width - 1) / strip_width;
    long width = strips * strip_width;
    gpu_fold fold = {rows, width, strips / 2 + 1, rows > width ? 2 * rows - width : rows};
    return fold;
}

typedef struct {
    long row, col;
} gpu_element;

/* Where a thread starts, by its position in the run of the strip from first_col. If it has nothing
 * to do, that is past the last column. */
GPU_INLINE gpu_element gpu_unfolded(gpu_fold fold, long first_col, long position) {
    long row = position - (fold.run_length - fold.rows);
    long far_col = fold.width - first_col;
    gpu_element start;
    start.row = row >= first_col ? row : fold.rows - 1 - position;
    start.col = row >= first_col ? first_col : far_col > first_col ? far_col : fold.width;
    return start;
}

#endif
