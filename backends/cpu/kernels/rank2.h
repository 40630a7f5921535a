/* The symmetric and Hermitian rank-2 updates, a few columns at a time. */
#ifndef CPU_RANK2_H
#define CPU_RANK2_H

#include "lines.h"

enum { GROUP_COLUMNS = IS_COMPLEX && REGISTERS == 16 ? 2 : CPU_RANK2_GROUP };

/* Column k of a group gets x·first[k] + y·second[k]. */
typedef struct {
    scalar first[GROUP_COLUMNS], second[GROUP_COLUMNS];
} factors;

/* All loads come first, since a masked store holds up a load from the same cache line. */
TB_INLINE void add_vector(real *b, int64_t ld, const real *x, const real *y, const factors *f,
                          int64_t cols, int64_t reals) {
    vector xs = load_up_to(x, reals);
    vector ys = load_up_to(y, reals);
    vector sums[GROUP_COLUMNS];
    UNROLL
    for (int k = 0; k < GROUP_COLUMNS; k++) {
        sums[k] = (k < cols ? load_up_to(b + k * ld, reals) : broadcast(0)) + xs * f->first[k].re;
        sums[k] += ys * f->second[k].re;
        if (IS_COMPLEX) {
            sums[k] += times_i(xs) * f->first[k].im;
            sums[k] += times_i(ys) * f->second[k].im;
        }
    }
    UNROLL
    for (int k = 0; k < GROUP_COLUMNS; k++)
        if (k < cols)
            store_up_to(b + k * ld, sums[k], reals);
}

/* A long column is worth aligning, since a store that crosses a cache line costs two. */
TB_INLINE void add_rectangle(real *b, int64_t ld, const real *x, const real *y, const factors *f,
                             int64_t rows, int64_t cols) {
    int64_t i = rows >= 4 * ELEMENTS ? elements_to_alignment(b) * PARTS : 0;
    if (i > 0)
        add_vector(b, ld, x, y, f, cols, i);
    for (; i + LANES <= rows * PARTS; i += LANES)
        add_vector(b + i, ld, x + i, y + i, f, cols, LANES);
    if (i < rows * PARTS)
        add_vector(b + i, ld, x + i, y + i, f, cols, rows * PARTS - i);
}

/* Returns the factors of the columns from j on, and updates their triangle if asked to. */
TB_INLINE factors begin_group(const tb_problem *p, view b, int64_t j, int64_t cols, bool updates) {
    bool is_hermitian = IS_COMPLEX && p->b.hermitian;
    factors f = {0};
    UNROLL
    for (int i = 0; i < GROUP_COLUMNS; i++) {
        if (i >= cols)
            break;
        scalar x = conjugate_if(p->a.conjugate, get(at(view_of(&p->a), j + i, 0)));
        scalar y = conjugate_if(p->a.conjugate, get(at(view_of(&p->c), j + i, 0)));
        f.first[i] = product(alpha_of(p), conjugate_if(is_hermitian, y));
        f.second[i] = conjugate_if(is_hermitian, product(alpha_of(p), x));
        UNROLL
        for (int k = 0; k <= i; k++) {
            if (!updates)
                break;
            scalar sum = minus_product(get(at(b, j + i, j + k)), negated(x), f.first[k]);
            sum = minus_product(sum, negated(y), f.second[k]);
            put(at(b, j + i, j + k), is_hermitian && k == i ? (scalar){sum.re, 0} : sum);
        }
    }
    return f;
}

/* Some rows of a vector, contiguous in the direction given. Copies only if it has to. */
TB_INLINE const real *contiguous(view x, int64_t rows, int64_t direction, bool conjugate,
                                 real *buffer) {
    if (x.down == direction * PARTS && !conjugate)
        return x.data;
    return gather((columns){buffer, 0, 1}, direction, x, rows, (scalar){1, 0}, conjugate).data;
}

TB_INLINE void update_columns(const tb_problem *restrict p, cpu_scratch scratch,
                              int64_t direction) {
    /* Whole groups, so that no group's triangle lies in two chunks. */
    int64_t chunk = scratch.bytes / (2 * GROUP_COLUMNS * ELEMENT_BYTES) * GROUP_COLUMNS;
    real *buffer = cpu_take(&scratch, 2 * chunk * ELEMENT_BYTES);
    bool conjugate = IS_COMPLEX && p->a.conjugate;
    view b = view_of(&p->b);
    b.down = direction * PARTS;
    for (int64_t top = 0; top < p->b.rows; top += chunk) {
        int64_t end = tb_min(top + chunk, p->b.rows);
        const real *xs =
            contiguous(from(view_of(&p->a), top, 0), end - top, direction, conjugate, buffer);
        const real *ys = contiguous(from(view_of(&p->c), top, 0), end - top, direction, conjugate,
                                    buffer + chunk * PARTS);
        for (int64_t j = 0; j < tb_min(end, p->b.cols); j += GROUP_COLUMNS) {
            int64_t cols = tb_min(GROUP_COLUMNS, p->b.cols - j);
            factors f = begin_group(p, b, j, cols, j >= top);
            int64_t first = tb_max(top, j + cols);
            int64_t lowest = direction < 0 ? end - 1 : first;
            int64_t offset = (lowest - top) * b.down;
            if (cols == GROUP_COLUMNS)
                add_rectangle(at(b, lowest, j), b.across, xs + offset, ys + offset, &f, end - first,
                              GROUP_COLUMNS);
            else if (first < end)
                add_rectangle(at(b, lowest, j), b.across, xs + offset, ys + offset, &f, end - first,
                              cols);
        }
    }
}

__attribute__((noinline)) static void rank2_in_groups(const tb_problem *p, cpu_scratch scratch) {
    if (p->b.row_stride < 0)
        update_columns(p, scratch, -1);
    else
        update_columns(p, scratch, 1);
}

static void rank2(const tb_problem *restrict p, cpu_scratch scratch) {
    if (p->b.rows <= GROUP_COLUMNS && p->b.cols == p->b.rows)
        begin_group(p, view_of(&p->b), 0, p->b.cols, true);
    else
        rank2_in_groups(p, scratch);
}

#endif
