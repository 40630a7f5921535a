/* The kernels that treat each element of b by itself. A thread takes one place in each of COLS
 * neighbouring lines, and loads all its elements before it stores any. */
enum {
    IS_COPY = (int)KERNEL_ID == (int)GPU_copy,
    IS_SCALE = (int)KERNEL_ID == (int)GPU_scale,
    IS_RANK2 = (int)KERNEL_ID == (int)GPU_rank2
};

/* A view counts in elements, which here are 2 bytes. */
INLINE GLOBAL char *half_at(GLOBAL char *buffer, view v, long row, long col) {
    return buffer + 2 * (at(v, row, col) - (GLOBAL scalar *)buffer);
}

INLINE scalar with_rank2(scalar b, scalar alpha, view x, view y, long i, long j, gpu_parameters p) {
    bool conjugate = HAS(CONJUGATE);
    bool is_hermitian = HAS(HERMITIAN);
    scalar s = product(alpha, conjugate_if(is_hermitian != conjugate, *at(y, j, 0)));
    scalar t = conjugate_if(is_hermitian, product(alpha, conjugate_if(conjugate, *at(x, j, 0))));
    b = minus_product(b, negated(s), conjugate_if(conjugate, *at(x, i, 0)));
    b = minus_product(b, negated(t), conjugate_if(conjugate, *at(y, i, 0)));
    return is_hermitian && i == j ? make(re(b), 0) : b;
}

KERNEL {
    bool by_columns = IS_RANK2 || GPU_BY_COLUMNS(p);
    long length = by_columns ? p.rows : p.cols;
    long bundles = ceil_div(by_columns ? p.cols : p.rows, COLS);
    long index = (p.first_group + GROUP) * THREADS + THREAD;
    long bundle = index / length;
    long along = index - bundle * length;
    long item = p.items > 1 ? bundle / bundles : bundle >= bundles;
    long first_line = (bundle - item * bundles) * COLS;
    if (item >= p.items || (IS_RANK2 && along < first_line) || (IS_COPY && IS_SKIPPED(item)))
        return;
    scalar alpha = work ? ((GLOBAL const scalar *)work)[p.alpha_offset] : ALPHA;
    if (IS_SCALE && gate && index == 0)
        GATE(0) = equals(alpha, 0);
    if ((IS_RANK2 && equals(alpha, 0)) || (IS_SCALE && equals(alpha, 1)))
        return;
    view a = OPERAND(a, item);
    view b = OPERAND(b, item);
    view c = OPERAND(c, item);

    scalar values[COLS];
    UNROLL
    for (int pass = 0; pass < 2; pass++) {
        UNROLL
        for (int n = 0; n < COLS; n++) {
            long i = by_columns ? along : first_line + n;
            long j = by_columns ? first_line + n : along;
            bool in_region = !HAS(LOWER) || j + HAS(UNIT) <= i;
            if (i >= p.rows || j >= p.cols || !(in_region || (IS_COPY && HAS(PAD))))
                continue;
            if (pass == 0 && IS_COPY && HAS(PAD) && (!in_region || i >= p.depth))
                values[n] = make(i == j, 0);
            else if (pass == 0 && ELEMENT_BYTES == 4 && HAS(FROM_HALF))
                values[n] = make(LOAD_HALF(half_at(a_buffer, a, i, j)), 0);
            else if (pass == 0)
                values[n] = *at(IS_COPY ? a : b, i, j);
            else if (IS_COPY && ELEMENT_BYTES == 4 && HAS(TO_HALF))
                STORE_HALF(half_at(b_buffer, b, i, j), (float)re(values[n]));
            else if (IS_COPY)
                *at(b, i, j) = values[n];
            else if (IS_SCALE)
                *at(b, i, j) = equals(alpha, 0) ? make(0, 0) : product(alpha, values[n]);
            else if (IS_RANK2)
                *at(b, i, j) = with_rank2(values[n], alpha, a, c, i, j, p);
            else if (is_special(values[n]))
                ATOMIC_MAX((GLOBAL int *)&GATE(0), 1);
        }
    }
}
