/* A tile's product, with the factors in a ring of stages. A stage is a slab of a and a slab of c.
 * The kernel sets their sizes, and RING_BYTES. */
enum {
    STAGE_ELEMENTS = LEFT_ELEMENTS + RIGHT_ELEMENTS,
    STAGES = COPIES_SLABS ? LESSER(5, RING_BYTES / (STAGE_ELEMENTS * ELEMENT_BYTES)) : 2,
    /* How much of the product is left when b is called into the cache. */
    PREFETCH_DEPTH = 128
};

typedef struct {
    left_factors left;
    right_factors right;
} factors;

/* An fma's three registers should not all be even, or all odd. Real parts would all be even, so
 * where one thread loads a run of two, their real parts go first. This is its own inverse. */
INLINE void shuffle_parts(scalar *x, int count, int length, int run) {
    UNROLL
    for (int n = 0; n < LONGEST / 2; n++)
        if (!COPIES_SLABS && IS_COMPLEX && run == 2 && HOP * run <= length && n < count / 2) {
            scalar first = x[n], second = x[n + count / 2];
            x[n] = make(re(first), re(second));
            x[n + count / 2] = make(im(first), im(second));
        }
}

INLINE void read_factors(factors *f, LOCAL const scalar *stage, int k, loader a, loader c) {
    int skew = skew_of(k);
    LOCAL const scalar *left = stage + skew + (k + my_depth()) * a.per_k;
    LOCAL const scalar *right = stage + LEFT_ELEMENTS + skew + (k + my_depth()) * c.per_k;
    read_left(&f->left, left, a.per_x);
    read_right(&f->right, right, c.per_x);
    shuffle_parts(f->left.at, MY_ROWS, ROWS, LEFT_RUN);
    shuffle_parts(f->right.at, MY_FACTORS, COLS, RIGHT_RUN);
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

/* aᵀ and c, which are both depth rows high. */
typedef struct {
    loader from_a, from_c;
    long a_down, c_down;
    int depth;
    int whole_depth; /* up to which no slab meets an edge */
    bool conjugate_a;
} factor_pair;

INLINE factor_pair pair_of(view a, int rows, bool conjugate_a, view c, int cols, int depth) {
    factor_pair f = {loader_of(a, rows, ROWS, LEFT_RUN),
                     loader_of(c, cols, COLS, RIGHT_RUN),
                     a.down,
                     c.down,
                     depth,
                     rows == ROWS && cols == COLS ? depth : 0,
                     conjugate_a};
    return f;
}

/* A stage's slabs are fetched while it is still in use, and put there once it is spent. Copies in
 * the background need no registers and start only then, but cannot conjugate on their way. */
#if COPIES_SLABS
typedef int fetched;

INLINE void fetch_stage(fetched *held, factor_pair f, int k) {
}

INLINE void put_stage(LOCAL scalar *stage, fetched *held, factor_pair f, int k) {
    load_slab(stage, ROWS, f.from_a, k * f.a_down, f.depth - k);
    load_slab(stage + LEFT_ELEMENTS, COLS, f.from_c, k * f.c_down, f.depth - k);
    END_BATCH_OF_COPIES();
}
#else
typedef struct {
    scalar left[ROWS / HOP], right[COLS / HOP];
} fetched;

INLINE void fetch_slabs(fetched *held, factor_pair f, int k, bool are_whole) {
    fetch_slab(held->left, ROWS, f.from_a, k * f.a_down, f.depth - k, 0, false, are_whole);
    fetch_slab(held->right, COLS, f.from_c, k * f.c_down, f.depth - k, 0, false, are_whole);
}

INLINE void fetch_stage(fetched *held, factor_pair f, int k) {
    if (TUNED(has_plain_loads) && k + SLAB <= f.whole_depth)
        fetch_slabs(held, f, k, true);
    else
        fetch_slabs(held, f, k, false);
}

INLINE void put_stage(LOCAL scalar *stage, fetched *held, factor_pair f, int k) {
    UNROLL
    for (int n = 0; n < ROWS / HOP; n++)
        held->left[n] = conjugate_if(f.conjugate_a, held->left[n]);
    shuffle_parts(held->left, ROWS / HOP, ROWS, LEFT_RUN);
    shuffle_parts(held->right, COLS / HOP, COLS, RIGHT_RUN);
    put_slab(stage + f.from_a.place, ROWS, LEFT_RUN, held->left);
    put_slab(stage + LEFT_ELEMENTS + f.from_c.place, COLS, RIGHT_RUN, held->right);
}
#endif

INLINE void fill_ring(LOCAL scalar *ring, factor_pair f) {
    ROLLED
    for (int stage = 0; stage < STAGES; stage++) {
        fetched held;
        fetch_stage(&held, f, stage * SLAB);
        put_stage(ring + stage * STAGE_ELEMENTS, &held, f, stage * SLAB);
    }
}

/* s −= a·c, from a ring that has been filled. Near the end it may call a tile into the cache.
 *
 * Factors are read a step ahead. So a slab is spent, and can be loaded again, before its last step
 * is multiplied, and that multiply hides the wait for the next slab. */
INLINE void subtract_from_ring(sums *s, LOCAL scalar *ring, factor_pair f, bool prefetches, view b,
                               int rows, int cols) {
    AWAIT_COPIES(STAGES - 1);
    BARRIER();
    factors now, next;
    read_factors(&next, ring, 0, f.from_a, f.from_c);
    LOCAL scalar *stage = ring;
    int time_to_prefetch = STAGES * SLAB + GREATER(f.depth - PREFETCH_DEPTH, 0) / SLAB * SLAB;
    for (int ahead = STAGES * SLAB; ahead < f.depth + STAGES * SLAB; ahead += SLAB) {
        if (prefetches && ahead == time_to_prefetch)
            prefetch_tile(b, rows, cols);
        fetched held;
        fetch_stage(&held, f, ahead);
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
            read_factors(&next, stage, k % SLAB, f.from_a, f.from_c);
            subtract_step(s, &now.left, COPIES_SLABS && f.conjugate_a, &now.right);
            if (k == SLAB)
                put_stage(spent, &held, f, ahead);
        }
    }
    AWAIT_COPIES(0);
}
