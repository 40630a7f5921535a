/* Cholesky's factorisation of some columns in their whole height, with a group for each tile.
 * Tickets go down the columns of tiles. A group subtracts the columns to its left as they are
 * published, and then finishes its own, STEP at a time, with a thread for each row. Each row of
 * tiles has a counter of its finished columns.
 *
 * The sums hold conjugates, as in an update with a conjugated c. */
enum { IS_GENERAL = true, HAS_WHOLE_ROWS = true };
#include "slab_ring.cl"

#include "chain.cl"
#include "info.cl"
#include "root.cl"

/* How many columns are published at once. */
enum { PIECE = GPU_CHOLESKY_PIECE };

/* This takes the ring's place once the products are done. */
typedef struct {
    scalar given[STEP][PITCH(ROWS)], solved[STEP][PITCH(ROWS)];
    scalar piece[PIECE * PITCH(COLS)]; /* of the diagonal tile, for one below it */
    divisor roots[PIECE];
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
        factor_pair f = pair_of(transposed(from(t.b, t.top, done)), t.rows,
                                transposed(from(t.b, t.first_col, done)), t.cols, ready - done);
        fill_ring(ring, f);
        subtract_from_ring(s, ring, f, true, false, t.b, 0, 0);
    }
    BARRIER();
}

INLINE void load_piece(LOCAL finishing *f, tile t, int first) {
    view diagonal = transposed(from(t.b, t.first_col, t.first_col + first));
    loader l = loader_of(diagonal, t.cols, COLS);
    UNROLL
    for (int k = 0; k < PIECE; k += SLAB)
        load_slab_from(f->piece + k * PITCH(COLS), COLS, l, k * diagonal.down, t.cols - first - k,
                       first + k + l.k - (t.cols - l.length_left));
    finish_copies();
    if (THREAD < PIECE) {
        real root = re(f->piece[place(THREAD, LESSER(first + THREAD, COLS - 1), COLS)]);
        f->roots[THREAD] = divisor_of(root);
    }
}

/* Finishes the STEP columns from first on in this thread's row. On the diagonal, each thread
 * factors their corner for itself, which is quicker than to hear of it. Nothing is stored from
 * column bad on, and a bad pivot moves that. */
INLINE void finish_row(LOCAL finishing *f, tile t, int first, int *bad) {
    scalar l[STEP][STEP], x[STEP];
    UNROLL
    for (int j = 0; j < STEP; j++) {
        x[j] = f->given[j][THREAD];
        UNROLL
        for (int i = 0; i < STEP; i++)
            if (i >= j)
                l[i][j] = *(t.corner >= 0 ? &f->given[j][t.corner + first + i]
                                          : &f->piece[place(first % PIECE + j, first + i, COLS)]);
    }
    real diagonal[STEP];
    int stop = *bad;
    UNROLL
    for (int j = 0; j < STEP; j++) {
        divisor root;
        if (t.corner >= 0) {
            real pivot = re(l[j][j]);
            root = root_of(pivot);
            diagonal[j] = pivot > 0 ? root.value : pivot;
            *bad = pivot > 0 ? *bad : LESSER(*bad, first + j);
            UNROLL
            for (int i = 0; i < STEP; i++)
                if (i > j) {
                    l[i][j] = over(l[i][j], root);
                    UNROLL
                    for (int k = 0; k < STEP; k++)
                        if (k > j && k <= i)
                            l[i][k] = minus_product(l[i][k], l[i][j], conjugate_if(true, l[k][j]));
                }
        } else {
            root = f->roots[first % PIECE + j];
            diagonal[j] = 0;
        }
        x[j] = over(x[j], root);
        UNROLL
        for (int k = 0; k < STEP; k++)
            if (k > j)
                x[k] = minus_product(x[k], x[j], conjugate_if(true, l[k][j]));
    }
    UNROLL
    for (int j = 0; j < STEP; j++)
        f->solved[j][THREAD] = x[j];
    UNROLL
    for (int j = 0; j < STEP; j++) {
        int col = first + j, below = t.corner < 0 ? 1 : THREAD - t.corner - col;
        if (THREAD < t.rows && col < stop && (below > 0 ? col < *bad : below == 0 && col <= *bad))
            *at(t.b, t.top + THREAD, t.first_col + col) = below ? x[j] : make(diagonal[j], 0);
    }
}

/* The sums move left as their columns are finished, a warp's tile of 8 at a time. */
INLINE void finish_step(sums *s, LOCAL finishing *f, tile t, int first, int *bad) {
    int moved = first / 8 * 8;
    if (my_col(0) / STEP == (first - moved) / STEP) {
        UNROLL
        for (int i = 0; i < 2 * MY_ROWS; i++)
            f->given[my_col(i % 2) % STEP][my_row(i / 2)] =
                conjugate_if(true, get_sum(s, i / 2, i % 2));
    }
    BARRIER();
    if (THREAD < ROWS)
        finish_row(f, t, first, bad);
    BARRIER();
    if (first > moved) {
        shift_sums(s, 2);
        moved += 8;
    }
    left_factors left;
    right_factors right;
    UNROLL
    for (int i = 0; i < MY_ROWS; i++)
        left.at[i] = f->solved[my_depth()][my_row(i)];
    LOCAL const scalar *line = t.corner >= 0
                                   ? &f->solved[my_depth()][t.corner]
                                   : &f->piece[place(first % PIECE + my_depth(), 0, COLS)];
    int count = (t.cols - moved + 7) / 8;
    UNROLL
    for (int j = 0; j < MY_FACTORS; j++)
        right.at[j] = j < count ? line[moved + my_factor(j)] : make(0, 0);
    subtract_in_part(s, &left, true, &right, count);
}

/* The column of this tile from which an earlier failure forbids stores. A later one may be written
 * at any moment, and must make no difference. */
INLINE int end_of_good_columns(long info, long origin, int end) {
    return info > 0 && info <= origin + end ? (int)GREATER(info - 1 - origin, 0) : end;
}

INLINE void factor_tile(LOCAL scalar *ring, LOCAL int *words, tile t, GLOBAL long *info,
                        bool is_chained, gpu_parameters p) {
    region lower = {t.corner, ROWS, ROWS};
    sums s;
    start_sums(&s, make(1, 0), from(t.b, t.top, t.first_col), true, t.rows, t.cols, lower);
    subtract_earlier_columns(&s, ring, words, t);

    LOCAL finishing *f = (LOCAL finishing *)ring;
    long origin = p.origin + t.first_col;
    int bad = t.corner >= 0 && origin > 0 && *info ? 0 : t.cols;
    ROLLED
    for (int first = 0, ready = 0; first < t.cols; first += STEP) {
        if (t.corner < 0 && first % PIECE == 0) {
            int end = LESSER(first + PIECE, t.cols);
            if (ready < t.first_col + end)
                ready = await_progress(words, t.diagonal_progress, t.diagonal_progress,
                                       t.first_col + end);
            else
                BARRIER();
            bad = end_of_good_columns(*info, origin, end);
            load_piece(f, t, first);
        }
        finish_step(&s, f, t, first, &bad);
        if (THREAD == 0 && ((first + STEP) % PIECE == 0 || first + STEP >= t.cols)) {
            if (t.corner >= 0)
                set_info(info, bad < t.cols ? bad + 1 : 0, origin);
            if (is_chained)
                publish_progress(t.progress, t.first_col + first + STEP);
        }
    }
}

KERNEL {
    SHARED scalar ring[GREATER(STAGES * STAGE_ELEMENTS, sizeof(finishing) / ELEMENT_BYTES + 1)];
    SHARED int words[2];
    long ticket = my_ticket(words, counters, p);
    long item = ticket % p.items;
    GLOBAL int *progress = counters + GPU_PROGRESS + item * ceil_div(p.rows, ROWS);
    tile t = tile_of(OPERAND(b, item), (int)(ticket / p.items), progress, p);
    factor_tile(ring, words, t, &INFO(item), counters != 0, p);
    leave_chain(words, counters, p);
}
