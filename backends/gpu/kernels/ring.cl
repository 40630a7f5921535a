/* The body of the updates: one tile of b for each group, with the factors in a ring of stages. A
 * stage is a slab of a and a slab of c. The kernel sets their sizes, RING_BYTES and IS_GENERAL. */
enum {
    STAGE_ELEMENTS = LEFT_ELEMENTS + RIGHT_ELEMENTS,
    STAGES = LESSER(TUNED(most_stages), RING_BYTES / (STAGE_ELEMENTS * ELEMENT_BYTES)),
    /* Groups that run together cover this many rows of tiles, and so share factors in the cache. */
    BAND = 12,
    /* How much of the product is left when b is called into the cache. */
    PREFETCH_DEPTH = 128
};

typedef struct {
    left_factors left;
    right_factors right;
} factors;

INLINE void read_factors(factors *f, LOCAL const scalar *stage, int k, loader a, loader c) {
    int skew = skew_of(k);
    LOCAL const scalar *left = stage + skew + (k + my_depth()) * a.per_k;
    LOCAL const scalar *right = stage + LEFT_ELEMENTS + skew + (k + my_depth()) * c.per_k;
    UNROLL
    for (int i = 0; i < MY_ROWS; i++)
        f->left.at[i] = left[my_row(i) * a.per_x];
    UNROLL
    for (int j = 0; j < MY_FACTORS; j++)
        f->right.at[j] = right[my_factor(j) * c.per_x];
}

/* All groups reach their end together, and would then all wait for memory. */
INLINE void prefetch_tile(view b, int rows, int cols) {
    enum { SECTOR = 64 / ELEMENT_BYTES };
    bool goes_down = has_contiguous_columns(b);
    int sectors = (goes_down ? ROWS : COLS) / SECTOR;
    ROLLED
    for (int e = THREAD; e < ROWS * COLS / SECTOR; e += THREADS) {
        int i = goes_down ? e % sectors * SECTOR : e / sectors;
        int j = goes_down ? e / sectors : e % sectors * SECTOR;
        if (i < rows && j < cols)
            prefetch(at(b, i, j));
    }
}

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
    int depth = (int)p.depth;
    region changed = region_of(first_col - top, p);
    if (IS_GENERAL && (changed.least >= rows || changed.most <= -cols))
        return;

    view a = transposed(from(OPERAND(a, item), top, 0));
    view c = from(OPERAND(c, item), 0, first_col);
    loader from_a = loader_of(a, rows, ROWS);
    loader from_c = loader_of(c, cols, COLS);
    ROLLED
    for (int stage = 0; stage < STAGES; stage++) {
        load_slab(ring + stage * STAGE_ELEMENTS, ROWS, from_a, stage * SLAB * a.down,
                  depth - stage * SLAB);
        load_slab(ring + stage * STAGE_ELEMENTS + LEFT_ELEMENTS, COLS, from_c,
                  stage * SLAB * c.down, depth - stage * SLAB);
        END_BATCH_OF_COPIES();
    }
    sums s;
    clear_sums(&s);
    if (STARTS_FROM_B)
        start_sums(&s, ALPHA, from(OPERAND(b, item), top, first_col), HAS(CONJUGATE_C), rows, cols,
                   changed);
    AWAIT_COPIES(STAGES - 1);
    BARRIER();

    /* Factors are read a step ahead. So a slab is spent, and can be loaded again, before its last
     * step is multiplied, and that multiply hides the wait for the next slab. */
    factors now, next;
    read_factors(&next, ring, 0, from_a, from_c);
    LOCAL scalar *stage = ring;
    int time_to_prefetch = STAGES * SLAB + GREATER(depth - PREFETCH_DEPTH, 0) / SLAB * SLAB;
    for (int ahead = STAGES * SLAB; ahead < depth + STAGES * SLAB; ahead += SLAB) {
        if (CAN(ASYNC_COPY) && ahead == time_to_prefetch)
            prefetch_tile(from(OPERAND(b, item), top, first_col), rows, cols);
        UNROLL_SOME
        for (int k = STEP; k <= SLAB; k += STEP) {
            now = next;
            LOCAL scalar *spent = stage;
            if (k == SLAB) {
                AWAIT_COPIES(STAGES - 2);
                BARRIER();
                stage =
                    stage == ring + (STAGES - 1) * STAGE_ELEMENTS ? ring : stage + STAGE_ELEMENTS;
            }
            read_factors(&next, stage, k % SLAB, from_a, from_c);
            subtract_step(&s, &now.left, conjugate_a, &now.right);
            if (k == SLAB) {
                load_slab(spent, ROWS, from_a, ahead * a.down, depth - ahead);
                load_slab(spent + LEFT_ELEMENTS, COLS, from_c, ahead * c.down, depth - ahead);
                END_BATCH_OF_COPIES();
            }
        }
    }
    AWAIT_COPIES(0);
    if (IS_GENERAL && HAS(NEGATED))
        negate_sums(&s);
    add_sums(ALPHA, from(OPERAND(b, item), top, first_col), &s, HAS(CONJUGATE_C), rows, cols,
             changed, STARTS_FROM_B);
}
