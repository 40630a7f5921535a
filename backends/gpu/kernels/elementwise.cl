/* The kernels that treat each element of b by itself. A thread takes one place in each of COLS
 * neighbouring lines, and loads all its elements before it stores any. */
typedef struct {
    long row, col;  /* of the first element */
    int count;      /* inside b */
    int first, end; /* of those, the ones inside the region */
    bool by_columns;
} bundle;

#define FOR_MY_REGION(m)                                                                           \
    UNROLL                                                                                         \
    for (int n = 0; n < COLS; n++)                                                                 \
        if (n >= (m).first && n < (m).end)

/* Column n of the result is element n of the bundle. */
INLINE view along(view v, bundle mine) {
    v = from(v, mine.row, mine.col);
    return mine.by_columns ? v : transposed(v);
}

/* A view counts in elements, which here are 2 bytes. */
INLINE GLOBAL char *half_address(GLOBAL char *buffer, GLOBAL scalar *element) {
    return buffer + 2 * (element - (GLOBAL scalar *)buffer);
}

INLINE scalar read_element(GLOBAL char *buffer, GLOBAL scalar *element, gpu_parameters p) {
    if (ELEMENT_BYTES == 4 && HAS(FROM_HALF))
        return make(LOAD_HALF(half_address(buffer, element)), 0);
    return *element;
}

INLINE void copy(GLOBAL char *b_buffer, view b, GLOBAL char *a_buffer, view a, bundle mine,
                 gpu_parameters p) {
    scalar values[COLS];
    UNROLL
    for (int n = 0; n < COLS; n++) {
        long i = mine.row + (mine.by_columns ? 0 : n);
        long j = mine.col + (mine.by_columns ? n : 0);
        bool is_given = n >= mine.first && n < mine.end && !(HAS(PAD) && i >= p.depth);
        values[n] = is_given ? read_element(a_buffer, at(a, 0, n), p) : make(i == j, 0);
    }
    if (HAS(PAD)) {
        mine.first = 0;
        mine.end = mine.count;
    }
    FOR_MY_REGION (mine) {
        if (ELEMENT_BYTES == 4 && HAS(TO_HALF))
            STORE_HALF(half_address(b_buffer, at(b, 0, n)), (float)re(values[n]));
        else
            *at(b, 0, n) = values[n];
    }
}

INLINE void scale(view b, scalar alpha, bundle mine) {
    scalar values[COLS];
    FOR_MY_REGION (mine)
        values[n] = equals(alpha, 0) ? make(0, 0) : product(alpha, *at(b, 0, n));
    FOR_MY_REGION (mine)
        *at(b, 0, n) = values[n];
}

INLINE void add_rank2(view b, scalar alpha, view x, view y, bundle mine, gpu_parameters p) {
    bool is_hermitian = HAS(HERMITIAN);
    scalar values[COLS];
    FOR_MY_REGION (mine)
        values[n] = *at(b, 0, n);
    scalar s = product(negated(alpha), conjugate_if(HAS(CONJUGATE), *at(x, mine.row, 0)));
    scalar t = product(negated(conjugate_if(is_hermitian, alpha)),
                       conjugate_if(HAS(CONJUGATE), *at(y, mine.row, 0)));
    bool conjugate = is_hermitian != HAS(CONJUGATE);
    x = from(x, mine.col, 0);
    y = from(y, mine.col, 0);
    FOR_MY_REGION (mine) {
        values[n] = minus_product(values[n], s, conjugate_if(conjugate, *at(y, n, 0)));
        values[n] = minus_product(values[n], t, conjugate_if(conjugate, *at(x, n, 0)));
        bool is_real = IS_COMPLEX && is_hermitian && mine.row == mine.col + n;
        *at(b, 0, n) = is_real ? make(re(values[n]), 0) : values[n];
    }
}

INLINE int clamped(long n, int most) {
    return (int)LESSER(GREATER(n, 0), most);
}

KERNEL {
    bundle mine;
    mine.by_columns = IS_KERNEL(rank2) || GPU_BY_COLUMNS(p);
    long lines = mine.by_columns ? p.cols : p.rows;
    long index = (p.first_group + GROUP) * THREADS + THREAD;
    long number = index / p.run_length;
    long item = p.items > 1 ? number / p.runs : number >= p.runs;
    long first_line = (number - item * p.runs) * COLS;
    long position = index - number * p.run_length;
    /* The threads that would lie above the diagonal take a short strip from the far end instead. */
    if (IS_KERNEL(rank2)) {
        long partner = ceil_div(lines, COLS) * COLS - first_line;
        long row = position - (p.run_length - p.rows);
        position = row >= first_line ? row : p.rows - 1 - position;
        first_line = row >= first_line ? first_line : partner > first_line ? partner : lines;
    }
    mine.row = mine.by_columns ? position : first_line;
    mine.col = mine.by_columns ? first_line : position;
    mine.count = clamped(lines - first_line, COLS);
    long below_diagonal = HAS(LOWER) ? mine.row - mine.col - HAS(UNIT) : COLS;
    mine.first = mine.by_columns || IS_KERNEL(rank2) ? 0 : clamped(-below_diagonal, COLS);
    mine.end = mine.by_columns ? clamped(below_diagonal + 1, mine.count) : mine.count;
    if (item >= p.items || (mine.first >= mine.end && !HAS(PAD)))
        return;

    scalar alpha = work ? ((GLOBAL const scalar *)work)[p.alpha_offset] : ALPHA;
    view b = along(OPERAND(b, item), mine);
    if (IS_KERNEL(copy) && !IS_SKIPPED(item))
        copy(b_buffer, b, a_buffer, along(OPERAND(a, item), mine), mine, p);
    if (IS_KERNEL(scale) && gate && index == 0)
        GATE(0) = equals(alpha, 0);
    if (IS_KERNEL(scale) && !equals(alpha, 1))
        scale(b, alpha, mine);
    if (IS_KERNEL(rank2) && !equals(alpha, 0))
        add_rank2(b, alpha, OPERAND(a, item), OPERAND(c, item), mine, p);
    for (int n = mine.first; IS_KERNEL(find_special) && n < mine.end; n++)
        if (is_special(read_element(b_buffer, at(b, 0, n), p)))
            ATOMIC_MAX((GLOBAL int *)&GATE(0), 1);
}
