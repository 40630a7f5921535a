/* Inverts each diagonal block of a, and gives the guard's verdict on it. */
#include "square.cl"

/* X21 = X22·(−T21·X11) for each pair of blocks of this order. A thread keeps to one row. */
INLINE void double_blocks(LOCAL scalar *square, int order) {
    enum { HALF = BLOCK / 2, SPACING = THREADS / HALF, MOST = HALF / SPACING };
    int corner = THREAD % HALF / order * 2 * order;
    int i = corner + order + THREAD % order;
    int first_j = corner + THREAD / HALF;
    UNROLL
    for (int pass = 0; pass < 2; pass++) {
        scalar sum[MOST];
        UNROLL
        for (int n = 0; n < MOST; n++)
            sum[n] = make(0, 0);
        UNROLL_SOME
        for (int step = 0; step < order; step++) {
            int k = corner + pass * order + step;
            scalar left = pass == 0                ? T(i, k)
                          : step <= THREAD % order ? negated(X(i, k))
                                                   : make(0, 0);
            UNROLL
            for (int n = 0; n < MOST; n++)
                if (n * SPACING < order && (pass == 1 || step >= THREAD / HALF + n * SPACING))
                    sum[n] = minus_product(sum[n], left, X(k, first_j + n * SPACING));
        }
        if (pass == 1)
            BARRIER();
        UNROLL
        for (int n = 0; n < MOST; n++)
            if (n * SPACING < order)
                X(i, first_j + n * SPACING) = sum[n];
        BARRIER();
    }
}

KERNEL {
    SHARED scalar square[BLOCK * SQUARE_PITCH];
    SHARED line_sums shares[2 * THREADS], totals[2 * BLOCK];
    SHARED int worst;
    diagonal_block mine = my_block(p);
    if (IS_SKIPPED(mine.item))
        return;
    load_triangle(square, false, from(OPERAND(a, mine.item), mine.top, mine.top), mine.order,
                  HAS(UNIT));
    invert_base_blocks(square, BLOCK);
    UNROLL
    for (int size = BASE; size < BLOCK; size *= 2)
        double_blocks(square, size);
    store_inverse(work, mine.index, square, growth(square, shares, totals, &worst), p);
}
