/* Products of a BLOCK × BLOCK piece of the triangle, in registers, with a tile of b. */
enum { HAS_WHOLE_ROWS = true, SLAB = 16 };
#include "tile.cl"

#include "slab.cl"

typedef struct {
    left_factors steps[BLOCK / STEP];
} piece;

enum { TILE_ELEMENTS = BLOCK * PITCH(COLS) };

/* The rest is zero. A diagonal piece is read no further than its triangle. */
INLINE void load_piece(piece *left, view a, int rows, int depth, bool is_diagonal, bool unit) {
    if (TUNED(has_plain_loads) && rows == BLOCK && depth == BLOCK && !is_diagonal) {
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

INLINE void start_tile(LOCAL scalar *tile, loader l, view b, long first_row, int rows) {
    UNROLL
    for (int k = 0; k < BLOCK; k += SLAB)
        load_slab(tile + k * PITCH(COLS), COLS, l, (first_row + k) * b.down, rows - k);
}

/* With few sums, each multiply would wait for the one before, so they go to several sets in turn.
 */
INLINE void subtract_piece(sums *s, const piece *left, bool conjugate, LOCAL const scalar *tile) {
    enum { SETS = CAN(MMA) && COLS == 8 && !IS_COMPLEX ? 2 : 1 };
    sums other;
    clear_sums(&other);
    UNROLL
    for (int step = 0; step < BLOCK / STEP; step++) {
        right_factors right;
        read_right(&right, tile, step * STEP);
        subtract_step(step % SETS ? &other : s, &left->steps[step], conjugate, &right);
    }
    if (SETS > 1)
        FOR_MY_SUMS s->at[0][i][j] += other.at[0][i][j];
}
