/* Products of a BLOCK × BLOCK piece of the triangle, in registers, with a tile of b. */
typedef struct {
    scalar at[BLOCK / STEP][MY_ROWS];
} piece;

enum { TILE_ELEMENTS = BLOCK * PITCH(COLS) };

/* The rest is zero. A diagonal piece is read no further than its triangle. */
INLINE void load_piece(piece *left, view a, int rows, int depth, bool is_diagonal, bool unit) {
    UNROLL
    for (int i = 0; i < MY_ROWS; i++) {
        int row = my_row(i);
        int end = row >= rows ? 0 : is_diagonal ? row + !unit : depth;
        GLOBAL const scalar *source = at(a, row, my_depth());
        UNROLL
        for (int step = 0; step < BLOCK / STEP; step++, source += STEP * a.across) {
            int k = step * STEP + my_depth();
            left->at[step][i] = k < end ? *source : make(is_diagonal && unit && k == row, 0);
        }
    }
}

INLINE void load_tile(LOCAL scalar *tile, loader l, view b, long first_row, int rows) {
    UNROLL
    for (int k = 0; k < BLOCK; k += SLAB)
        load_slab(tile + k * PITCH(COLS), COLS, l, (first_row + k) * b.down, rows - k);
    finish_copies();
}

INLINE void subtract_piece(sums *s, const piece *left, bool conjugate, LOCAL const scalar *tile) {
    UNROLL
    for (int step = 0; step < BLOCK / STEP; step++)
        subtract_step(s, left->at[step], conjugate, tile, step * STEP);
}
