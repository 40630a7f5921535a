/* Batches of small factorisations, with an item in each lane. Every item sees the same operations,
 * whatever its neighbours. One that meets a bad pivot drops out, and is factored by itself. */
#ifndef CPU_ACROSS_ITEMS_H
#define CPU_ACROSS_ITEMS_H

#include "cholesky.h"
#include "lu.h"

/* LANES matrices. An element is PARTS vectors, and strides count vectors. */
typedef struct {
    vector *data;
    int64_t down, across;
} stack;

TB_INLINE vector *layer(stack m, int64_t row, int64_t col) {
    return m.data + row * m.down + col * m.across;
}

TB_INLINE stack stack_transposed(stack m) {
    return (stack){m.data, m.across, m.down};
}

TB_INLINE vector chosen(index_vector is_yes, vector yes, vector no) {
    return (vector)(((index_vector)yes & is_yes) | ((index_vector)no & ~is_yes));
}

/* Where a > b. */
TB_INLINE index_vector exceeds(vector a, vector b) {
    return (index_vector)where_greater(a, b, (vector) ~(index_vector){0}, broadcast(0));
}

/* Moves a run of reals of each item, in either direction. */
__attribute__((noinline)) static void move_run(vector *run, real *const items[LANES],
                                               int64_t offset, int64_t reals,
                                               unsigned lanes_to_write) {
    for (; reals > 0; reals -= LANES, offset += LANES, run += LANES) {
        int64_t count = tb_min(reals, LANES);
        vector m[LANES];
        UNROLL
        for (int k = 0; k < LANES; k++)
            m[k] = lanes_to_write ? run[k] : load_first(items[k] + offset, count);
        transpose(m);
        UNROLL
        for (int k = 0; k < LANES; k++)
            if (!lanes_to_write)
                run[k] = m[k];
            else if (lanes_to_write >> k & 1)
                store_up_to(items[k] + offset, m[k], count);
    }
}

/* The stack runs through memory as the items do. A run's last vectors spill into the next, or into
 * LANES spare ones. */
static void move_items(stack m, real *const items[LANES], const tb_matrix *b,
                       unsigned lanes_to_write) {
    int64_t order = b->rows;
    bool by_columns = b->row_stride == 1;
    int64_t ld = by_columns ? b->col_stride : b->row_stride;
    if (b->region == TB_WHOLE && ld == order) {
        move_run(m.data, items, 0, order * order * PARTS, lanes_to_write);
        return;
    }
    for (int64_t line = 0; line < order; line++) {
        int64_t first = b->region == TB_LOWER && by_columns ? line : 0;
        int64_t end = b->region == TB_LOWER && !by_columns ? line + 1 : order;
        move_run(m.data + (line * order + first) * PARTS, items, (line * ld + first) * PARTS,
                 (end - first) * PARTS, lanes_to_write);
    }
}

/* y −= a·x, in each lane. */
TB_INLINE void subtract_in_lanes(vector *y, const vector *a, const vector *x) {
    y[0] -= a[0] * x[0];
    if (IS_COMPLEX) {
        y[0] += a[PARTS - 1] * x[PARTS - 1];
        y[PARTS - 1] -= a[0] * x[PARTS - 1];
        y[PARTS - 1] -= a[PARTS - 1] * x[0];
    }
}

TB_INLINE void reduce_rows(int count, stack m, int64_t i, int64_t j, bool is_hermitian) {
    vector sums[4][PARTS];
    UNROLL
    for (int r = 0; r < count; r++)
        store_row(1, sums[r], layer(m, i + r, j));
    const vector *left = layer(m, i, 0);
    const vector *above = is_hermitian ? layer(m, j, 0) : layer(m, 0, j);
    for (; left != layer(m, i, j); left += m.across, above += is_hermitian ? m.across : m.down) {
        vector x[PARTS];
        store_row(1, x, above);
        conjugate_panel_if(is_hermitian, x, 1, 1);
        UNROLL
        for (int r = 0; r < count; r++)
            subtract_in_lanes(sums[r], left + r * m.down, x);
    }
    UNROLL
    for (int r = 0; r < count; r++)
        store_row(1, layer(m, i + r, j), sums[r]);
}

/* Takes the share of the earlier columns from column j, from row i down. */
TB_INLINE void reduce_column(stack m, int64_t order, int64_t i, int64_t j, bool is_hermitian) {
    for (; i + 4 <= order; i += 4)
        reduce_rows(4, m, i, j, is_hermitian);
    for (; i < order; i++)
        reduce_rows(1, m, i, j, is_hermitian);
}

/* These two return the lanes that are still sound. The others go on with zeros. */
static index_vector cholesky_in_lanes(stack m, int64_t order) {
    index_vector is_sound = ~(index_vector){0};
    for (int64_t j = 0; j < order; j++) {
        reduce_column(m, order, j, j, true);
        vector *diagonal = layer(m, j, j);
        is_sound &= exceeds(*diagonal, broadcast(0));
        vector root = square_root(chosen(is_sound, *diagonal, broadcast(1)));
        diagonal[PARTS - 1] = broadcast(0);
        diagonal[0] = root;
        for (int64_t i = j + 1; i < order; i++)
            for (int part = 0; part < PARTS; part++)
                layer(m, i, j)[part] = chosen(is_sound, layer(m, i, j)[part], broadcast(0)) / root;
    }
    return is_sound;
}

/* Returns the pivots' sizes. */
TB_INLINE vector swap_in_lanes(stack m, int64_t order, int64_t j, vector *pivot_rows) {
    vector largest = broadcast(0);
    vector rows = broadcast((real)j);
    for (int64_t i = j; i < order; i++) {
        vector size = size_of_lanes(layer(m, i, j));
        rows = where_greater(size, largest, broadcast((real)i), rows);
        largest = where_greater(size, largest, size, largest);
    }
    *pivot_rows = rows;
    for (int64_t i = j + 1; i < order; i++) {
        index_vector is_pivot = rows == (real)i;
        vector *top = layer(m, j, 0);
        vector *other = layer(m, i, 0);
        for (int64_t k = 0; k < order; k++, top += m.across, other += m.across) {
            UNROLL
            for (int part = 0; part < PARTS; part++) {
                vector held = top[part];
                top[part] = chosen(is_pivot, other[part], held);
                other[part] = chosen(is_pivot, held, other[part]);
            }
        }
    }
    return largest;
}

/* The power of two that takes x into [1, 2). */
TB_INLINE vector inverse_power_of_two(vector x) {
    return (vector)(bits_of(1) - ((index_vector)x & bits_of(INFINITY)) + bits_of(1));
}

/* A complex x / d is x·conj(f) / (d·conj(f)), where f is d scaled by a power of two to about 1. As
 * in divisor_complex.h, the roundings are such that d / d is 1. */
TB_INLINE void multiply_by_conjugate(vector x[PARTS], const vector f[PARTS]) {
    vector re = x[0];
    vector im = x[PARTS - 1];
    x[PARTS - 1] = ROUNDED(im * f[0]) - ROUNDED(re * f[PARTS - 1]);
    x[0] = multiply_add(im, f[PARTS - 1], ROUNDED(re * f[0]));
}

TB_INLINE void divide_in_lanes(stack m, int64_t order, int64_t j, vector size,
                               index_vector is_sound) {
    vector d[PARTS];
    vector f[PARTS];
    for (int part = 0; part < PARTS; part++) {
        d[part] = chosen(is_sound, layer(m, j, j)[part], broadcast(1));
        if (IS_COMPLEX)
            f[part] = d[part] * inverse_power_of_two(chosen(is_sound, size, broadcast(1)));
    }
    if (IS_COMPLEX)
        multiply_by_conjugate(d, f);
    for (int64_t i = j + 1; i < order; i++) {
        vector x[PARTS];
        for (int part = 0; part < PARTS; part++)
            x[part] = chosen(is_sound, layer(m, i, j)[part], broadcast(0));
        if (IS_COMPLEX)
            multiply_by_conjugate(x, f);
        for (int part = 0; part < PARTS; part++)
            layer(m, i, j)[part] = x[part] / d[0];
    }
}

/* Crout's order: a column of L, and then a row of U. */
static index_vector lu_in_lanes(stack m, int64_t order, vector *pivot_rows) {
    index_vector is_sound = ~(index_vector){0};
    for (int64_t j = 0; j < order; j++) {
        reduce_column(m, order, j, j, false);
        vector size = swap_in_lanes(m, order, j, pivot_rows + j);
        is_sound &= exceeds(size, broadcast(IS_COMPLEX ? 1 / MODERATE : 0));
        if (IS_COMPLEX)
            is_sound &= exceeds(broadcast(MODERATE), size);
        divide_in_lanes(m, order, j, size, is_sound);
        reduce_column(stack_transposed(m), order, j + 1, j, false);
    }
    return is_sound;
}

/* Spare lanes repeat the last item. */
static void factor_across_items(const tb_problem *p, cpu_scratch scratch) {
    int64_t order = p->b.rows;
    bool is_lu = p->operation == TB_LU;
    tb_problem item = tb_host_problem(p, 0);
    for (int64_t first = p->first_item, end = first + p->batch; first < end; first += LANES) {
        cpu_scratch spare = scratch;
        vector *pivot_rows = cpu_take(&spare, order * VECTOR_BYTES);
        stack m = {cpu_take(&spare, (order * order * PARTS + LANES) * VECTOR_BYTES), PARTS,
                   order * PARTS};
        m = p->b.row_stride == 1 ? m : stack_transposed(m);
        real *items[LANES];
        for (int k = 0; k < LANES; k++) {
            tb_point_at_item(&item.b, &p->b, tb_min(first + k, end - 1));
            items[k] = view_of(&item.b).data;
        }
        move_items(m, items, &p->b, 0);
        index_vector is_sound =
            is_lu ? lu_in_lanes(m, order, pivot_rows) : cholesky_in_lanes(m, order);
        unsigned done = 0;
        for (int k = 0; k < tb_min(LANES, end - first); k++) {
            done |= (unsigned)(is_sound[k] != 0) << k;
            tb_point_at_pivots(&item.pivots, &p->pivots, first + k);
            tb_info_of(p)[first + k - p->first_item] = 0;
            for (int64_t j = 0; is_lu && j < order; j++)
                tb_set_pivot_row(&item, j, (int64_t)pivot_rows[j][k]);
        }
        if (done)
            move_items(m, items, &p->b, done);
        for (int k = 0; k < tb_min(LANES, end - first); k++)
            if (!(done >> k & 1)) {
                tb_point_at_items(&item, p, first + k);
                (is_lu ? lu : cholesky)(&item, scratch);
            }
    }
}

#endif
