/* Batches of small factorisations, with an item in each lane. Every item sees the same operations,
 * whatever its neighbours. One that meets an extreme pivot drops out, and is factored by itself. */
#ifndef CPU_ACROSS_ITEMS_H
#define CPU_ACROSS_ITEMS_H

#include "cholesky.h"
#include "lu.h"
#include "stack.h"

/* Where a > b. */
TB_INLINE index_vector exceeds(vector a, vector b) {
    return (index_vector)where_greater(a, b, (vector) ~(index_vector){0}, broadcast(0));
}

/* As in divisor_real.h, for moderate divisors. */
typedef struct {
    vector value, high, low;
} lane_divisor;

TB_INLINE lane_divisor lane_divisor_of(vector d) {
    vector high = from_bits(bits_of(1) - 1) / d;
    return (lane_divisor){d, high, multiply_add(-high, d, broadcast(1)) * high};
}

TB_INLINE vector lane_quotient(vector x, lane_divisor d) {
    return FUSES ? multiply_add(x, d.high, x * d.low) : x / d.value;
}

TB_INLINE void reduce_rows(int count, stack m, int64_t i, int64_t j) {
    vector sums[4][PARTS];
    UNROLL
    for (int r = 0; r < count; r++)
        store_row(1, sums[r], layer(m, i + r, j));
    const vector *left = layer(m, i, 0);
    const vector *above = layer(m, 0, j);
    for (; left != layer(m, i, j); left += m.across, above += m.down) {
        vector x[PARTS];
        store_row(1, x, above);
        UNROLL
        for (int r = 0; r < count; r++)
            subtract_in_lanes(sums[r], left + r * m.down, x);
    }
    UNROLL
    for (int r = 0; r < count; r++)
        store_row(1, layer(m, i + r, j), sums[r]);
}

/* Takes the share of the earlier columns from column j, from row i down. */
TB_INLINE void reduce_column(stack m, int64_t order, int64_t i, int64_t j) {
    for (; i + 4 <= order; i += 4)
        reduce_rows(4, m, i, j);
    for (; i < order; i++)
        reduce_rows(1, m, i, j);
}

enum {
    LANE_TILE_ROWS = IS_COMPLEX && REGISTERS == 16 ? 2 : 4,
    LANE_TILE_COLUMNS = !IS_COMPLEX && REGISTERS == 32 ? 4 : 2
};

typedef vector lane_tile[LANE_TILE_ROWS][LANE_TILE_COLUMNS][PARTS];

TB_INLINE void subtract_conjugate(vector *y, const vector *a, const vector *x) {
    subtract_in_lanes(y, (vector[]){x[0], -x[PARTS - 1]}, a);
}

/* The tile at (i, j), less the share of the earlier columns. It repeats the last row if need be. */
TB_INLINE void reduce_lower_tile(bool is_diagonal, lane_tile t, stack m, int64_t order, int64_t i,
                                 int64_t j) {
    const vector *rows[LANE_TILE_ROWS];
    UNROLL
    for (int r = 0; r < LANE_TILE_ROWS; r++) {
        int64_t row = tb_min(i + r, order - 1);
        rows[r] = layer(m, row, 0);
        UNROLL
        for (int c = 0; c < LANE_TILE_COLUMNS; c++)
            store_row(1, t[r][c], layer(m, row, is_diagonal ? tb_min(j + c, row) : j + c));
    }
    for (int64_t k = 0; k < j * m.across; k += m.across)
        UNROLL
    for (int c = 0; c < LANE_TILE_COLUMNS; c++)
        UNROLL
    for (int r = 0; r < LANE_TILE_ROWS; r++)
        if (r >= c || !is_diagonal)
            subtract_conjugate(t[r][c], rows[r] + k,
                               is_diagonal ? rows[c] + k : layer(m, j + c, 0) + k);
}

/* Returns the lanes that are still sound. The others go on with zeros. */
TB_INLINE index_vector factor_lower_tile(stack m, int64_t order, int64_t j, index_vector is_sound,
                                         vector roots[LANE_TILE_COLUMNS]) {
    lane_tile t;
    reduce_lower_tile(true, t, m, order, j, j);
    UNROLL
    for (int c = 0; c < LANE_TILE_COLUMNS; c++) {
        roots[c] = broadcast(1);
        if (j + c >= order)
            continue;
        is_sound &= exceeds(t[c][c][0], broadcast(1 / MODERATE / MODERATE)) &
                    exceeds(broadcast(MODERATE * MODERATE), t[c][c][0]);
        roots[c] = square_root(chosen(is_sound, t[c][c][0], roots[c]));
        store_row(1, layer(m, j + c, j + c), (vector[]){roots[c], broadcast(0)});
        UNROLL
        for (int r = c + 1; r < LANE_TILE_ROWS; r++) {
            if (j + r >= order)
                break;
            UNROLL
            for (int part = 0; part < PARTS; part++)
                t[r][c][part] = chosen(is_sound, t[r][c][part], broadcast(0)) / roots[c];
            store_row(1, layer(m, j + r, j + c), t[r][c]);
            UNROLL
            for (int later = c + 1; later < LANE_TILE_COLUMNS; later++)
                if (later <= r)
                    subtract_conjugate(t[r][later], t[r][c], t[later][c]);
        }
    }
    return is_sound;
}

TB_INLINE void solve_lower_tiles(stack m, int64_t order, int64_t j, index_vector is_sound,
                                 const vector roots[LANE_TILE_COLUMNS]) {
    lane_divisor divisors[LANE_TILE_COLUMNS];
    UNROLL
    for (int c = 0; c < LANE_TILE_COLUMNS; c++)
        divisors[c] = lane_divisor_of(roots[c]);
    for (int64_t i = j + LANE_TILE_ROWS; i < order; i += LANE_TILE_ROWS) {
        lane_tile t;
        reduce_lower_tile(false, t, m, order, i, j);
        UNROLL
        for (int c = 0; c < LANE_TILE_COLUMNS; c++)
            UNROLL
        for (int r = 0; r < LANE_TILE_ROWS; r++) {
            UNROLL
            for (int part = 0; part < PARTS; part++)
                t[r][c][part] =
                    lane_quotient(chosen(is_sound, t[r][c][part], broadcast(0)), divisors[c]);
            store_row(1, layer(m, tb_min(i + r, order - 1), j + c), t[r][c]);
            UNROLL
            for (int later = c + 1; later < LANE_TILE_COLUMNS; later++)
                subtract_conjugate(t[r][later], t[r][c], layer(m, j + later, j + c));
        }
    }
}

__attribute__((noinline)) static index_vector cholesky_in_lanes(const stack *items, int64_t order) {
    index_vector is_sound = ~(index_vector){0};
    for (int64_t j = 0; j < order; j += LANE_TILE_COLUMNS) {
        vector roots[LANE_TILE_COLUMNS];
        is_sound = factor_lower_tile(*items, order, j, is_sound, roots);
        if (j + LANE_TILE_ROWS < order)
            solve_lower_tiles(*items, order, j, is_sound, roots);
    }
    return is_sound;
}

enum { SWAPPED_COLUMNS = 4 / PARTS };

/* Row j against the rows that some lane has picked. */
TB_INLINE void swap_columns_in_lanes(int cols, stack m, int64_t j, const int64_t *picked,
                                     int64_t count, vector pivot_rows) {
    vector before[SWAPPED_COLUMNS][PARTS];
    vector after[SWAPPED_COLUMNS][PARTS];
    UNROLL
    for (int k = 0; k < cols; k++) {
        store_row(1, before[k], layer(m, j, k));
        store_row(1, after[k], before[k]);
    }
    for (int64_t i = 0; i < count; i++) {
        index_vector is_pivot = (index_vector)pivot_rows == (lane_index)picked[i];
        UNROLL
        for (int v = 0; v < cols * PARTS; v++) {
            vector *other = layer(m, picked[i], v / PARTS) + v % PARTS;
            after[v / PARTS][v % PARTS] = chosen(is_pivot, *other, after[v / PARTS][v % PARTS]);
            *other = ROUNDED(chosen(is_pivot, before[v / PARTS][v % PARTS], *other));
        }
    }
    UNROLL
    for (int k = 0; k < cols; k++)
        store_row(1, layer(m, j, k), after[k]);
}

/* Returns the pivots' sizes. */
TB_INLINE vector swap_in_lanes(stack m, int64_t order, int64_t j, vector *pivot_rows) {
    search s = {.chunk = (index_vector){0} + (lane_index)j};
    for (int64_t i = j; i < order; i++)
        consider(&s, size_of_lanes(layer(m, i, j)), i);
    *pivot_rows = (vector)s.chunk;
    int64_t picked[CPU_LANE_ORDER];
    int64_t count = 0;
    for (int64_t i = j + 1; i < order; i++) {
        picked[count] = i;
        count += order - j <= LANES ||
                 equal_lanes(*pivot_rows, (vector)((index_vector){0} + (lane_index)i));
    }
    int64_t whole = count > 0 ? order & -SWAPPED_COLUMNS : 0;
    for (int64_t k = 0; k < whole; k += SWAPPED_COLUMNS)
        swap_columns_in_lanes(SWAPPED_COLUMNS, (stack){layer(m, 0, k), m.down, m.across}, j, picked,
                              count, *pivot_rows);
    for (int64_t k = whole; count > 0 && k < order; k++)
        swap_columns_in_lanes(1, (stack){layer(m, 0, k), m.down, m.across}, j, picked, count,
                              *pivot_rows);
    return s.size;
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
    lane_divisor denominator = lane_divisor_of(d[0]);
    for (int64_t i = j + 1; i < order; i++) {
        vector x[PARTS];
        for (int part = 0; part < PARTS; part++)
            x[part] = chosen(is_sound, layer(m, i, j)[part], broadcast(0));
        if (IS_COMPLEX)
            multiply_by_conjugate(x, f);
        for (int part = 0; part < PARTS; part++)
            layer(m, i, j)[part] = lane_quotient(x[part], denominator);
    }
}

/* Crout's order: a column of L, and then a row of U. */
__attribute__((noinline)) static index_vector lu_in_lanes(const stack *items, int64_t order,
                                                          vector *pivot_rows) {
    stack m = *items;
    index_vector is_sound = ~(index_vector){0};
    for (int64_t j = 0; j < order; j++) {
        reduce_column(m, order, j, j);
        vector size = swap_in_lanes(m, order, j, pivot_rows + j);
        is_sound &= exceeds(size, broadcast(1 / MODERATE)) & exceeds(broadcast(MODERATE), size);
        if (j + 1 == order)
            break;
        divide_in_lanes(m, order, j, size, is_sound);
        reduce_column(stack_transposed(m), order, j + 1, j);
    }
    return is_sound;
}

TB_INLINE void report_lanes(const tb_problem *p, int64_t first, int64_t count,
                            const vector *pivot_rows) {
    tb_problem item;
    tb_set_pivots(&item, p->pivots, p->b.rows, false);
    item.origin = 0;
    for (int64_t k = 0; k < count; k++) {
        tb_point_at_pivots(&item.pivots, &p->pivots, first + k);
        for (int64_t j = 0; j < p->b.rows; j++)
            tb_set_pivot_row(&item, j, ((index_vector)pivot_rows[j])[k]);
    }
}

__attribute__((noinline, cold)) static void factor_alone(const tb_problem *p, int64_t index,
                                                         cpu_scratch scratch) {
    tb_problem item = tb_host_problem(p, index - p->first_item);
    (p->operation == TB_LU ? lu : cholesky)(&item, scratch);
}

/* Spare lanes repeat the last item. */
static void factor_across_items(const tb_problem *restrict p, cpu_scratch scratch) {
    int64_t order = p->b.rows;
    bool is_lu = p->operation == TB_LU;
    /* Long lines are kept off each other's cache sets. */
    int64_t pitch = (order + (order % 16 == 0)) * PARTS;
    stretch stretches[CPU_LANE_ORDER];
    int count = plan_stretches(stretches, &p->b, pitch);
    memset(tb_info_of(p), 0, (size_t)p->batch * sizeof(int64_t));
    for (int64_t first = p->first_item, end = first + p->batch; first < end; first += LANES) {
        cpu_scratch spare = scratch;
        vector *pivot_rows = cpu_take(&spare, order * VECTOR_BYTES);
        stack m = {cpu_take(&spare, (order * pitch + LANES) * VECTOR_BYTES), PARTS, pitch};
        m = p->b.row_stride == 1 ? m : stack_transposed(m);
        real *items[LANES];
        for (int k = 0; k < LANES; k++) {
            tb_matrix item;
            tb_point_at_item(&item, &p->b, tb_min(first + k, end - 1));
            items[k] = (real *)item.base + item.offset * PARTS;
        }
        stack_up(m.data, items, stretches, count);
        index_vector is_sound =
            is_lu ? lu_in_lanes(&m, order, pivot_rows) : cholesky_in_lanes(&m, order);
        unsigned sound = ~equal_lanes((vector)is_sound, broadcast(0));
        unsigned used = (1U << tb_min(LANES, end - first)) - 1;
        unstack(items, m.data, stretches, count, sound & used);
        if (is_lu)
            report_lanes(p, first, tb_min(LANES, end - first), pivot_rows);
        for (unsigned rest = used & ~sound; rest; rest &= rest - 1)
            factor_alone(p, first + __builtin_ctz(rest), scratch);
    }
}

#endif
