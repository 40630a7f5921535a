/* Arithmetic on panels, one register tile at a time. Elements of A are broadcast, so its strides
 * do not matter, and each column sees the same operations whatever its lane or thread. */
#ifndef CPU_TILE_H
#define CPU_TILE_H

#include "divisor.h"
#include "panel.h"

/* Read in place of a unit diagonal. */
static const real one[2] = {1, 0};

typedef vector tile[TILE_ROWS][PARTS * MAX_WIDTH];

/* Calls an inline function with the panel's width as a constant. */
#define WITH_WIDTH(width, function, ...)                                                           \
    ((width) == 1                    ? function(1, __VA_ARGS__)                                    \
     : (width) == 2 && MAX_WIDTH > 2 ? function(2, __VA_ARGS__)                                    \
                                     : function(MAX_WIDTH, __VA_ARGS__))

/* row −= factor·x */
TB_INLINE void subtract_multiple(int width, vector *row, scalar factor, const vector *x) {
    UNROLL
    for (int v = 0; v < PARTS * width; v++)
        row[v] -= factor.re * x[v];
    UNROLL
    for (int v = 0; v < (PARTS - 1) * width; v++) {
        row[v] += factor.im * x[width + v];
        row[width + v] -= factor.im * x[v];
    }
}

/* The same, rounded as if x were the factor. So a product has the same bits whichever of its two
 * sides is in vectors. */
TB_INLINE void subtract_mirrored(int width, vector *row, scalar factor, const vector *x) {
    UNROLL
    for (int v = 0; v < width; v++) {
        row[v] -= factor.re * x[v];
        if (IS_COMPLEX) {
            row[width + v] -= factor.im * x[v];
            row[v] += factor.im * x[width + v];
            row[width + v] -= factor.re * x[width + v];
        }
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

TB_INLINE void subtract_row(int width, vector *row, const real *a, const vector *x) {
    subtract_multiple(width, row, get(a), x);
}

/* Loads a row that all the rows of a tile will use. */
TB_INLINE void hold_row(int width, vector *row, const vector *x) {
    UNROLL
    for (int v = 0; v < PARTS * width; v++)
        row[v] = held_in_register(x[v]);
}

/* A NULL source stands for zeros. */
TB_INLINE void load_tile(int width, tile t, const vector *source, int64_t rows) {
    UNROLL
    for (int i = 0; i < TILE_ROWS; i++)
        UNROLL
    for (int v = 0; v < PARTS * width; v++)
        t[i][v] = source && i < rows ? source[i * PARTS * width + v] : broadcast(0);
}

TB_INLINE void store_row(int width, vector *to, const vector *row) {
    UNROLL
    for (int v = 0; v < PARTS * width; v++)
        to[v] = row[v];
}

TB_INLINE void store_tile(int width, vector *to, tile t, int64_t rows) {
    UNROLL
    for (int i = 0; i < TILE_ROWS; i++)
        if (i < rows)
            store_row(width, to + i * PARTS * width, t[i]);
}

/* t −= a·x. A tile with fewer rows repeats its last one, to read nothing outside a. */
TB_INLINE void subtract_from_tile(int width, tile t, view a, int64_t rows, int64_t depth,
                                  const vector *x) {
    for (const vector *end = x + depth * PARTS * width; x < end; x += PARTS * width) {
        vector row[PARTS * MAX_WIDTH];
        hold_row(width, row, x);
        UNROLL
        for (int i = 0; i < TILE_ROWS; i++)
            subtract_row(width, t[i], at(a, tb_min(i, rows - 1), 0), row);
        a.data += a.across;
    }
}

/* Solves with the tile's own diagonal block, in registers. NULL divisors mean a unit diagonal. */
TB_INLINE void substitute_tile(int width, vector *x, tile t, view a, const divisor *divisors,
                               int64_t rows) {
    UNROLL
    for (int j = 0; j < TILE_ROWS; j++) {
        if (j >= rows)
            break;
        if (divisors)
            divide_row(width, t[j], &divisors[j]);
        store_row(width, x + j * PARTS * width, t[j]);
        UNROLL
        for (int i = j + 1; i < TILE_ROWS; i++)
            if (i < rows)
                subtract_row(width, t[i], at(a, i, j), t[j]);
    }
}

/* The ragged tile goes first, where it has nothing to subtract. */
TB_INLINE void substitute_tiles(int width, vector *x, view a, const divisor *divisors,
                                int64_t order) {
    int64_t ragged = order % TILE_ROWS;
    tile t;
    if (ragged) {
        load_tile(width, t, x, ragged);
        substitute_tile(width, x, t, a, divisors, ragged);
    }
    for (int64_t i = ragged; i < order; i += TILE_ROWS) {
        load_tile(width, t, x + i * PARTS * width, TILE_ROWS);
        subtract_from_tile(width, t, from(a, i, 0), TILE_ROWS, i, x);
        substitute_tile(width, x + i * PARTS * width, t, from(a, i, i),
                        divisors ? divisors + i : NULL, TILE_ROWS);
    }
}

/* x = lower(a)⁻¹·x */
static void substitute_panel(int width, vector *x, const view *a, const divisor *divisors,
                             int64_t order) {
    WITH_WIDTH(width, substitute_tiles, x, *a, divisors, order);
}

/* Rows that are contiguous go from b to the tiles and back, and the panel only keeps the solution.
 */
TB_INLINE void substitute_in_rows(int width, vector *x, view b, view a, const divisor *divisors,
                                  int64_t first, int64_t rows) {
    tile t;
    UNROLL
    for (int i = 0; i < TILE_ROWS; i++) {
        const real *row = at(b, first + tb_min(i, rows - 1), 0);
        UNROLL
        for (int v = 0; v < width; v++) {
            pack_row(t[i] + v, width, row + v * LANES * PARTS, LANES);
            __builtin_prefetch(row + (width + v) * LANES * PARTS, 0, 2);
            if (IS_COMPLEX)
                __builtin_prefetch(row + (width + v) * LANES * PARTS + LANES, 0, 2);
        }
    }
    subtract_from_tile(width, t, from(a, first, 0), TILE_ROWS, first, x);
    substitute_tile(width, x + first * PARTS * width, t, from(a, first, first),
                    divisors ? divisors + first : NULL, rows);
    UNROLL
    for (int i = 0; i < TILE_ROWS; i++)
        UNROLL
    for (int v = 0; v < width; v++)
        if (i < rows)
            unpack_row(at(b, first + i, v * LANES), t[i] + v, width, LANES);
}

/* For a whole panel of b's columns. */
static void substitute_in_place(vector *x, const view *b, const view *a, const divisor *divisors,
                                int64_t order) {
    int64_t ragged = order % TILE_ROWS;
    if (ragged)
        substitute_in_rows(MAX_WIDTH, x, *b, *a, divisors, 0, ragged);
    for (int64_t i = ragged; i < order; i += TILE_ROWS)
        substitute_in_rows(MAX_WIDTH, x, *b, *a, divisors, i, TILE_ROWS);
}

/* From the bottom up, so that out may be x. The zero half of a takes no part. */
TB_INLINE void multiply_tiles(int width, vector *out, const vector *in, view a, bool unit,
                              int64_t order, const vector *x) {
    int64_t pitch = PARTS * width;
    for (int64_t end = order; end > 0; end -= TILE_ROWS) {
        int64_t rows = tb_min(TILE_ROWS, end);
        int64_t first = end - rows;
        view diagonal = from(a, first, first);
        tile t;
        load_tile(width, t, in ? in + first * pitch : NULL, rows);
        subtract_from_tile(width, t, from(a, first, 0), TILE_ROWS, first, x);
        UNROLL
        for (int i = 0; i < TILE_ROWS; i++) {
            if (i >= rows)
                break;
            UNROLL
            for (int j = 0; j <= i; j++)
                subtract_row(width, t[i], unit && i == j ? one : at(diagonal, i, j),
                             x + (first + j) * pitch);
        }
        store_tile(width, out + first * pitch, t, rows);
    }
}

/* out = in − lower(a)·x */
static void subtract_triangle(int width, vector *out, const vector *in, view a, bool unit,
                              int64_t order, const vector *x) {
    WITH_WIDTH(width, multiply_tiles, out, in, a, unit, order, x);
}

TB_INLINE void subtract_tile(int width, vector *out, const vector *in, view a, int64_t rows,
                             int64_t depth, const vector *x) {
    tile t;
    load_tile(width, t, in, rows);
    subtract_from_tile(width, t, a, rows, depth, x);
    store_tile(width, out, t, rows);
}

/* out = in − a·x, for up to TILE_ROWS rows. */
static void subtract_strip(int width, vector *out, const vector *in, view a, int64_t rows,
                           int64_t depth, const vector *x) {
    WITH_WIDTH(width, subtract_tile, out, in, a, rows, depth, x);
}

#endif
