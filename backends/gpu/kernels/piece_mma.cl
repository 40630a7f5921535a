/* With mma, each thread loads just the left factors that it multiplies. */
typedef struct {
    left_factors steps[BLOCK / STEP];
} piece;

enum { SHARED_ELEMENTS = TILE_ELEMENTS };

INLINE void load_piece(piece *left, view a, int rows, int depth, bool is_diagonal, bool unit) {
    if (rows == BLOCK && depth == BLOCK && !is_diagonal) {
        GLOBAL const scalar *source = at(a, my_row(0), my_depth());
        UNROLL
        for (int step = 0; step < BLOCK / STEP; step++, source += STEP * a.across) {
            UNROLL
            for (int i = 0; i < MY_ROWS; i++)
                left->steps[step].at[i] = source[(my_row(i) - my_row(0)) * a.down];
        }
        return;
    }
    UNROLL
    for (int i = 0; i < MY_ROWS; i++) {
        int row = my_row(i);
        int end = row >= rows ? 0 : is_diagonal ? row + !unit : depth;
        int place_of_one = is_diagonal && unit ? end : -1;
        GLOBAL const scalar *source = at(a, row, my_depth());
        UNROLL
        for (int step = 0; step < BLOCK / STEP; step++, source += STEP * a.across) {
            int k = step * STEP + my_depth();
            left->steps[step].at[i] = k < end ? *source : make(k == place_of_one, 0);
        }
    }
}

/* With few sums, each multiply would wait for the one before, so they go to several sets in turn.
 */
INLINE void subtract_piece(sums *s, const piece *left, bool conjugate, LOCAL const scalar *tile,
                           int cols) {
    enum { SETS = COLS == 8 && !IS_COMPLEX ? 2 : 1 };
    sums other;
    clear_sums(&other);
    UNROLL
    for (int step = 0; step < BLOCK / STEP; step++) {
        right_factors right;
        read_right(&right, my_line(tile, step * STEP, COLS), 1);
        subtract_step(step % SETS ? &other : s, &left->steps[step], conjugate, &right);
    }
    if (SETS > 1)
        FOR_MY_SUMS s->at[0][i][j] += other.at[0][i][j];
}
