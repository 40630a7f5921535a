/* LU's factorisation of up to ROWS × COLS, in registers. Rows stay with their threads, and a swap
 * changes only the places where they will be stored. A row turns round by one register as each
 * column is finished, so the next column is always in the first. */
#include "pivoting.cl"

#define FOR_MY_ROWS                                                                                \
    UNROLL                                                                                         \
    for (int i = 0; i < MY_ROWS; i++)

KERNEL {
    SHARED candidate_list candidates;
    SHARED scalar pivot_rows[TEAMS * COLS];
    LOCAL scalar *u = pivot_rows + my_team() * COLS;
    long item = LESSER(my_item(p), p.items - 1);
    int rows = choose(item == my_item(p), (int)p.rows, 0);
    bool is_leader = (my_row(0) == 0) & (rows > 0);
    view b = OPERAND(b, item);
    GLOBAL long *pivots = PIVOTS(item);
    scalar held[MY_ROWS][COLS];
    int place[MY_ROWS];
    FOR_MY_ROWS {
        place[i] = my_row(i);
        int length = choose(place[i] < rows, (int)p.cols, 0);
        GLOBAL const scalar *source = at(b, place[i], 0);
        UNROLL
        for (int k = 0; k < COLS; k++, source += b.across)
            held[i][k] = k < length ? *source : make(0, 0);
    }

    int zero_pivot = 0;
    ROLLED
    for (int j = 0; j < (int)p.pivot_count; j++) {
        candidate mine = no_candidate(j);
        FOR_MY_ROWS {
            if (place[i] >= j && place[i] < rows)
                mine = with_element(mine, held[i][0], place[i], j);
        }
        int chosen = (int)best_row_in_team(&candidates, mine);
        FOR_MY_ROWS {
            if (place[i] == chosen) {
                UNROLL
                for (int k = 0; k < COLS; k++)
                    u[k] = held[i][k];
            }
            place[i] = choose(place[i] == chosen, j, choose(place[i] == j, chosen, place[i]));
        }
        if (is_leader)
            pivots[j * p.c.down] = p.origin + chosen + 1;
        BARRIER();
        zero_pivot = choose(!zero_pivot & equals(u[0], 0), j + 1, zero_pivot);
        FOR_MY_ROWS {
            int unfinished = choose((place[i] > j) & (place[i] < rows), (int)p.cols - j, 0);
            scalar l = unfinished ? multiplier(held[i][0], u[0]) : held[i][0];
            UNROLL
            for (int k = 1; k < COLS; k++)
                held[i][k - 1] = k < unfinished ? minus_product(held[i][k], l, u[k]) : held[i][k];
            held[i][COLS - 1] = l;
        }
    }

    FOR_MY_ROWS {
        int length = choose(place[i] < rows, (int)p.cols, 0);
        UNROLL
        for (int k = 0; k < COLS; k++) {
            int col = (k + (int)p.pivot_count) & (COLS - 1);
            if (col < length)
                *at(b, place[i], col) = held[i][k];
        }
    }
    if (is_leader)
        set_info(&INFO(item), zero_pivot, p);
}
