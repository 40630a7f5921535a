/* LU's factorisation of up to ROWS × COLS, in registers. */
#include "elimination.cl"

/* The padding puts the rows of a warp's teams on different banks. */
enum { PIVOT_ROW = COLS + 16 / ELEMENT_BYTES };

KERNEL {
    SHARED candidate_list candidates;
    SHARED scalar pivot_rows[TEAMS * PIVOT_ROW] ALIGNED(16);
    LOCAL scalar *u = pivot_rows + my_team() * PIVOT_ROW;
    long item = LESSER(my_item(p), p.items - 1);
    int rows = choose(item == my_item(p), (int)p.rows, 0);
    view b = OPERAND(b, item);
    held_rows h;
    load_rows(&h, b, 0, rows, (int)p.cols);

    int zero_pivot = 0, my_pivot = 0, first = 0;
    ROLLED
    for (; first < (int)p.pivot_count; first += TURN) {
        UNROLL
        for (int k = 0; k < TURN; k++) {
            int j = first + k < (int)p.pivot_count ? first + k : NO_COLUMN;
            int width = (int)p.cols - first;
            int chosen = best_in_team(candidates, my_candidate(&h, k, j)).row;
            show_row(u, &h, chosen, k, width);
            swap_places(&h, j, chosen);
            my_pivot = choose(my_row(0) == j, chosen, my_pivot);
            team_barrier();
            zero_pivot =
                choose(!zero_pivot & (j != NO_COLUMN) & equals(u[k], 0), j + 1, zero_pivot);
            eliminate(&h, u, k, j, width);
        }
        turn(&h, true);
    }

    FOR_MY_ROWS {
        int length = choose(h.place[i] >= 0, (int)p.cols, 0);
        FOR_COLS_FROM (0) {
            int home = (col + first) & (COLS - 1);
            if (home < length)
                *at(b, h.place[i], home) = h.at[i][col];
        }
    }
    if (rows > 0 && my_row(0) < (int)p.pivot_count)
        PIVOTS(item)[my_row(0) * p.c.down] = p.origin + my_pivot + 1;
    if (rows > 0 && my_row(0) == 0)
        set_info(&INFO(item), zero_pivot, p.origin);
}
