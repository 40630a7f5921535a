/* b = alpha·b − a·c, packed and blocked for the caches as in Goto's GEMM. */
#ifndef CPU_UPDATE_H
#define CPU_UPDATE_H

#include "product.h"

/* A factor with its depth running down: c, or the transpose of a. */
typedef struct {
    view home;
    bool conjugate, negated;
} factor;

/* Into groups of this many columns: panels or strips. Rows of contiguous elements are read a long
 * run at a time, across many groups. */
TB_INLINE void pack_groups(int width, int columns, vector *to, const factor *f, int64_t k,
                           int64_t depth, span cols) {
    enum { RUN = 16 };
    view c = from(f->home, k, cols.first);
    int64_t count = cols.end - cols.first;
    int64_t pitch = PARTS * width;
    int64_t whole = c.across == PARTS ? count / columns : 0;
    for (int64_t first = 0; first < whole; first += RUN)
        for (int64_t i = 0; i < depth; i++)
            for (int64_t g = first; g < tb_min(first + RUN, whole); g++) {
                UNROLL
                for (int v = 0; v < width; v++) {
                    const real *source = at(c, i, 0) + (g * columns + v * LANES) * PARTS;
                    __builtin_prefetch(source + 4 * c.down);
                    pack_row(to + (g * depth + i) * pitch + v, width, source, columns - v * LANES);
                }
            }
    for (int64_t j = 0; j < count; j += columns, to += depth * pitch) {
        int64_t some = tb_min(columns, count - j);
        int filled = columns == TILE_ROWS ? width : (int)tb_ceil_div(some, LANES);
        view home = from(c, 0, j);
        if (j >= whole * columns)
            pack(to, filled, &home, depth, some);
        conjugate_panel_if(f->conjugate, to, filled, depth);
        if (f->negated)
            negate_panel(to, to, depth * PARTS * filled);
    }
}

static void pack_panels(vector *to, const factor *c, int64_t k, int64_t depth, span cols) {
    pack_groups(MAX_WIDTH, PANEL_COLUMNS, to, c, k, depth, cols);
}

static void pack_strips(vector *to, const factor *a, int64_t k, int64_t depth, span rows) {
    pack_groups(STRIP_WIDTH, TILE_ROWS, to, a, k, depth, rows);
}

static void scale_rows(view b, span rows, span cols, scalar alpha) {
    int64_t reals = (cols.end - cols.first) * PARTS;
    for (int64_t i = rows.first; !is_one(alpha) && i < rows.end; i++)
        for (int64_t j = 0; j < reals; j += LANES) {
            vector v = load_up_to(at(b, i, cols.first) + j, reals - j);
            vector scaled = ROUNDED(v * alpha.re);
            if (IS_COMPLEX)
                scaled += times_i(v) * alpha.im;
            store_up_to(at(b, i, cols.first) + j, scaled, reals - j);
        }
}

typedef struct {
    packed_product product;
    factor for_strips, for_panels;
} turned_update;

TB_INLINE bool is_turned(const tb_problem *p) {
    return labs(p->b.col_stride) != 1;
}

/* For some rows of p. Whatever the layout, complex products are rounded as a factorisation's solves
 * round them: those broadcast Cholesky's c, and LU's a. */
static void turn(turned_update *t, const tb_problem *p, tb_range rows, bool is_for_lu) {
    factor a = {transposed(from(view_of(&p->a), rows.first, 0)), p->a.conjugate, false};
    factor c = {view_of(&p->c), p->c.conjugate, p->c.negated};
    view b = from(view_of(&p->b), rows.first, 0);
    bool turns = is_turned(p);
    packed_product *u = &t->product;
    t->for_strips = turns ? c : a;
    t->for_panels = turns ? a : c;
    u->b = turns ? transposed(b) : b;
    u->rows = turns ? p->b.cols : rows.count;
    u->cols = turns ? rows.count : p->b.cols;
    u->region = p->b.region == TB_WHOLE ? ALL_OF_B : turns ? UPPER_PART : LOWER_PART;
    u->diagonal = turns ? -rows.first : rows.first;
    u->starts_from_b = is_for_lu || (p->b.hermitian && !p->c.negated);
    u->is_mirrored = u->starts_from_b && turns == is_for_lu;
    t->for_panels.home = columns_flipped_if(u->b.across < 0, t->for_panels.home, u->cols);
    u->b = columns_flipped_if(u->b.across < 0, u->b, u->cols);
    bool runs_backwards = t->for_strips.home.across < 0;
    t->for_strips.home = columns_flipped_if(runs_backwards, t->for_strips.home, u->rows);
    u->b = transposed(columns_flipped_if(runs_backwards, transposed(u->b), u->rows));
}

/* The size of each of the fewest parts of a total that are no larger than most. */
TB_INLINE int64_t even_part(int64_t total, int64_t most, int64_t unit) {
    return tb_round_up(tb_ceil_div(total, tb_ceil_div(total, tb_max(most / unit, 1) * unit)), unit);
}

TB_INLINE int64_t columns_within(int64_t bytes, int64_t cols, int64_t depth) {
    return even_part(cols, bytes / (depth * PANEL_ROW_BYTES) * PANEL_COLUMNS, PANEL_COLUMNS);
}

static void finish_diagonal(const tb_problem *p, tb_range rows) {
    int64_t first = tb_max(rows.first, 0);
    if (p->b.hermitian && p->b.region == TB_LOWER)
        make_diagonal_real(from(view_of(&p->b), first, first),
                           tb_min(rows.first + rows.count, p->b.cols) - first);
}

/* With one block of panels, that is packed once, and the strips a few at a time. */
static void pack_and_update(const tb_problem *p, cpu_scratch scratch, bool is_for_lu) {
    turned_update t;
    packed_product *u = &t.product;
    turn(&t, p, (tb_range){0, p->b.rows}, is_for_lu);
    int64_t most_depth = tb_min(CPU_DEPTH, scratch.bytes / (4 * PANEL_ROW_BYTES));
    int64_t slab = even_part(p->a.cols, most_depth, 1);
    int64_t most_cols = columns_within(tb_min(cpu_cache_bytes, scratch.bytes) / 3, u->cols, slab);
    bool is_one_block = most_cols >= u->cols;
    vector *panels = cpu_take(&scratch, most_cols / PANEL_COLUMNS * slab * PANEL_ROW_BYTES);
    int64_t room = tb_min(scratch.bytes / (slab * STRIP_ROW_BYTES), is_one_block ? 16 : INT32_MAX);
    int64_t most_rows = even_part(u->rows, room * TILE_ROWS, TILE_ROWS);
    vector *strips = cpu_take(&scratch, most_rows / TILE_ROWS * slab * STRIP_ROW_BYTES);
    for (int64_t k = 0; k < p->a.cols; k += slab) {
        plan_fetches(u, tb_min(slab, p->a.cols - k));
        if (is_one_block)
            pack_panels(panels, &t.for_panels, k, u->depth, (span){0, u->cols});
        for (int64_t i = 0; i < u->rows; i += most_rows) {
            span rows = {i, tb_min(i + most_rows, u->rows)};
            span cols = {0, u->cols};
            cols = is_one_block ? cols : columns_in_region(u, rows, cols);
            pack_strips(strips, &t.for_strips, k, u->depth, rows);
            for (int64_t j = cols.first; j < cols.end; j += most_cols) {
                span block = {j, tb_min(j + most_cols, cols.end)};
                if (!is_one_block)
                    pack_panels(panels, &t.for_panels, k, u->depth, block);
                if (k == 0)
                    scale_rows(u->b, rows, block, alpha_of(p));
                update_block(u, rows, block, strips, panels, false);
            }
        }
    }
    finish_diagonal(p, (tb_range){0, p->b.rows});
}

static void update(const tb_problem *p, cpu_scratch scratch) {
    pack_and_update(p, scratch, false);
}

static void update_for_lu(const tb_problem *p, cpu_scratch scratch) {
    pack_and_update(p, scratch, true);
}

static cpu_packing packing_of(const tb_problem *p) {
    return is_turned(p) ? (cpu_packing){PANEL_COLUMNS, PANEL_ROW_BYTES}
                        : (cpu_packing){TILE_ROWS, STRIP_ROW_BYTES};
}

static void pack_shared(const tb_problem *p, tb_range rows, void *packed) {
    factor a = {transposed(view_of(&p->a)), p->a.conjugate, false};
    (is_turned(p) ? pack_panels : pack_strips)(packed, &a, 0, p->a.cols,
                                               (span){rows.first, rows.first + rows.count});
}

static void update_from_shared(const tb_problem *p, tb_range rows, const void *packed,
                               bool is_for_lu, cpu_scratch scratch) {
    turned_update t;
    packed_product *u = &t.product;
    turn(&t, p, rows, is_for_lu);
    plan_fetches(u, p->a.cols);
    span all_rows = {0, u->rows};
    span all_cols = {0, u->cols};
    bool turns = is_turned(p);
    int64_t own_bytes = turns ? tb_ceil_div(u->rows, TILE_ROWS) * STRIP_ROW_BYTES
                              : tb_ceil_div(u->cols, PANEL_COLUMNS) * PANEL_ROW_BYTES;
    vector *own = cpu_take(&scratch, u->depth * own_bytes);
    if (turns)
        pack_strips(own, &t.for_strips, 0, u->depth, all_rows);
    else
        pack_panels(own, &t.for_panels, 0, u->depth, all_cols);
    /* Shared panels come from afar, so the cache holds two blocks of them, and all the strips. */
    int64_t most_cols = columns_within(cpu_cache_bytes / (turns ? 8 : 2), u->cols, u->depth);
    for (int64_t j = 0; j < u->cols; j += most_cols) {
        span block = {j, tb_min(j + most_cols, u->cols)};
        const vector *panels = turns ? packed : own;
        scale_rows(u->b, all_rows, block, alpha_of(p));
        update_block(u, all_rows, block, turns ? own : packed,
                     panels + j / LANES * u->depth * PARTS, turns);
    }
    finish_diagonal(p, rows);
}

#endif
