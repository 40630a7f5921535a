/* A group's ROWS × COLS tile of sums, spread over its threads' registers. Only this file knows
 * which thread holds what, and which instruction multiplies. */

/* The update takes both factors from shared memory. In the other kernels few threads need each
 * element of the left factor, so they load it straight into registers. */
enum { IS_UPDATE = IS_KERNEL(update_small) || IS_KERNEL(update_large) };

#if MMA
/* Single precision is summed in double: the tensor cores do that faster than FP32 FMA. */
typedef double summand;
enum {
    STEP = 4,
    WARPS_DOWN = IS_UPDATE ? 2 : ROWS / 16,
    MY_ROWS = ROWS / WARPS_DOWN / 8,
    MY_FACTORS = COLS / (THREADS / 32 / WARPS_DOWN) / 8,
    MY_COLS = 2 * MY_FACTORS
};

INLINE int my_depth(void) {
    return THREAD % 4;
}

INLINE int my_row(int i) {
    return THREAD / 32 % WARPS_DOWN * 8 * MY_ROWS + 8 * i + THREAD % 32 / 4;
}

INLINE int my_factor(int j) {
    return THREAD / 32 / WARPS_DOWN * 8 * MY_FACTORS + 8 * j + THREAD % 32 / 4;
}

INLINE int my_col(int j) {
    return THREAD / 32 / WARPS_DOWN * 8 * MY_FACTORS + j / 2 * 8 + THREAD % 4 * 2 + j % 2;
}
#else
typedef real summand;
enum {
    STEP = 1,
    THREADS_DOWN = !IS_UPDATE       ? ROWS
                   : THREADS >= 256 ? 16
                                    : 8,
    MY_ROWS = ROWS / THREADS_DOWN,
    MY_COLS = COLS / (THREADS / THREADS_DOWN),
    MY_FACTORS = MY_COLS
};

INLINE int my_depth(void) {
    return 0;
}

INLINE int my_row(int i) {
    return THREAD % THREADS_DOWN + i * THREADS_DOWN;
}

INLINE int my_col(int j) {
    return THREAD / THREADS_DOWN + j * (THREADS / THREADS_DOWN);
}

INLINE int my_factor(int j) {
    return my_col(j);
}
#endif

typedef struct {
    summand at[PARTS][MY_ROWS][MY_COLS];
} sums;

#define FOR_MY_SUMS                                                                                \
    UNROLL                                                                                         \
    for (int j = 0; j < MY_COLS; j++)                                                              \
        UNROLL                                                                                     \
    for (int i = 0; i < MY_ROWS; i++)

INLINE scalar get_sum(const sums *s, int i, int j) {
    return make((real)s->at[0][i][j], (real)s->at[IM][i][j]);
}

INLINE void set_sum(sums *s, int i, int j, scalar x) {
    s->at[IM][i][j] = im(x);
    s->at[0][i][j] = re(x);
}

INLINE void clear_sums(sums *s) {
    FOR_MY_SUMS set_sum(s, i, j, make(0, 0));
}

/* Whether a sum is inside a tile of this size. */
INLINE bool is_inside(int i, int j, int rows, int cols) {
    return my_col(j) - my_col(0) < (my_row(i) < rows ? cols - my_col(0) : 0);
}

/* Visits the home in b of each sum, in the order of FOR_MY_SUMS. Stepping from one column to the
 * next needs fewer registers than an offset for each. */
INLINE GLOBAL scalar *next_home(view *b, int i, int j) {
    if (i == 0)
        *b = j == 0 ? from(*b, my_row(0), my_col(0)) : from(*b, 0, my_col(j) - my_col(j - 1));
    return at(*b, my_row(i) - my_row(0), 0);
}

INLINE void load_sums(sums *s, scalar alpha, view b, int rows, int cols) {
    FOR_MY_SUMS {
        GLOBAL const scalar *home = next_home(&b, i, j);
        set_sum(s, i, j, scaled(alpha, is_inside(i, j, rows, cols) ? *home : make(0, 0)));
    }
}

INLINE void store_sums(view b, const sums *s, int rows, int cols) {
    FOR_MY_SUMS {
        GLOBAL scalar *home = next_home(&b, i, j);
        if (is_inside(i, j, rows, cols))
            *home = get_sum(s, i, j);
    }
}

/* c += left·right, for one STEP of the depth. */
INLINE void add_real_products(summand c[MY_ROWS][MY_COLS], const summand *left,
                              const summand *right) {
#if MMA
    UNROLL
    for (int i = 0; i < MY_ROWS; i += 2) {
        UNROLL
        for (int j = 0; j < MY_COLS; j += 2)
            asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                : "+d"(c[i][j]), "+d"(c[i][j + 1]), "+d"(c[i + 1][j]), "+d"(c[i + 1][j + 1])
                : "d"(left[i]), "d"(left[i + 1]), "d"(right[j / 2]));
    }
#else
    FOR_MY_SUMS c[i][j] = fma(left[i], right[j], c[i][j]);
#endif
}

/* A tile in shared memory has a line for each k of the depth. The padding and the skew keep both
 * the multiply's reads and the loads along k off each other's banks. */
#define PITCH(length) ((length) + (MMA ? 32 / ELEMENT_BYTES : 1))
enum { SLAB = IS_UPDATE ? 8 : 16 };

INLINE int place(int k, int x, int length) {
    int skew = MMA ? k % SLAB / 4 * (128 / ELEMENT_BYTES / SLAB) : 0;
    return k * PITCH(length) + skew + x;
}

/* A thread's factors for one STEP of the depth. */
typedef struct {
    scalar at[MY_ROWS];
} left_factors;

typedef struct {
    scalar at[MY_FACTORS];
} right_factors;

INLINE void read_right(right_factors *right, LOCAL const scalar *tile, int k) {
    tile += place(k, 0, COLS) + my_depth() * PITCH(COLS) + my_factor(0);
    UNROLL
    for (int j = 0; j < MY_FACTORS; j++)
        right->at[j] = tile[my_factor(j) - my_factor(0)];
}

/* s −= left·right */
INLINE void subtract_step(sums *s, const left_factors *left, bool conjugate,
                          const right_factors *right) {
    summand minus_re[MY_ROWS], plus_im[MY_ROWS], minus_im[MY_ROWS];
    UNROLL
    for (int i = 0; i < MY_ROWS; i++) {
        minus_re[i] = -(summand)re(left->at[i]);
        plus_im[i] = im(conjugate_if(conjugate, left->at[i]));
        minus_im[i] = -plus_im[i];
    }
    summand right_re[MY_FACTORS], right_im[MY_FACTORS];
    UNROLL
    for (int j = 0; j < MY_FACTORS; j++) {
        right_re[j] = re(right->at[j]);
        right_im[j] = im(right->at[j]);
    }
    add_real_products(s->at[0], minus_re, right_re);
    if (IS_COMPLEX) {
        add_real_products(s->at[IM], minus_re, right_im);
        add_real_products(s->at[0], plus_im, right_im);
        add_real_products(s->at[IM], minus_im, right_re);
    }
}

/* A thread's share in copying SLAB lines of a depth × length matrix to shared memory. Neighbouring
 * threads take neighbouring addresses, whichever way the matrix lies. */
typedef struct {
    GLOBAL const scalar *source;
    long hop;
    int k, place, length_left;
} loader;

enum { LOADERS_PER_LINE = THREADS / SLAB };

INLINE loader loader_of(view m, int cols, int length) {
    int k = has_contiguous_columns(m) ? THREAD % SLAB : THREAD / LOADERS_PER_LINE;
    int x = has_contiguous_columns(m) ? THREAD / SLAB : THREAD % LOADERS_PER_LINE;
    loader l = {at(m, k, x), LOADERS_PER_LINE * m.across, k, place(k, x, length), cols - x};
    return l;
}

INLINE void load_slab(LOCAL scalar *tile, int length, loader l, long offset, int depth) {
    GLOBAL const scalar *source = l.source + offset;
    int length_left = l.k < depth ? l.length_left : 0;
    UNROLL
    for (int x = 0; x < length; x += LOADERS_PER_LINE, source += l.hop)
        start_copy(tile + l.place + x, source, x < length_left);
}
