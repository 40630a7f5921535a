/* invert inverts one diagonal block for each group, and gives the guard's verdict on it. adopt then
 * puts a caller's inverse, from c, in its place if that passes the check. */
enum { SQUARE_PITCH = BLOCK + 1, HALF = BLOCK / 2, SHARES = THREADS / BLOCK };

/* The block T and its inverse X are both lower, and share one square. */
INLINE LOCAL scalar *triangle_at(LOCAL scalar *square, int i, int j) {
    return square + i * SQUARE_PITCH + j;
}

INLINE LOCAL scalar *inverse_at(LOCAL scalar *square, int i, int j) {
    return square + j * SQUARE_PITCH + i + 1;
}

/* Loads T or X, and pads it with the identity. Neighbouring threads read neighbouring addresses. */
INLINE void load_triangle(LOCAL scalar *square, bool is_inverse, view m, int order, bool unit) {
    bool goes_down = has_contiguous_columns(m);
    int i = choose(goes_down, THREAD % BLOCK, THREAD / BLOCK);
    int j = choose(goes_down, THREAD / BLOCK, THREAD % BLOCK);
    GLOBAL const scalar *source = at(m, i, j);
    for (int n = 0; n < BLOCK; n += SHARES) {
        if (i > j || (i == j && !unit && i < order))
            start_copy(is_inverse ? &X(i, j) : &T(i, j), source, i < order);
        source += SHARES * (goes_down ? m.across : m.down);
        i += goes_down ? 0 : SHARES;
        j += goes_down ? SHARES : 0;
    }
    if (THREAD < BLOCK && (unit || THREAD >= order))
        *(is_inverse ? &X(THREAD, THREAD) : &T(THREAD, THREAD)) = make(1, 0);
    finish_copies();
}

/* X21 = X22·(−T21·X11) for each pair of blocks of this order. A thread keeps to one row. */
INLINE void double_blocks(LOCAL scalar *square, int order) {
    enum { SPACING = THREADS / HALF, MOST = HALF / SPACING };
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

INLINE real row_total(LOCAL const real *shares, int i) {
    real total = 0;
    UNROLL
    for (int share = 0; share < SHARES; share++)
        total += shares[share * BLOCK + i];
    return total;
}

/* Each thread gives its share of one row's sum. Returns the largest sum, or a NaN: as integers,
 * floats without a sign keep their order, and NaN comes last. */
INLINE float largest_row_sum(LOCAL real *shares, LOCAL int *largest, real mine) {
    BARRIER();
    shares[THREAD] = mine;
    if (THREAD == 0)
        *largest = 0;
    BARRIER();
    if (THREAD < BLOCK)
        ATOMIC_MAX(largest, FLOAT_BITS((float)row_total(shares, THREAD)) & 0x7fffffff);
    BARRIER();
    return BITS_FLOAT(*largest);
}

/* The row sums of |T|·|X| are |T| times the row sums of |X|. */
INLINE float growth(LOCAL scalar *square, LOCAL real *shares, LOCAL real *row_sums,
                    LOCAL int *largest) {
    int i = THREAD % BLOCK;
    real mine = 0;
    UNROLL
    for (int n = 0; n < BLOCK; n += SHARES)
        if (n + THREAD / BLOCK <= i)
            mine += magnitude(X(i, n + THREAD / BLOCK));
    shares[THREAD] = mine;
    BARRIER();
    if (THREAD < BLOCK)
        row_sums[i] = row_total(shares, i);
    BARRIER();
    mine = 0;
    UNROLL
    for (int n = 0; n < BLOCK; n += SHARES)
        if (n + THREAD / BLOCK <= i)
            mine += magnitude(T(i, n + THREAD / BLOCK)) * row_sums[n + THREAD / BLOCK];
    return largest_row_sum(shares, largest, mine);
}

/* ‖T·X − I‖∞ */
INLINE float residual(LOCAL scalar *square, LOCAL real *shares, LOCAL int *largest) {
    int i = THREAD % BLOCK;
    real mine = 0;
    for (int j = THREAD / BLOCK; j <= i; j += SHARES) {
        scalar sum = make(i == j, 0);
        for (int k = j; k <= i; k++)
            sum = minus_product(sum, T(i, k), X(k, j));
        mine += magnitude(sum);
    }
    return largest_row_sum(shares, largest, mine);
}

KERNEL {
    SHARED scalar square[BLOCK * SQUARE_PITCH];
    SHARED real shares[THREADS];
    SHARED real row_sums[BLOCK];
    SHARED int largest;
    long index = p.first_group + GROUP;
    long item = p.items > 1 ? index / p.blocks : 0;
    if (IS_SKIPPED(item))
        return;
    int block = (int)(index - item * p.blocks);
    int top = block_start(p, block);
    int order = block_start(p, block + 1) - top;
    load_triangle(square, false, from(OPERAND(a, item), top, top), order, HAS(UNIT));

    if (IS_KERNEL(adopt)) {
        long position = p.supplied_position + top;
        view given = from(OPERAND(c, position / p.supplied_size), position % p.supplied_size,
                          position % p.supplied_size);
        load_triangle(square, true, given, order, HAS(UNIT));
    } else {
        invert_base_blocks(square, BLOCK);
        UNROLL
        for (int size = BASE; size < BLOCK; size *= 2)
            double_blocks(square, size);
    }
    float q = growth(square, shares, row_sums, &largest);
    float error = IS_KERNEL(adopt) ? residual(square, shares, &largest) : 0;
    if (IS_KERNEL(adopt) && !TB_ACCEPTS(error, q, REAL_BYTES == 8))
        return;

    GLOBAL scalar *inverse = (GLOBAL scalar *)(work + p.inverses) + index * BLOCK * BLOCK;
    UNROLL
    for (int n = 0; n < BLOCK; n += SHARES)
        if (n + THREAD / BLOCK <= THREAD % BLOCK)
            inverse[n * BLOCK + THREAD] = X(THREAD % BLOCK, n + THREAD / BLOCK);
    if (THREAD == 0)
        ((GLOBAL int *)(work + p.verdicts))[index] =
            HAS(NO_INVERSE) ? TB_SUBSTITUTE : TB_VERDICT(q, REAL_BYTES == 8);
}
