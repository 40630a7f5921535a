/* Substitution with true division, for many items with few columns, where inverses would cost more
 * than they save. A warp solves a column of up to ROWS rows, with a lane for each row of a square.
 * The group's warps share the triangle's squares, which pass through shared memory. */
#include "divisor.cl"

enum { SIDE = GPU_LANES, SQUARE = SIDE * (SIDE + 1) };

#define IN_SQUARE(i, j) square[(j) * (SIDE + 1) + (i)]

INLINE void start_square(LOCAL scalar *square, view a, int top, int left, gpu_parameters p) {
    bool by_columns = has_contiguous_columns(a);
    int i = by_columns ? THREAD % SIDE : THREAD / SIDE, down = by_columns ? 0 : COLS;
    int j = by_columns ? THREAD / SIDE : THREAD % SIDE, across = COLS - down;
    int rows = (int)p.rows - top, reach = top - left - HAS(UNIT);
    GLOBAL scalar *source = at(a, top + i, left + j);
    UNROLL
    for (int n = 0; n < SIDE / COLS; n++, i += down, j += across) {
        start_copy(&IN_SQUARE(i, j), source, (i < rows) & (j - i <= reach));
        source = stepped(source, down * a.down + across * a.across);
    }
}

/* Subtracts each row's quotient from the rows below, which leaves the dividends. */
INLINE scalar dividend(scalar x, LOCAL const scalar *square, int count, bool unit, bool takes_care, divisor mine) {
    int lane = THREAD % SIDE;
    UNROLL_BY(8)
    for (int k = 0; k < count; k++) {
        scalar t = IN_SQUARE(lane, k);
        scalar known = scalar_from_lane(unit || takes_care ? x : over(x, mine), k);
        subtract_if(lane > k, &x, t, takes_care ? quotient(known, IN_SQUARE(k, k)) : known);
    }
    return x;
}

/* Real numbers that keep clear of the range's ends have a quicker way to the same quotients. */
INLINE scalar solve_square(scalar x, LOCAL const scalar *square, int count, bool unit) {
    int lane = THREAD % SIDE;
    divisor mine = {1, 1, 1};
    if (unit)
        return dividend(x, square, count, true, false, mine);
    scalar diagonal = lane < count ? IN_SQUARE(lane, lane) : make(1, 0);
    if (!IS_COMPLEX) {
        mine = divisor_of(re(diagonal));
        scalar y = dividend(x, square, count, false, false, mine), q = over(y, mine);
        if (!any_in_warp(lane < count && (is_extreme(diagonal) || is_extreme(y) || is_extreme(q))))
            return q;
    }
    return quotient(dividend(x, square, count, false, true, mine), diagonal);
}

KERNEL {
    SHARED scalar squares[2 * SQUARE];
    SHARED scalar columns[COLS * ROWS] ALIGNED(16);
    long strips = ceil_div(p.cols, COLS);
    long item = (p.first_group + GROUP) / strips;
    if (IS_SKIPPED(item))
        return;
    long col = (p.first_group + GROUP - item * strips) * COLS + THREAD / SIDE;
    int lane = THREAD % SIDE, turn = 0;
    LOCAL scalar *solved = columns + THREAD / SIDE * ROWS;
    view a = OPERAND(a, item), b = from(OPERAND(b, item), lane, col);
    start_square(squares, a, 0, 0, p);
    ROLLED
    for (int top = 0; top < (int)p.rows; top += SIDE) {
        bool is_inside = col < p.cols && top + lane < (int)p.rows;
        /* conj(T)·x = b is T·conj(x) = conj(b). */
        scalar x = is_inside ? *at(b, top, 0) : make(0, 0);
        x = conjugate_if(HAS(CONJUGATE), scaled(ALPHA, x));
        ROLLED
        for (int left = 0; left <= top; left += SIDE, turn ^= 1) {
            LOCAL const scalar *square = squares + turn * SQUARE;
            finish_copies();
            start_square(squares + !turn * SQUARE, a, left < top ? top : top + SIDE,
                         left < top ? left + SIDE : 0, p);
            if (col >= p.cols)
                continue;
            if (left < top) {
                UNROLL
                for (int k = 0; k < SIDE; k++)
                    x = minus_product(x, IN_SQUARE(lane, k), solved[left + k]);
                continue;
            }
            x = solve_square(x, square, LESSER(SIDE, (int)p.rows - top), HAS(UNIT));
        }
        solved[top + lane] = x;
        if (is_inside)
            *at(b, top, 0) = conjugate_if(HAS(CONJUGATE), x);
    }
    finish_copies();
}
