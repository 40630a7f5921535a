/* LAPACK's info, for one item in each group: the place of the first zero on b's diagonal, or 0. */
KERNEL {
    SHARED int rows_from_zero;
    long item = p.first_group + GROUP;
    if (THREAD == 0)
        rows_from_zero = 0;
    BARRIER();
    for (long i = THREAD; !HAS(UNIT) && i < p.rows; i += THREADS)
        if (equals(*at(OPERAND(b, item), i, i), 0))
            ATOMIC_MAX(&rows_from_zero, (int)(HAS(REVERSED) ? i + 1 : p.rows - i));
    BARRIER();
    if (THREAD == 0)
        INFO(item) = rows_from_zero ? p.rows + 1 - rows_from_zero : 0;
}
