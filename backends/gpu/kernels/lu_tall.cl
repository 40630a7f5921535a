/* LU's factorisation of up to COLS columns that are too tall for registers. One group makes a pass
 * down them for each pivot, and finds the next pivot on its way. */
typedef long row_number;
#include "pivoting.cl"

INLINE bool is_below(long row, int j, gpu_parameters p) {
    return (row > j) & (row < p.rows);
}

/* Eliminates column j from a thread's share of ROWS rows, all loaded before any is stored. The
 * loads need no tests: the pivot's row and the last column stand in for what is not there. */
INLINE candidate eliminate(view b, long top, int j, LOCAL const scalar *u, candidate next,
                           gpu_parameters p) {
    int unfinished = (int)p.cols - j;
    scalar held[MY_ROWS][COLS];
    UNROLL
    for (int i = 0; i < MY_ROWS; i++) {
        long row = top + my_row(i);
        GLOBAL const scalar *source = at(b, choose_long(is_below(row, j, p), row, j), j);
        UNROLL
        for (int k = 0; k < COLS; k++, source += k < unfinished ? b.across : 0)
            held[i][k] = *source;
    }
    UNROLL
    for (int i = 0; i < MY_ROWS; i++) {
        long row = top + my_row(i);
        if (!is_below(row, j, p))
            continue;
        GLOBAL scalar *home = at(b, row, j);
        scalar l = *home = equals(u[j], 0) ? held[i][0] : quotient(held[i][0], u[j]);
        UNROLL
        for (int k = 1; k < COLS; k++) {
            home += b.across;
            if (k < unfinished)
                *home = held[i][k] = minus_product(held[i][k], l, u[j + k]);
        }
        next = better(next, candidate_of(held[i][1], row, j + 1));
    }
    return next;
}

KERNEL {
    SHARED candidate_list candidates;
    SHARED scalar u[COLS];
    long item = p.first_group + GROUP;
    view b = OPERAND(b, item);
    candidate mine = no_candidate(0);
    for (long row = THREAD; row < p.rows; row += THREADS)
        mine = better(mine, candidate_of(*at(b, row, 0), row, 0));

    int zero_pivot = 0;
    ROLLED
    for (int j = 0; j < (int)p.pivot_count; j++) {
        long chosen = best_in_team(candidates, mine).row;
        if (THREAD < p.cols) {
            u[THREAD] = *at(b, chosen, THREAD);
            *at(b, chosen, THREAD) = *at(b, j, THREAD);
            *at(b, j, THREAD) = u[THREAD];
        }
        if (THREAD == 0)
            PIVOTS(item)[j * p.c.down] = p.origin + chosen + 1;
        BARRIER();
        zero_pivot = choose(!zero_pivot & equals(u[j], 0), j + 1, zero_pivot);
        mine = no_candidate(j + 1);
        ROLLED
        for (long top = 0; top < p.rows; top += ROWS)
            mine = eliminate(b, top, j, u, mine, p);
    }
    if (THREAD == 0)
        set_info(&INFO(item), zero_pivot, p.origin);
}
