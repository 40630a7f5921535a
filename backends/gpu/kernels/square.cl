/* For invert and adopt, whose groups each take one diagonal block T. T and its inverse X are both
 * lower, and share a square in shared memory, where the guard judges them:
 *
 *     T00 X00 X10 X20
 *     T10 T11 X11 X21
 *     T20 T21 T22 X22
 */
#include "base.cl"

enum { SQUARE_PITCH = BLOCK + 1, SHARES = THREADS / BLOCK, TURNS = BLOCK / SHARES };

INLINE LOCAL scalar *triangle_at(LOCAL scalar *square, int i, int j) {
    return square + i * SQUARE_PITCH + j;
}

INLINE LOCAL scalar *inverse_at(LOCAL scalar *square, int i, int j) {
    return square + j * SQUARE_PITCH + i + 1;
}

/* Loads T or X, and pads it with the identity. Neighbouring threads read neighbouring addresses. */
INLINE void load_triangle(LOCAL scalar *square, bool is_inverse, view m, int order, bool unit) {
    bool goes_down = has_contiguous_columns(m);
    int top = choose(goes_down, THREAD % BLOCK, THREAD / BLOCK), down = goes_down ? 0 : SHARES;
    int left = choose(goes_down, THREAD / BLOCK, THREAD % BLOCK), across = SHARES - down;
    GLOBAL scalar *source = at(m, top, left);
    scalar held[TURNS];
    UNROLL
    for (int step = 0; step < 2 * TURNS; step++) {
        int n = step % TURNS, i = top + n * down, j = left + n * across;
        copy_in_halves(step >= TURNS, &held[n], is_inverse ? &X(i, j) : &T(i, j), source,
                       (i > j) | ((i == j) & !unit & (i < order)), i < order);
        source = stepped(source, down * m.down + across * m.across);
    }
    if (THREAD < BLOCK && (unit || THREAD >= order))
        *(is_inverse ? &X(THREAD, THREAD) : &T(THREAD, THREAD)) = make(1, 0);
    finish_copies();
}

/* The larger, or a NaN: as integers, floats without a sign keep their order, and NaN comes last. */
INLINE int worse(int bits, real x) {
    return GREATER(bits, FLOAT_BITS((float)x) & 0x7fffffff);
}

/* For a word that was zero before the last barrier. */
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
    if (THREAD == 0)
        *worst = 0;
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

typedef struct {
    long index, item; /* the index counts the blocks of all the items */
    int top, order;
} diagonal_block;

INLINE diagonal_block my_block(gpu_parameters p) {
    diagonal_block mine;
    mine.index = p.first_group + GROUP;
    mine.item = p.items > 1 ? mine.index / p.blocks : 0;
    int block = (int)(mine.index - mine.item * p.blocks);
    mine.top = block_start(p, block);
    mine.order = block_start(p, block + 1) - mine.top;
    return mine;
}

/* Leaves X, by columns, and the verdict on it for the solves. */
INLINE void store_inverse(GLOBAL char *work, long index, LOCAL scalar *square, float q,
                          gpu_parameters p) {
    GLOBAL scalar *inverse = (GLOBAL scalar *)(work + p.inverses) + index * BLOCK * BLOCK;
    UNROLL
    for (int n = 0; n < BLOCK; n += SHARES)
        if (n + THREAD / BLOCK <= THREAD % BLOCK)
            inverse[n * BLOCK + THREAD] = X(THREAD % BLOCK, n + THREAD / BLOCK);
    if (THREAD == 0)
        ((GLOBAL int *)(work + p.verdicts))[index] =
            HAS(NO_INVERSE) ? TB_SUBSTITUTE : TB_VERDICT(q);
}
