/* With fma, many threads multiply each left factor. So each loads a share of the piece, and they
 * show it to each other in shared memory, as many LINES at a time as fit beside the tile. */
enum {
    LINES_THAT_FIT = (TUNED(shared_bytes) / ELEMENT_BYTES - TILE_ELEMENTS) / PITCH(ROWS),
    LINES = LINES_THAT_FIT >= (int)BLOCK ? (int)BLOCK
            : LINES_THAT_FIT >= 2 * SLAB ? 2 * SLAB
                                         : (int)SLAB,
    SHARED_ELEMENTS = TILE_ELEMENTS + LINES * PITCH(ROWS)
};

typedef struct {
    scalar slabs[BLOCK / SLAB][ROWS / HOP];
    int place;
} piece;

INLINE void load_piece(piece *left, view a, int rows, int depth, bool is_diagonal, bool unit) {
    loader l = loader_of(transposed(a), rows, ROWS, LEFT_RUN);
    left->place = l.place;
    if (TUNED(has_plain_loads) && rows == BLOCK && depth == BLOCK && !is_diagonal) {
        UNROLL
        for (int k = 0; k < BLOCK; k += SLAB)
            fetch_slab(left->slabs[k / SLAB], ROWS, l, k * a.across, SLAB, 0, false, true);
        return;
    }
    int diagonal = choose(is_diagonal, l.k - (rows - l.length_left), -2 * BLOCK);
    UNROLL
    for (int k = 0; k < BLOCK; k += SLAB)
        fetch_slab(left->slabs[k / SLAB], ROWS, l, k * a.across, depth - k, diagonal + k + unit,
                   unit, false);
}

INLINE void subtract_lines(sums *s, LOCAL const scalar *of_piece, bool conjugate,
                           LOCAL const scalar *of_tile) {
    UNROLL_SHORT
    for (int k = 0; k < LINES; k += STEP) {
        left_factors left;
        right_factors right;
        read_left(&left, my_line(of_piece, k, ROWS), 1);
        read_right(&right, my_line(of_tile, k, COLS), 1);
        subtract_step(s, &left, conjugate, &right);
    }
}

INLINE void subtract_piece(sums *s, const piece *left, bool conjugate, LOCAL scalar *tile,
                           int cols) {
    LOCAL scalar *shown = tile + TILE_ELEMENTS;
    UNROLL
    for (int first = 0; first < BLOCK; first += LINES) {
        if (first > 0)
            BARRIER();
        UNROLL
        for (int k = 0; k < LINES; k += SLAB)
            put_slab(shown + k * PITCH(ROWS) + left->place, ROWS, LEFT_RUN,
                     left->slabs[(first + k) / SLAB]);
        BARRIER();
        if (my_col(0) < cols)
            subtract_lines(s, shown, conjugate, tile + first * PITCH(COLS));
    }
}
