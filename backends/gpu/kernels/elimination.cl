/* LU's steps on ROWS × COLS elements in a team's registers. Rows stay with their threads, and a
 * swap changes only their places. After each TURN columns the rows turn round by as many registers,
 * so the next columns are always in the first. */
typedef int row_number;
#include "pivoting.cl"

/* A turn is always whole, since a branch out of it costs a copy of every register. Its steps past
 * the last column are for NO_COLUMN, which no row has reached. */
enum { TURN = GPU_LU_TURN, NO_COLUMN = 1 << 24 };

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
    FOR_MY_ROWS {
        int row = top + my_row(i);
        int length = choose(row < rows, cols, 0);
        h->place[i] = choose(row < rows, row, -1);
        GLOBAL const scalar *source = at(b, row, 0);
        UNROLL
        for (int col = 0; col < COLS; col++, source += b.across)
            h->at[i][col] = col < length ? *source : make(0, 0);
    }
}

/* In these, column j of the matrix is in register k, and the first width registers are unfinished.
 */
INLINE candidate my_candidate(const held_rows *h, int k, int j) {
    candidate mine = no_candidate(j);
    FOR_MY_ROWS {
        candidate other = candidate_of(h->at[i][k], h->place[i], j);
        bool wins = (h->place[i] >= j) & beats(other, mine);
        mine = either(wins, other, mine);
    }
    return mine;
}

INLINE void show_row(LOCAL scalar *u, const held_rows *h, int place, int k, int width) {
    FOR_MY_ROWS {
        if (h->place[i] == place)
            FOR_COLS_FROM (k)
                if (col / TURN * TURN < width)
                    u[col] = h->at[i][col];
    }
}

INLINE void swap_places(held_rows *h, int j, int chosen) {
    FOR_MY_ROWS
    h->place[i] = choose(h->place[i] == chosen, j, choose(h->place[i] == j, chosen, h->place[i]));
}

INLINE void eliminate(held_rows *h, LOCAL const scalar *u, int k, int j, int width) {
    scalar pivot = u[k];
    FOR_MY_ROWS {
        scalar l = multiplier(h->at[i][k], pivot);
        if (h->place[i] > j)
            h->at[i][k] = l;
    }
    UNROLL
    for (int first = 0; first < COLS; first += TURN) {
        if (first >= width)
            break;
        UNROLL
        for (int col = first; col < first + TURN; col++)
            if (col > k) {
                scalar factor = u[col];
                FOR_MY_ROWS subtract_if(h->place[i] > j, &h->at[i][col], h->at[i][k], factor);
            }
    }
}

INLINE void turn(held_rows *h, bool keeps_finished) {
    FOR_MY_ROWS {
        scalar turned[COLS];
        FOR_COLS_FROM (0)
            turned[col] =
                col + TURN < COLS || keeps_finished ? h->at[i][(col + TURN) % COLS] : make(0, 0);
        FOR_COLS_FROM (0)
            h->at[i][col] = turned[col];
    }
}
