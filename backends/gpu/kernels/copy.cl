/* b = a, in a region. With PAD, a is square, and the rest of b comes from the identity. */
#include "bundle.cl"

KERNEL {
    bundle mine = my_bundle(p);
    if (is_idle(mine, p) || IS_SKIPPED(mine.item))
        return;
    view a = along(OPERAND(a, mine.item), mine);
    view b = along(OPERAND(b, mine.item), mine);
    scalar values[COLS];
    UNROLL
    for (int n = 0; n < COLS; n++) {
        long i = mine.row + (mine.by_columns ? 0 : n);
        long j = mine.col + (mine.by_columns ? n : 0);
        bool is_given = n >= mine.first && n < mine.end && !(HAS(PAD) && GREATER(i, j) >= p.depth);
        values[n] = is_given ? read_element(a_buffer, at(a, 0, n), p) : make(i == j, 0);
    }
    if (HAS(PAD)) {
        mine.first = 0;
        mine.end = mine.count;
    }
    FOR_MY_REGION (mine) {
        if (ELEMENT_BYTES == 4 && HAS(TO_HALF))
            STORE_HALF(half_address(b_buffer, at(b, 0, n)), (float)re(values[n]));
        else
            *at(b, 0, n) = values[n];
    }
}
