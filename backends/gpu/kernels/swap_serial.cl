/* swap.cl's job for many small items, with a thread for each column, which makes one swap after
 * another. */
KERNEL {
    long index = (p.first_group + GROUP) * THREADS + THREAD, item = index / p.cols;
    if (item >= p.items || IS_SKIPPED(item))
        return;
    view b = from(OPERAND(b, item), 0, index - item * p.cols);
    GLOBAL const long *pivots = PIVOTS(item);
    for (long step = 0; step < p.pivot_count; step++) {
        long own = HAS(REVERSED) ? p.pivot_count - 1 - step : step, pivot = pivots[own * p.c.down];
        if (pivot > p.origin && pivot <= p.origin + p.rows) {
            scalar held = *at(b, own, 0);
            *at(b, own, 0) = *at(b, pivot - 1 - p.origin, 0);
            *at(b, pivot - 1 - p.origin, 0) = held;
        }
    }
}
