/* LU with partial pivoting, by Toledo's recursion on a packed copy. Each product is taken straight
 * from its element, and rounded as a solve with L would round it. So the bits are the same if the
 * matrix is first split between blocks. */
#ifndef CPU_LU_H
#define CPU_LU_H

#include "pivoting.h"
#include "thin_lu.h"

/* A block, from this chunk down, less the share of some columns of L. */
TB_INLINE void reduce_lu_block(int width, block_tile t, chunks m, int64_t chunk, vector *block,
                               int64_t first, int64_t end) {
    load_block(width, t, block + chunk * m.pitch, m.pitch);
    const real *u = (const real *)block + place_in_chunks(m, first);
    const vector *l = cell(m, chunk, first);
    int64_t to_next_chunk = (m.pitch - 1) * LANES;
    for (int64_t i = first; i < end; l += PARTS) {
        vector x[PARTS * MAX_WIDTH];
        load_column(width, x, l, m.pitch);
        UNROLL
        for (int k = 0; k < BLOCK_COLUMNS; k++)
            subtract_mirrored(width, t[k], lane_of((const vector *)u, 1, k * PARTS * LANES), x);
        u += 1 + (to_next_chunk & -(int64_t)((++i & (LANES - 1)) == 0));
    }
}

TB_INLINE void update_lu_block(int width, chunks m, int64_t chunk, vector *block, int64_t first,
                               int64_t end) {
    block_tile t;
    reduce_lu_block(width, t, m, chunk, block, first, end);
    store_block(width, block + chunk * m.pitch, m.pitch, t);
}

/* With 16 registers, these tiles would be spilt in a larger function. */
__attribute__((noinline)) static void update_lu_chunks(int width, const chunks *m, int64_t chunk,
                                                       vector *block, int64_t first, int64_t end) {
    WITH_WIDTH(width, update_lu_block, *m, chunk, block, first, end);
}

/* For a chunk that has some of the pivots' rows. */
TB_INLINE void solve_lu_block(chunks m, int64_t chunk, vector *block, int64_t first, int64_t end) {
    int64_t top = chunk * LANES;
    block_tile t;
    reduce_lu_block(1, t, m, chunk, block, first, top);
    for (int64_t lane = tb_max(first - top, 0); lane < tb_min(end - top, LANES - 1); lane++) {
        vector l[PARTS];
        load_rows(-2U << lane, l, cell(m, chunk, top + lane));
        UNROLL
        for (int k = 0; k < BLOCK_COLUMNS; k++)
            subtract_in_rows(
                -2U << lane, t[k], l,
                (vector[]){in_all_lanes(t[k][0], lane), in_all_lanes(t[k][PARTS - 1], lane)});
    }
    store_block(1, block + chunk * m.pitch, m.pitch, t);
}

/* Eliminates some factored columns from a block, given by its first chunk. It has their pitch. */
__attribute__((noinline)) static void eliminate_from_block(const chunks *of, vector *block,
                                                           int64_t first, int64_t end) {
    chunks m = *of;
    first = tb_max(first, m.first);
    /* The rows above a group of chunks are taken from all of them at once. */
    for (int64_t c = chunk_of(first), width; c < m.count; c += width) {
        int64_t done = tb_min(tb_max(c * LANES, first), end);
        int64_t left = done == end ? m.count : chunk_of(end + LANES - 1);
        width = next_width((left - c) * LANES);
        if (done > first)
            update_lu_chunks((int)width, of, c, block, first, done);
        for (int64_t each = c; done < end && each < c + width; each++)
            solve_lu_block(m, each, block, done, end);
    }
}

/* The next block takes its swaps first, so that their stores are done before its loads. */
static void eliminate_columns(const factoring *f, int64_t first, int64_t middle, int64_t end) {
    swap_in_block(&f->swaps, middle, first, middle);
    for (int64_t j = middle; j < end; j += BLOCK_COLUMNS) {
        if (j + BLOCK_COLUMNS < end)
            swap_in_block(&f->swaps, j + BLOCK_COLUMNS, first, middle);
        eliminate_from_block(&f->swaps.m, cell(f->swaps.m, 0, j), first, middle);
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

TB_INLINE void clear_spare_columns(chunks m, int64_t cols) {
    for (int64_t j = cols; j % BLOCK_COLUMNS; j++)
        for (int64_t c = 0; c < m.count; c++)
            store_row(1, cell(m, c, j), (vector[PARTS]){0});
}

TB_INLINE void begin_factoring(factoring *f, const tb_problem *p, chunks m, int32_t *pivot_rows,
                               uint16_t *open) {
    f->p = p;
    f->open = open;
    f->swaps.m = m;
    f->swaps.pivot_rows = pivot_rows;
}

TB_INLINE void pack_for_lu(const factoring *f, int64_t first, int64_t end) {
    const chunks *m = &f->swaps.m;
    view a = from(view_of(&f->p->b), -m->first, -m->first);
    for (int64_t j = first; j < end; j += LANES)
        pack_columns(m, &a, m->first, m->first + f->p->b.rows, j, tb_min(LANES, end - j));
    clear_spare_columns(*m, end);
}

TB_INLINE void unpack_for_lu(const factoring *f, int64_t first, int64_t end) {
    const chunks *m = &f->swaps.m;
    view a = from(view_of(&f->p->b), -m->first, -m->first);
    for (int64_t j = first; j < end; j += LANES)
        unpack_columns(&a, m, m->first, m->first + f->p->b.rows, j, tb_min(LANES, end - j));
}

TB_INLINE void report_pivots(const factoring *f, int64_t first, int64_t end) {
    int64_t padding = f->swaps.m.first;
    for (int64_t j = first; j < end; j++)
        tb_set_pivot_row(f->p, j - padding, f->swaps.pivot_rows[j] - padding);
}

__attribute__((noinline)) static void lu_in_chunks(const tb_problem *p, cpu_scratch scratch) {
    chunks m = take_chunks(&scratch, &p->b);
    int64_t end = m.first + p->b.cols;
    int32_t *pivot_rows = cpu_take(&scratch, (end + 1) * (int64_t)sizeof *pivot_rows);
    uint16_t *open = cpu_take(&scratch, m.count * (int64_t)sizeof *open);
    factoring f;
    begin_factoring(&f, p, m, pivot_rows, open);
    pack_for_lu(&f, m.first, end);
    factor_columns(&f, m.first & -BLOCK_COLUMNS, end);
    report_pivots(&f, m.first, end);
    unpack_for_lu(&f, m.first, end);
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
    else if (cpu_is_thin_lu(&p->b))
        thin_lu(p);
    else if (p->b.cols > p->b.rows)
        wide_lu(p, scratch);
    else
        lu_in_chunks(p, scratch);
}

#endif
