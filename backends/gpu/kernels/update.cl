/* b = alpha·b − a·c, one tile for each group, with the factors in a ring of slabs. */
enum {
    LEFT_ELEMENTS = SLAB * PITCH(ROWS),
    STAGE_ELEMENTS = LEFT_ELEMENTS + SLAB * PITCH(COLS),
    STAGES = MMA ? LESSER(5, SHARED_LIMIT / (STAGE_ELEMENTS * ELEMENT_BYTES)) : 2,
    /* Groups that run together cover this many rows of tiles, and so share factors in the cache. */
    BAND = 12
};

KERNEL {
#ifdef DYNAMIC_SHARED
    extern __shared__ scalar ring[];
#else
    SHARED scalar ring[STAGES * STAGE_ELEMENTS];
#endif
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

    view a = transposed(from(OPERAND(a, item), top, 0));
    view c = from(OPERAND(c, item), 0, first_col);
    loader from_a = loader_of(a, rows, ROWS);
    loader from_c = loader_of(c, cols, COLS);
    int filling = 0;
    for (; filling < STAGES - 1; filling++) {
        LOCAL scalar *stage = ring + filling * STAGE_ELEMENTS;
        load_slab(stage, ROWS, from_a, filling * SLAB * a.down, depth - filling * SLAB);
        load_slab(stage + LEFT_ELEMENTS, COLS, from_c, filling * SLAB * c.down, depth - filling * SLAB);
        END_BATCH_OF_COPIES();
    }
    sums s;
    load_sums(&s, ALPHA, from(OPERAND(b, item), top, first_col), rows, cols);

    for (int k = 0; k < depth; k += SLAB) {
        AWAIT_COPIES(STAGES - 2);
        BARRIER();
        LOCAL scalar *spent = ring + filling * STAGE_ELEMENTS;
        filling = filling + 1 == STAGES ? 0 : filling + 1;
        LOCAL const scalar *stage = ring + filling * STAGE_ELEMENTS;
        int ahead = k + (STAGES - 1) * SLAB;
        UNROLL
        for (int step = 0; step < SLAB; step += STEP) {
            scalar left[MY_ROWS];
            LOCAL const scalar *line = stage + place(step, 0, ROWS) + my_depth() * PITCH(ROWS);
            UNROLL
            for (int i = 0; i < MY_ROWS; i++)
                left[i] = line[my_row(i)];
            subtract_step(&s, left, HAS(CONJUGATE), stage + LEFT_ELEMENTS, step);
            /* The loads go behind a multiply that is under way. */
            if (step == 0)
                load_slab(spent, ROWS, from_a, ahead * a.down, depth - ahead);
            if (step == SLAB / 2 / STEP / 2 * STEP)
                load_slab(spent + LEFT_ELEMENTS, COLS, from_c, ahead * c.down, depth - ahead);
        }
        END_BATCH_OF_COPIES();
    }
    AWAIT_COPIES(0);
    store_sums(from(OPERAND(b, item), top, first_col), &s, rows, cols);
}
