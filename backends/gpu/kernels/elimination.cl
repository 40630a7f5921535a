/* LU's steps on ROWS × COLS elements in a team's registers. Rows stay with their threads, and a
 * swap changes only their places. In each step, column j of the matrix is in register k. The
 * kernel sets SPAN, the columns in one turn of its loop, and KEEPS_FINISHED if those stay in
 * registers. */
typedef int row_number;
#include "divisor.cl"
#include "pivoting.cl"

/* A row that is not in the matrix has the place −1. */
typedef struct {
    scalar at[MY_ROWS][COLS];
    int place[MY_ROWS];
} held_rows;

#define FOR_MY_ROWS                                                                                \
    UNROLL                                                                                         \
    for (int i = 0; i < MY_ROWS; i++)

#define FOR_COLS_FROM(first)                                                                       \
    UNROLL                                                                                         \
    for (int col = 0; col < COLS; col++)                                                           \
        if (col >= (first))

INLINE void load_rows(held_rows *h, view b, int top, int rows, int cols) {
    GLOBAL scalar *start = at(b, top + my_row(0), 0);
    FOR_MY_ROWS {
        int row = top + my_row(i);
        int length = choose(row < rows, cols, 0);
        h->place[i] = choose(row < rows, row, -1);
        GLOBAL scalar *source = start;
        FOR_COLS_FROM (0) {
            h->at[i][col] = col < length ? *source : make(0, 0);
            source = stepped(source, b.across);
        }
        start = stepped(start, TEAM * b.down);
    }
}

/* A size's first bits, and then a row's number, counted each way. */
typedef struct ALIGNED(8) {
    int up, down;
} keys;

/* What the teams of a group share in their searches. */
typedef struct {
    keys best[CAN(WARPS) ? THREADS / 32 : 2] ALIGNED(16); /* of each warp, or of columns in turn */
    candidate_list candidates;
} search;

/* Only the first width registers are unfinished, and a branch is worth it to skip 8 of the others.
 */
INLINE bool is_past(int col, int width) {
    return SPAN > 1 && col % 8 == 0 && col >= width;
}

INLINE void show_row(LOCAL scalar *u, const held_rows *h, int i, int k, int width) {
    FOR_COLS_FROM (k) {
        if (col > k && is_past(col, width))
            return;
        u[col] = h->at[i][col];
    }
}

INLINE keys greater_keys(keys one, keys other) {
    keys greater = {GREATER(one.up, other.up), GREATER(one.down, other.down)};
    return greater;
}

#if CAN(WARPS)
enum { GUESSES = true };

INLINE keys greatest_in_team(LOCAL search *s, keys best, int j) {
    if (WARPS > 0) {
        best.up = most_in_warp(best.up);
        best.down = most_in_warp(best.down);
    }
    UNROLL
    for (int distance = 1; distance < (WARPS > 0 ? 1 : TEAM); distance *= 2) {
        int lane = THREAD % GPU_LANES ^ distance;
        keys other = {int_from_lane(best.up, lane), int_from_lane(best.down, lane)};
        best = greater_keys(best, other);
    }
    if (WARPS > 1 && THREAD % GPU_LANES == 0)
        s->best[THREAD / GPU_LANES] = best;
    team_barrier();
    UNROLL
    for (int warp = 0; warp < (WARPS > 1 ? WARPS : 0); warp++)
        best = warp ? greater_keys(best, s->best[warp]) : s->best[0];
    return best;
}

/* All who share the exact search's barriers must come to it together. */
INLINE bool any_is_in_doubt(bool mine) {
    return WARPS > 0 ? mine : any_in_warp(mine);
}
#else
/* Only a chain's team is the whole group. The kernel clears the first keys. */
enum { GUESSES = !KEEPS_FINISHED };

INLINE keys greatest_in_team(LOCAL search *s, keys mine, int j) {
    ATOMIC_MAX(&s->best[j & 1].up, mine.up);
    ATOMIC_MAX(&s->best[j & 1].down, mine.down);
    BARRIER();
    keys none = {0, 0};
    if (THREAD == 0)
        s->best[~j & 1] = none;
    return s->best[j & 1];
}

INLINE bool any_is_in_doubt(bool mine) {
    return mine;
}
#endif

/* The sizes' first bits settle nearly every search, in a third of the instructions: they do if the
 * greatest keys of both kinds are one row's, and finite. Returns the name that this gives to that
 * row, or −1. */
INLINE int guess_pivot(int names[MY_ROWS], LOCAL search *s, const held_rows *h, int k, int j) {
    keys mine = {0, 0};
    FOR_MY_ROWS {
        int size = h->place[i] >= j ? first_word_of_size(h->at[i][k]) & -ROWS : 0;
        keys of_row = {names[i] = size | my_row(i), size | (ROWS - 1 - my_row(i))};
        mine = i ? greater_keys(mine, of_row) : of_row;
    }
    keys best = greatest_in_team(s, mine, j);
    bool is_in_doubt =
        ((best.up ^ best.down) != ROWS - 1) | (best.up >= first_word_of_size(make(INFINITY, 0)));
    return any_is_in_doubt(is_in_doubt) ? -1 : best.up;
}

/* Names each row by its place. Returns the pivot's, or −1 if the team has no row that could be it.
 */
INLINE int search_exactly(int names[MY_ROWS], LOCAL search *s, const held_rows *h, int k, int j) {
    candidate best = no_candidate(-1);
    FOR_MY_ROWS {
        candidate other = candidate_of(h->at[i][k], h->place[i], j);
        best = either((h->place[i] >= j) & beats(other, best), other, best);
        names[i] = choose(h->place[i] < 0, -2, h->place[i]);
    }
    return best_in_team(s->candidates, best).row;
}

/* Shows the team the pivot's row and its place, or a place of −1. */
INLINE void find_pivot(LOCAL scalar *u, LOCAL int *place, LOCAL search *s, const held_rows *h,
                       int k, int j, int width) {
    int names[MY_ROWS];
    int chosen = GUESSES ? guess_pivot(names, s, h, k, j) : -1;
    if (chosen < 0) {
        chosen = search_exactly(names, s, h, k, j);
        if (chosen < 0 && my_row(0) == 0)
            *place = -1;
    }
    FOR_MY_ROWS {
        if (names[i] == chosen) {
            *place = h->place[i];
            show_row(u, h, i, k, width);
        }
    }
    team_barrier();
}

INLINE void swap_places(held_rows *h, int j, int chosen) {
    FOR_MY_ROWS
    h->place[i] = choose(h->place[i] == chosen, j, choose(h->place[i] == j, chosen, h->place[i]));
}

/* Notes the first zero pivot, under which there are only zeros. */
INLINE void eliminate(held_rows *h, LOCAL const scalar *u, int k, int j, int width,
                      int *zero_pivot) {
    scalar pivot = u[k];
    if (is_extreme(pivot)) {
        *zero_pivot = choose(!*zero_pivot & equals(pivot, 0), j + 1, *zero_pivot);
        real factor = take_inwards(&pivot);
        FOR_MY_ROWS {
            if (h->place[i] > j)
                h->at[i][k] = times(h->at[i][k], factor);
        }
    }
    FOR_MY_ROWS {
        scalar l = fraction(h->at[i][k], pivot);
        if (h->place[i] > j)
            h->at[i][k] = l;
    }
    FOR_COLS_FROM (k + 1) {
        if (is_past(col, width))
            return;
        scalar factor = u[col];
        FOR_MY_ROWS
        subtract_if((h->place[i] > j) & (!KEEPS_FINISHED | (col / SPAN * SPAN < width)),
                    &h->at[i][col], h->at[i][k], factor);
    }
}
