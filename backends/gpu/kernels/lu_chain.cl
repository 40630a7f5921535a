/* LU's factorisation of a panel, but for its swaps: every row stays where it is. A group holds a
 * block of COLS columns in registers, eliminates the earlier columns from it as they are published,
 * and then factors it. Several groups share a block that is taller than ROWS. */
#include "elimination.cl"

#include "chain.cl"
#include "mail.cl"

/* Eliminates the TURN columns from j on. Threads solve for those rows of U, a column each. */
INLINE void follow(held_rows *h, LOCAL desk *d, LOCAL scalar *u, mail *m, view b, int j,
                   GLOBAL const long *pivots, gpu_parameters p) {
    scalar l[MY_ROWS][TURN];
    int chosen[TURN];
    pivots += j * p.c.down;
    UNROLL
    for (int k = 0; k < TURN; k++, pivots += p.c.down)
        chosen[k] = (int)(*pivots - p.origin - 1);
    UNROLL
    for (int k = 0; k < TURN; k++, b.data += b.across) {
        GLOBAL const scalar *home = b.data;
        FOR_MY_ROWS {
            l[i][k] = h->place[i] >= j ? *home : make(0, 0);
            home += b.down;
        }
    }
    UNROLL
    for (int k = 0; k < TURN; k++)
        swap_places(h, j + k, chosen[k]);
    FOR_MY_ROWS {
        unsigned n = (unsigned)(h->place[i] - j);
        if (n < TURN) {
            d->stamps[n] = m->stamp;
            FOR_COLS_FROM (0)
                d->letters[n].text.row[col] = h->at[i][col];
            UNROLL
            for (int k = 0; k < TURN; k++)
                d->letters[n].text.with.multipliers[k] = l[i][k];
        }
    }
    exchange(d, m, TURN, true);
    if (THREAD < COLS) {
        scalar x[TURN];
        UNROLL
        for (int n = 0; n < TURN; n++) {
            x[n] = d->letters[n].text.row[THREAD];
            UNROLL
            for (int k = 0; k < TURN; k++)
                if (k < n)
                    x[n] = minus_product(x[n], d->letters[n].text.with.multipliers[k], x[k]);
        }
        UNROLL
        for (int n = 0; n < TURN; n++)
            u[n * COLS + THREAD] = x[n];
    }
    BARRIER();
    UNROLL
    for (int k = 0; k < TURN; k++)
        FOR_COLS_FROM (0) {
            scalar factor = u[k * COLS + col];
            FOR_MY_ROWS subtract_if(h->place[i] > j + k, &h->at[i][col], l[i][k], factor);
        }
}

/* Each member offers its best row. Returns the pivot's place, and points u to its row. */
INLINE int choose_pivot(LOCAL const scalar **u, const held_rows *h, LOCAL candidate *candidates,
                        LOCAL desk *d, mail *m, int k, int j) {
    candidate best = best_in_team(candidates, my_candidate(h, k, j));
    LOCAL letter_text *mine = &d->letters[m->member].text;
    show_row(mine->row, h, best.row, k, COLS);
    if (HAS_MEMBERS && THREAD == 0) {
        candidate offer = {best.size, best.row * GPU_MOST_MEMBERS + m->member};
        mine->with.offer = offer;
        d->stamps[m->member] = m->stamp;
    }
    exchange(d, m, m->members, false);
    *u = mine->row;
    if (!HAS_MEMBERS || m->members == 1)
        return best.row;
    best = best_in_warp(d->letters[LESSER(THREAD % GPU_LANES, m->members - 1)].text.with.offer);
    *u = d->letters[(unsigned)best.row % GPU_MOST_MEMBERS].text.row;
    return (int)((unsigned)best.row / GPU_MOST_MEMBERS);
}

KERNEL {
    SHARED candidate_list candidates;
    SHARED desk d;
    SHARED scalar solved[TURN * COLS] ALIGNED(16);
    SHARED int words[2];
    if (THREAD < LETTERS)
        d.stamps[THREAD] = 0;
    int ticket = (int)my_ticket(words, counters, p);
    mail m = {0, 0, HAS_MEMBERS ? (int)ceil_div(p.rows, ROWS) : 1, 1};
    m.member = ticket % m.members;
    m.boxes = (GLOBAL long *)(counters + p.mail) +
              ticket / m.members * 2 * GPU_BOX_WORDS(m.members, ELEMENT_BYTES);
    int item = ticket / m.members % (int)p.items;
    int first_col = ticket / m.members / (int)p.items * COLS;
    int end = LESSER(first_col + COLS, (int)p.cols), top = m.member * ROWS;
    GLOBAL int *progress = counters + GPU_PROGRESS + item * m.members + m.member;
    GLOBAL long *pivots = PIVOTS(item);
    view b = OPERAND(b, item);
    held_rows h;
    load_rows(&h, from(b, 0, first_col), top, (int)p.rows, end - first_col);
    /* From here on, b has this thread's rows, from the next column. */
    b = from(b, top + my_row(0), 0);
    b.down *= TEAM;

    ROLLED
    for (int j = 0, ready = 0; j < first_col; j += TURN) {
        if (ready <= j)
            ready = await_progress(words, progress, progress, j + 1);
        follow(&h, &d, solved, &m, b, j, pivots, p);
        b.data += TURN * b.across;
    }

    int zero_pivot = 0;
    ROLLED
    for (int first = first_col; first < end; first += TURN) {
        int my_pivot = 0;
        UNROLL
        for (int k = 0; k < TURN; k++) {
            int j = first + k < end ? first + k : NO_COLUMN;
            LOCAL const scalar *u;
            int chosen = choose_pivot(&u, &h, candidates, &d, &m, k, j);
            swap_places(&h, j, chosen);
            my_pivot = THREAD == k ? chosen : my_pivot;
            zero_pivot =
                !zero_pivot & (j != NO_COLUMN) & equals(u[k], 0) ? j + 1 - first_col : zero_pivot;
            eliminate(&h, u, k, j, COLS);
            GLOBAL scalar *home = b.data;
            FOR_MY_ROWS {
                if (j != NO_COLUMN && h.place[i] >= 0)
                    *home = h.at[i][k];
                home += b.down;
            }
            b.data += b.across;
        }
        /* Every member writes the pivots, since those who follow it wait for it alone. */
        if (THREAD < LESSER(TURN, end - first))
            pivots[(first + THREAD) * p.c.down] = p.origin + my_pivot + 1;
        if (THREAD == 0 && m.member == 0 && first + TURN >= end)
            set_info(&INFO(item), zero_pivot, p.origin + first_col);
        BARRIER();
        if (THREAD == 0)
            publish_progress(progress, first + TURN);
        turn(&h, false);
    }
    leave_chain(words, counters, p);
}
