/* LU's steps on ROWS × COLS elements in a team's registers. Rows stay with their threads, and a
 * swap changes only their places. In each step, column j of the matrix is in register k. */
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
    keys of_warps[THREADS / 32] ALIGNED(16);
    candidate_list candidates;
} search;

INLINE void show_row(LOCAL scalar *u, const held_rows *h, int i, int k) {
    FOR_COLS_FROM (k)
        u[col] = h->at[i][col];
}

#if CAN(WARPS)
INLINE keys greater_keys(keys one, keys other) {
    keys greater = {GREATER(one.up, other.up), GREATER(one.down, other.down)};
    return greater;
}

/* The sizes' first bits settle nearly every search, in a third of the instructions: they do if the
 * greatest keys of both kinds are one row's, and finite. */
INLINE bool guess_pivot(LOCAL scalar *u, LOCAL int *place, LOCAL search *s, const held_rows *h,
                        int k, int j) {
    int ups[MY_ROWS];
    keys mine = {0, 0};
    FOR_MY_ROWS {
        int size = h->place[i] >= j ? first_word_of_size(h->at[i][k]) & -ROWS : 0;
        keys of_row = {ups[i] = size | my_row(i), size | (ROWS - 1 - my_row(i))};
        mine = i ? greater_keys(mine, of_row) : of_row;
    }
    keys best = mine;
    if (WARPS > 0) {
        best.up = most_in_warp(mine.up);
        best.down = most_in_warp(mine.down);
    }
    UNROLL
    for (int distance = 1; distance < (WARPS > 0 ? 1 : TEAM); distance *= 2) {
        int lane = THREAD % GPU_LANES ^ distance;
        keys other = {int_from_lane(best.up, lane), int_from_lane(best.down, lane)};
        best = greater_keys(best, other);
    }
    if (WARPS > 1 && THREAD % GPU_LANES == 0)
        s->of_warps[THREAD / GPU_LANES] = best;
    team_barrier();
    UNROLL
    for (int warp = 0; warp < (WARPS > 1 ? WARPS : 0); warp++)
        best = warp ? greater_keys(best, s->of_warps[warp]) : s->of_warps[0];
    bool is_in_doubt =
        ((best.up ^ best.down) != ROWS - 1) | (best.up >= first_word_of_size(make(INFINITY, 0)));
    if (WARPS > 0 ? is_in_doubt : any_in_warp(is_in_doubt))
        return false;
    if (mine.up == best.up) {
        FOR_MY_ROWS {
            if (ups[i] == best.up) {
                show_row(u, h, i, k);
                *place = h->place[i];
            }
        }
    }
    team_barrier();
    return true;
}
#endif

/* Shows the team the pivot's row and its place, or a place of −1 if the team has no such row. */
INLINE void find_pivot(LOCAL scalar *u, LOCAL int *place, LOCAL search *s, const held_rows *h,
                       int k, int j) {
#if CAN(WARPS)
    if (guess_pivot(u, place, s, h, k, j))
        return;
#endif
    candidate best = no_candidate(-1);
    FOR_MY_ROWS {
        candidate other = candidate_of(h->at[i][k], h->place[i], j);
        best = either((h->place[i] >= j) & beats(other, best), other, best);
    }
    best = best_in_team(s->candidates, best);
    FOR_MY_ROWS {
        if (h->place[i] == best.row && best.row >= 0)
            show_row(u, h, i, k);
    }
    if (my_row(0) == 0)
        *place = best.row;
    team_barrier();
}

INLINE void swap_places(held_rows *h, int j, int chosen) {
    FOR_MY_ROWS
    h->place[i] = choose(h->place[i] == chosen, j, choose(h->place[i] == j, chosen, h->place[i]));
}

/* Of the first width registers. Notes the first zero pivot, under which there are only zeros. */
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
        scalar factor = u[col];
        FOR_MY_ROWS
        subtract_if((h->place[i] > j) & (col < width), &h->at[i][col], h->at[i][k], factor);
    }
}
