/* A group's ROWS × COLS tile of sums, spread over its threads' registers. Only this file knows
 * which thread holds what, and which instruction multiplies. */

/* The updates take both factors from shared memory. In the other kernels few threads need each
 * element of the left factor, so they load it straight into registers. */
enum { IS_HUGE = IS_KERNEL(update_huge) };
enum { IS_UPDATE = IS_KERNEL(update_small) || IS_KERNEL(update_large) || IS_HUGE };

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

/* The thread's first columns of sums drop out, and the others take their place. */
INLINE void shift_sums(sums *s, int columns) {
    FOR_MY_SUMS {
        s->at[IM][i][j] = s->at[IM][i][LESSER(j + columns, MY_COLS - 1)];
        if (IS_COMPLEX)
            s->at[0][i][j] = s->at[0][i][LESSER(j + columns, MY_COLS - 1)];
    }
}

INLINE void add_to_sum(sums *s, int i, int j, scalar x) {
    s->at[0][i][j] += re(x);
    if (IS_COMPLEX)
        s->at[IM][i][j] += im(x);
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

/* c += left·right, for one STEP of the depth. MMA takes only the first count of right's factors. */
INLINE void add_real_products(summand c[MY_ROWS][MY_COLS], const summand *left,
                              const summand *right, int count) {
#if MMA
    UNROLL
    for (int i = 0; i < MY_ROWS; i += 2) {
        UNROLL
        for (int j = 0; j < MY_FACTORS; j++)
            if (j < count)
                multiply_in_warp(&c[i][2 * j], &c[i + 1][2 * j], &left[i], right[j]);
    }
#else
    FOR_MY_SUMS c[i][j] = fma(left[i], right[j], c[i][j]);
#endif
}

/* A tile in shared memory has a line for each k of the depth. The padding and the skew keep both
 * the multiply's reads and the loads along k off each other's banks. */
#define PITCH(length) ((length) + (MMA ? 32 / ELEMENT_BYTES : 1))
enum { SLAB = (IS_UPDATE && !IS_HUGE) || IS_KERNEL(sweep) ? 8 : 16 };

INLINE int place(int k, int x, int length) {
    int skew = MMA && !IS_HUGE ? k % SLAB / 4 * (128 / ELEMENT_BYTES / SLAB) : 0;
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

/* s −= left·right, with the first count of right's factors. */
INLINE void subtract_in_part(sums *s, const left_factors *left, bool conjugate,
                             const right_factors *right, int count) {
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
    add_real_products(s->at[0], minus_re, right_re, count);
    if (IS_COMPLEX) {
        add_real_products(s->at[IM], minus_re, right_im, count);
        add_real_products(s->at[0], plus_im, right_im, count);
        add_real_products(s->at[IM], minus_im, right_re, count);
    }
}

INLINE void subtract_step(sums *s, const left_factors *left, bool conjugate,
                          const right_factors *right) {
    subtract_in_part(s, left, conjugate, right, MY_FACTORS);
}

/* A thread's share in copying SLAB lines of a depth × length matrix to shared memory. Neighbouring
 * threads take neighbouring addresses, whichever way the matrix lies. */
typedef struct {
    GLOBAL const scalar *source;
    long hop;
    int k, place, length_left;
    int per_k, per_x; /* the strides in shared memory, but for the skew */
} loader;

/* A chunk cannot be turned on its way. So update_huge gives a matrix that lies along k a line for
 * each x instead. */
enum { CHUNK = IS_HUGE ? GPU_CHUNK_BYTES / ELEMENT_BYTES : 1, TURNED_PITCH = SLAB + 4 };
enum { LOADERS_PER_LINE = THREADS / SLAB, HOP = LOADERS_PER_LINE * CHUNK };

#define SLAB_ELEMENTS(length) (IS_HUGE ? (length)*TURNED_PITCH : SLAB * PITCH(length))

INLINE loader loader_of(view m, int cols, int length) {
    bool along_k = has_contiguous_columns(m);
    int k = choose(along_k, THREAD * CHUNK % SLAB, THREAD / LOADERS_PER_LINE);
    int x = choose(along_k, THREAD * CHUNK / SLAB, THREAD % LOADERS_PER_LINE * CHUNK);
    loader l = {at(m, k, x), HOP * m.across, k, place(k, x, length), cols - x, PITCH(length), 1};
    if (IS_HUGE && along_k) {
        l.per_k = 1;
        l.per_x = TURNED_PITCH;
        l.place = k + x * TURNED_PITCH;
    }
    return l;
}

/* Takes the thread's elements before first as zeros too. */
INLINE void load_slab_from(LOCAL scalar *tile, int length, loader l, long offset, int depth,
                           int first) {
    GLOBAL const scalar *source = l.source + offset;
    int length_left = l.k < depth ? l.length_left : 0;
    UNROLL
    for (int x = 0; x < length; x += HOP, source += l.hop) {
        if (IS_HUGE)
            start_chunk_copy(tile + l.place + x * l.per_x, source, x < length_left);
        else
            start_copy(tile + l.place + x, source, x >= first && x < length_left);
    }
}

INLINE void load_slab(LOCAL scalar *tile, int length, loader l, long offset, int depth) {
    load_slab_from(tile, length, l, offset, depth, 0);
}
