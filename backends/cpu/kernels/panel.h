/* A panel holds a few columns of b, a row at a time: width vectors of real parts, then width
 * vectors of imaginary parts. Lanes past the last column are zero. This file moves data in and
 * out; it is the only place where b's layout matters. */
#ifndef CPU_PANEL_H
#define CPU_PANEL_H

#include "scalar.h"

/* A register tile is TILE_ROWS rows of a full-width panel. */
enum {
    TILE_ROWS = IS_COMPLEX ? (REGISTERS == 32 ? 6 : 5) : REGISTERS / 4,
    MAX_WIDTH = IS_COMPLEX ? REGISTERS / 16 : 3,
    PANEL_COLUMNS = MAX_WIDTH * LANES,
    PANEL_ROW_BYTES = PARTS * MAX_WIDTH * VECTOR_BYTES
};

/* Of the next panel, with this many columns left. Two of width 2 beat one of 3 and one of 1. */
TB_INLINE int next_width(int64_t columns) {
    int64_t vectors = tb_ceil_div(columns, LANES);
    return MAX_WIDTH == 3 && vectors == 4 ? 2 : (int)tb_min(vectors, MAX_WIDTH);
}

/* Up to LANES columns, each contiguous. A transpose splits real and imaginary parts for free. */
TB_INLINE void pack_square(vector *to, int width, view b, int64_t rows, int64_t cols) {
    bool is_upward = b.down < 0;
    const real *lowest = at(b, is_upward ? rows - 1 : 0, 0);
    vector m[LANES];
    UNROLL
    for (int j = 0; j < LANES; j++)
        m[j] = j < cols ? load_up_to(lowest + j * b.across, rows * PARTS) : broadcast(0);
    transpose(m);
    int64_t step = is_upward ? -PARTS * width : PARTS * width;
    to += is_upward ? (rows - 1) * PARTS * width : 0;
    UNROLL
    for (int e = 0; e < LANES; e++)
        if (e / PARTS < rows)
            to[e / PARTS * step + e % PARTS * width] = m[e];
}

TB_INLINE void unpack_square(view b, const vector *panel, int width, int64_t rows, int64_t cols) {
    bool is_upward = b.down < 0;
    int64_t step = is_upward ? -PARTS * width : PARTS * width;
    panel += is_upward ? (rows - 1) * PARTS * width : 0;
    vector m[LANES];
    UNROLL
    for (int e = 0; e < LANES; e++)
        m[e] = e / PARTS < rows ? panel[e / PARTS * step + e % PARTS * width] : broadcast(0);
    transpose(m);
    real *lowest = at(b, is_upward ? rows - 1 : 0, 0);
    UNROLL
    for (int j = 0; j < LANES; j++)
        if (j < cols)
            store_up_to(lowest + j * b.across, m[j], rows * PARTS);
}

/* Between a row's real and imaginary parts, and its elements as memory has them. */
TB_INLINE void split_parts(vector *to, int width, vector first, vector later) {
    to[0] = IS_COMPLEX ? SHUFFLE(first, later, EVERY_OTHER, 0) : first;
    if (IS_COMPLEX)
        to[width] = SHUFFLE(first, later, EVERY_OTHER, 1);
}

TB_INLINE vector first_elements(const vector *row, int width) {
    return IS_COMPLEX ? SHUFFLE(row[0], row[width], ZIPPED, 0) : row[0];
}

TB_INLINE vector later_elements(const vector *row, int width) {
    return SHUFFLE(row[0], row[width], ZIPPED, 1);
}

/* Up to LANES contiguous elements of one row. */
TB_INLINE void pack_row(vector *to, int width, const real *row, int64_t cols) {
    vector first = load_up_to(row, cols * PARTS);
    split_parts(to, width, first,
                IS_COMPLEX ? load_up_to(row + LANES, cols * PARTS - LANES) : first);
}

TB_INLINE void unpack_row(real *row, const vector *panel, int width, int64_t cols) {
    store_up_to(row, first_elements(panel, width), cols * PARTS);
    if (IS_COMPLEX)
        store_up_to(row + LANES, later_elements(panel, width), cols * PARTS - LANES);
}

static void pack(vector *panel, int width, const view *home, int64_t rows, int64_t cols) {
    view b = *home;
    int64_t pitch = PARTS * width;
    if (b.across == PARTS) {
        for (int64_t i = 0; i < rows; i++)
            for (int64_t v = 0; v < width; v++)
                pack_row(panel + i * pitch + v, width, at(b, i, v * LANES), cols - v * LANES);
        return;
    }
    for (int64_t v = 0; v < width; v++, cols -= LANES) {
        int64_t i = 0;
        for (; cols >= LANES && i + ELEMENTS <= rows; i += ELEMENTS)
            pack_square(panel + i * pitch + v, width, from(b, i, v * LANES), ELEMENTS, LANES);
        for (; i < rows; i += ELEMENTS)
            pack_square(panel + i * pitch + v, width, from(b, i, v * LANES),
                        tb_min(ELEMENTS, rows - i), cols);
    }
}

static void unpack(const view *home, const vector *panel, int width, int64_t rows, int64_t cols) {
    view b = *home;
    int64_t pitch = PARTS * width;
    if (b.across == PARTS) {
        for (int64_t i = 0; i < rows; i++)
            for (int64_t v = 0; v < width; v++)
                unpack_row(at(b, i, v * LANES), panel + i * pitch + v, width, cols - v * LANES);
        return;
    }
    for (int64_t v = 0; v < width; v++, cols -= LANES) {
        int64_t i = 0;
        for (; cols >= LANES && i + ELEMENTS <= rows; i += ELEMENTS)
            unpack_square(from(b, i, v * LANES), panel + i * pitch + v, width, ELEMENTS, LANES);
        for (; i < rows; i += ELEMENTS)
            unpack_square(from(b, i, v * LANES), panel + i * pitch + v, width,
                          tb_min(ELEMENTS, rows - i), cols);
    }
}

TB_INLINE void scale_row(vector *row, int width, scalar factor) {
    UNROLL
    for (int v = 0; v < MAX_WIDTH; v++)
        if (v < width) {
            vector re = row[v];
            row[v] = ROUNDED(re * factor.re);
            if (IS_COMPLEX) {
                row[v] -= row[width + v] * factor.im;
                row[width + v] = ROUNDED(row[width + v] * factor.re) + re * factor.im;
            }
        }
}

TB_INLINE void scale_panel(vector *panel, int width, int64_t rows, scalar factor) {
    for (int64_t i = 0; !is_one(factor) && i < rows; i++)
        scale_row(panel + i * PARTS * width, width, factor);
}

TB_INLINE void negate_panel(vector *to, const vector *panel, int64_t vectors) {
    for (int64_t v = 0; v < vectors; v++)
        to[v] = -panel[v];
}

TB_INLINE void swap_panel_rows(vector *panel, int width, int64_t i, int64_t k) {
    vector *one = panel + i * PARTS * width;
    vector *other = panel + k * PARTS * width;
    UNROLL
    for (int v = 0; v < PARTS * MAX_WIDTH; v++) {
        if (v >= PARTS * width)
            break;
        vector held = one[v];
        one[v] = other[v];
        other[v] = held;
    }
}

TB_INLINE void turn_panel_over(vector *panel, int width, int64_t rows) {
    for (int64_t i = 0; i < rows / 2; i++)
        swap_panel_rows(panel, width, i, rows - 1 - i);
}

/* One element of a panel's row. */
TB_INLINE scalar lane_of(const vector *row, int width, int64_t column) {
    const real *re = (const real *)row + column;
    return (scalar){*re, IS_COMPLEX ? re[width * LANES] : 0};
}

/* conj(A)·X = conj(A·conj(X)), so no kernel has to conjugate A. */
TB_INLINE void conjugate_panel_if(bool condition, vector *panel, int width, int64_t rows) {
    for (int64_t i = 0; IS_COMPLEX && condition && i < rows; i++)
        for (int v = width; v < 2 * width; v++)
            panel[i * 2 * width + v] = -panel[i * 2 * width + v];
}

#endif
