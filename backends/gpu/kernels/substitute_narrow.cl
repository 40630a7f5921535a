/* Substitution with true division, for many items with few columns, where inverses would cost more
 * than they save. A warp solves a column of up to ROWS rows, with a lane for each row of a square.
 * The group's warps share the triangle's squares, which pass through shared memory. */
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
            int count = LESSER(SIDE, (int)p.rows - top);
            UNROLL_BY(4)
            for (int k = 0; k < count; k++) {
                scalar t = IN_SQUARE(lane, k), diagonal = IN_SQUARE(k, k);
                scalar known = scalar_from_lane(x, k);
                known = HAS(UNIT) ? known : quotient(known, diagonal);
                subtract_if(lane > k, &x, t, known);
                x = lane == k ? known : x;
            }
        }
        solved[top + lane] = x;
        if (is_inside)
            *at(b, top, 0) = conjugate_if(HAS(CONJUGATE), x);
    }
    finish_copies();
}
