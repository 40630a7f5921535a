/* b −= a·c on packed factors. The problem is turned if need be, so that vectors run along b's
 * contiguous lines. c is then in panels, and a in strips: panels of its transpose, with a column
 * for each row of a tile. */
#ifndef CPU_PRODUCT_H
#define CPU_PRODUCT_H

#include "band.h"
#include "tile.h"

enum {
    STRIP_WIDTH = (TILE_ROWS + LANES - 1) / LANES,
    STRIP_ROW_BYTES = PARTS * STRIP_WIDTH * VECTOR_BYTES,
    /* Steps in depth from one fetch to the next. With 16 registers, unrolling them would spill. */
    FETCH_STEPS = REGISTERS == 32 ? 2 : 8,
    /* The lines of a tile's row, which need not be aligned. */
    ROW_LINES = (PANEL_ROW_BYTES + 63) / 64 + 1
};

/* What is updated of b: all, or the (i, j) on one side of j = i + diagonal. */
typedef enum { ALL_OF_B, LOWER_PART, UPPER_PART } product_region;

typedef struct {
    view b;
    int64_t rows, cols, depth;
    product_region region;
    int64_t diagonal;
    /* Summing the products first loses least as a rule. But what is left of a matrix that is nearly
     * singular soon gets small, and so do the errors of taking each product straight from it. The
     * bits then do not depend on how the depth is cut, either. */
    bool starts_from_b;
    bool is_mirrored; /* see subtract_mirrored */
    /* The lines of the next tile, spread over the depth. */
    int64_t fetches[CPU_DEPTH / FETCH_STEPS];
} packed_product;

TB_INLINE void plan_fetches(packed_product *u, int64_t depth) {
    int64_t count = depth / FETCH_STEPS;
    u->depth = depth;
    for (int64_t k = 0, line = 0, credit = 0; k < count; k++) {
        u->fetches[k] = line / ROW_LINES * u->b.down * REAL_BYTES +
                        tb_min(line % ROW_LINES * 64, PANEL_ROW_BYTES - 1);
        credit += TILE_ROWS * ROW_LINES;
        line += credit >= count && line + 1 < TILE_ROWS * ROW_LINES;
        credit -= credit >= count ? count : 0;
    }
}

/* What is fetched while a tile is worked on. A burst would stall it. */
typedef struct {
    const char *tile, *stream;
    int64_t step;
} lookahead;

TB_INLINE void subtract_step(int width, bool is_mirrored, tile t, const vector *a,
                             const vector *x) {
    vector row[PARTS * MAX_WIDTH];
    hold_row(width, row, x);
    UNROLL
    for (int i = 0; i < TILE_ROWS; i++)
        if (is_mirrored)
            subtract_mirrored(width, t[i], lane_of(a, STRIP_WIDTH, i), row);
        else
            subtract_multiple(width, t[i], lane_of(a, STRIP_WIDTH, i), row);
}

TB_INLINE void write_vector(real *to, vector v, bool add) {
    store(to, add ? load(to) + v : v);
}

TB_INLINE void multiply_tile(int width, bool is_mirrored, const packed_product *u, real *b,
                             int64_t down, const vector *a, const vector *x,
                             const lookahead *next) {
    bool adds = !u->starts_from_b;
    tile t;
    load_tile(width, t, NULL, TILE_ROWS);
    const real *row = b;
    UNROLL
    for (int i = 0; i < TILE_ROWS; i++, row += down) {
        if (adds)
            break;
        UNROLL
        for (int v = 0; v < width; v++)
            pack_row(t[i] + v, width, row + v * LANES * PARTS, LANES);
    }
    lookahead ahead = *next;
    for (const int64_t *fetch = u->fetches, *end = fetch + u->depth / FETCH_STEPS; fetch < end;
         fetch++) {
        __builtin_prefetch(ahead.tile + *fetch, 0, 2);
        __builtin_prefetch(ahead.stream += ahead.step, 0, 2);
#if REGISTERS == 16
        ROLLED
#endif
        for (int k = 0; k < FETCH_STEPS; k++, a += PARTS * STRIP_WIDTH, x += PARTS * width)
            subtract_step(width, is_mirrored, t, a, x);
    }
    ROLLED
    for (uint64_t k = 0; k < (uint64_t)u->depth % FETCH_STEPS;
         k++, a += PARTS * STRIP_WIDTH, x += PARTS * width)
        subtract_step(width, is_mirrored, t, a, x);
    UNROLL
    for (int i = 0; i < TILE_ROWS; i++, b += down) {
        UNROLL
        for (int v = 0; v < width; v++) {
            write_vector(b + v * LANES * PARTS, first_elements(t[i] + v, width), adds);
            if (IS_COMPLEX)
                write_vector(b + v * LANES * PARTS + LANES, later_elements(t[i] + v, width), adds);
        }
    }
}

__attribute__((noinline)) static void update_tile(int width, const packed_product *u, real *b,
                                                  int64_t down, const vector *a, const vector *x,
                                                  const lookahead *next) {
    if (IS_COMPLEX && u->is_mirrored)
        WITH_WIDTH(width, multiply_tile, true, u, b, down, a, x, next);
    else
        WITH_WIDTH(width, multiply_tile, false, u, b, down, a, x, next);
}

/* A tile on an edge or on the diagonal is worked on in a copy. */
static void update_part_of_tile(const packed_product *u, const band *part, const vector *a,
                                const vector *x, const lookahead *next) {
    int width = (int)tb_ceil_div(part->cols, LANES);
    vector copy[TILE_ROWS][PARTS * MAX_WIDTH];
    for (int64_t i = 0; i < TILE_ROWS; i++)
        for (int64_t v = 0; v < PARTS * width; v++)
            copy[i][v] = i < part->rows ? load_lanes(part->data + i * part->ld + v * LANES,
                                                     part->inside[i] >> v * LANES)
                                        : broadcast(0);
    update_tile(width, u, (real *)copy, PARTS * PANEL_COLUMNS, a, x, next);
    for (int64_t i = 0; i < part->rows; i++)
        for (int64_t v = 0; v < PARTS * width; v++)
            write_lanes(part->data + i * part->ld + v * LANES, copy[i][v],
                        part->inside[i] >> v * LANES);
}

TB_INLINE void update_at(const packed_product *u, int64_t i, int64_t j, const vector *a,
                         const vector *x, const lookahead *next) {
    int64_t rows = tb_min(TILE_ROWS, u->rows - i);
    int64_t cols = tb_min(PANEL_COLUMNS, u->cols - j);
    int64_t skipped = i + u->diagonal - j;
    bool is_crossed = u->region == LOWER_PART ? cols > skipped + 1
                                              : u->region == UPPER_PART && skipped + rows > 1;
    if (rows == TILE_ROWS && cols % LANES == 0 && !is_crossed) {
        update_tile((int)(cols / LANES), u, at(u->b, i, j), u->b.down, a, x, next);
        return;
    }
    band part;
    set_band(&part, (view){at(u->b, i, j), u->b.down, PARTS}, rows, cols,
             !is_crossed || u->region == LOWER_PART, is_crossed ? skipped : cols);
    update_part_of_tile(u, &part, a, x, next);
}

typedef struct {
    int64_t first, end;
} span;

/* Of some columns, the panels that have elements to update in some rows. */
TB_INLINE span columns_in_region(const packed_product *u, span rows, span cols) {
    if (u->region == LOWER_PART)
        cols.end = tb_min(cols.end, tb_round_up(tb_max(rows.end + u->diagonal, 0), PANEL_COLUMNS));
    if (u->region == UPPER_PART)
        cols.first = tb_max(cols.first, (rows.first + u->diagonal) / PANEL_COLUMNS * PANEL_COLUMNS);
    return cols;
}

/* Each strip meets all the panels, which stay in L2. Meanwhile the next strip is fetched, or else
 * the panels that follow these in memory. */
static void update_block(const packed_product *u, span rows, span cols, const vector *strips,
                         const vector *panels, bool fetches_panels) {
    int64_t strip_vectors = u->depth * PARTS * STRIP_WIDTH;
    int64_t panel_vectors = u->depth * PARTS * MAX_WIDTH;
    int64_t count = tb_ceil_div(cols.end - cols.first, PANEL_COLUMNS);
    int64_t step = fetches_panels ? tb_ceil_div((int64_t)FETCH_STEPS * PANEL_ROW_BYTES * TILE_ROWS,
                                                rows.end - rows.first)
                                  : tb_ceil_div((int64_t)FETCH_STEPS * STRIP_ROW_BYTES, count);
    lookahead next = {NULL, (const char *)(panels + count * panel_vectors), tb_min(step, 64)};
    for (int64_t i = rows.first; i < rows.end; i += TILE_ROWS, strips += strip_vectors) {
        span some = columns_in_region(u, (span){i, tb_min(i + TILE_ROWS, rows.end)}, cols);
        const vector *x = panels + (some.first - cols.first) / PANEL_COLUMNS * panel_vectors;
        if (!fetches_panels)
            next.stream = (const char *)(strips + strip_vectors);
        for (int64_t j = some.first; j < some.end; j += PANEL_COLUMNS, x += panel_vectors) {
            next.tile =
                (const char *)(j + PANEL_COLUMNS < some.end ? at(u->b, i, j + PANEL_COLUMNS)
                               : i + TILE_ROWS < rows.end   ? at(u->b, i + TILE_ROWS, some.first)
                                                            : at(u->b, rows.first, cols.end));
            update_at(u, i, j, strips, x, &next);
            next.stream += next.step * (u->depth / FETCH_STEPS);
        }
    }
}

#endif
