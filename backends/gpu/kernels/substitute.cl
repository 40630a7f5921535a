/* Substitution with true division, for orders up to ROWS. A team of ROWS threads loads one
 * triangle and ROWS columns, and then each thread solves a column in its registers. */
enum { TEAMS = THREADS / ROWS, TRIANGLE_ELEMENTS = ROWS * (ROWS + 1) / 2 };

#define TRIANGLE(i, j) t[(i) * ((i) + 1) / 2 + (j)]
#define COLUMNS(i, j) x[(j) * (ROWS + 1) + (i)]

KERNEL {
    SHARED scalar triangles[TEAMS * TRIANGLE_ELEMENTS];
    SHARED scalar columns[THREADS * (ROWS + 1)];
    int member = THREAD % ROWS;
    LOCAL scalar *t = triangles + THREAD / ROWS * TRIANGLE_ELEMENTS;
    LOCAL scalar *x = columns + THREAD / ROWS * ROWS * (ROWS + 1);
    long strips = ceil_div(p.cols, ROWS);
    long strip = (p.first_group + GROUP) * TEAMS + THREAD / ROWS;
    long item = strips == 1 ? strip : strip / strips;
    long first_col = (strip - item * strips) * ROWS;
    bool is_idle = item >= p.items || IS_SKIPPED(item);
    int order = is_idle ? 0 : (int)p.rows;
    int cols = (int)LESSER(ROWS, p.cols - first_col);
    view a = OPERAND(a, is_idle ? 0 : item);
    view b = from(OPERAND(b, is_idle ? 0 : item), 0, first_col);

    /* A team's members run along whichever direction is contiguous. */
    bool a_down = has_contiguous_columns(a);
    bool b_down = has_contiguous_columns(b) || cols == 1;
    a = from(a_down ? a : transposed(a), member, 0);
    b = from(b_down ? b : transposed(b), member, 0);
    int b_lines = member >= (b_down ? order : cols) ? 0 : b_down ? cols : order;
    LOCAL scalar *my_line = b_down ? &COLUMNS(member, 0) : &COLUMNS(0, member);
    int line_hop = b_down ? ROWS + 1 : 1;
    UNROLL_SOME
    for (int n = 0; n < ROWS; n++) {
        int i = a_down ? member : n;
        int j = a_down ? n : member;
        if (i < order && j + HAS(UNIT) <= i)
            start_copy(&TRIANGLE(i, j), at(a, 0, n), true);
        if (n < b_lines)
            start_copy(my_line + n * line_hop, at(b, 0, n), true);
    }
    finish_copies();

    /* conj(T)·x = b is T·conj(x) = conj(b). */
    scalar held[ROWS];
    UNROLL
    for (int i = 0; i < ROWS; i++)
        if (i < order && member < cols) {
            held[i] = conjugate_if(HAS(CONJUGATE), scaled(ALPHA, COLUMNS(i, member)));
            UNROLL
            for (int k = 0; k < ROWS; k++)
                if (k < i)
                    held[i] = minus_product(held[i], TRIANGLE(i, k), held[k]);
            if (!HAS(UNIT))
                held[i] = quotient(held[i], TRIANGLE(i, i));
            COLUMNS(i, member) = conjugate_if(HAS(CONJUGATE), held[i]);
        }
    BARRIER();
    UNROLL_SOME
    for (int n = 0; n < ROWS; n++)
        if (n < b_lines)
            *at(b, 0, n) = my_line[n * line_hop];
}
