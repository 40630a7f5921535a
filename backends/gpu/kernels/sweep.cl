/* A whole solve in one launch, inversion included, for small orders or many columns.
 *
 * A group sweeps down a strip of b, ORDER rows at a time, and each warp has 16 of the strip's
 * columns. The tile of sums is the transpose of b's. So of each base block of b, lane 4·g + t holds
 *
 *                  column g    column g + 8
 *     row 2t          ●             ●
 *     row 2t + 1      ●             ●
 *
 * With tile_mma.cl, those are just the left factors that the lane needs next, and the solved rows
 * go on to the rows below without leaving its registers. */
enum { HAS_WHOLE_ROWS = true, SLAB = 8 };
#include "tile.cl"

#include "base.cl"
#include "slab.cl"

enum { ORDER = COLS, STRIP_COLS = ROWS, MY_B_COLS = MY_ROWS, STAGE = 2 * BASE };

INLINE int my_b_row(int j) {
    return my_col(j);
}

INLINE int my_b_col(int i) {
    return my_row(i);
}

/* A lane has rows 2t and 2t + 1 of a base block, where a multiply takes t and t + 4. So the
 * triangle's columns are shuffled to match. */
INLINE int line_of(int k) {
    return (k & ~7) + (k >> 1 & 3) + (k & 1) * 4;
}

/* The square is a ring of stages of the triangle's columns, in which a diagonal piece comes to lie
 * whole. BASE more lines hold the inverses of that piece's base blocks, side by side. */
INLINE LOCAL scalar *triangle_at(LOCAL scalar *square, int i, int j) {
    return square + place(line_of(j), i, COLS);
}

INLINE LOCAL scalar *inverse_at(LOCAL scalar *square, int i, int j) {
    return square + place(ORDER + line_of(j % BASE), i, COLS);
}

typedef struct {
    view a, b; /* b starts at the thread's own first element */
    loader from_a;
    int rows, cols;
    bool unit, conjugate;
} strip;

/* Starts to load a stage: the triangle's columns from k, in the ORDER rows from top. */
INLINE void start_stage(LOCAL scalar *square, strip w, int top, int k) {
    loader l = w.from_a;
    l.length_left -= top;
    l.source += top * w.a.down + k * w.a.across;
    int first_in_triangle = k + l.k + w.unit - (w.rows - l.length_left);
    square += (unsigned)k % ORDER * PITCH(COLS);
    UNROLL
    for (int line = 0; line < STAGE; line += SLAB)
        load_slab_from(square + line * PITCH(COLS), COLS, l, line * w.a.across, SLAB,
                       first_in_triangle + line);
    END_BATCH_OF_COPIES();
}

/* A thread's share of BASE rows of b. */
typedef struct {
    left_factors steps[BASE / STEP];
} base_rows;

#define FOR_MY_BASE_ROWS                                                                           \
    UNROLL                                                                                         \
    for (int j = 0; j < BASE / STEP; j++)                                                          \
        UNROLL                                                                                     \
    for (int i = 0; i < MY_B_COLS; i++)

INLINE GLOBAL scalar *home_in(view b, int i, int j) {
    return at(b, my_b_row(j) - my_b_row(0), my_b_col(i) - my_b_col(0));
}

/* These two leave alone what is outside rows and cols, and move b on to the next rows.
 * NVIDIA's OpenCL compiler never finishes if a strip's whole view is assigned there. */
INLINE void load_rows(base_rows *x, view *b, int rows, int cols) {
    FOR_MY_BASE_ROWS
    if (my_b_row(j) < rows && my_b_col(i) < cols)
        x->steps[j].at[i] = *home_in(*b, i, j);
    b->data = at(*b, BASE, 0);
}

INLINE void store_rows(view *b, base_rows x, int rows, int cols) {
    FOR_MY_BASE_ROWS
    if (my_b_row(j) < rows && my_b_col(i) < cols)
        *home_in(*b, i, j) = x.steps[j].at[i];
    b->data = at(*b, BASE, 0);
}

INLINE base_rows zero_rows(void) {
    base_rows x;
    FOR_MY_BASE_ROWS x.steps[j].at[i] = make(0, 0);
    return x;
}

/* conj(T)·x = b is T·conj(x) = conj(b). */
INLINE base_rows conjugated_if(bool condition, base_rows x) {
    FOR_MY_BASE_ROWS x.steps[j].at[i] = conjugate_if(condition, x.steps[j].at[i]);
    return x;
}

/* s −= (the square's BASE lines from k)·x, in the first count base blocks of s. */
INLINE void subtract_rows(sums *s, base_rows x, LOCAL const scalar *square, int k, int count) {
    square += k * PITCH(COLS);
    right_factors right[BASE / STEP];
    UNROLL
    for (int step = 0; step < BASE / STEP; step++)
        read_right(&right[step], my_line(square, step * STEP, COLS), 1);
    UNROLL
    for (int step = 0; step < BASE / STEP; step++)
        subtract_in_part(s, &x.steps[step], false, &right[step], count);
}

/* y − M·x, where M is the base block in the rows from corner and the lines from k. */
INLINE base_rows minus_block_times(base_rows y, LOCAL const scalar *square, int corner, int k,
                                   base_rows x) {
    sums s;
    FOR_MY_BASE_ROWS set_sum(&s, i, j, y.steps[j].at[i]);
    subtract_rows(&s, x, square + corner, k, 1);
    FOR_MY_BASE_ROWS y.steps[j].at[i] = get_sum(&s, i, j);
    return y;
}

INLINE base_rows plus_inverse_times(base_rows y, LOCAL const scalar *square, int corner,
                                    base_rows x) {
    FOR_MY_BASE_ROWS x.steps[j].at[i] = negated(x.steps[j].at[i]);
    return minus_block_times(y, square, corner, ORDER, x);
}

/* With true division. Four neighbouring lanes share a column. */
INLINE base_rows substituted(base_rows x, LOCAL scalar *square, int corner, bool unit) {
    ROLLED
    for (int k = 0; k < BASE; k++) {
        UNROLL
        for (int i = 0; i < MY_B_COLS; i++) {
            scalar mine = k % 2 == 0 ? x.steps[0].at[i] : x.steps[1].at[i];
            scalar known = scalar_from_lane(mine, lane_with_col(k));
            known = unit ? known : quotient(known, T(corner + k, corner + k));
            UNROLL
            for (int j = 0; j < BASE / STEP; j++) {
                scalar *y = &x.steps[j].at[i];
                if (my_b_row(j) == k)
                    *y = known;
                else if (my_b_row(j) > k)
                    *y = minus_product(*y, T(corner + my_b_row(j), corner + k), known);
            }
        }
    }
    return x;
}

/* Each lane brings the verdict on one of the block's lines, and the worst holds. Zeros in the
 * inverse would carry a NaN or Inf to rows that substitution spares. */
INLINE base_rows solved(base_rows r, LOCAL scalar *square, int corner, int verdict, bool unit) {
    base_rows x = plus_inverse_times(zero_rows(), square, corner, r);
    FOR_MY_BASE_ROWS verdict = is_special(x.steps[j].at[i]) ? TB_SUBSTITUTE : verdict;
    if (!any_in_warp(verdict != TB_TRUST))
        return x;
    if (any_in_warp(verdict == TB_SUBSTITUTE))
        return substituted(r, square, corner, unit);
    return plus_inverse_times(x, square, corner, minus_block_times(r, square, corner, corner, x));
}

/* The guard's verdict on one row or column of a base block. Neighbouring lanes have the others. */
INLINE int verdict_on_line(LOCAL scalar *square, int line, bool is_column) {
    int corner = line / BASE * BASE;
    real in_t[BASE], in_x[BASE];
    real t_sum = 0, x_sum = 0;
    bool is_fragile = false;
    UNROLL
    for (int k = 0; k < BASE; k++) {
        in_t[k] = magnitude(*(is_column ? &T(corner + k, line) : &T(line, corner + k)));
        in_x[k] = magnitude(*(is_column ? &X(corner + k, line) : &X(line, k)));
        t_sum += in_t[k];
        x_sum += in_x[k];
        is_fragile |= TB_IS_FRAGILE(in_t[k], in_x[k]);
    }
    real diagonal = magnitude(T(line, line));
    int verdict = TB_VERDICT(TB_LEAST_GROWTH(is_fragile, diagonal));
    /* The growth is at most T's largest sum times X's, and that settles most blocks. */
    real limit = 4 * magnitude(T(corner, corner));
    if (!any_in_warp(!((t_sum <= limit) & (x_sum * limit <= TB_TRUSTED_GROWTH))))
        return verdict;
    real of_t = 0, of_x = 0;
    UNROLL
    for (int k = 0; k < BASE; k++) {
        of_t += in_t[k] * (real)from_lane(x_sum, corner % LANES + k);
        of_x += in_x[k] * (real)from_lane(t_sum, corner % LANES + k);
    }
    return GREATER(verdict, GREATER(TB_VERDICT(of_t), TB_VERDICT(of_x)));
}

/* Leaves the verdicts on the piece's rows, and then those on its columns. */
INLINE void invert_and_judge(LOCAL scalar *square, LOCAL int *verdicts, int rows,
                             gpu_parameters p) {
    if (THREAD < ORDER && (HAS(UNIT) || THREAD >= rows))
        T(THREAD, THREAD) = make(1, 0);
    invert_base_blocks(square, ORDER);
    if (THREAD < 2 * ORDER) {
        int verdict = verdict_on_line(square, THREAD % ORDER, THREAD >= ORDER);
        verdicts[THREAD] = HAS(NO_INVERSE) ? TB_SUBSTITUTE : verdict;
    }
    BARRIER();
}

/* s = −(the triangle's part left of the diagonal piece)·(the solved rows above top). A thread reads
 * back just what it stored. */
INLINE void subtract_above(sums *s, LOCAL scalar *square, strip w, int top) {
    clear_sums(s);
    base_rows next[2] = {zero_rows(), zero_rows()};
    if (top > 0) {
        load_rows(&next[0], &w.b, BASE, w.cols);
        load_rows(&next[1], &w.b, BASE, w.cols);
    }
    ROLLED
    for (int k = 0; k < top; k += STAGE) {
        base_rows now[2] = {conjugated_if(w.conjugate, next[0]),
                            conjugated_if(w.conjugate, next[1])};
        load_rows(&next[0], &w.b, BASE, k + STAGE < top ? w.cols : 0);
        load_rows(&next[1], &w.b, BASE, k + STAGE < top ? w.cols : 0);
        AWAIT_COPIES(ORDER / STAGE - 2);
        BARRIER();
        UNROLL
        for (int n = 0; n < 2; n++)
            subtract_rows(s, now[n], square + (unsigned)k % ORDER * PITCH(COLS), n * BASE,
                          MY_FACTORS);
        start_stage(square, w, top, k + ORDER - STAGE);
    }
    BARRIER();
    start_stage(square, w, top, top + ORDER - STAGE);
}

/* Each turn solves the first base block of the sums, and moves the others up. The last ones are
 * then of no use, so the later turns multiply only the first half. */
INLINE void solve_piece(sums *s, LOCAL scalar *square, LOCAL const int *verdicts, strip w,
                        int top) {
    view b = from(w.b, top, 0);
    LOCAL const int *my_verdicts = verdicts + THREAD / BASE % 2 * ORDER + THREAD % BASE;
    ROLLED
    for (int corner = 0; corner < LESSER(ORDER, w.rows - top); corner += BASE) {
        if (corner % STAGE == 0 && corner > 0 && top + ORDER < w.rows) {
            BARRIER();
            start_stage(square, w, top + ORDER, corner - STAGE);
        }
        base_rows x;
        FOR_MY_BASE_ROWS x.steps[j].at[i] = get_sum(s, i, j);
        x = solved(x, square, corner, my_verdicts[corner], w.unit);
        store_rows(&b, conjugated_if(w.conjugate, x), w.rows - top - corner, w.cols);
        shift_sums(s, BASE / STEP);
        if (corner < ORDER / 2)
            subtract_rows(s, x, square + corner + BASE, corner, MY_FACTORS - 1);
        else
            subtract_rows(s, x, square + corner + BASE, corner, MY_FACTORS / 2 - 1);
    }
}

KERNEL {
    SHARED scalar square[(ORDER + BASE) * PITCH(COLS)];
    SHARED int verdicts[2 * ORDER];
    long strips = ceil_div(p.cols, STRIP_COLS);
    long index = p.first_group + GROUP;
    long item = strips == 1 ? index : p.items == 1 ? 0 : index / strips;
    if (IS_SKIPPED(item))
        return;
    long first_col = (index - item * strips) * STRIP_COLS;
    strip w;
    w.a = OPERAND(a, item);
    w.b = from(OPERAND(b, item), my_b_row(0), first_col + my_b_col(0));
    w.rows = (int)p.rows;
    w.cols = (int)LESSER(STRIP_COLS, p.cols - first_col);
    w.unit = HAS(UNIT);
    w.conjugate = HAS(CONJUGATE);
    w.from_a = loader_of(transposed(w.a), w.rows, COLS, RIGHT_RUN);
    w.from_a.place = place(line_of(w.from_a.k), w.rows - w.from_a.length_left, COLS);
    for (int k = 0; k < ORDER - STAGE; k += STAGE)
        start_stage(square, w, 0, k);
    UNROLL
    for (int k = 0; k < BASE; k += THREADS / ORDER)
        X(THREAD % ORDER, k + THREAD / ORDER) = make(0, 0);

    for (int top = 0; top < w.rows; top += ORDER) {
        sums s;
        subtract_above(&s, square, w, top);
        /* The inversion hides the wait for these. */
        base_rows given[ORDER / BASE];
        view b = from(w.b, top, 0);
        UNROLL
        for (int n = 0; n < ORDER / BASE; n++) {
            given[n] = zero_rows();
            load_rows(&given[n], &b, w.rows - top - n * BASE, w.cols);
        }
        finish_copies();
        invert_and_judge(square, verdicts, w.rows - top, p);
        FOR_MY_SUMS {
            scalar term = scaled(ALPHA, given[j / 2].steps[j % 2].at[i]);
            add_to_sum(&s, i, j, conjugate_if(w.conjugate, term));
        }
        solve_piece(&s, square, verdicts, w, top);
    }
}
