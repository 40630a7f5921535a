/* The body of the updates: one tile of b for each group. The kernel sets IS_GENERAL. */
#include "ring.cl"

/* Groups that run together cover this many rows of tiles, and so share factors in the cache. */
enum { BAND = 12 };

/* Where a general update changes a tile, by the row of an element less its column: from least to
 * most. At real_at, the element comes out real. */
typedef struct {
    int least, most, real_at;
} region;

/* For a tile whose corner is this far to the right of b's diagonal. */
INLINE region region_of(long distance, gpu_parameters p) {
    int diagonal = (int)LESSER(GREATER(distance, -COLS), ROWS);
    region r = {HAS(LOWER) ? diagonal : -COLS, HAS(UPPER) ? diagonal : ROWS,
                HAS(HERMITIAN) ? diagonal : ROWS};
    return r;
}

INLINE bool is_changed(int i, int j, int rows, int cols, region r) {
    int difference = my_row(i) - my_col(j);
    return is_inside(i, j, rows, cols) &&
           (!IS_GENERAL || (difference >= r.least && difference <= r.most));
}

INLINE scalar as_stored(scalar x, int i, int j, region r) {
    return IS_GENERAL && my_row(i) - my_col(j) == r.real_at ? make(re(x), 0) : x;
}

/* What Cholesky leaves of a matrix that is nearly singular soon gets small, and so do the errors of
 * taking each product straight from it. */
#define STARTS_FROM_B (IS_GENERAL && !HAS(NEGATED))

INLINE void start_sums(sums *s, scalar alpha, view b, bool conjugate, int rows, int cols,
                       region r) {
    FOR_MY_SUMS {
        GLOBAL const scalar *home = next_home(&b, i, j);
        scalar x = is_changed(i, j, rows, cols, r) ? *home : make(0, 0);
        set_sum(s, i, j, conjugate_if(conjugate, scaled(alpha, x)));
    }
}

/* b = alpha·b + s, or + conj(s), with the loads of a few columns under way at once. */
INLINE void add_sums(scalar alpha, view b, const sums *s, bool conjugate, int rows, int cols,
                     region r, bool sums_hold_b) {
    enum { AT_ONCE = TUNED(columns_added_at_once) };
    view read = b;
    UNROLL
    for (int first = 0; first < MY_COLS; first += AT_ONCE) {
        scalar old[AT_ONCE * MY_ROWS];
        UNROLL
        for (int e = 0; e < AT_ONCE * MY_ROWS; e++) {
            int i = e % MY_ROWS, j = first + e / MY_ROWS;
            GLOBAL const scalar *home = next_home(&read, i, j);
            old[e] = !sums_hold_b && is_changed(i, j, rows, cols, r) ? *home : make(0, 0);
        }
        UNROLL
        for (int e = 0; e < AT_ONCE * MY_ROWS; e++) {
            int i = e % MY_ROWS, j = first + e / MY_ROWS;
            GLOBAL scalar *home = next_home(&b, i, j);
            if (is_changed(i, j, rows, cols, r)) {
                scalar x = plus(scaled(alpha, old[e]), conjugate_if(conjugate, get_sum(s, i, j)));
                *home = as_stored(x, i, j, r);
            }
        }
    }
}

/* a·conj(c) = conj(conj(a)·c), which leaves the loop as it is. */
INLINE void update_tile(LOCAL scalar *ring, PARAMETERS) {
    bool conjugate_a = HAS(CONJUGATE) != HAS(CONJUGATE_C);
    long tiles_down = ceil_div(p.rows, ROWS);
    long tiles_across = ceil_div(p.cols, COLS);
    long item = (p.first_group + GROUP) / (tiles_down * tiles_across);
    if (IS_SKIPPED(item))
        return;
    long index = p.first_group + GROUP - item * tiles_down * tiles_across;
    long band_top = index / (BAND * tiles_across) * BAND;
    long band_height = LESSER(BAND, tiles_down - band_top);
    index -= band_top * tiles_across;
    long top = (band_top + index % band_height) * ROWS;
    long first_col = index / band_height * COLS;
    int rows = (int)LESSER(ROWS, p.rows - top);
    int cols = (int)LESSER(COLS, p.cols - first_col);
    region changed = region_of(first_col - top, p);
    if (IS_GENERAL && (changed.least >= rows || changed.most <= -cols))
        return;

    long zeros = IS_GENERAL && HAS(GRAM) ? GREATER(top, first_col) : 0;
    factor_pair f = pair_of(transposed(from(OPERAND(a, item), top, zeros)), rows, conjugate_a,
                            from(OPERAND(c, item), zeros, first_col), cols, (int)(p.depth - zeros));
    fill_ring(ring, f);
    sums s;
    clear_sums(&s);
    view b = from(OPERAND(b, item), top, first_col);
    if (STARTS_FROM_B)
        start_sums(&s, ALPHA, b, HAS(CONJUGATE_C), rows, cols, changed);
    subtract_from_ring(&s, ring, f, CAN(ASYNC_COPY) && !STARTS_FROM_B, b, rows, cols);
    if (IS_GENERAL && HAS(NEGATED))
        negate_sums(&s);
    add_sums(ALPHA, b, &s, HAS(CONJUGATE_C), rows, cols, changed, STARTS_FROM_B);
}
