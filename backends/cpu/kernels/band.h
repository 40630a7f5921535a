/* panel.h's moves, for a block that the diagonal crosses. Memory on the far side of the diagonal is
 * not touched, and is zero in the panel. */
#ifndef CPU_BAND_H
#define CPU_BAND_H

#include "lanes.h"
#include "panel.h"

enum { MOST_LINES = PANEL_COLUMNS > TILE_ROWS ? PANEL_COLUMNS : TILE_ROWS };
_Static_assert(64 / PARTS >= MOST_LINES, "a line's reals must fit a word");

/* A block with positive strides, of up to MOST_LINES each way. Each contiguous line has a bit
 * for each real that is inside. */
typedef struct {
    real *data;
    int64_t ld, rows, cols;
    bool by_rows;
    uint64_t inside[MOST_LINES];
} band;

TB_INLINE uint64_t first_elements_bits(int64_t count) {
    return count > 0 ? UINT64_MAX >> (64 - count * PARTS) : 0;
}

/* The elements (i, j) with j ≤ i + skipped if it is lower, and else those with j ≥ i + skipped. */
TB_INLINE void set_band(band *b, view home, int64_t rows, int64_t cols, bool is_lower,
                        int64_t skipped) {
    bool by_rows = home.across == PARTS;
    int64_t lines = by_rows ? rows : cols;
    int64_t length = by_rows ? cols : rows;
    b->data = home.data;
    b->ld = by_rows ? home.down : home.across;
    b->rows = rows;
    b->cols = cols;
    b->by_rows = by_rows;
    bool is_inside_first = is_lower == by_rows;
    uint64_t whole = first_elements_bits(length);
    uint64_t complement = is_inside_first ? 0 : whole;
    int64_t edge = (by_rows ? skipped : -skipped) + is_inside_first;
    uint64_t before = first_elements_bits(tb_min(edge, length));
    for (int64_t k = 0; k < lines; k++) {
        b->inside[k] = (before & whole) ^ complement;
        before = ++edge > 0 ? before << PARTS | first_elements_bits(1) : 0;
    }
    for (int64_t k = lines; !by_rows && k % LANES; k++)
        b->inside[k] = 0;
}

/* Row i goes to panel + i·pitch, so a negative pitch turns the block upside down. */
__attribute__((noinline)) static void pack_band_square(vector *to, int width, int64_t pitch,
                                                       const band *b, int64_t i, int64_t j) {
    const real *line = b->data + j * b->ld + i * PARTS;
    vector m[LANES];
    UNROLL
    for (int k = 0; k < LANES; k++, line += b->ld)
        m[k] = load_lanes(line, b->inside[j + k] >> i * PARTS);
    transpose(m);
    int64_t rows = b->rows - i;
    UNROLL
    for (int e = 0; e < ELEMENTS; e++, to += pitch)
        if (e < rows) {
            to[0] = m[e * PARTS];
            to[(PARTS - 1) * width] = m[e * PARTS + PARTS - 1];
        }
}

TB_INLINE void pack_band(vector *panel, int width, int64_t pitch, const band *restrict b) {
    for (int64_t v = 0; v < width; v++) {
        int64_t first = v * LANES * PARTS;
        for (int64_t i = 0; b->by_rows && i < b->rows; i++) {
            const real *line = b->data + i * b->ld + first;
            vector early = load_lanes(line, b->inside[i] >> first);
            split_parts(panel + i * pitch + v, width, early,
                        IS_COMPLEX ? load_lanes(line + LANES, b->inside[i] >> first >> LANES)
                                   : early);
        }
        for (int64_t i = 0; !b->by_rows && i < b->rows; i += ELEMENTS)
            pack_band_square(panel + i * pitch + v, width, pitch, b, i, v * LANES);
    }
}

/* A masked store with no lanes can be slow, if its page is not there. */
TB_INLINE void write_lanes(real *to, vector v, uint64_t bits) {
    if (bits & ((1U << LANES) - 1))
        store_lanes(to, v, bits);
}

__attribute__((noinline)) static void unpack_band_square(const band *b, int64_t i, int64_t j,
                                                         const vector *row, int width,
                                                         int64_t pitch) {
    vector m[LANES];
    int64_t rows = b->rows - i;
    UNROLL
    for (int e = 0; e < LANES; e++)
        m[e] = e / PARTS < rows ? row[e / PARTS * pitch + e % PARTS * width] : broadcast(0);
    transpose(m);
    real *line = b->data + j * b->ld + i * PARTS;
    UNROLL
    for (int k = 0; k < LANES; k++, line += b->ld)
        write_lanes(line, m[k], b->inside[j + k] >> i * PARTS);
}

TB_INLINE void unpack_band(const band *restrict b, const vector *panel, int width, int64_t pitch) {
    for (int64_t v = 0; v * LANES < b->cols; v++) {
        int64_t first = v * LANES * PARTS;
        for (int64_t i = 0; b->by_rows && i < b->rows; i++) {
            real *line = b->data + i * b->ld + first;
            write_lanes(line, first_elements(panel + i * pitch + v, width), b->inside[i] >> first);
            if (IS_COMPLEX)
                write_lanes(line + LANES, later_elements(panel + i * pitch + v, width),
                            b->inside[i] >> first >> LANES);
        }
        for (int64_t i = 0; !b->by_rows && i < b->rows; i += ELEMENTS)
            unpack_band_square(b, i, v * LANES, panel + i * pitch + v, width, pitch);
    }
}

TB_INLINE void make_diagonal_real(view b, int64_t order) {
    for (int64_t i = 0; IS_COMPLEX && i < order; i++)
        at(b, i, i)[PARTS - 1] = 0;
}

#endif
