/* Substitution with true division. A team of ROWS threads takes ROWS columns, and each thread
 * solves one in its registers. The kernel sets HAS_BLOCKS if the order may be more than ROWS. */
enum {
    TEAMS = THREADS / ROWS,
    A_PITCH = ROWS + 16 / ELEMENT_BYTES,
    A_ELEMENTS = HAS_BLOCKS ? ROWS * A_PITCH : ROWS * (ROWS + 1) / 2,
    AT_ONCE = CAN(ASYNC_COPY) ? (int)ROWS : 8 /* lines that are loaded */
};

#define IN_A(i, j) ((HAS_BLOCKS ? (i)*A_PITCH : (i) * ((i) + 1) / 2) + (j))
#define BLOCK_OF_A(i, j) w.shared[w.t + IN_A(i, j)]
#define COLUMNS(i, j) w.shared[w.x + (j) * (ROWS + 1) + (i)]

/* Its members run along whichever direction of a matrix is contiguous. */
typedef struct {
    view a, b;
    LOCAL scalar *shared;
    int t, x; /* where a block of each starts there */
    int member, order, cols;
    bool a_down, b_down, unit, conjugate;
} team;

/* A member's elements of the block of b from this row on, one in each of some lines. */
typedef struct {
    GLOBAL scalar *home;
    long hop;
    int place, step; /* in shared memory */
    int lines;
} share;

INLINE share share_of_b(team w, int top) {
    int rows = LESSER((int)ROWS, w.order - top);
    share mine;
    mine.home = at(w.b, top + choose(w.b_down, w.member, 0), choose(w.b_down, 0, w.member));
    mine.hop = choose_long(w.b_down, w.b.across, w.b.down);
    mine.place = w.x + choose(w.b_down, w.member, w.member * (ROWS + 1));
    mine.step = choose(w.b_down, ROWS + 1, 1);
    mine.lines =
        choose(w.member < choose(w.b_down, rows, w.cols), choose(w.b_down, w.cols, rows), 0);
    return mine;
}

/* Loads the block of a at top and left, and the block of b that it multiplies. A compiler would put
 * off a load until its store, if that had a test. So without copies in the background all are
 * stored, and those that a lacks go where b's are about to. */
INLINE void load_blocks(team w, int top, int left) {
    int rows = LESSER((int)ROWS, w.order - top), reach = top - left - w.unit;
    int first_line = choose(w.a_down, 0, GREATER(w.member - reach, 0));
    int end_line = choose(w.a_down, choose(w.member < rows, w.member + reach + 1, 0), rows);
    unsigned lines = GREATER(end_line - first_line, 0);
    GLOBAL scalar *source =
        at(w.a, top + choose(w.a_down, w.member, 0), left + choose(w.a_down, 0, w.member));
    long hop = choose_long(w.a_down, w.a.across, w.a.down);
    share b = share_of_b(w, left);
    ROLLED
    for (int first = 0; first < ROWS; first += AT_ONCE) {
        scalar of_a[AT_ONCE], of_b[AT_ONCE];
        UNROLL
        for (int step = 0; step < 2 * AT_ONCE; step++) {
            bool half_done = step >= AT_ONCE, stores_all = !CAN(ASYNC_COPY);
            int k = step % AT_ONCE, n = first + k;
            bool is_in_a = (unsigned)(n - first_line) < lines, is_in_b = n < b.lines;
            int in_b = b.place + n * b.step;
            int in_a = w.t + choose(w.a_down, IN_A(w.member, n), IN_A(n, w.member));
            copy_in_halves(half_done, &of_a[k],
                           w.shared + choose(is_in_a | !stores_all, in_a, in_b), source,
                           is_in_a | stores_all, is_in_a);
            copy_in_halves(half_done, &of_b[k], w.shared + in_b, b.home, is_in_b | stores_all,
                           is_in_b);
            source = stepped(source, half_done ? 0 : hop);
            b.home = stepped(b.home, half_done ? 0 : b.hop);
        }
    }
    finish_copies();
}

INLINE void store_block(team w, int top) {
    share b = share_of_b(w, top);
    UNROLL_SOME
    for (int n = 0; n < ROWS; n++, b.home = stepped(b.home, b.hop))
        if (n < b.lines)
            *b.home = w.shared[b.place + n * b.step];
}

/* conj(T)·x = b is T·conj(x) = conj(b). */
INLINE void subtract_block(scalar held[ROWS], team w) {
    enum { RUN = 16 / ELEMENT_BYTES };
    ROLLED
    for (int first = 0; first < ROWS; first += RUN) {
        UNROLL
        for (int n = 0; n < RUN * ROWS; n++) {
            int i = n / RUN, k = first + n % RUN;
            held[i] = minus_product(held[i], BLOCK_OF_A(i, k),
                                    conjugate_if(w.conjugate, COLUMNS(k, w.member)));
        }
    }
}

INLINE void solve_block(scalar held[ROWS], team w, int rows, scalar alpha) {
    UNROLL
    for (int i = 0; i < ROWS; i++)
        if (i < rows) {
            scalar given = conjugate_if(w.conjugate, scaled(alpha, COLUMNS(i, w.member)));
            held[i] = HAS_BLOCKS ? plus(held[i], given) : given;
            UNROLL
            for (int k = 0; k < ROWS; k++)
                if (k < i)
                    held[i] = minus_product(held[i], BLOCK_OF_A(i, k), held[k]);
            if (!w.unit)
                held[i] = quotient(held[i], BLOCK_OF_A(i, i));
            COLUMNS(i, w.member) = conjugate_if(w.conjugate, held[i]);
        }
}

KERNEL {
    SHARED scalar blocks[TEAMS * A_ELEMENTS + THREADS * (ROWS + 1)] ALIGNED(16);
    long strips = ceil_div(p.cols, ROWS);
    long strip = (p.first_group + GROUP) * TEAMS + THREAD / ROWS;
    long item = strips == 1 ? strip : strip / strips;
    long first_col = (strip - item * strips) * ROWS;
    bool is_idle = item >= p.items || IS_SKIPPED(item);
    team w;
    w.a = OPERAND(a, is_idle ? 0 : item);
    w.b = from(OPERAND(b, is_idle ? 0 : item), 0, first_col);
    w.shared = blocks;
    w.t = THREAD / ROWS * A_ELEMENTS;
    w.x = TEAMS * A_ELEMENTS + THREAD / ROWS * ROWS * (ROWS + 1);
    w.member = THREAD % ROWS;
    w.order = choose(is_idle, 0, (int)p.rows);
    w.cols = (int)LESSER(ROWS, p.cols - first_col);
    w.a_down = has_contiguous_columns(w.a);
    w.b_down = has_contiguous_columns(w.b) | (w.cols == 1);
    w.unit = HAS(UNIT);
    w.conjugate = HAS(CONJUGATE);

    ROLLED
    for (int top = 0; top < (HAS_BLOCKS ? (int)p.rows : 1); top += ROWS) {
        scalar held[ROWS];
        UNROLL
        for (int i = 0; i < ROWS; i++)
            held[i] = make(0, 0);
        ROLLED
        for (int left = 0; left <= top; left += ROWS) {
            if (HAS_BLOCKS)
                BARRIER();
            load_blocks(w, top, left);
            if (HAS_BLOCKS && left < top)
                subtract_block(held, w);
        }
        solve_block(held, w, choose(w.member < w.cols, w.order - top, 0), ALPHA);
        BARRIER();
        store_block(w, top);
    }
}
