/* Cholesky's factorisation, for orders up to ROWS, with a row in each thread's registers. A row
 * moves down one register as each column is finished, so the next column is always in the first. */
#include "team.cl"

KERNEL {
    SHARED real pivots[TEAMS];
    SHARED scalar columns[THREADS];
    LOCAL scalar *column = columns + my_team() * ROWS;
    long item = my_item(p);
    bool is_idle = item >= p.items || (p.origin > 0 && INFO(item));
    int i = my_row(0);
    int length = choose(!is_idle & (i < p.rows), i + 1, 0);
    view b = from(OPERAND(b, LESSER(item, p.items - 1)), i, 0);
    scalar row[COLS];
    UNROLL
    for (int k = 0; k < COLS; k++)
        row[k] = k < length ? *at(b, 0, k) : make(0, 0);

    int bad_pivot = 0;
    ROLLED
    for (int j = 0; j < (int)p.rows; j++) {
        if (i == j)
            pivots[my_team()] = re(row[0]);
        BARRIER();
        real pivot = pivots[my_team()];
        real root = sqrt(pivot);
        scalar l = make(re(row[0]) / root, im(row[0]) / root);
        if (j < length && !bad_pivot && (pivot > 0 || i == j))
            *at(b, 0, j) = i > j ? l : make(pivot > 0 ? root : pivot, 0);
        bad_pivot = choose(!bad_pivot & !(pivot > 0), j + 1, bad_pivot);
        column[(i - j + ROWS) % ROWS] = conjugate_if(true, l);
        BARRIER();
        /* What this leaves to the right of the diagonal is never used. */
        UNROLL
        for (int k = 1; k < COLS; k++)
            row[k - 1] = minus_product(row[k], l, column[k]);
    }
    if (i == 0 && !is_idle)
        set_info(&INFO(item), bad_pivot, p);
}
