/* Solves a strip of COLS columns by inverted diagonal blocks: for each block of rows, subtracts
 * what the rows above contribute, and applies the block as the guard allows.
 *
 * Without counters, a group walks down a whole strip. With them it takes one block by ticket, and
 * waits for the groups above it, which hold earlier tickets and so are already running. */

/* A narrow tile has registers to spare, and its speed is its latency. */
enum { LOADS_AHEAD = MMA && COLS == 8 };

#if MMA
INLINE int take_ticket(GLOBAL int *counter, int groups) {
    int ticket;
    asm volatile("atom.global.inc.u32 %0, [%1], %2;"
                 : "=r"(ticket)
                 : "l"(counter), "r"(groups - 1)
                 : "memory");
    return ticket;
}

INLINE int read_progress(GLOBAL const int *counter) {
    int blocks;
    asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(blocks) : "l"(counter) : "memory");
    return blocks;
}

INLINE void publish_progress(GLOBAL int *counter, int blocks) {
    asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(counter), "r"(blocks) : "memory");
}
#endif

INLINE LOCAL scalar *my_place(LOCAL scalar *tile, int i, int j) {
    return tile + place(my_row(i), my_col(j), COLS);
}

/* Swaps the sums with the tile, and negates one of the two. */
INLINE void exchange(sums *s, LOCAL scalar *tile, bool negates_tile) {
    FOR_MY_SUMS {
        scalar held = *my_place(tile, i, j);
        scalar mine = get_sum(s, i, j);
        *my_place(tile, i, j) = negates_tile ? negated(mine) : mine;
        set_sum(s, i, j, negates_tile ? held : negated(held));
    }
}

INLINE void substitute_tile(LOCAL scalar *tile, view t, int rows, bool conjugate, bool unit) {
    for (int j = THREAD; j < COLS; j += THREADS)
        for (int i = 0; i < rows; i++) {
            scalar x = tile[place(i, j, COLS)];
            for (int k = 0; k < i; k++)
                x = minus_product(x, conjugate_if(conjugate, *at(t, i, k)), tile[place(k, j, COLS)]);
            tile[place(i, j, COLS)] = unit ? x : quotient(x, conjugate_if(conjugate, *at(t, i, i)));
        }
}

KERNEL {
    SHARED scalar tile[TILE_ELEMENTS];
    SHARED int met_special;
    long strips = ceil_div(p.cols, COLS);
    long strip = p.first_group + GROUP;
    int first_block = 0;
    int end_block = (int)p.blocks;
#if MMA
    SHARED int ticket;
    if (counters) {
        if (THREAD == 0)
            ticket = take_ticket(counters, (int)p.groups);
        BARRIER();
        first_block = ticket / (int)(strips * p.items);
        end_block = first_block + 1;
        strip = ticket % (int)(strips * p.items);
        counters += 1 + strip;
    }
    int blocks_ready = counters && THREAD == 0 ? 0 : end_block;
#endif
    long item = p.items > 1 ? strip / strips : 0;
    if (IS_SKIPPED(item))
        return;
    long first_col = (strip - item * strips) * COLS;
    int cols = (int)LESSER(COLS, p.cols - first_col);
    bool conjugate = HAS(CONJUGATE);
    view a = OPERAND(a, item);
    view b = from(OPERAND(b, item), 0, first_col);
    loader from_b = loader_of(b, cols, COLS);

    for (int block = first_block; block < end_block; block++) {
        long top = block_start(p, block);
        int rows = (int)(block_start(p, block + 1) - top);
        long index = item * p.blocks + block;
        int verdict = ((GLOBAL const int *)(work + p.verdicts))[index];
        view inverse = {(GLOBAL scalar *)(work + p.inverses) + index * BLOCK * BLOCK, 1, BLOCK};
        view t = from(a, top, top);
        piece left, inverted;
        if (LOADS_AHEAD)
            load_piece(&inverted, inverse, rows, rows, true, false);
        sums s;
        load_sums(&s, ALPHA, from(b, top, 0), rows, cols);

        for (int above = 0; above < block; above++) {
            long first = block_start(p, above);
            int depth = (int)(block_start(p, above + 1) - first);
            load_piece(&left, from(a, top, first), rows, depth, false, false);
#if MMA
            while (blocks_ready <= above)
                blocks_ready = read_progress(counters);
#endif
            BARRIER();
            load_tile(tile, from_b, b, first, depth);
            subtract_piece(&s, &left, conjugate, tile);
        }

        /* The tile becomes −r, so that subtracting the inverse's product gives x. */
        if (!LOADS_AHEAD)
            load_piece(&inverted, inverse, rows, rows, true, false);
        else if (verdict == TB_REFINE)
            load_piece(&left, t, rows, rows, true, HAS(UNIT));
        BARRIER();
        FOR_MY_SUMS *my_place(tile, i, j) = my_row(i) < rows ? negated(get_sum(&s, i, j)) : make(0, 0);
        if (THREAD == 0)
            met_special = verdict == TB_SUBSTITUTE;
        BARRIER();
        clear_sums(&s);
        subtract_piece(&s, &inverted, conjugate, tile);
        bool is_spoilt = false;
        FOR_MY_SUMS is_spoilt |= is_special(get_sum(&s, i, j));
        if (is_spoilt)
            ATOMIC_MAX(&met_special, 1);
        BARRIER();

        /* Zeros in the inverse would carry a NaN or Inf to rows that substitution spares. */
        if (met_special) {
            substitute_tile(tile, t, rows, conjugate, HAS(UNIT));
            BARRIER();
            FOR_MY_SUMS set_sum(&s, i, j, negated(*my_place(tile, i, j)));
        } else if (verdict == TB_REFINE) {
            if (!LOADS_AHEAD)
                load_piece(&left, t, rows, rows, true, HAS(UNIT));
            exchange(&s, tile, false);
            BARRIER();
            subtract_piece(&s, &left, conjugate, tile);
            if (!LOADS_AHEAD)
                load_piece(&inverted, inverse, rows, rows, true, false);
            BARRIER();
            exchange(&s, tile, true);
            BARRIER();
            subtract_piece(&s, &inverted, conjugate, tile);
        }
        store_sums(from(b, top, 0), &s, rows, cols);
        BARRIER();
    }
#if MMA
    /* The last block leaves the counter at zero for the next launch. */
    if (counters && THREAD == 0)
        publish_progress(counters, end_block < p.blocks ? end_block : 0);
#endif
}
