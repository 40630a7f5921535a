/* LU with partial pivoting, by Toledo's recursion on a packed copy. Each product is taken straight
 * from its element, and rounded as a solve with L would round it. So the bits are the same if the
 * matrix is first split between blocks. */
#ifndef CPU_LU_H
#define CPU_LU_H

#include "pivoting.h"
#include "tiny_lu.h"

/* The block at column j, from this chunk down, less the share of some columns of L. */
TB_INLINE void reduce_lu_block(int width, block_tile t, chunks m, int64_t chunk, int64_t j,
                               int64_t first, int64_t end) {
    load_block(width, t, cell(m, chunk, j), m.pitch);
    const vector *l = cell(m, chunk, first);
    for (int64_t i = first; i < end;) {
        const vector *u = cell(m, chunk_of(i), j);
        int64_t lane = i & (LANES - 1);
        int64_t stop = tb_min(LANES, lane + end - i);
        for (i += stop - lane; lane < stop; lane++, l += PARTS) {
            vector x[PARTS * MAX_WIDTH];
            load_column(width, x, l, m.pitch);
            UNROLL
            for (int k = 0; k < BLOCK_COLUMNS; k++)
                subtract_mirrored(width, t[k], lane_of(u + k * PARTS, 1, lane), x);
        }
    }
}

TB_INLINE void update_lu_block(int width, chunks m, int64_t chunk, int64_t j, int64_t first,
                               int64_t end) {
    block_tile t;
    reduce_lu_block(width, t, m, chunk, j, first, end);
    store_block(width, cell(m, chunk, j), m.pitch, t);
}

/* For a chunk that has some of the pivots' rows. */
TB_INLINE void solve_lu_block(chunks m, int64_t chunk, int64_t j, int64_t first, int64_t end) {
    int64_t top = chunk * LANES;
    block_tile t;
    reduce_lu_block(1, t, m, chunk, j, first, top);
    for (int64_t lane = tb_max(first - top, 0); lane < tb_min(end - top, LANES - 1); lane++) {
        vector l[PARTS];
        load_rows(-2U << lane, l, cell(m, chunk, top + lane));
        UNROLL
        for (int k = 0; k < BLOCK_COLUMNS; k++)
            subtract_in_rows(
                -2U << lane, t[k], l,
                (vector[]){in_all_lanes(t[k][0], lane), in_all_lanes(t[k][PARTS - 1], lane)});
    }
    store_block(1, cell(m, chunk, j), m.pitch, t);
}

/* Eliminates some factored columns from the block at column j. */
__attribute__((noinline)) static void eliminate_from_block(const factoring *f, int64_t j,
                                                           int64_t first, int64_t end) {
    chunks m = f->swaps.m;
    first = tb_max(first, m.first);
    /* The rows above a group of chunks are taken from all of them at once. */
    for (int64_t c = chunk_of(first), width; c < m.count; c += width) {
        int64_t done = tb_min(tb_max(c * LANES, first), end);
        int64_t left = done == end ? m.count : chunk_of(end + LANES - 1);
        width = next_width((left - c) * LANES);
        if (done > first)
            WITH_WIDTH(width, update_lu_block, m, c, j, first, done);
        for (int64_t each = c; done < end && each < c + width; each++)
            solve_lu_block(m, each, j, done, end);
    }
}

/* The next block takes its swaps first, so that their stores are done before its loads. */
static void eliminate_columns(const factoring *f, int64_t first, int64_t middle, int64_t end) {
    swap_in_block(&f->swaps, middle, first, middle);
    for (int64_t j = middle; j < end; j += BLOCK_COLUMNS) {
        if (j + BLOCK_COLUMNS < end)
            swap_in_block(&f->swaps, j + BLOCK_COLUMNS, first, middle);
        eliminate_from_block(f, j, first, middle);
    }
}

static void factor_columns(factoring *f, int64_t first, int64_t end) {
    if (chunk_of(first) == chunk_of(end - 1)) {
        for (int64_t j = first; j < end; j += BLOCK_COLUMNS) {
            int64_t next = tb_min(j + BLOCK_COLUMNS, end);
            if (j > first)
                eliminate_columns(f, first, j, next);
            factor_block(f, j, (int)(next - j));
            take_new_swaps(&f->swaps, first, j, next);
        }
        return;
    }
    int64_t middle = (chunk_of(first) + chunk_of(end - 1) + 1) / 2 * LANES;
    factor_columns(f, first, middle);
    eliminate_columns(f, first, middle, end);
    factor_columns(f, middle, end);
    for (int64_t j = first; j < middle; j += BLOCK_COLUMNS)
        swap_in_block(&f->swaps, j, middle, end);
}

__attribute__((noinline)) static void lu_in_chunks(const tb_problem *p, cpu_scratch scratch) {
    chunks m = take_chunks(&scratch, &p->b);
    view a = from(view_of(&p->b), -m.first, -m.first);
    int64_t rows = m.first + p->b.rows;
    int64_t cols = m.first + p->b.cols;
    factoring f;
    f.p = p;
    f.open = cpu_take(&scratch, m.count * (int64_t)sizeof *f.open);
    f.swaps.m = m;
    f.swaps.pivot_rows = cpu_take(&scratch, (cols + 1) * (int64_t)sizeof(int32_t));
    for (int64_t j = m.first; j < cols; j += LANES)
        pack_columns(&m, &a, m.first, rows, j, tb_min(LANES, cols - j));
    for (int64_t j = cols; j % BLOCK_COLUMNS; j++)
        for (int64_t c = 0; c < m.count; c++)
            store_row(1, cell(m, c, j), (vector[PARTS]){0});
    factor_columns(&f, m.first & -BLOCK_COLUMNS, cols);
    for (int64_t j = m.first; j < cols; j++)
        tb_set_pivot_row(p, j - m.first, f.swaps.pivot_rows[j] - m.first);
    for (int64_t j = m.first; j < cols; j += LANES)
        unpack_columns(&a, &m, m.first, rows, j, tb_min(LANES, cols - j));
}

/* One column is not worth packing, and may be too tall for that. */
static void factor_column(const tb_problem *p) {
    view a = view_of(&p->b);
    int64_t rows = p->b.rows;
    int64_t count = a.down == PARTS ? LANES : 1;
    search s = {0};
    vector x[PARTS];
    for (int64_t i = 0, c = 0; i < rows; i += count, c++) {
        pack_row(x, 1, at(a, i, 0), tb_min(count, rows - i));
        consider(&s, size_of_lanes(x), c);
    }
    vector size = largest_of(s.size);
    int64_t row = INT64_MAX;
    for (unsigned lanes = equal_lanes(s.size, size); lanes; lanes &= lanes - 1)
        row = tb_min(row, row_in_lane(&s, lanes));
    row /= LANES / count;
    tb_set_pivot_row(p, 0, row);
    swap_elements(a.data, at(a, row, 0));
    if (size_of(size[0]) == 0)
        note_zero_pivot(p, 0);
    if (size_of(size[0]) == 0 || rows == 1)
        return;
    pivot_divisor d;
    set_pivot_divisor(&d, size[0], get(a.data));
    for (int64_t i = 1; i < rows; i += count) {
        pack_row(x, 1, at(a, i, 0), tb_min(count, rows - i));
        divide_by_pivot(x, &d);
        unpack_row(at(a, i, 0), x, 1, tb_min(count, rows - i));
    }
}

static void lu(const tb_problem *p, cpu_scratch scratch);

/* The square on the left is factored, and the rest solved for a panel at a time. */
__attribute__((noinline)) static void wide_lu(const tb_problem *p, cpu_scratch scratch) {
    int64_t order = p->b.rows;
    tb_problem square = *p;
    square.b.cols = order;
    lu(&square, scratch);
    view a = view_of(&p->b);
    vector *x = cpu_take(&scratch, order * PANEL_ROW_BYTES);
    for (int64_t j = order, count; j < p->b.cols; j += count) {
        int width = next_width(p->b.cols - j);
        count = tb_min(width * LANES, p->b.cols - j);
        view home = from(a, 0, j);
        pack(x, width, &home, order, count);
        for (int64_t i = 0; i < order; i++)
            swap_panel_rows(x, width, i, tb_pivot_row(p, i));
        substitute_panel(width, x, &a, NULL, order);
        unpack(&home, x, width, order, count);
    }
}

/* Only a whole matrix may go by scalars, which round otherwise. */
static void lu(const tb_problem *p, cpu_scratch scratch) {
    if (p->origin == 0)
        *tb_info_of(p) = 0;
    if (p->pivots.count == 0)
        return;
    if ((p->origin == 0 || p->b.rows == 1) && cpu_is_scalar_lu(&p->b, IS_COMPLEX))
        p->b.rows == p->b.cols ? tiny_lu(p) : oblong_lu(p);
    else if (p->b.cols == 1)
        factor_column(p);
    else if (p->b.cols > p->b.rows)
        wide_lu(p, scratch);
    else
        lu_in_chunks(p, scratch);
}

#endif
