/* b = alpha·b − a·c, blocked for the caches as in Goto's GEMM. */
#ifndef CPU_UPDATE_H
#define CPU_UPDATE_H

#include "band.h"
#include "triangle.h"

enum {
    UPDATE_DEPTH = 256,
    /* Whole tiles and whole transposes. */
    GROUP_ROWS = TILE_ROWS == 5 ? 20 : 48,
    /* A block of a takes about a third of a 1 MiB L2. */
    BLOCK_ROWS = (384 << 10) / (UPDATE_DEPTH * ELEMENT_BYTES) / GROUP_ROWS * GROUP_ROWS,
    STRIP_ELEMENTS = TILE_ROWS * (UPDATE_DEPTH + 64 / ELEMENT_BYTES)
};

/* The layout of a's first strip of TILE_ROWS rows in buffer. It keeps a's direction, so packing
 * needs no shuffle. */
TB_INLINE view strip_like(view a, real *buffer) {
    if (labs(a.down) == PARTS)
        return (view){buffer + (a.down < 0 ? (TILE_ROWS - 1) * PARTS : 0), a.down,
                      TILE_ROWS * PARTS};
    return (view){buffer + (a.across < 0 ? (UPDATE_DEPTH - 1) * PARTS : 0),
                  STRIP_ELEMENTS / TILE_ROWS * PARTS, a.across};
}

TB_INLINE view strip_at(view first, int64_t row) {
    first.data += row / TILE_ROWS * STRIP_ELEMENTS * PARTS;
    return first;
}

static void pack_strips(view strips, view a, int64_t rows, int64_t depth) {
    if (labs(a.down) != PARTS) {
        int64_t lowest = a.across < 0 ? depth - 1 : 0;
        for (int64_t i = 0; i < rows; i++)
            memcpy(at(strip_at(strips, i), i % TILE_ROWS, lowest), at(a, i, lowest),
                   (size_t)depth * ELEMENT_BYTES);
        return;
    }
    int64_t lowest = a.down < 0 ? TILE_ROWS - 1 : 0;
    for (int64_t k = 0; k < depth; k++) {
        int64_t i = 0;
        for (; i + TILE_ROWS <= rows; i += TILE_ROWS) {
            __builtin_prefetch(at(a, i, tb_min(k + 4, depth - 1)));
            memcpy(at(strip_at(strips, i), lowest, k), at(a, i + lowest, k),
                   (size_t)TILE_ROWS * ELEMENT_BYTES);
        }
        for (; i < rows; i++)
            put(at(strip_at(strips, i), i % TILE_ROWS, k), get(at(a, i, k)));
    }
}

/* The lines of b that a tile will be added to. */
TB_INLINE void prefetch_tile(view b, int64_t rows, int64_t cols) {
    const int64_t line = 64 / ELEMENT_BYTES;
    int64_t row_step = b.across == PARTS ? 1 : line;
    int64_t col_step = b.across == PARTS ? line : 1;
    for (int64_t i = rows - 1; i >= 0; i -= row_step)
        for (int64_t j = 0; j < cols; j += col_step)
            __builtin_prefetch(at(b, i, j), 1, 2);
}

static void scale_matrix(view b, int64_t rows, int64_t cols, scalar alpha) {
    bool by_rows = b.across == PARTS;
    int64_t length = (by_rows ? cols : rows) * PARTS;
    for (int64_t j = 0; j < (by_rows ? rows : cols); j++) {
        real *line = by_rows ? at(b, j, 0) : at(b, b.down < 0 ? rows - 1 : 0, j);
        for (int64_t i = 0; i < length; i += LANES) {
            vector v = load_up_to(line + i, length - i);
            vector scaled = ROUNDED(v * alpha.re);
            if (IS_COMPLEX)
                scaled += times_i(v) * alpha.im;
            store_up_to(line + i, scaled, length - i);
        }
    }
}

typedef struct {
    view a, b;
    bool is_packed; /* whether a is the first of a row of packed strips */
    int64_t rows, depth;
    scalar alpha;
    bool conjugate_sums, conjugate_c; /* conj(a)·c is conj(a·conj(c)) */
    bool negate_c, is_lower;
} update_block;

/* For rows that the diagonal crosses, from row top on. */
static void add_lower_part(view b, const vector *sums, int width, int64_t rows, int64_t cols,
                           int64_t top) {
    int64_t first = tb_max(top, 0);
    band part;
    set_band(&part, from(b, first, 0), rows - first, cols, true, first - top);
    unpack_band(&part, sums + first * PARTS * width, width, PARTS * width, true);
}

/* In a lower b, the diagonal meets the panel's first column at row top. */
static void update_panel(const update_block *u, view b, const vector *x, int width, int64_t cols,
                         int64_t top) {
    vector sums[GROUP_ROWS * PARTS * MAX_WIDTH];
    for (int64_t first = tb_max(top, 0) / TILE_ROWS * TILE_ROWS; first < u->rows;
         first += GROUP_ROWS) {
        int64_t rows = tb_min(GROUP_ROWS, u->rows - first);
        for (int64_t i = 0; i < rows; i += TILE_ROWS) {
            int64_t count = tb_min(TILE_ROWS, rows - i);
            prefetch_tile(from(b, first + i, 0), count, cols);
            subtract_strip(width, sums + i * PARTS * width, NULL,
                           u->is_packed ? strip_at(u->a, first + i) : from(u->a, first + i, 0),
                           count, u->depth, x);
        }
        conjugate_panel_if(u->conjugate_sums, sums, width, rows);
        if (!is_one(u->alpha))
            scale_matrix(from(b, first, 0), rows, cols, u->alpha);
        int64_t clear = tb_min(tb_max(top + cols - first, 0), rows);
        if (clear > 0)
            add_lower_part(from(b, first, 0), sums, width, clear, cols, top - first);
        view home = from(b, first + clear, 0);
        add_panel(&home, sums + clear * PARTS * width, width, rows - clear, cols);
    }
}

/* One slab of the depth, for as many columns as fit in panels. buffer may be NULL. */
static void update_slab(update_block u, view c, int64_t cols, vector *panels, real *buffer) {
    for (int64_t j = 0, width; j < cols; j += width * LANES) {
        width = next_width(cols - j);
        vector *x = panels + j / LANES * u.depth * PARTS;
        view home = from(c, 0, j);
        pack(x, (int)width, &home, u.depth, tb_min(width * LANES, cols - j));
        conjugate_panel_if(u.conjugate_c, x, (int)width, u.depth);
        if (u.negate_c)
            negate_panel(x, x, u.depth * PARTS * width);
    }
    for (int64_t i = 0; i < u.rows; i += BLOCK_ROWS) {
        update_block block = u;
        block.rows = tb_min(BLOCK_ROWS, u.rows - i);
        block.is_packed = buffer;
        block.a = buffer ? strip_like(u.a, buffer) : from(u.a, i, 0);
        if (buffer)
            pack_strips(block.a, from(u.a, i, 0), block.rows, u.depth);
        for (int64_t j = 0, width; j < cols; j += width * LANES) {
            width = next_width(cols - j);
            update_panel(&block, from(u.b, i, j), panels + j / LANES * u.depth * PARTS, (int)width,
                         tb_min(width * LANES, cols - j), u.is_lower ? j - i : -cols);
        }
    }
}

static void update(const tb_problem *p, cpu_scratch scratch) {
    int64_t cols = p->b.cols;
    view a = view_of(&p->a);
    view b = columns_flipped_if(p->b.col_stride < 0, view_of(&p->b), cols);
    view c = columns_flipped_if(p->b.col_stride < 0, view_of(&p->c), cols);
    bool has_room = scratch.bytes > CPU_STACK_BYTES;
    real *buffer = has_room
                       ? cpu_take(&scratch, BLOCK_ROWS / TILE_ROWS * STRIP_ELEMENTS * ELEMENT_BYTES)
                       : NULL;
    int64_t depth = tb_min(UPDATE_DEPTH, scratch.bytes / PANEL_ROW_BYTES);
    int64_t most = scratch.bytes / (depth * PANEL_ROW_BYTES) * PANEL_COLUMNS;
    int64_t chunk = tb_round_up(tb_ceil_div(cols, tb_ceil_div(cols, most)), PANEL_COLUMNS);
    vector *panels = cpu_take(&scratch, chunk / PANEL_COLUMNS * depth * PANEL_ROW_BYTES);
    bool is_lower = p->b.region == TB_LOWER;
    for (int64_t j = 0; j < cols; j += chunk)
        for (int64_t k = 0; k < p->a.cols; k += depth) {
            int64_t top = is_lower ? j : 0;
            update_block u = {.a = from(a, top, k),
                              .b = from(b, top, j),
                              .rows = p->b.rows - top,
                              .depth = tb_min(depth, p->a.cols - k),
                              .alpha = k == 0 ? alpha_of(p) : (scalar){1, 0},
                              .conjugate_sums = p->a.conjugate,
                              .conjugate_c = p->a.conjugate != p->c.conjugate,
                              .negate_c = p->c.negated,
                              .is_lower = is_lower};
            update_slab(u, from(c, k, j), tb_min(chunk, cols - j), panels, buffer);
        }
    if (p->b.hermitian)
        make_diagonal_real(b, cols);
}

#endif
