/* Cholesky's factorisation, for orders up to ROWS, with a row in each thread's registers. A row
 * moves down one register as each column is finished, so the next column is always in the first. */
enum { HAS_ROW_PAIRS = false };
#include "root.cl"
#include "team.cl"

/* The padding puts the columns of a warp's teams on different banks. */
enum { COLUMN = ROWS + 16 / ELEMENT_BYTES, AT_ONCE = 8 };

KERNEL {
    SHARED real pivots[TEAMS];
    SHARED scalar columns[TEAMS * COLUMN] ALIGNED(16);
    LOCAL scalar *column = columns + my_team() * COLUMN;
    long item = my_item(p);
    bool is_idle = item >= p.items || (p.origin > 0 && INFO(item));
    int i = my_row(0);
    int length = choose(!is_idle & (i < p.rows), i + 1, 0);
    view b = from(OPERAND(b, LESSER(item, p.items - 1)), i, 0);
    scalar row[COLS];
    GLOBAL scalar *home = b.data;
    UNROLL
    for (int k = 0; k < COLS; k++, home += b.across)
        row[k] = k < length ? *home : make(0, 0);

    int bad_pivot = 0;
    ROLLED
    for (int j = 0; j < (int)p.rows; j++, b.data += b.across) {
        /* An idle team's zeros would take the slow way to their root. */
        if (i == j)
            pivots[my_team()] = is_idle ? 1 : re(row[0]);
        team_barrier();
        real pivot = pivots[my_team()];
        divisor root = has_quick_root(pivot) ? quick_root(pivot) : divisor_of(sqrt(pivot));
        scalar l = over(row[0], root);
        if (j < length && !bad_pivot && (pivot > 0 || i == j))
            *b.data = i > j ? l : make(pivot > 0 ? root.value : pivot, 0);
        bad_pivot = choose(!bad_pivot & !(pivot > 0), j + 1, bad_pivot);
        column[(i - j - 1) & (ROWS - 1)] = conjugate_if(true, l);
        team_barrier();
        /* What this leaves to the right of the diagonal is never used. */
        UNROLL
        for (int first = 0; first < COLS; first += AT_ONCE) {
            if (CAN(UNROLL_WHOLE) && first + j + 1 >= (int)p.rows)
                break;
            UNROLL
            for (int k = first; k < first + AT_ONCE; k++)
                if (k + 1 < COLS)
                    row[k] = minus_product(row[k + 1], l, column[k]);
        }
    }
    if (i == 0 && !is_idle)
        set_info(&INFO(item), bad_pivot, p.origin);
}
