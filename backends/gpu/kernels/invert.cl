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

/* The larger, or a NaN: as integers, floats without a sign keep their order, and NaN comes last. */
INLINE int worse(int bits, real x) {
    return GREATER(bits, FLOAT_BITS((float)x) & 0x7fffffff);
}

/* For a word that was zero at the last barrier. */
INLINE float worst_in_group(LOCAL int *worst, int mine) {
    ATOMIC_MAX(worst, mine);
    BARRIER();
    return BITS_FLOAT(*worst);
}

/* Sums of magnitudes along one row, or one column, of T and of X. */
typedef struct ALIGNED(2 * REAL_BYTES) {
    real of_t, of_x;
} line_sums;

/* SHARES threads take turns along row i and down column i, which together have an element for
 * each j. A thread's part of those, in T and in X: */
enum { TURNS = BLOCK / SHARES };
typedef struct {
    real t[TURNS], x[TURNS];
} magnitudes;

#define FOR_MY_TURNS                                                                               \
    UNROLL                                                                                         \
    for (int turn = 0, i = THREAD % BLOCK, j = THREAD / BLOCK; turn < TURNS; turn++, j += SHARES)

INLINE void add_weighted(line_sums *sums, real t, real x, line_sums other) {
    sums->of_t = fma(t, other.of_x, sums->of_t);
    sums->of_x = fma(x, other.of_t, sums->of_x);
}

/* Leaves each thread's share of its row's sums, and then of its column's. If is_weighted, the
 * magnitudes of T are multiplied by the sums of X that are in totals, and the other way round. */
INLINE void share_sums(LOCAL line_sums *shares, const magnitudes *mine, bool is_weighted,
                       LOCAL const line_sums *totals) {
    line_sums row = {0, 0}, column = {0, 0}, ones = {1, 1};
    FOR_MY_TURNS {
        if (j <= i)
            add_weighted(&row, mine->t[turn], mine->x[turn], is_weighted ? totals[j] : ones);
        if (j >= i)
            add_weighted(&column, mine->t[turn], mine->x[turn],
                         is_weighted ? totals[BLOCK + j] : ones);
    }
    shares[THREAD] = row;
    shares[THREADS + THREAD] = column;
    BARRIER();
}

/* The lines are the rows, and then the columns. */
INLINE line_sums total_of_line(LOCAL const line_sums *shares, int line) {
    line_sums total = {0, 0};
    UNROLL
    for (int share = 0; share < SHARES; share++) {
        line_sums part = shares[line / BLOCK * THREADS + share * BLOCK + line % BLOCK];
        total.of_t += part.of_t;
        total.of_x += part.of_x;
    }
    return total;
}

/* The guard's q. */
INLINE float growth(LOCAL scalar *square, LOCAL line_sums *shares, LOCAL line_sums *totals,
                    LOCAL int *worst) {
    magnitudes mine;
    bool is_fragile = false;
    FOR_MY_TURNS {
        int row = choose(i > j, i, j), column = choose(i > j, j, i);
        mine.t[turn] = magnitude(T(row, column));
        mine.x[turn] = magnitude(X(row, column));
        is_fragile |= TB_IS_FRAGILE(mine.t[turn], mine.x[turn]);
    }
    share_sums(shares, &mine, false, totals);
    for (int line = THREAD; line < 2 * BLOCK; line += THREADS)
        totals[line] = total_of_line(shares, line);
    BARRIER();
    share_sums(shares, &mine, true, totals);
    real diagonal = magnitude(T(THREAD % BLOCK, THREAD % BLOCK));
    int q = worse(0, TB_LEAST_GROWTH(is_fragile, diagonal));
    for (int line = THREAD; line < 2 * BLOCK; line += THREADS) {
        line_sums total = total_of_line(shares, line);
        q = worse(worse(q, total.of_t), total.of_x);
    }
    return worst_in_group(worst, q);
}

INLINE float roundings_in_inverse(LOCAL scalar *square, LOCAL int *worst) {
    int i = THREAD % BLOCK;
    int mine = 0;
    for (int j = THREAD / BLOCK; j <= i; j += SHARES) {
        scalar residual = make(i == j, 0);
        real bound = 0;
        UNROLL_BY(2)
        for (int k = j; k <= i; k++) {
            residual = minus_product(residual, T(i, k), X(k, j));
            bound += magnitude(T(i, k)) * magnitude(X(k, j));
        }
        mine = worse(mine, TB_ROUNDINGS(magnitude(residual), bound));
    }
    return worst_in_group(worst, mine);
}

KERNEL {
    SHARED scalar square[BLOCK * SQUARE_PITCH];
    SHARED line_sums shares[2 * THREADS], totals[2 * BLOCK];
    SHARED int worst_growth, worst_error;
    long index = p.first_group + GROUP;
    long item = p.items > 1 ? index / p.blocks : 0;
    if (IS_SKIPPED(item))
        return;
    int block = (int)(index - item * p.blocks);
    int top = block_start(p, block);
    int order = block_start(p, block + 1) - top;
    if (THREAD == 0)
        worst_growth = worst_error = 0;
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
    float q = growth(square, shares, totals, &worst_growth);
    float roundings = IS_KERNEL(adopt) ? roundings_in_inverse(square, &worst_error) : 0;
    if (IS_KERNEL(adopt) && !TB_ACCEPTS(roundings, q))
        return;

    GLOBAL scalar *inverse = (GLOBAL scalar *)(work + p.inverses) + index * BLOCK * BLOCK;
    UNROLL
    for (int n = 0; n < BLOCK; n += SHARES)
        if (n + THREAD / BLOCK <= THREAD % BLOCK)
            inverse[n * BLOCK + THREAD] = X(THREAD % BLOCK, n + THREAD / BLOCK);
    if (THREAD == 0)
        ((GLOBAL int *)(work + p.verdicts))[index] =
            HAS(NO_INVERSE) ? TB_SUBSTITUTE : TB_VERDICT(q);
}
