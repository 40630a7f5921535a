/* panel.h's moves, for a block that the diagonal crosses. Memory on the far side of the diagonal is
 * not touched, and is zero in the panel. The block has positive strides. */
#ifndef CPU_BAND_H
#define CPU_BAND_H

#include "lanes.h"
#include "panel.h"

/* The elements (i, j) of a block for which low ≤ j − i ≤ high. */
typedef struct {
    view home;
    int64_t rows, cols, low, high;
} band;

TB_INLINE band lower_band(view home, int64_t rows, int64_t cols) {
    return (band){home, rows, cols, -rows, 0};
}

TB_INLINE band upper_band(view home, int64_t rows, int64_t cols) {
    return (band){home, rows, cols, 0, cols};
}

/* The lanes that are inside, of the vector of reals that starts at element (i, j). */
TB_INLINE lane_range along_row(const band *b, int64_t i, int64_t j) {
    return lanes_between((i + b->low - j) * PARTS, (tb_min(i + b->high + 1, b->cols) - j) * PARTS);
}

TB_INLINE lane_range along_column(const band *b, int64_t i, int64_t j) {
    int64_t end = j < b->cols ? tb_min(j - b->low + 1, b->rows) : 0;
    return lanes_between((j - b->high - i) * PARTS, (end - i) * PARTS);
}

/* Row i goes to panel + i·pitch, so a negative pitch turns the block upside down. */
static void pack_band(vector *panel, int width, int64_t pitch, const band *restrict b) {
    for (int64_t v = 0, j = 0; v < width; v++, j += LANES) {
        for (int64_t i = 0; b->home.across == PARTS && i < b->rows; i++) {
            vector first = load_lanes(at(b->home, i, j), along_row(b, i, j));
            vector second =
                IS_COMPLEX ? load_lanes(at(b->home, i, j + ELEMENTS), along_row(b, i, j + ELEMENTS))
                           : first;
            split_parts(panel + i * pitch + v, width, first, second);
        }
        for (int64_t i = 0; b->home.across != PARTS && i < b->rows; i += ELEMENTS) {
            vector m[LANES];
            UNROLL
            for (int k = 0; k < LANES; k++)
                m[k] = load_lanes(at(b->home, i, j + k), along_column(b, i, j + k));
            transpose(m);
            UNROLL
            for (int e = 0; e < LANES; e++)
                if (i + e / PARTS < b->rows)
                    panel[(i + e / PARTS) * pitch + e % PARTS * width + v] = m[e];
        }
    }
}

TB_INLINE void write_lanes(real *to, vector v, lane_range r, bool add) {
    if (r.first < r.end)
        store_lanes(to, add ? v + load_lanes(to, r) : v, r);
}

static void unpack_band(const band *restrict b, const vector *panel, int width, int64_t pitch,
                        bool add) {
    for (int64_t v = 0, j = 0; j < b->cols; v++, j += LANES) {
        for (int64_t i = 0; b->home.across == PARTS && i < b->rows; i++) {
            const vector *row = panel + i * pitch + v;
            write_lanes(at(b->home, i, j), first_elements(row, width), along_row(b, i, j), add);
            if (IS_COMPLEX)
                write_lanes(at(b->home, i, j + ELEMENTS), later_elements(row, width),
                            along_row(b, i, j + ELEMENTS), add);
        }
        for (int64_t i = 0; b->home.across != PARTS && i < b->rows; i += ELEMENTS) {
            vector m[LANES];
            UNROLL
            for (int e = 0; e < LANES; e++)
                m[e] = i + e / PARTS < b->rows
                           ? panel[(i + e / PARTS) * pitch + e % PARTS * width + v]
                           : broadcast(0);
            transpose(m);
            UNROLL
            for (int k = 0; k < LANES; k++)
                write_lanes(at(b->home, i, j + k), m[k], along_column(b, i, j + k), add);
        }
    }
}

TB_INLINE void make_diagonal_real(view b, int64_t order) {
    for (int64_t i = 0; IS_COMPLEX && i < order; i++)
        at(b, i, i)[PARTS - 1] = 0;
}

#endif
