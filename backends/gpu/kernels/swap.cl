/* Swaps the rows of b as the pivots say, with a group for each strip of run_length columns. It
 * composes a round of swaps into one move for each of their rows. Move n is to the own row of swap
 * n, and move count + n to its partner. A thread holds ROWS elements on their way. */
enum { HELD = ROWS, MOST_MOVES = THREADS * HELD, MOST_SWAPS = MOST_MOVES / 2, NONE = -1 };

typedef struct {
    long partners[MOST_SWAPS];
    /* Lists of the swaps, by the last bits of their partners. */
    int heads[MOST_SWAPS];
    short next[MOST_SWAPS];
    short sources[MOST_MOVES];
} composition;

typedef struct {
    long first_row, direction;
    int count, lists;
} round_of_swaps;

INLINE long row_of(LOCAL const composition *c, round_of_swaps r, int move) {
    long partner = c->partners[GREATER(move - r.count, 0)];
    return choose_long(move < r.count, r.first_row + move * r.direction, partner);
}

/* Of the last swap before end that touches a row: the move to its other row. */
INLINE int other_end(LOCAL const composition *c, round_of_swaps r, long row, int end) {
    long own = (row - r.first_row) * r.direction;
    int last = choose((own >= 0) & (own < end), (int)own, NONE);
    int move = choose(last == NONE, NONE, r.count + last);
    for (int n = c->heads[row & (r.lists - 1)]; n != NONE; n = c->next[n]) {
        bool is_later = (c->partners[n] == row) & (n < end) & (n > last);
        last = choose(is_later, n, last);
        move = choose(is_later, n, move);
    }
    return move;
}

/* Follows a row back through the swaps. Where several moves have one row, the own move makes it, or
 * else that of the last swap. */
INLINE int source_of(LOCAL const composition *c, round_of_swaps r, int move) {
    long target = row_of(c, r, move);
    long own = (target - r.first_row) * r.direction;
    int earlier = other_end(c, r, target, r.count), source = move;
    bool is_mine =
        (move < r.count) | (((own < 0) | (own >= r.count)) & (earlier == move - r.count));
    while (is_mine & (earlier != NONE)) {
        source = earlier;
        int swap = choose(source < r.count, source, source - r.count);
        earlier = other_end(c, r, row_of(c, r, source), swap);
    }
    return choose(row_of(c, r, source) == target, NONE, source);
}

/* A pivot that is out of range swaps nothing. */
INLINE void compose(LOCAL composition *c, round_of_swaps r, int moves, GLOBAL const long *pivots,
                    gpu_parameters p) {
    BARRIER();
    for (int n = THREAD; n < r.lists; n += THREADS)
        c->heads[n] = NONE;
    UNROLL_BY(4)
    for (int n = THREAD; n < r.count; n += THREADS) {
        long own = r.first_row + n * r.direction, pivot = pivots[own * p.c.down];
        bool is_in_range = (pivot > p.origin) & (pivot <= p.origin + p.rows);
        c->partners[n] = choose_long(is_in_range, pivot, p.origin + own + 1) - 1 - p.origin;
    }
    BARRIER();
    for (int n = THREAD; n < r.count; n += THREADS)
        c->next[n] = (short)ATOMIC_EXCHANGE(&c->heads[c->partners[n] & (r.lists - 1)], n);
    BARRIER();
    for (int move = THREAD; move < moves; move += THREADS)
        c->sources[move] = (short)source_of(c, r, move);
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
        round_of_swaps r = {HAS(REVERSED) ? p.pivot_count - 1 - done : done, HAS(REVERSED) ? -1 : 1,
                            count, 1 << bits_for(count)};
        int moves = count == p.rows ? count : 2 * count;
        compose(&c, r, moves, PIVOTS(item), p);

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
                int source = choose((move < moves) & (col < cols), c.sources[move], NONE);
                is_held |= choose(source != NONE, 1 << n, 0);
                held[n] = source != NONE ? *at(b, row_of(&c, r, source), col) : make(0, 0);
            }
            BARRIER();
            UNROLL
            for (int n = 0; n < HELD; n++) {
                int move = (n * THREADS + THREAD) >> move_shift & move_mask;
                long col = first + ((n * THREADS + THREAD) >> col_shift & col_mask);
                if (is_held >> n & 1)
                    *at(b, row_of(&c, r, move), col) = held[n];
            }
        }
    }
}
