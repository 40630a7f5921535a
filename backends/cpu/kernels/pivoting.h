/* Two ways to factor a few columns with partial pivoting. Either swaps rows in those columns alone.
 */
#ifndef CPU_PIVOTING_H
#define CPU_PIVOTING_H

#include "lanes.h"
#include "tile.h"

typedef struct {
    const tb_problem *p;
    view a;
    vector *x;
    int64_t pivot_rows[CPU_LEAF];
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

TB_INLINE candidate best_in_panel(const vector *x, int width, int64_t rows, int64_t j) {
    candidate best = {0, j};
    for (int64_t i = j; i < rows; i++)
        best = better(best, lane_of(x + i * PARTS * width, width, j), i);
    return best;
}

/* Takes the pivot row u from a row of the panel, and leaves the multiplier in column j. The vectors
 * before v hold none of the later columns. */
TB_INLINE void eliminate_in_row(int width, int v, vector *row, const vector *u, int64_t j,
                                const divisor *d) {
    scalar l = scalar_of(divided(element_of(lane_of(row, width, j)), d));
    vector before[PARTS];
    vector after[PARTS * MAX_WIDTH];
    load_parts(before, row + v, width);
    store_row(width, after, row);
    subtract_multiple(width, after, l, u);
    UNROLL
    for (int part = 0; part < PARTS; part++) {
        vector factors = spliced(before[part], j % LANES, broadcast(part ? l.im : l.re));
        row[part * width + v] = spliced(factors, j % LANES + 1, after[part * width + v]);
        UNROLL
        for (int later = v + 1; later < width; later++)
            row[part * width + later] = after[part * width + later];
    }
}

TB_INLINE void factor_short_rows(int width, factoring *restrict f, vector *x, int64_t top,
                                 int64_t cols) {
    int64_t rows = f->p->b.rows - top;
    int64_t pitch = PARTS * width;
    candidate best = best_in_panel(x, width, rows, 0);
    UNROLL
    for (int v = 0; v < width; v++)
        for (int64_t j = v * LANES; j < tb_min(cols, (v + 1) * LANES); j++) {
            int64_t next = tb_min(j + 1, cols - 1);
            f->pivot_rows[top + j] = top + best.row;
            if (best.size == 0) {
                note_zero_pivot(f->p, top + j);
                best = best_in_panel(x, width, rows, next);
                continue;
            }
            scalar pivot = lane_of(x + best.row * pitch, width, j);
            divisor d = divisor_for_elements((const real[]){pivot.re, pivot.im});
            vector u[PARTS * MAX_WIDTH];
            store_row(width, u, x + best.row * pitch);
            store_row(width, x + best.row * pitch, x + j * pitch);
            store_row(width, x + j * pitch, u);
            UNROLL
            for (int part = 0; part < PARTS; part++)
                u[part * width + v] = spliced(broadcast(0), j % LANES + 1, u[part * width + v]);
            best = (candidate){0, j + 1};
            for (int64_t i = j + 1; i < rows; i++) {
                eliminate_in_row(width, v, x + i * pitch, u, j, &d);
                best = better(best, lane_of(x + i * pitch, width, next), i);
            }
        }
}

/* With few rows, the chain from pivot to pivot is the cost, and it is shortest where a row is a few
 * vectors. x is a panel, from the diagonal at top down. */
static void factor_short_panel(factoring *f, vector *x, int width, int64_t top, int64_t cols) {
    WITH_WIDTH(width, factor_short_rows, f, x, top, cols);
}

/* With many rows, vectors run down the columns. A tile is cut into chunks of LANES rows. Each chunk
 * is a panel of width 1, whose rows are the tile's columns, so the diagonal lies in the first. */
typedef struct {
    vector *x;
    int64_t rows, cols;
} tall_tile;

TB_INLINE vector *column_in(tall_tile t, int64_t chunk, int64_t col) {
    return t.x + (chunk * t.cols + col) * PARTS;
}

/* For each lane, the largest size so far and the first chunk that had it. */
typedef struct {
    vector size, chunk;
} search;

TB_INLINE vector size_of_lanes(const vector *column) {
    return IS_COMPLEX ? absolute(column[0]) + absolute(column[PARTS - 1]) : absolute(column[0]);
}

TB_INLINE void consider(search *s, vector size, int64_t chunk) {
    s->chunk = where_greater(size, s->size, broadcast((real)chunk), s->chunk);
    s->size = where_greater(size, s->size, size, s->size);
}

/* A NaN is never the largest. */
TB_INLINE search begin_search(const vector *column, int64_t first_row) {
    search s = {broadcast(-1), broadcast(0)};
    consider(&s, spliced(s.size, first_row, size_of_lanes(column)), 0);
    return s;
}

TB_INLINE int64_t pivot_row_of(search s, int64_t first_row, int64_t rows) {
    int64_t row = rows;
    for (unsigned lanes = largest_lanes(s.size); lanes; lanes &= lanes - 1)
        row = tb_min(row, (int64_t)s.chunk[__builtin_ctz(lanes)] * LANES + __builtin_ctz(lanes));
    return row < first_row || row == rows ? first_row : row;
}

static search search_column(tall_tile t, int64_t j) {
    search s = begin_search(column_in(t, 0, j), j);
    for (int64_t c = 1; c * LANES < t.rows; c++)
        consider(&s, size_of_lanes(column_in(t, c, j)), c);
    return s;
}

/* The first chunk's rows up to j are U's, and stay as they are. */
TB_INLINE void store_below(vector *column, int64_t j, const vector *parts) {
    UNROLL
    for (int part = 0; part < PARTS; part++)
        column[part] = spliced(column[part], j + 1, parts[part]);
}

/* Divides column j by its pivot, takes it from the later columns, and searches the next. */
TB_INLINE search eliminate_column(tall_tile t, int64_t j, scalar pivot) {
    divisor d;
    set_divisor(&d, (const real[]){pivot.re, pivot.im}, false);
    scalar u[LANES];
    vector l[PARTS];
    vector parts[PARTS];
    UNROLL
    for (int part = 0; part < PARTS; part++)
        l[part] = spliced(broadcast(0), j + 1, column_in(t, 0, j)[part]);
    divide_row(1, l, &d);
    store_below(column_in(t, 0, j), j, l);
    for (int64_t k = j + 1; k < t.cols; k++) {
        u[k] = lane_of(column_in(t, 0, k), 1, j);
        store_row(1, parts, column_in(t, 0, k));
        subtract_multiple(1, parts, u[k], l);
        store_below(column_in(t, 0, k), j, parts);
    }
    int64_t next = tb_min(j + 1, t.cols - 1);
    search s = begin_search(column_in(t, 0, next), j + 1);
    for (int64_t c = 1; c * LANES < t.rows; c++) {
        store_row(1, l, column_in(t, c, j));
        divide_row(1, l, &d);
        store_row(1, column_in(t, c, j), l);
        for (int64_t k = j + 1; k < t.cols; k++)
            subtract_multiple(1, column_in(t, c, k), u[k], l);
        consider(&s, size_of_lanes(column_in(t, c, next)), c);
    }
    return s;
}

/* Factors up to LANES columns, from the diagonal at top down. */
static void factor_tile(factoring *f, int64_t top, int64_t cols) {
    tall_tile t = {f->x, f->p->b.rows - top, cols};
    view home = transposed(from(f->a, top, top));
    for (int64_t i = 0; i < t.rows; i += LANES)
        pack(column_in(t, i / LANES, 0), 1, &(view){at(home, 0, i), home.down, home.across}, cols,
             tb_min(LANES, t.rows - i));
    search s = search_column(t, 0);
    for (int64_t j = 0; j < cols; j++) {
        int64_t row = pivot_row_of(s, j, t.rows);
        f->pivot_rows[top + j] = top + row;
        scalar pivot = lane_of(column_in(t, row / LANES, j), 1, row % LANES);
        for (int64_t k = 0; k < cols; k++) {
            vector *other = column_in(t, row / LANES, k);
            scalar held = lane_of(other, 1, row % LANES);
            set_lane(other, 1, row % LANES, lane_of(column_in(t, 0, k), 1, j));
            set_lane(column_in(t, 0, k), 1, j, held);
        }
        if (pivot.re != 0 || pivot.im != 0) {
            s = eliminate_column(t, j, pivot);
            continue;
        }
        note_zero_pivot(f->p, top + j);
        s = search_column(t, tb_min(j + 1, cols - 1));
    }
    for (int64_t i = 0; i < t.rows; i += LANES)
        unpack(&(view){at(home, 0, i), home.down, home.across}, column_in(t, i / LANES, 0), 1, cols,
               tb_min(LANES, t.rows - i));
}

#endif
