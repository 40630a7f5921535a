/* Swaps the rows of b as the pivots say, with a group for each strip of run_length columns. It
 * composes a round of swaps into one move for each of their rows. Move n is to the own row of swap
 * n, and move count + n to its partner. A thread holds ROWS elements on their way. */
enum { HELD = ROWS, MOST_MOVES = THREADS * HELD, MOST_SWAPS = MOST_MOVES / 2, NONE = -1 };

typedef struct {
    unsigned rows[MOST_MOVES];
    union {
        /* Lists of the swaps, by the last bits of their partners. */
        struct {
            int heads[MOST_SWAPS];
            short next[MOST_SWAPS];
        } lists;
        short sources[MOST_MOVES];
    } then;
    /* The move whose row held, before its own swap, what this move's row holds before this one's.
     */
    short earlier[MOST_MOVES];
} composition;

typedef struct {
    unsigned first_row;
    int direction, count, lists;
} round_of_swaps;

/* Links a move to the last swap before its own that touches its row. Returns where the row's final
 * content comes from, in one step, or NONE if another move has that row: its own move, or else that
 * of its last swap. */
INLINE int link_move(LOCAL composition *c, round_of_swaps r, int move) {
    unsigned row = c->rows[move], own = (row - r.first_row) * r.direction;
    int swap = choose(move < r.count, move, move - r.count);
    int own_swap = choose(own < (unsigned)r.count, (int)own, NONE), last = NONE, before = NONE;
    for (int n = c->then.lists.heads[row & (r.lists - 1)]; n != NONE; n = c->then.lists.next[n]) {
        int touching = choose(c->rows[r.count + n] == row, n, NONE);
        last = GREATER(last, touching);
        before = GREATER(before, choose(n < swap, touching, NONE));
    }
    c->earlier[move] =
        (short)choose((own_swap < swap) & (own_swap > before), r.count + own_swap, before);
    bool is_mine = (move < r.count) | ((own_swap == NONE) & (last == swap));
    return choose(is_mine, choose(own_swap > last, r.count + own_swap, last), NONE);
}

/* A pivot that is out of range swaps nothing. */
INLINE void compose(LOCAL composition *c, round_of_swaps r, GLOBAL const long *pivots,
                    gpu_parameters p) {
    BARRIER();
    for (int n = THREAD; n < r.lists; n += THREADS)
        c->then.lists.heads[n] = NONE;
    UNROLL_BY(4)
    for (int n = THREAD; n < r.count; n += THREADS) {
        long own = r.first_row + n * r.direction, pivot = pivots[own * p.c.down];
        bool is_in_range = (pivot > p.origin) & (pivot <= p.origin + p.rows);
        c->rows[n] = (unsigned)own;
        c->rows[r.count + n] =
            (unsigned)(choose_long(is_in_range, pivot, p.origin + own + 1) - 1 - p.origin);
    }
    BARRIER();
    for (int n = THREAD; n < r.count; n += THREADS) {
        LOCAL int *head = &c->then.lists.heads[c->rows[r.count + n] & (r.lists - 1)];
        c->then.lists.next[n] = (short)ATOMIC_EXCHANGE(head, n);
    }
    BARRIER();
    int sources[HELD];
    UNROLL
    for (int n = 0; n < HELD; n++)
        sources[n] =
            n * THREADS + THREAD < 2 * r.count ? link_move(c, r, n * THREADS + THREAD) : NONE;
    BARRIER();
    UNROLL
    for (int n = 0; n < HELD; n++) {
        int move = n * THREADS + THREAD, source = sources[n];
        for (int earlier = source; earlier != NONE; earlier = c->earlier[source])
            source = earlier;
        if (source != NONE && c->rows[source] == c->rows[move])
            source = NONE;
        c->then.sources[move] = (short)source;
    }
    BARRIER();
}

INLINE int bits_for(int count) {
    int bits = 0;
    while (1 << bits < count)
        bits++;
    return bits;
}

KERNEL {
    SHARED composition c;
    long strips = ceil_div(p.cols, p.run_length);
    long item = (p.first_group + GROUP) / strips;
    if (IS_SKIPPED(item))
        return;
    long first_col = (p.first_group + GROUP) % strips * p.run_length;
    long cols = LESSER(p.run_length, p.cols - first_col);
    view b = from(OPERAND(b, item), 0, first_col);
    /* Rows that lie contiguous move COLS elements at a time. */
    int most = GPU_BY_COLUMNS(p) ? MOST_SWAPS : MOST_SWAPS / COLS;
    for (long done = 0; done < p.pivot_count; done += most) {
        int count = (int)LESSER(most, p.pivot_count - done);
        round_of_swaps r = {(unsigned)(HAS(REVERSED) ? p.pivot_count - 1 - done : done),
                            HAS(REVERSED) ? -1 : 1, count, 1 << bits_for(count)};
        int moves = count == p.rows ? count : 2 * count;
        compose(&c, r, PIVOTS(item), p);

        /* Neighbouring threads take neighbouring moves, or columns, whichever lie contiguous. */
        int width = MOST_MOVES >> bits_for(moves);
        int bits = bits_for(GPU_BY_COLUMNS(p) ? moves : (int)LESSER(width, cols));
        int move_shift = GPU_BY_COLUMNS(p) ? 0 : bits, col_shift = bits - move_shift;
        int move_mask = GPU_BY_COLUMNS(p) ? (1 << bits) - 1 : -1;
        int col_mask = GPU_BY_COLUMNS(p) ? -1 : (1 << bits) - 1;
        for (long first = 0; first < cols; first += width) {
            scalar held[HELD];
            int is_held = 0;
            UNROLL
            for (int n = 0; n < HELD; n++) {
                int move = (n * THREADS + THREAD) >> move_shift & move_mask;
                long col = first + ((n * THREADS + THREAD) >> col_shift & col_mask);
                int source = choose((move < moves) & (col < cols), c.then.sources[move], NONE);
                is_held |= choose(source != NONE, 1 << n, 0);
                held[n] = source != NONE ? *at(b, c.rows[source], col) : make(0, 0);
            }
            BARRIER();
            UNROLL
            for (int n = 0; n < HELD; n++) {
                int move = (n * THREADS + THREAD) >> move_shift & move_mask;
                long col = first + ((n * THREADS + THREAD) >> col_shift & col_mask);
                if (is_held >> n & 1)
                    *at(b, c.rows[move], col) = held[n];
            }
        }
    }
}
