/* Swaps the rows of b as the pivots say, with a group for each strip of COLS columns. It makes many
 * swaps at once: each thread takes one row of one swap, and works out whose elements end there. */
enum { SWAPS = THREADS / 2 };

/* One of the two rows of a swap. A pivot that is out of range swaps nothing. */
INLINE long row_of_swap(GLOBAL const long *pivots, long step, bool is_second, gpu_parameters p) {
    long first = HAS(REVERSED) ? p.pivot_count - 1 - step : step;
    long pivot = pivots[first * p.c.down];
    bool is_in_range = (pivot > p.origin) & (pivot <= p.origin + p.rows);
    return choose_long(is_second & is_in_range, pivot, p.origin + first + 1) - 1 - p.origin;
}

/* Follows a thread's row back through the swaps. Of the threads that have the same row, only the
 * first moves anything. */
INLINE long source_of(LOCAL const long *rows, int swaps, long target) {
    long source = target;
    bool is_taken = false;
    for (int n = 2 * swaps - 2; n >= 0; n -= 2) {
        long first = rows[n], second = rows[n + 1];
        source = choose_long(source == first, second, choose_long(source == second, first, source));
        is_taken |= ((n < THREAD) & (first == target)) | ((n + 1 < THREAD) & (second == target));
    }
    return choose_long(is_taken, target, source);
}

KERNEL {
    SHARED long rows[THREADS];
    long strips = ceil_div(p.cols, COLS);
    long item = (p.first_group + GROUP) / strips;
    if (IS_SKIPPED(item))
        return;
    long first_col = (p.first_group + GROUP) % strips * COLS;
    view b = from(OPERAND(b, item), 0, first_col);
    for (long done = 0; done < p.pivot_count; done += SWAPS) {
        int swaps = (int)LESSER(SWAPS, p.pivot_count - done);
        /* The threads past the last swap repeat it, and so find their rows taken. */
        long target =
            row_of_swap(PIVOTS(item), done + LESSER(THREAD / 2, swaps - 1), THREAD % 2, p);
        rows[THREAD] = target;
        BARRIER();
        long source = source_of(rows, swaps, target);
        int cols = choose(source != target, (int)LESSER(COLS, p.cols - first_col), 0);
        scalar held[COLS];
        UNROLL
        for (int k = 0; k < COLS; k++)
            held[k] = k < cols ? *at(b, source, k) : make(0, 0);
        BARRIER();
        UNROLL
        for (int k = 0; k < COLS; k++)
            if (k < cols)
                *at(b, target, k) = held[k];
    }
}
