/* Cholesky's factorisation of some columns in their whole height, with a group for each tile.
 * Tickets go down the columns of tiles. A group subtracts the columns to its left as they are
 * published, and then finishes its own, TURN at a time, with a thread for each row. Each row of
 * tiles has a counter of its finished columns.
 *
 * The sums hold conjugates, as in an update with a conjugated c. */
enum { IS_GENERAL = true, HAS_WHOLE_ROWS = true };
#include "slab_ring.cl"

#include "chain.cl"
#include "info.cl"
#include "root.cl"

/* How many columns are finished at once, and how many are published at once. */
enum { TURN = 4, PIECE = GPU_CHOLESKY_PIECE };

/* Of the tile's first 8 columns, each thread has so many, side by side, and one right factor. */
enum { MY_FIRST_COLS = MY_COLS / MY_FACTORS };

/* This takes the ring's place once the products are done. */
typedef struct {
    scalar given[TURN][PITCH(ROWS)];
    scalar solved[PIECE][PITCH(ROWS)];
    scalar diagonal[PIECE * PITCH(COLS)]; /* that piece of the diagonal tile, for a tile below it */
    scalar overrun[COLS / 2];             /* which reads for dropped sums may reach */
    real roots[PIECE], reciprocals[PIECE];
    int bad; /* the first column that has failed or is not there, or −1 after an earlier failure */
} finishing;

typedef struct {
    view b;
    int top, first_col, rows, cols;
    int corner; /* the row with the first column's pivot, or less than 0 below the diagonal */
    GLOBAL int *progress, *diagonal_progress;
} tile;

INLINE tile tile_of(view b, int index, GLOBAL int *progress, gpu_parameters p) {
    int tiles_down = (int)ceil_div(p.rows, ROWS);
    tile t;
    for (t.first_col = 0; index >= tiles_down - t.first_col / ROWS; t.first_col += COLS)
        index -= tiles_down - t.first_col / ROWS;
    t.b = b;
    t.top = (t.first_col / ROWS + index) * ROWS;
    t.rows = LESSER(ROWS, (int)p.rows - t.top);
    t.cols = LESSER(COLS, (int)p.cols - t.first_col);
    t.corner = t.first_col - t.top;
    t.progress = progress + t.top / ROWS;
    t.diagonal_progress = progress + t.first_col / ROWS;
    return t;
}

INLINE void subtract_earlier_columns(sums *s, LOCAL scalar *ring, LOCAL int *words, tile t) {
    ROLLED
    for (int done = 0, ready; done < t.first_col; done = ready) {
        ready = await_progress(words, t.progress, t.diagonal_progress, done + 1);
        ready = LESSER(ready, t.first_col);
        factor_pair f = pair_of(transposed(from(t.b, t.top, done)), t.rows, true,
                                transposed(from(t.b, t.first_col, done)), t.cols, ready - done);
        fill_ring(ring, f);
        subtract_from_ring(s, ring, f, false, t.b, 0, 0);
    }
    BARRIER();
}

/* The column of this tile from which an earlier failure forbids stores. A later one may be written
 * at any moment, and must make no difference. */
INLINE int end_of_good_columns(long info, long origin, int end) {
    return info > 0 && info <= origin + end ? (int)GREATER(info - 1 - origin, 0) : end;
}

INLINE void load_piece(LOCAL finishing *f, tile t, int first, GLOBAL const long *info,
                       long origin) {
    view diagonal = transposed(from(t.b, t.first_col, t.first_col + first));
    loader l = loader_of(diagonal, t.cols, COLS, 1);
    UNROLL
    for (int k = 0; k < PIECE; k += SLAB)
        load_slab_from(f->diagonal + k * PITCH(COLS), COLS, l, k * diagonal.down,
                       t.cols - first - k, first + k + l.k - (t.cols - l.length_left));
    if (THREAD < PIECE) {
        real root = first + THREAD < t.cols ? re(*at(diagonal, THREAD, first + THREAD)) : 1;
        if (THREAD == 0)
            f->bad = end_of_good_columns(*info, origin, LESSER(first + PIECE, t.cols));
        divisor d = divisor_of(root);
        f->roots[THREAD] = d.finite;
        f->reciprocals[THREAD] = d.reciprocal;
    }
    END_BATCH_OF_COPIES();
    AWAIT_COPIES(0);
}

/* The factor of the TURN × TURN corner of some columns. */
typedef struct {
    scalar at[TURN][TURN];
    divisor roots[TURN];
} corner;

#define FOR_TURN(index, first)                                                                     \
    UNROLL                                                                                         \
    for (int index = 0; index < TURN; index++)                                                     \
        if (index >= (first))

/* Returns false if it has to be done again with care. A pivot that fails stands for its root. */
INLINE bool factor_corner(corner *l, LOCAL finishing *f, int row, int first, bool takes_care) {
    FOR_TURN(j, 0)
    FOR_TURN(i, j)
    l->at[i][j] = f->given[j][row + i];
    bool is_right = true;
    FOR_TURN(j, 0) {
        real pivot = re(l->at[j][j]);
        is_right &= has_quick_root(pivot);
        l->roots[j] = takes_care ? divisor_of(sqrt(pivot)) : quick_root(pivot);
        if (takes_care && !(pivot > 0)) {
            l->roots[j].value = pivot;
            if (THREAD == 0)
                f->bad = LESSER(f->bad, first + j);
        }
        FOR_TURN(i, j + 1) {
            l->at[i][j] = over(l->at[i][j], l->roots[j]);
            FOR_TURN(k, j + 1)
            subtract_if(k <= i, &l->at[i][k], l->at[i][j], conjugate_if(true, l->at[k][j]));
        }
    }
    return is_right;
}

/* Solves this thread's row in the TURN columns from first on. On the diagonal, each thread factors
 * their corner for itself, which is quicker than to hear of it. */
INLINE void solve_row(LOCAL finishing *f, tile t, int first, bool is_diagonal) {
    int line = first & (PIECE - 1);
    corner l;
    scalar x[TURN];
    FOR_TURN(j, 0)
    x[j] = f->given[j][THREAD];
    if (is_diagonal) {
        if (!factor_corner(&l, f, t.corner + first, first, false))
            factor_corner(&l, f, t.corner + first, first, true);
    } else {
        FOR_TURN(j, 0) {
            divisor d = {0, f->roots[line + j], f->reciprocals[line + j]};
            l.roots[j] = d;
            FOR_TURN(i, j + 1)
            l.at[i][j] = f->diagonal[place(line, first + i, COLS) + j * PITCH(COLS)];
        }
    }
    FOR_TURN(j, 0) {
        f->solved[line + j][THREAD] = x[j] = over(x[j], l.roots[j]);
        FOR_TURN(k, j + 1)
        x[k] = minus_product(x[k], x[j], conjugate_if(true, l.at[k][j]));
        if (is_diagonal && THREAD == 0)
            f->roots[line + j] = l.roots[j].value;
    }
}

/* Subtracts the TURN columns that have just been solved, from the first count factors' sums. */
INLINE void subtract_turn(sums *s, LOCAL const finishing *f, tile t, int first, int first_factor,
                          int count, bool is_diagonal) {
    UNROLL
    for (int k = 0; k < TURN; k += STEP) {
        int line = (first & (PIECE - 1)) + k + my_depth();
        LOCAL const scalar *right =
            is_diagonal ? &f->solved[line][t.corner] : &f->diagonal[place(line, 0, COLS)];
        left_factors l;
        right_factors r;
        UNROLL
        for (int i = 0; i < MY_ROWS; i++)
            l.at[i] = f->solved[line][my_row(i)];
        UNROLL
        for (int j = 0; j < MY_FACTORS; j++)
            r.at[j] = j < count ? right[first_factor + my_factor(j)] : make(0, 0);
        subtract_in_part(s, &l, true, &r, count);
    }
}

/* Finishes one half of the first 8 columns of sums, which are the tile's from left on. After the
 * second half, the others move into their place. */
INLINE void finish_turn(sums *s, LOCAL finishing *f, tile t, int left, int part, bool is_diagonal) {
    int first = left + part * TURN;
    if (my_col(0) / TURN == part) {
        FOR_MY_SUMS {
            if (j < MY_FIRST_COLS)
                f->given[my_col(j) % TURN][my_row(i)] = conjugate_if(true, get_sum(s, i, j));
        }
    }
    BARRIER();
    if (THREAD < ROWS)
        solve_row(f, t, first, is_diagonal);
    BARRIER();
    if (part)
        shift_sums(s, MY_FIRST_COLS);
    if (left < COLS / 2)
        subtract_turn(s, f, t, first, left + 8 * part, MY_FACTORS - part, is_diagonal);
    else
        subtract_turn(s, f, t, first, left + 8 * part, MY_FACTORS / 2 - part, is_diagonal);
}

/* Neighbouring threads take neighbouring addresses. The rest of a failed column is not stored. */
INLINE void store_piece(LOCAL const finishing *f, tile t, int first, bool is_diagonal) {
    bool by_columns = has_contiguous_columns(t.b);
    int i = by_columns ? THREAD % ROWS : THREAD / PIECE;
    int j = by_columns ? THREAD / ROWS : THREAD % PIECE;
    int down = by_columns ? 0 : THREADS / PIECE, across = by_columns ? THREADS / ROWS : 0;
    GLOBAL scalar *home = at(t.b, t.top + i, t.first_col + first + j);
    long hop = down * t.b.down + across * t.b.across;
    int good = f->bad - first, pivot_row = t.corner + first;
    UNROLL
    for (int n = 0; n < ROWS * PIECE / THREADS; n++, i += down, j += across) {
        scalar x = f->solved[j][i];
        if ((i < t.rows) & (j < good) & (!is_diagonal | (i > pivot_row + j)))
            *home = x;
        home = stepped(home, hop);
    }
    if (is_diagonal && THREAD < LESSER(PIECE, LESSER(good + 1, t.cols - first)))
        *at(t.b, t.first_col + first + THREAD, t.first_col + first + THREAD) =
            make(f->roots[THREAD], 0);
}

INLINE void finish_tile(sums *s, LOCAL finishing *f, LOCAL int *words, tile t, GLOBAL long *info,
                        long origin, bool is_chained, bool is_diagonal) {
    if (is_diagonal && THREAD == 0)
        f->bad = origin > 0 && *info ? -1 : t.cols;
    ROLLED
    for (int first = 0, ready = 0; first < t.cols; first += PIECE) {
        int end = LESSER(first + PIECE, t.cols);
        if (!is_diagonal) {
            if (ready < t.first_col + end)
                ready = await_progress(words, t.diagonal_progress, t.diagonal_progress,
                                       t.first_col + end);
            load_piece(f, t, first, info, origin);
        }
        ROLLED
        for (int left = first; left < end; left += 2 * TURN) {
            finish_turn(s, f, t, left, 0, is_diagonal);
            finish_turn(s, f, t, left, 1, is_diagonal);
        }
        store_piece(f, t, first, is_diagonal);
        BARRIER();
        if (THREAD == THREADS - 1 && is_diagonal && (origin == 0 || f->bad < end))
            set_info(info, f->bad < t.cols ? f->bad + 1 : 0, origin);
        if (THREAD == THREADS - 1 && is_chained)
            publish_progress(t.progress, t.first_col + end);
    }
}

INLINE void factor_tile(LOCAL scalar *ring, LOCAL int *words, tile t, GLOBAL long *info,
                        bool is_chained, gpu_parameters p) {
    region lower = {t.corner, ROWS, ROWS};
    sums s;
    start_sums(&s, make(1, 0), from(t.b, t.top, t.first_col), true, t.rows, t.cols, lower);
    subtract_earlier_columns(&s, ring, words, t);
    LOCAL finishing *f = (LOCAL finishing *)ring;
    if (t.corner >= 0)
        finish_tile(&s, f, words, t, info, p.origin + t.first_col, is_chained, true);
    else
        finish_tile(&s, f, words, t, info, p.origin + t.first_col, true, false);
}

/* With counters, a launch may have fewer groups than tickets. */
KERNEL {
    SHARED scalar
        ring[GREATER(STAGES * STAGE_ELEMENTS, sizeof(finishing) / ELEMENT_BYTES + 1)] ALIGNED(16);
    SHARED int words[2];
    bool has_more = true;
    ROLLED
    for (long ticket; has_more && (ticket = my_ticket(words, counters, p)) < p.tickets;) {
        int index = counters ? (int)ticket / (int)p.items : 0;
        long item = ticket - index * p.items;
        GLOBAL int *progress = counters + GPU_PROGRESS + item * ceil_div(p.rows, ROWS);
        tile t = tile_of(OPERAND(b, item), index, progress, p);
        factor_tile(ring, words, t, &INFO(item), counters != 0, p);
        has_more = CAN(LARGE_CHAINS) && p.groups < p.tickets;
    }
    leave_chain(words, counters, p);
}
