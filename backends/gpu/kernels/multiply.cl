/* b = −lower(a)·b, or + with NEGATED. A group walks up a strip of COLS columns, so that it can work
 * in place. */
#include "block.cl"

KERNEL {
    SHARED scalar tile[SHARED_ELEMENTS] ALIGNED(16);
    long strips = ceil_div(p.cols, COLS);
    long item = (p.first_group + GROUP) / strips;
    if (IS_SKIPPED(item))
        return;
    long first_col = (p.first_group + GROUP) % strips * COLS;
    int cols = (int)LESSER(COLS, p.cols - first_col);
    view a = OPERAND(a, item);
    view b = from(OPERAND(b, item), 0, first_col);
    loader from_b = loader_of(b, cols, COLS, RIGHT_RUN);
    for (long top = (p.rows - 1) / BLOCK * BLOCK; top >= 0; top -= BLOCK) {
        int rows = (int)LESSER(BLOCK, p.rows - top);
        sums s;
        clear_sums(&s);
        for (long first = 0; first <= top; first += BLOCK) {
            int depth = first == top ? rows : BLOCK;
            piece left;
            load_piece(&left, from(a, top, first), rows, depth, first == top, HAS(UNIT));
            BARRIER();
            start_tile(tile, from_b, b, first, depth);
            finish_copies();
            subtract_piece(&s, &left, HAS(CONJUGATE), tile, cols);
        }
        if (HAS(NEGATED))
            negate_sums(&s);
        store_sums(from(b, top, 0), &s, rows, cols);
    }
}
