/* LU's factorisation of up to ROWS × COLS, in registers. Where the loop over the columns would be
 * too long to unroll, the rows turn round by SPAN registers after as many steps. */
enum {
    SPAN = !CAN(UNROLL_WHOLE)           ? 1
           : COLS * ELEMENT_BYTES > 256 ? 4
                                        : (int)COLS,
    KEEPS_FINISHED = true
};
#include "elimination.cl"

/* The padding puts the rows of a warp's teams on different banks. */
enum { IS_ROLLED = SPAN < (int)COLS, PIVOT_ROW = COLS + 16 / ELEMENT_BYTES };

INLINE void turn(held_rows *h) {
    FOR_MY_ROWS {
        scalar turned[COLS];
        FOR_COLS_FROM (0)
            turned[col] = h->at[i][(col + SPAN) % COLS];
        FOR_COLS_FROM (0)
            h->at[i][col] = turned[col];
    }
}

KERNEL {
    SHARED search searches;
    SHARED scalar pivot_rows[TEAMS * PIVOT_ROW] ALIGNED(16);
    SHARED int all_places[TEAMS * (COLS + 1)];
    LOCAL scalar *u = pivot_rows + my_team() * PIVOT_ROW;
    LOCAL int *places = all_places + my_team() * (COLS + 1);
    long item = LESSER(my_item(p), p.items - 1);
    bool is_idle = item != my_item(p);
    int rows = choose(is_idle, 0, (int)p.rows), count = (int)p.pivot_count;
    view b = OPERAND(b, item);
    held_rows h;
    load_rows(&h, b, 0, rows, (int)p.cols);

    int zero_pivot = 0, first = 0;
    ROLLED
    for (; first < (IS_ROLLED ? count : 1); first += SPAN) {
        UNROLL
        for (int k = 0; k < SPAN; k++) {
            int j = first + k, width = IS_ROLLED ? (int)p.cols - first : COLS;
            if (SPAN > 1 && j >= count)
                continue;
            find_pivot(u, &places[j], &searches, &h, k, j, width);
            swap_places(&h, j, places[j]);
            eliminate(&h, u, k, j, width, &zero_pivot);
        }
        if (IS_ROLLED)
            turn(&h);
    }

    FOR_MY_ROWS {
        int length = choose(my_row(i) < rows, (int)p.cols, 0);
        GLOBAL scalar *home = at(b, h.place[i], 0);
        FOR_COLS_FROM (0) {
            int finished = IS_ROLLED ? (col + first) & (COLS - 1) : col;
            if (finished < length)
                *(IS_ROLLED ? at(b, h.place[i], finished) : home) = h.at[i][col];
            home = stepped(home, b.across);
        }
        if (!is_idle && my_row(i) < count)
            PIVOTS(item)[my_row(i) * p.c.down] = p.origin + places[my_row(i)] + 1;
    }
    if (!is_idle && my_row(0) == 0)
        set_info(&INFO(item), zero_pivot, p.origin);
}
