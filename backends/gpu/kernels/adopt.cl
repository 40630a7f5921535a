/* Puts a caller's inverse, from c, in the place of invert's, if the guard accepts it. */
#include "square.cl"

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
    diagonal_block mine = my_block(p);
    if (IS_SKIPPED(mine.item))
        return;
    if (THREAD == 0)
        worst_error = 0;
    load_triangle(square, false, from(OPERAND(a, mine.item), mine.top, mine.top), mine.order,
                  HAS(UNIT));
    long position = p.supplied_position + mine.top;
    long corner = position % p.supplied_size;
    view given = from(OPERAND(c, position / p.supplied_size), corner, corner);
    load_triangle(square, true, given, mine.order, HAS(UNIT));
    float q = growth(square, shares, totals, &worst_growth);
    float roundings = roundings_in_inverse(square, &worst_error);
    if (TB_ACCEPTS(roundings, q))
        store_inverse(work, mine.index, square, q, p);
}
