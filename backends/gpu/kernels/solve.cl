/* Solves a strip of COLS columns by inverted diagonal blocks: for each block of rows, subtracts
 * what the rows above contribute, and applies the block as the guard allows.
 *
 * Without counters, a group walks down a whole strip. With them it takes one block by ticket, and
 * waits for the groups above it, which hold earlier tickets and so are already running. */
#include "block.cl"

/* The narrowest has registers for both pieces of a refinement, before it waits for anything. */
enum { LOADS_AHEAD = COLS <= TUNED(widest_read_ahead), HOLDS_DIAGONAL = LOADS_AHEAD && COLS == 8 };

INLINE LOCAL scalar *my_place(LOCAL scalar *tile, int i, int j) {
    return tile + place(my_row(i), dealt(my_col(0), COLS, RIGHT_RUN), COLS) +
           dealt(my_col(j) - my_col(0), COLS, RIGHT_RUN);
}

/* A block of rows takes a pass for each block above it, and then these. With r the right-hand side
 * that is left by then, and X the inverse of the diagonal block T:
 *
 *                 tile    sums before    sums after
 *     ESTIMATE    −r      0              x = X·r
 *     RESIDUAL    x       r              e = r − T·x
 *     CORRECTION  −e      x              x + X·e
 */
enum { ESTIMATE, RESIDUAL, CORRECTION };

INLINE void load_pass(piece *left, gpu_parameters p, view row_of_a, view inverse, int block,
                      int pass) {
    int rows = block_start(p, block + 1) - block_start(p, block);
    int first = block_start(p, LESSER(pass, block));
    int depth = block_start(p, LESSER(pass, block) + 1) - first;
    bool is_of_a = pass < block || pass == block + RESIDUAL;
    load_piece(left, is_of_a ? from(row_of_a, 0, first) : inverse, rows, depth, pass >= block,
               is_of_a && HAS(UNIT));
}

INLINE void exchange(sums *s, LOCAL scalar *tile, int pass, int rows) {
    if (pass == ESTIMATE) {
        FOR_MY_SUMS *my_place(tile, i, j) =
            my_row(i) < rows ? negated(get_sum(s, i, j)) : make(0, 0);
        clear_sums(s);
        return;
    }
    FOR_MY_SUMS {
        scalar held = *my_place(tile, i, j);
        scalar mine = get_sum(s, i, j);
        *my_place(tile, i, j) = pass == RESIDUAL ? mine : negated(mine);
        set_sum(s, i, j, pass == RESIDUAL ? negated(held) : held);
    }
}

INLINE bool has_special(const sums *s) {
    bool found = false;
    FOR_MY_SUMS found |= is_special(get_sum(s, i, j));
    return found;
}

INLINE void substitute_tile(LOCAL scalar *tile, view t, int rows, bool conjugate, bool unit) {
    for (int j = THREAD; j < COLS; j += THREADS)
        for (int i = 0; i < rows; i++) {
            scalar x = tile[place(i, j, COLS)];
            for (int k = 0; k < i; k++)
                x = minus_product(x, conjugate_if(conjugate, *at(t, i, k)),
                                  tile[place(k, j, COLS)]);
            tile[place(i, j, COLS)] = unit ? x : quotient(x, conjugate_if(conjugate, *at(t, i, i)));
        }
}

/* One of the passes from ESTIMATE on, up to its product. */
INLINE void begin_own_pass(sums *s, LOCAL scalar *tile, LOCAL int *is_inverse_unfit, int verdict,
                           int pass, int rows) {
    exchange(s, tile, pass, rows);
    if (THREAD == 0 && pass == ESTIMATE)
        *is_inverse_unfit = verdict == TB_SUBSTITUTE;
}

/* Zeros in the inverse would carry a NaN or Inf to rows that substitution spares. */
INLINE bool rejects_estimate(const sums *s, LOCAL int *is_inverse_unfit) {
    if (has_special(s))
        ATOMIC_MAX(is_inverse_unfit, 1);
    BARRIER();
    return *is_inverse_unfit;
}

KERNEL {
    SHARED scalar tile[SHARED_ELEMENTS] ALIGNED(16);
    SHARED int is_inverse_unfit;
    long strips = ceil_div(p.cols, COLS);
    long strip = p.first_group + GROUP;
    int first_block = 0;
    int end_block = (int)p.blocks;
#if CAN(CHAIN)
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
    loader from_b = loader_of(b, cols, COLS, RIGHT_RUN);

    for (int block = first_block; block < end_block; block++) {
        int top = block_start(p, block);
        int rows = block_start(p, block + 1) - top;
        long index = item * p.blocks + block;
        int verdict = ((GLOBAL const int *)(work + p.verdicts))[index];
        view inverse = {(GLOBAL scalar *)(work + p.inverses) + index * BLOCK * BLOCK, 1, BLOCK};
        view row_of_a = from(a, top, 0);
        piece left, next, diagonal;
        if (HOLDS_DIAGONAL && verdict == TB_REFINE)
            load_pass(&diagonal, p, row_of_a, inverse, block, block + RESIDUAL);
        if (LOADS_AHEAD)
            load_pass(&next, p, row_of_a, inverse, block, 0);
        sums s;
        load_sums(&s, ALPHA, from(b, top, 0), rows, cols);

        /* One loop for all the products keeps the code small enough for the instruction cache. */
        int own_passes = 1 + (verdict == TB_REFINE ? CORRECTION : ESTIMATE);
        int passes = block + (HOLDS_DIAGONAL ? 0 : own_passes);
        bool must_substitute = false;
        for (int pass = 0; pass < passes && !must_substitute; pass++) {
            if (LOADS_AHEAD)
                left = next;
            if (HOLDS_DIAGONAL || pass + LOADS_AHEAD < passes)
                load_pass(LOADS_AHEAD ? &next : &left, p, row_of_a, inverse, block,
                          pass + LOADS_AHEAD);
#if CAN(CHAIN)
            while (pass < block && blocks_ready <= pass)
                blocks_ready = read_progress(counters);
#endif
            BARRIER();
            if (pass < block) {
                int first = block_start(p, pass);
                start_tile(tile, from_b, b, first, block_start(p, pass + 1) - first);
            } else {
                begin_own_pass(&s, tile, &is_inverse_unfit, verdict, pass - block, rows);
            }
            finish_copies();
            subtract_piece(&s, &left, conjugate, tile, cols);
            if (pass == block + ESTIMATE)
                must_substitute = rejects_estimate(&s, &is_inverse_unfit);
        }
        UNROLL
        for (int pass = ESTIMATE; pass <= CORRECTION; pass++) {
            if (!HOLDS_DIAGONAL || pass == own_passes || must_substitute)
                break;
            if (pass != RESIDUAL)
                BARRIER();
            begin_own_pass(&s, tile, &is_inverse_unfit, verdict, pass, rows);
            BARRIER();
            subtract_piece(&s, pass == RESIDUAL ? &diagonal : &next, conjugate, tile, cols);
            if (pass == ESTIMATE)
                must_substitute = rejects_estimate(&s, &is_inverse_unfit);
        }

        /* The tile still holds −r. */
        if (must_substitute)
            substitute_tile(tile, from(a, top, top), rows, conjugate, HAS(UNIT));
        BARRIER();
        if (must_substitute)
            FOR_MY_SUMS set_sum(&s, i, j, negated(*my_place(tile, i, j)));
        TEST_AGAIN(rows);
        TEST_AGAIN(cols);
        store_sums(from(b, top, 0), &s, rows, cols);
        BARRIER();
    }
#if CAN(CHAIN)
    /* The last block leaves the counter at zero for the next launch. */
    if (counters && THREAD == 0)
        publish_progress(counters, end_block < p.blocks ? end_block : 0);
#endif
}
