/* A matrix that is being factored is packed in chunks of LANES rows, with vectors down its columns.
 * A chunk is a panel of width 1, whose rows are the matrix's columns. It is padded with zeros to
 * whole chunks and blocks of columns. A square is padded at its top and left, where that costs
 * least: rows and columns are counted from the padding's start. */
#ifndef CPU_CHUNKS_H
#define CPU_CHUNKS_H

#include "band.h"
#include "tile.h"

/* It divides LANES, so a block's diagonal lies within one chunk. */
enum {
    MOST_BLOCK_COLUMNS = IS_COMPLEX ? 4 : REGISTERS / 4,
    BLOCK_COLUMNS = LANES < MOST_BLOCK_COLUMNS ? LANES : MOST_BLOCK_COLUMNS
};

typedef struct {
    vector *data;
    int64_t pitch, count;
    int64_t first; /* the matrix's first row and column */
} chunks;

/* With no memory yet. */
TB_INLINE chunks chunks_for(const tb_matrix *b) {
    return (chunks){NULL, cpu_chunk_vectors(b, LANES, PARTS),
                    (int64_t)((uint64_t)(b->rows + LANES - 1) / LANES),
                    b->rows == b->cols ? -b->rows & (LANES - 1) : 0};
}

TB_INLINE chunks take_chunks(cpu_scratch *scratch, const tb_matrix *b) {
    chunks m = chunks_for(b);
    m.data = cpu_take(scratch, m.count * m.pitch * VECTOR_BYTES);
    return m;
}

TB_INLINE vector *cell(chunks m, int64_t chunk, int64_t col) {
    return m.data + chunk * m.pitch + col * PARTS;
}

TB_INLINE int64_t chunk_of(int64_t row) {
    return (int64_t)((uint64_t)row / LANES);
}

/* Of the first row of a block. */
TB_INLINE int64_t first_lane_of(int64_t row) {
    return row & (LANES - BLOCK_COLUMNS);
}

/* A square on the diagonal of a lower triangle, from its row first on. Its lines have a bit for
 * each real. */
TB_INLINE uint64_t inside_of_line(bool by_columns, int line, int64_t first) {
    return by_columns ? first_elements_bits(LANES) & ~first_elements_bits(line)
                      : first_elements_bits(line + 1) & UINT64_MAX << first * PARTS;
}

TB_INLINE void pack_diagonal(vector *to, view a, int64_t first) {
    UNROLL
    for (int j = 0; j < LANES; j++) {
        if (a.down != PARTS)
            break;
        uint64_t bits = inside_of_line(true, j, first);
        const real *line = a.data + j * a.across;
        vector early = j >= first && j < ELEMENTS ? load_lanes(line, bits) : broadcast(0);
        vector later =
            j >= first && IS_COMPLEX ? load_lanes(line + LANES, bits >> LANES) : broadcast(0);
        split_parts(to + j * PARTS, 1, early, later);
    }
    UNROLL
    for (int half = 0; half < PARTS; half++) {
        if (a.down == PARTS)
            break;
        vector m[LANES];
        UNROLL
        for (int i = 0; i < LANES; i++)
            m[i] = i < half * ELEMENTS || i < first
                       ? broadcast(0)
                       : load_lanes(a.data + i * a.down + half * LANES,
                                    inside_of_line(false, i, first) >> half * LANES);
        transpose(m);
        UNROLL
        for (int e = 0; e < LANES; e++)
            to[half * LANES + e] = m[e];
    }
}

TB_INLINE void unpack_diagonal(view a, const vector *square, int64_t first) {
    UNROLL
    for (int j = 0; j < LANES; j++) {
        if (a.down != PARTS)
            break;
        uint64_t bits = inside_of_line(true, j, first);
        real *line = a.data + j * a.across;
        if (j >= first && j < ELEMENTS)
            store_lanes(line, first_elements(square + j * PARTS, 1), bits);
        if (j >= first && IS_COMPLEX)
            store_lanes(line + LANES, later_elements(square + j * PARTS, 1), bits >> LANES);
    }
    UNROLL
    for (int half = 0; half < PARTS; half++) {
        if (a.down == PARTS)
            break;
        vector m[LANES];
        UNROLL
        for (int e = 0; e < LANES; e++)
            m[e] = square[half * LANES + e];
        transpose(m);
        UNROLL
        for (int i = half * ELEMENTS; i < LANES; i++)
            if (i >= first)
                store_lanes(a.data + i * a.down + half * LANES, m[i],
                            inside_of_line(false, i, first) >> half * LANES);
    }
}

/* With more at a time, columns that are a power of two apart would drive each other from L1. */
enum { MOVED_COLUMNS = 4 };

/* Some elements of each column, a bit for each real. */
TB_INLINE void move_cells(bool packs, int count, vector *cells, view a, uint64_t bits) {
    UNROLL
    for (int j = 0; j < count; j++, cells += PARTS) {
        real *line = at(a, 0, j);
        if (packs) {
            vector early = load_lanes(line, bits);
            split_parts(cells, 1, early,
                        IS_COMPLEX ? load_lanes(line + LANES, bits >> LANES) : early);
            continue;
        }
        store_lanes(line, first_elements(cells, 1), bits);
        if (IS_COMPLEX)
            store_lanes(line + LANES, later_elements(cells, 1), bits >> LANES);
    }
}

/* The rows from first to end, of which the first is in the first chunk. */
TB_INLINE void move_contiguous(bool packs, int count, vector *cells, int64_t pitch, view a,
                               int64_t first, int64_t end) {
    if (first > 0) {
        move_cells(packs, count, cells, a, UINT64_MAX << first * PARTS);
        cells += pitch;
        a.data += LANES * PARTS;
        end -= LANES;
    }
    for (; end >= LANES; end -= LANES, cells += pitch, a.data += LANES * PARTS)
        UNROLL
    for (int j = 0; j < count; j++)
        if (packs)
            pack_row(cells + j * PARTS, 1, at(a, 0, j), LANES);
        else
            unpack_row(at(a, 0, j), cells + j * PARTS, 1, LANES);
    if (end > 0)
        move_cells(packs, count, cells, a, first_elements_bits(end));
}

/* The rows of a first chunk that is padded are transposed as if they came first. */
static void move_padded_rows(bool packs, vector *cells, const view *home, int64_t cols,
                             int64_t first) {
    real lanes[2 * LANES] = {0};
    vector unshifted[LANES * PARTS] = {0};
    if (packs)
        pack(unshifted, 1, home, cols, LANES - first);
    for (int64_t v = 0; v < cols * PARTS; v++) {
        store(lanes + (packs ? LANES : 0), packs ? unshifted[v] : cells[v]);
        *(packs ? cells + v : unshifted + v) = load(lanes + (packs ? LANES - first : first));
    }
    if (!packs)
        unpack(home, unshifted, 1, cols, LANES - first);
}

TB_INLINE void move_square(bool packs, vector *cells, view home) {
    for (int k = 0; k < LANES; k += ELEMENTS)
        if (packs)
            pack_square(cells + k * PARTS, 1, from(home, k, 0), ELEMENTS, LANES);
        else
            unpack_square(from(home, k, 0), cells + k * PARTS, 1, ELEMENTS, LANES);
}

/* Up to LANES columns, from row i down. */
TB_INLINE void move_columns(bool packs, chunks m, view a, int64_t i, int64_t rows, int64_t j,
                            int64_t cols) {
    int64_t first = i & (LANES - 1);
    vector *cells = cell(m, chunk_of(i), j);
    if (a.down == PARTS) {
        int64_t whole = cols & -MOVED_COLUMNS;
        a = from(a, i - first, j);
        rows -= i - first;
        for (int64_t k = 0; k < whole; k += MOVED_COLUMNS)
            move_contiguous(packs, MOVED_COLUMNS, cells + k * PARTS, m.pitch, from(a, 0, k), first,
                            rows);
        for (int64_t k = whole; k < cols; k++)
            move_contiguous(packs, 1, cells + k * PARTS, m.pitch, from(a, 0, k), first, rows);
        return;
    }
    for (; i < rows; i += LANES - first, first = 0, cells += m.pitch) {
        view home = transposed(from(a, i, j));
        if (first > 0)
            move_padded_rows(packs, cells, &home, cols, first);
        else if (cols == LANES && i + LANES <= rows)
            move_square(packs, cells, (view){home.data, PARTS, home.across});
        else if (packs)
            pack(cells, 1, &home, cols, tb_min(LANES, rows - i));
        else
            unpack(&home, cells, 1, cols, tb_min(LANES, rows - i));
    }
}

__attribute__((noinline)) static void pack_columns(const chunks *m, const view *a, int64_t i,
                                                   int64_t rows, int64_t j, int64_t cols) {
    move_columns(true, *m, *a, i, rows, j, cols);
}

__attribute__((noinline)) static void unpack_columns(const view *a, const chunks *m, int64_t i,
                                                     int64_t rows, int64_t j, int64_t cols) {
    move_columns(false, *m, *a, i, rows, j, cols);
}

/* A block of columns of up to MAX_WIDTH chunks, in registers. Each is like a row of a panel. */
typedef vector block_tile[BLOCK_COLUMNS][PARTS * MAX_WIDTH];

TB_INLINE void load_column(int width, vector *column, const vector *top, int64_t pitch) {
    UNROLL
    for (int v = 0; v < PARTS * width; v++)
        column[v] = held_in_register(top[v % width * pitch + v / width]);
}

TB_INLINE void store_column(int width, vector *top, int64_t pitch, const vector *column) {
    UNROLL
    for (int v = 0; v < PARTS * width; v++)
        top[v % width * pitch + v / width] = column[v];
}

TB_INLINE void load_block(int width, block_tile t, const vector *top, int64_t pitch) {
    UNROLL
    for (int k = 0; k < BLOCK_COLUMNS; k++)
        load_column(width, t[k], top + k * PARTS, pitch);
}

TB_INLINE void store_block(int width, vector *top, int64_t pitch, block_tile t) {
    UNROLL
    for (int k = 0; k < BLOCK_COLUMNS; k++)
        store_column(width, top + k * PARTS, pitch, t[k]);
}

#endif
