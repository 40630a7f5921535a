/* Factors one block of columns with partial pivoting, but leaves its rows to be swapped. */
#ifndef CPU_PIVOTING_H
#define CPU_PIVOTING_H

#include "swaps.h"

typedef struct {
    const tb_problem *p;
    row_swaps swaps;
    uint16_t *open; /* for each chunk, a bit for each row that has not been a pivot's */
} factoring;

TB_INLINE void note_zero_pivot(const tb_problem *p, int64_t j) {
    if (*tb_info_of(p) == 0)
        *tb_info_of(p) = p->origin + j + 1;
}

/* The best pivot so far. Sizes are compared by their bits, so a NaN raises no flag. */
typedef struct {
    int64_t size, row;
} candidate;

TB_INLINE candidate better(candidate best, scalar x, int64_t row) {
    int64_t size = size_of(IS_COMPLEX ? LIBM(fabs)(x.re) + LIBM(fabs)(x.im) : x.re);
    /* A branch would be mispredicted. */
    int64_t is_larger = (best.size - size) >> 63;
    return (candidate){tb_max(size, best.size), best.row ^ ((best.row ^ row) & is_larger)};
}

/* For each lane, the two largest sizes so far, and the first chunk that had the largest. */
typedef struct {
    vector size, second;
    index_vector chunk;
} search;

TB_INLINE vector size_of_lanes(const vector *column) {
    return IS_COMPLEX ? absolute(column[0]) + absolute(column[PARTS - 1]) : absolute(column[0]);
}

TB_INLINE void consider(search *s, vector size, int64_t chunk) {
    index_vector is_larger = is_above((index_vector)size, (index_vector)s->size);
    s->chunk = (s->chunk & ~is_larger) | ((lane_index)chunk & is_larger);
    s->second = larger(s->second, smaller(s->size, size));
    s->size = larger(size, s->size);
}

TB_INLINE int64_t row_in_lane(const search *s, unsigned lanes) {
    return s->chunk[__builtin_ctz(lanes)] * LANES + __builtin_ctz(lanes);
}

/* Of the largest, the one in the first row. If all are zero, that is row j. */
TB_INLINE candidate best_found(const search *s, int64_t j) {
    vector size = largest_of(s->size);
    int64_t row = INT64_MAX;
    for (unsigned lanes = equal_lanes(s->size, size); lanes; lanes &= lanes - 1)
        row = tb_min(row, row_in_lane(s, lanes));
    return (candidate){bits_of(size[0]), tb_max(row, j)};
}

/* The search knows a real pivot's size well before its sign. */
typedef struct {
    divisor of_size;
    index_vector sign;
} pivot_divisor;

TB_INLINE void set_pivot_divisor(pivot_divisor *d, real size, scalar pivot) {
    if (RARELY(size_of(size) == 0))
        set_divisor(&d->of_size, load_element(one), false);
    else
        set_divisor(&d->of_size, element_of(IS_COMPLEX ? pivot : (scalar){size, 0}), false);
    d->sign = (index_vector)broadcast(pivot.re) & bits_of(IS_COMPLEX ? 0 : (real)-0.0);
}

TB_INLINE void divide_by_pivot(vector *x, const pivot_divisor *d) {
    x[0] = (vector)((index_vector)x[0] ^ d->sign);
    divide_row(1, x, &d->of_size);
}

/* subtract_mirrored, in some lanes. */
TB_INLINE void subtract_in_rows(unsigned bits, vector *y, const vector *l, const vector u[2]) {
    y[0] = subtract_in(bits, y[0], l[0], u[0]);
    if (IS_COMPLEX) {
        y[PARTS - 1] = subtract_in(bits, y[PARTS - 1], l[0], u[1]);
        y[0] = subtract_in(bits, y[0], -l[PARTS - 1], u[1]);
        y[PARTS - 1] = subtract_in(bits, y[PARTS - 1], l[PARTS - 1], u[0]);
    }
}

TB_INLINE void load_rows(unsigned bits, vector *to, const vector *column) {
    UNROLL
    for (int part = 0; part < PARTS; part++)
        to[part] = merged(bits, column[part], broadcast(0));
}

/* The compiler would use a masked store, for which the next load would have to wait. */
TB_INLINE void store_whole(vector *column, const vector *x) {
    UNROLL
    for (int part = 0; part < PARTS; part++)
        column[part] = ROUNDED(x[part]);
}

/* Divides column k of the block at j by its pivot, takes it from the later ones, and searches the
 * next. u is the pivot's row. */
TB_INLINE search eliminate_column(chunks m, uint16_t *open, int64_t j, int k, int64_t row,
                                  const pivot_divisor *d, const scalar u[BLOCK_COLUMNS]) {
    search s = {0};
    vector *block = cell(m, chunk_of(j), j);
    for (int64_t c = chunk_of(j); c < m.count; c++, block += m.pitch) {
        vector l[PARTS];
        vector y[PARTS];
        unsigned bits = open[c] ^ ((unsigned)(c == chunk_of(row)) << (row & (LANES - 1)));
        open[c] = (uint16_t)bits;
        load_rows(bits, l, block + k * PARTS);
        divide_by_pivot(l, d);
        UNROLL
        for (int later = k + 1; later < BLOCK_COLUMNS; later++) {
            store_row(1, y, block + later * PARTS);
            subtract_in_rows(bits, y, l,
                             (vector[]){broadcast(u[later].re), broadcast(u[later].im)});
            if (later == k + 1)
                consider(&s, merged(bits, size_of_lanes(y), broadcast(0)), c);
            store_whole(block + later * PARTS, y);
        }
        UNROLL
        for (int part = 0; part < PARTS; part++)
            y[part] = merged(bits, l[part], block[k * PARTS + part]);
        store_whole(block + k * PARTS, y);
    }
    return s;
}

/* Rows stay where they are until the block is done. This is where the swaps of its first pivots
 * have taken one that is not theirs. */
TB_INLINE int64_t place_of_row(const int32_t *places, int64_t j, int count, int64_t row) {
    UNROLL
    for (int k = 0; k < count; k++)
        row = row == j + k ? places[k] : row;
    return row;
}

/* Turns the rows of a block's first pivots into LAPACK's swaps. */
TB_INLINE void find_places(int32_t *places, const int32_t *rows, int64_t j, int count) {
    UNROLL
    for (int k = 0; k < BLOCK_COLUMNS; k++)
        if (k < count)
            places[k] = (int32_t)place_of_row(places, j, k, rows[k]);
}

/* Of the rows that have this size in column k of the block, the one in the first place. */
__attribute__((noinline, cold)) static int64_t break_tie(const factoring *f, int64_t j, int k,
                                                         real size) {
    chunks m = f->swaps.m;
    int32_t places[BLOCK_COLUMNS] = {0};
    find_places(places, f->swaps.pivot_rows + j, j, k);
    int64_t best = -1;
    int64_t least = INT64_MAX;
    for (int64_t c = chunk_of(j); c < m.count && c * LANES < least; c++) {
        unsigned lanes = equal_lanes(size_of_lanes(cell(m, c, j + k)), broadcast(size));
        for (lanes &= f->open[c]; lanes; lanes &= lanes - 1) {
            int64_t row = c * LANES + __builtin_ctz(lanes);
            int64_t place = place_of_row(places, j, k, row);
            best = place < least ? row : best;
            least = tb_min(least, place);
        }
    }
    if (size_of(size) == 0)
        note_zero_pivot(f->p, j + k - m.first);
    return best;
}

__attribute__((noinline)) static void factor_block(const factoring *restrict f, int64_t j,
                                                   int count) {
    chunks m = f->swaps.m;
    uint16_t *open = f->open;
    int32_t *rows = f->swaps.pivot_rows + j;
    int64_t height = m.first + f->p->b.rows;
    int64_t start = tb_max(m.first, j);
    search s = {0};
    for (int64_t c = chunk_of(j); c < m.count; c++) {
        unsigned bits = (1U << tb_min(LANES, height - c * LANES)) - 1;
        open[c] = (uint16_t)(bits &= -1U << tb_max(start - c * LANES, 0));
        consider(&s, merged(bits, size_of_lanes(cell(m, c, start)), broadcast(0)), c);
    }
    UNROLL
    for (int k = 0; k < BLOCK_COLUMNS; k++) {
        rows[k] = (int32_t)(j + k);
        if (j + k < start)
            continue;
        if (RARELY(k == count))
            break;
        vector size = largest_of(s.size);
        /* A column of zeros ties with the search's start. */
        unsigned lanes = equal_lanes(s.size, size);
        int64_t row = row_in_lane(&s, lanes);
        if (RARELY((lanes & (lanes - 1)) | equal_lanes(s.second, size)))
            row = break_tie(f, j, k, size[0]);
        rows[k] = (int32_t)row;
        if (RARELY(j + k + 1 == height))
            break;
        const real *home = (const real *)cell(m, 0, j) + place_in_chunks(m, row);
        __asm__("" : "+r"(home));
        scalar u[BLOCK_COLUMNS];
        UNROLL
        for (int later = k; later < BLOCK_COLUMNS; later++)
            u[later] = lane_of((const vector *)home, 1, later * PARTS * LANES);
        pivot_divisor d;
        set_pivot_divisor(&d, size[0], u[k]);
        s = eliminate_column(m, open, j, k, row, &d, u);
    }
    int32_t places[BLOCK_COLUMNS] = {0};
    find_places(places, rows, j, count);
    UNROLL
    for (int k = 0; k < BLOCK_COLUMNS; k++)
        if (k < count)
            rows[k] = places[k];
}

#endif
