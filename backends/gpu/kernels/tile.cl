/* A group's ROWS × COLS tile of sums, spread over its threads' registers.
 *
 * The kernel sets HAS_WHOLE_ROWS for a layout in which few threads share each row. They can then
 * load their left factors straight into registers, and drop finished columns evenly. It defines
 * TAKES_ANY_LAYOUT if it assumes nothing beyond what is listed here.
 *
 * Each way to multiply has a file, which alone knows who holds what. It gives:
 *
 *     summand                   the type of the sums
 *     STEP                      the depth of one multiply
 *     my_row(i), my_col(j)      the thread's MY_ROWS × MY_COLS sums
 *     my_depth(), my_factor(j)  its factors: left(my_row(i), my_depth()), and MY_FACTORS of
 *                               right(my_depth(), my_factor(j))
 *     add_real_products()       c += left·right, with the first count of the right factors
 *     LINE_PADDING, SLAB_SKEW   for factors in shared memory
 *     LEFT_RUN, RIGHT_RUN       how many of a thread's factors should be neighbours there
 */
#if CAN(MMA)
#include "tile_mma.cl"
#elif CAN(MFMA) && REAL_BYTES == 8 && defined(TAKES_ANY_LAYOUT)
#include "tile_mfma.cl"
#else
#include "tile_fma.cl"
#endif
#undef TAKES_ANY_LAYOUT

/* Loops over registers go this far, since clang 15 gives up on a bound that only inlining tells. */
enum { LONGEST = GREATER((int)ROWS, (int)COLS) };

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

INLINE void negate_sums(sums *s) {
    FOR_MY_SUMS set_sum(s, i, j, negated(get_sum(s, i, j)));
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

/* A thread's factors for one STEP of the depth. */
typedef struct {
    scalar at[MY_ROWS];
} left_factors;

typedef struct {
    scalar at[MY_FACTORS];
} right_factors;

/* A line of factors in shared memory is cut into as many equal parts as a run has, and those are
 * dealt out in turn. This is where element x comes to lie. */
INLINE int dealt(int x, int length, int run) {
    return run == 1 ? x : x % (length / run) * run + x / (length / run);
}

/* From a line whose elements are stride apart. */
INLINE void read_left(left_factors *left, LOCAL const scalar *line, int stride) {
    line += dealt(my_row(0), ROWS, LEFT_RUN) * stride;
    UNROLL
    for (int i = 0; i < MY_ROWS; i++)
        left->at[i] = line[dealt(my_row(i) - my_row(0), ROWS, LEFT_RUN) * stride];
}

INLINE void read_right(right_factors *right, LOCAL const scalar *line, int stride) {
    line += dealt(my_factor(0), COLS, RIGHT_RUN) * stride;
    UNROLL
    for (int j = 0; j < MY_FACTORS; j++)
        right->at[j] = line[dealt(my_factor(j) - my_factor(0), COLS, RIGHT_RUN) * stride];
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
