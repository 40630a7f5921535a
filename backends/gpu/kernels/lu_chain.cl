/* LU's factorisation of a panel, but for its swaps: every row stays where it is. A group holds a
 * block of COLS columns in registers, eliminates the earlier columns from it as they are published,
 * and then factors it. Several groups share a block that is taller than ROWS. */
enum { TURN = GPU_LU_TURN, SPAN = TURN, KEEPS_FINISHED = false };
#include "elimination.cl"

#include "chain.cl"
#include "mail.cl"

/* This thread's first row of the next column, and that column's pivot. */
typedef struct {
    GLOBAL scalar *element;
    GLOBAL long *pivot;
} cursor;

typedef struct {
    scalar at[MY_ROWS][TURN];
} multipliers;

/* Reads the TURN columns from j on, and makes their swaps. */
INLINE void read_turn(held_rows *h, multipliers *l, cursor *next, int j, gpu_parameters p) {
    int chosen[TURN];
    UNROLL
    for (int k = 0; k < TURN; k++) {
        chosen[k] = (int)*next->pivot - (int)p.origin - 1;
        GLOBAL scalar *source = next->element;
        FOR_MY_ROWS {
            if (h->place[i] >= j)
                l->at[i][k] = *source;
            source = stepped(source, TEAM * p.b.down);
        }
        next->element = stepped(next->element, p.b.across);
        next->pivot += p.c.down;
    }
    UNROLL
    for (int k = 0; k < TURN; k++)
        swap_places(h, j + k, chosen[k]);
}

/* Eliminates those columns. Threads solve for their rows of U, a column each. */
INLINE void follow(held_rows *h, const multipliers *l, LOCAL desk *d, LOCAL scalar *u, mail *m,
                   int j) {
    FOR_MY_ROWS {
        unsigned n = (unsigned)(h->place[i] - j);
        if (n < TURN) {
            d->stamps[n] = m->stamp;
            show_row(d->letters[n].row, h, i, 0, COLS);
            UNROLL
            for (int k = 0; k < TURN; k++)
                d->letters[n].with.multipliers[k] = l->at[i][k];
        }
    }
    team_barrier();
    if (!is_alone(m)) {
        send_letters(d, m, 0, true);
        receive_letters(d, m, 0, true);
    }
    if (THREAD < COLS) {
        scalar x[TURN];
        UNROLL
        for (int n = 0; n < TURN; n++) {
            x[n] = d->letters[n].row[THREAD];
            UNROLL
            for (int k = 0; k < TURN; k++)
                if (k < n)
                    x[n] = minus_product(x[n], d->letters[n].with.multipliers[k], x[k]);
        }
        UNROLL
        for (int n = 0; n < TURN; n++)
            u[n * COLS + THREAD] = x[n];
    }
    team_barrier();
    UNROLL
    for (int k = 0; k < TURN; k++)
        FOR_COLS_FROM (0) {
            scalar factor = u[k * COLS + col];
            FOR_MY_ROWS subtract_if(h->place[i] > j + k, &h->at[i][col], l->at[i][k], factor);
        }
}

/* The row's number ends in the member's. */
INLINE candidate offer_of(LOCAL const desk *d, int member, int k, int j) {
    int place = d->letters[member].with.place;
    candidate offer = candidate_of(d->letters[member].row[k], place, j);
    offer.row = offer.row * GPU_MOST_MEMBERS + member;
    offer.size = place < 0 ? -1 : offer.size;
    return offer;
}

/* The letter with the pivot's row, once each member has written its best. To publish progress takes
 * as long as the mail does, so any is published meanwhile. */
INLINE LOCAL const letter *best_letter(LOCAL desk *d, mail *m, int k, int j, GLOBAL int *progress) {
    if (is_alone(m))
        return d->letters;
    send_letters(d, m, k, false);
    if (progress && THREAD == THREADS - 1)
        publish_progress(progress, j);
    receive_letters(d, m, k, false);
#if CAN(WARPS)
    candidate best = best_in_warp(offer_of(d, LESSER(THREAD % GPU_LANES, m->members - 1), k, j));
#else
    candidate best = offer_of(d, 0, k, j);
    ROLLED
    for (int member = 1; member < m->members; member++)
        best = better(best, offer_of(d, member, k, j));
#endif
    return d->letters + (unsigned)best.row % GPU_MOST_MEMBERS;
}

INLINE void write_column(const held_rows *h, cursor *next, int k, int chosen, gpu_parameters p) {
    GLOBAL scalar *home = next->element;
    FOR_MY_ROWS {
        if (h->place[i] >= 0)
            *home = h->at[i][k];
        home = stepped(home, TEAM * p.b.down);
    }
    /* Every member writes the pivots, since those who follow it wait for it alone. */
    if (THREAD == 0)
        *next->pivot = p.origin + 1 + chosen;
    next->element = stepped(next->element, p.b.across);
    next->pivot += p.c.down;
}

/* Returns where the first zero pivot is, counted from 1, or 0. Unrolled whole, this would not fit
 * the instruction cache, so the columns move down the registers after each turn. */
INLINE int factor_block(held_rows *h, cursor *next, LOCAL search *searches, LOCAL desk *d, mail *m,
                        GLOBAL int *progress, int j, int end, gpu_parameters p) {
    LOCAL letter *mine = d->letters + m->member;
    int zero_pivot = 0;
    ROLLED
    for (int width = COLS;; width -= TURN) {
        UNROLL
        for (int k = 0; k < TURN; k++, j++) {
            /* With no branch before it, the search overlaps the elimination. */
            find_pivot(mine->row, &mine->with.place, searches, h, k, j, width);
            if (k > 0 && j == end)
                return zero_pivot;
            bool has_news = k == 0 && width < COLS;
            LOCAL const letter *best = best_letter(d, m, k, j, has_news ? progress : 0);
            int chosen = best->with.place;
            swap_places(h, j, chosen);
            eliminate(h, best->row, k, j, width, &zero_pivot);
            write_column(h, next, k, chosen, p);
        }
        if (j == end)
            return zero_pivot;
        if (is_alone(m)) {
            team_barrier();
            if (THREAD == 0)
                publish_progress(progress, j);
        }
        FOR_MY_ROWS {
            FOR_COLS_FROM (TURN)
                h->at[i][col - TURN] = h->at[i][col];
        }
    }
}

KERNEL {
    SHARED search searches;
    SHARED desk d;
    SHARED scalar solved[TURN * COLS] ALIGNED(16);
    SHARED int words[2];
    if (THREAD < TURN)
        d.stamps[THREAD] = 0;
    if (!CAN(WARPS) && THREAD == 0)
        searches.best[0].up = searches.best[0].down = 0;
    int ticket = (int)my_ticket(words, counters, p);
    mail m = mail_for(counters, ticket, p);
    int item = ticket / m.members % (int)p.items;
    int first_col = ticket / m.members / (int)p.items * COLS;
    int cols = LESSER(COLS, (int)p.cols - first_col), top = m.member * ROWS;
    GLOBAL int *progress = counters + GPU_PROGRESS + item * m.members + m.member;
    view b = OPERAND(b, item);
    cursor next = {at(b, top + THREAD, 0), PIVOTS(item)};
    held_rows h;
    load_rows(&h, from(b, 0, first_col), top, (int)p.rows, cols);

    multipliers l = {0};
    ROLLED
    for (int j = 0, ready = 0; j < first_col; j += TURN) {
        if (ready <= j)
            ready = await_progress(words, progress, progress, j + 1);
        read_turn(&h, &l, &next, j, p);
        follow(&h, &l, &d, solved, &m, j);
    }

    int zero_pivot =
        factor_block(&h, &next, &searches, &d, &m, progress, first_col, first_col + cols, p);
    team_barrier();
    if (THREAD == 0) {
        if (m.member == 0)
            set_info(&INFO(item), zero_pivot ? zero_pivot - first_col : 0, p.origin + first_col);
        publish_progress(progress, first_col + cols);
    }
    leave_chain(words, counters, p);
}
