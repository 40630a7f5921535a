/* b = alpha·b − a·c, blocked for the caches as in Goto's GEMM. It is transposed if need be, so that
 * vectors run along b's contiguous lines. A strip of a stays in L1 while panels of c stream from
 * L2. */
#ifndef CPU_UPDATE_H
#define CPU_UPDATE_H

#include "band.h"
#include "triangle.h"

/* The panels take about a third of a 1 MiB L2. */
enum { UPDATE_DEPTH = 256, PANELS_BYTES = 384 << 10 };

/* a in strips of TILE_ROWS rows, pitch reals apart. */
typedef struct {
    view first;
    int64_t pitch;
} strips;

TB_INLINE view strip_at(strips s, int64_t row) {
    s.first.data += row / TILE_ROWS * s.pitch;
    return s.first;
}

/* In reals. The padding keeps a strip's rows off each other's cache sets. */
TB_INLINE int64_t strip_row_length(int64_t depth) {
    return depth * PARTS + 64 / REAL_BYTES;
}

/* The copy keeps a's direction, so it needs no shuffle. */
static strips pack_strips(real *buffer, view a, int64_t rows, int64_t depth) {
    strips s = {{buffer, strip_row_length(depth), a.across}, TILE_ROWS * strip_row_length(depth)};
    if (labs(a.down) != PARTS) {
        int64_t lowest = a.across < 0 ? depth - 1 : 0;
        s.first.data += lowest * PARTS;
        for (int64_t i = 0; i < rows; i++)
            memcpy(at(s.first, i, lowest), at(a, i, lowest), (size_t)depth * ELEMENT_BYTES);
        return s;
    }
    int64_t lowest = a.down < 0 ? TILE_ROWS - 1 : 0;
    s.first = (view){buffer + lowest * PARTS, a.down, TILE_ROWS * PARTS};
    for (int64_t top = 0; top < rows; top += 16 * TILE_ROWS)
        for (int64_t k = 0; k < depth; k++) {
            int64_t end = tb_min(top + 16 * TILE_ROWS, rows);
            int64_t i = top;
            for (; i + TILE_ROWS <= end; i += TILE_ROWS) {
                __builtin_prefetch(at(a, i, tb_min(k + 4, depth - 1)));
                memcpy(at(strip_at(s, i), lowest, k), at(a, i + lowest, k),
                       (size_t)TILE_ROWS * ELEMENT_BYTES);
            }
            for (; i < end; i++)
                put(at(strip_at(s, i), i % TILE_ROWS, k), get(at(a, i, k)));
        }
    return s;
}

/* Rows of contiguous elements are read from end to end, across all the panels. */
static void pack_panels(vector *panels, view c, int64_t depth, int64_t cols) {
    int64_t whole = c.across == PARTS ? cols / PANEL_COLUMNS * PANEL_COLUMNS : 0;
    for (int64_t k = 0; k < depth; k++)
        for (int64_t j = 0; j < whole; j += PANEL_COLUMNS) {
            vector *row = panels + (j / LANES * depth + k * MAX_WIDTH) * PARTS;
            UNROLL
            for (int v = 0; v < MAX_WIDTH; v++) {
                __builtin_prefetch(at(c, k + 2, j + v * LANES));
                pack_row(row + v, MAX_WIDTH, at(c, k, j + v * LANES), LANES);
            }
        }
    for (int64_t j = whole; j < cols; j += PANEL_COLUMNS) {
        int64_t count = tb_min(PANEL_COLUMNS, cols - j);
        view home = from(c, 0, j);
        pack(panels + j / LANES * depth * PARTS, (int)tb_ceil_div(count, LANES), &home, depth,
             count);
    }
}

static void scale_rows(view b, int64_t rows, int64_t cols, scalar alpha) {
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < cols * PARTS; j += LANES) {
            vector v = load_up_to(at(b, i, 0) + j, cols * PARTS - j);
            vector scaled = ROUNDED(v * alpha.re);
            if (IS_COMPLEX)
                scaled += times_i(v) * alpha.im;
            store_up_to(at(b, i, 0) + j, scaled, cols * PARTS - j);
        }
}

/* What is updated of b, once it has been turned. */
typedef enum { ALL_OF_B, LOWER_PART, UPPER_PART } update_region;

typedef struct {
    view a, b, c;
    int64_t rows, cols, depth;
    scalar alpha;
    update_region region;
    bool conjugate_a, conjugate_c, is_negated;
    /* Summing the products first loses least as a rule. But what is left of a matrix that is nearly
     * singular soon gets small, and so do the errors of taking each product straight from it. */
    bool starts_from_b;
} product_update;

TB_INLINE void write_vector(real *to, vector v, bool add) {
    store(to, add ? load(to) + v : v);
}

/* conj(a)·c is conj(a·conj(c)), and the panel has been conjugated to suit. */
TB_INLINE void update_whole_tile(const product_update *u, view b, view a, int64_t depth,
                                 const vector *x) {
    bool conjugate = IS_COMPLEX && u->conjugate_a;
    tile t;
    load_tile(MAX_WIDTH, t, NULL, TILE_ROWS);
    UNROLL
    for (int i = 0; i < TILE_ROWS; i++) {
        if (!u->starts_from_b)
            break;
        UNROLL
        for (int v = 0; v < MAX_WIDTH; v++) {
            pack_row(t[i] + v, MAX_WIDTH, at(b, i, 0) + v * LANES * PARTS, LANES);
            if (conjugate)
                t[i][(PARTS - 1) * MAX_WIDTH + v] *= -1;
        }
    }
    subtract_from_tile(MAX_WIDTH, t, a, TILE_ROWS, depth, x);
    bool adds = !u->starts_from_b;
    UNROLL
    for (int i = 0; i < TILE_ROWS; i++, b.data += b.down) {
        UNROLL
        for (int v = 0; v < MAX_WIDTH; v++) {
            if (conjugate)
                t[i][(PARTS - 1) * MAX_WIDTH + v] *= -1;
            real *to = b.data + v * LANES * PARTS;
            write_vector(to, first_elements(t[i] + v, MAX_WIDTH), adds);
            if (IS_COMPLEX)
                write_vector(to + LANES, later_elements(t[i] + v, MAX_WIDTH), adds);
        }
    }
}

static void update_part_of_tile(const product_update *u, const band *part, view a, int64_t depth,
                                const vector *x) {
    int width = (int)tb_ceil_div(part->cols, LANES);
    vector sums[TILE_ROWS * PARTS * MAX_WIDTH];
    if (u->starts_from_b) {
        pack_band(sums, width, PARTS * width, part);
        conjugate_panel_if(u->conjugate_a, sums, width, part->rows);
    }
    subtract_strip(width, sums, u->starts_from_b ? sums : NULL, a, part->rows, depth, x);
    conjugate_panel_if(u->conjugate_a, sums, width, part->rows);
    unpack_band(part, sums, width, PARTS * width, !u->starts_from_b);
}

/* For the tile at (i, j). */
__attribute__((noinline)) static void update_tile(const product_update *u, int64_t i, int64_t j,
                                                  const view *a, int64_t depth, const vector *x) {
    int64_t rows = tb_min(TILE_ROWS, u->rows - i);
    int64_t cols = tb_min(PANEL_COLUMNS, u->cols - j);
    bool is_crossed =
        u->region == LOWER_PART ? j + cols > i + 1 : u->region == UPPER_PART && i + rows > j + 1;
    if (rows == TILE_ROWS && cols == PANEL_COLUMNS && !is_crossed) {
        update_whole_tile(u, from(u->b, i, j), *a, depth, x);
        return;
    }
    band part;
    set_band(&part, from(u->b, i, j), rows, cols, !is_crossed || u->region == LOWER_PART,
             is_crossed ? i - j : cols);
    update_part_of_tile(u, &part, *a, depth, x);
}

TB_INLINE void prefetch_tile(view b) {
    for (int i = 0; i < TILE_ROWS; i++, b.data += b.down) {
        UNROLL
        for (int byte = 0; byte < PANEL_ROW_BYTES + 64; byte += 64)
            __builtin_prefetch((char *)b.data + tb_min(byte, PANEL_ROW_BYTES - 1), 1, 2);
    }
}

typedef struct {
    int64_t first, end;
} span;

/* Of some columns, those that have elements to update in some rows. */
TB_INLINE span columns_in_region(const product_update *u, span rows, span cols) {
    if (u->region == LOWER_PART)
        cols.end = tb_min(cols.end, rows.end);
    if (u->region == UPPER_PART)
        cols.first = tb_max(cols.first, rows.first / PANEL_COLUMNS * PANEL_COLUMNS);
    return cols;
}

/* With one slab of the depth, from k on. */
static void update_block(const product_update *u, span rows, span cols, strips a, vector *panels,
                         int64_t k, int64_t depth) {
    pack_panels(panels, from(u->c, k, cols.first), depth, cols.end - cols.first);
    for (int64_t j = cols.first; j < cols.end; j += PANEL_COLUMNS) {
        vector *x = panels + (j - cols.first) / LANES * depth * PARTS;
        int width = (int)tb_min(MAX_WIDTH, tb_ceil_div(cols.end - j, LANES));
        conjugate_panel_if(u->conjugate_a != u->conjugate_c, x, width, depth);
        if (u->is_negated)
            negate_panel(x, x, depth * PARTS * width);
    }
    for (int64_t i = rows.first; i < rows.end; i += TILE_ROWS) {
        int64_t end = tb_min(i + TILE_ROWS, rows.end);
        span some = columns_in_region(u, (span){i, end}, cols);
        view strip = strip_at(a, i - rows.first);
        if (k == 0 && !is_one(u->alpha))
            scale_rows(from(u->b, i, cols.first), end - i, cols.end - cols.first, u->alpha);
        for (int64_t j = some.first; j < some.end; j += PANEL_COLUMNS) {
            bool is_last = j + PANEL_COLUMNS >= some.end;
            prefetch_tile(is_last ? from(u->b, end, some.first) : from(u->b, i, j + PANEL_COLUMNS));
            update_tile(u, i, j, &strip, depth, panels + (j - cols.first) / LANES * depth * PARTS);
        }
    }
}

TB_INLINE product_update turned_update(const tb_problem *p) {
    product_update u = {view_of(&p->a), view_of(&p->b),
                        view_of(&p->c), p->b.rows,
                        p->b.cols,      p->a.cols,
                        alpha_of(p),    p->b.region == TB_LOWER ? LOWER_PART : ALL_OF_B,
                        p->a.conjugate, p->c.conjugate,
                        p->c.negated,   p->b.hermitian && !p->c.negated};
    if (labs(p->b.col_stride) != 1)
        u = (product_update){
            transposed(u.c), transposed(u.b), transposed(u.a), u.cols,
            u.rows,          u.depth,         u.alpha,         u.region ? UPPER_PART : ALL_OF_B,
            u.conjugate_c,   u.conjugate_a,   u.is_negated,    u.starts_from_b};
    u.c = columns_flipped_if(u.b.across < 0, u.c, u.cols);
    u.b = columns_flipped_if(u.b.across < 0, u.b, u.cols);
    return u;
}

/* The size of each of the fewest parts of a total that are no larger than most. */
TB_INLINE int64_t even_part(int64_t total, int64_t most, int64_t unit) {
    return tb_round_up(tb_ceil_div(total, tb_ceil_div(total, most / unit * unit)), unit);
}

static void update(const tb_problem *p, cpu_scratch scratch) {
    product_update u = turned_update(p);
    int64_t room = tb_min(scratch.bytes, PANELS_BYTES);
    int64_t slab = even_part(u.depth, tb_min(UPDATE_DEPTH, room / PANEL_ROW_BYTES), 1);
    int64_t most_cols =
        even_part(u.cols, room / (slab * PANEL_ROW_BYTES) * PANEL_COLUMNS, PANEL_COLUMNS);
    vector *panels = cpu_take(&scratch, most_cols / PANEL_COLUMNS * slab * PANEL_ROW_BYTES);
    bool packs_a = scratch.bytes > CPU_STACK_BYTES && u.cols > PANEL_COLUMNS;
    int64_t row_bytes = strip_row_length(slab) * REAL_BYTES;
    int64_t most_rows = packs_a ? even_part(u.rows, scratch.bytes / row_bytes, TILE_ROWS) : u.rows;
    real *buffer = cpu_take(&scratch, packs_a ? most_rows * row_bytes : 0);
    for (int64_t i = 0; i < u.rows; i += most_rows)
        for (int64_t k = 0; k < u.depth; k += slab) {
            span rows = {i, tb_min(i + most_rows, u.rows)};
            span cols = columns_in_region(&u, rows, (span){0, u.cols});
            cols.end = tb_min(tb_round_up(cols.end, PANEL_COLUMNS), u.cols);
            int64_t depth = tb_min(slab, u.depth - k);
            strips a = packs_a ? pack_strips(buffer, from(u.a, i, k), rows.end - i, depth)
                               : (strips){from(u.a, i, k), TILE_ROWS * u.a.down};
            for (int64_t j = cols.first; j < cols.end; j += most_cols)
                update_block(&u, rows, (span){j, tb_min(j + most_cols, cols.end)}, a, panels, k,
                             depth);
        }
    if (p->b.hermitian && p->b.region == TB_LOWER)
        make_diagonal_real(u.b, p->b.cols);
}

#endif
