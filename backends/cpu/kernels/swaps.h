/* Gives a block of columns the row swaps of another's pivots. */
#ifndef CPU_SWAPS_H
#define CPU_SWAPS_H

#include "chunks.h"

/* Elements move one by one, unless fewer permutations of whole vectors can do it. */
enum { PERMUTED_CHUNKS = VECTOR_BYTES == 64 ? LANES : 0 };

/* What some swaps within a chunk's columns come to: for each row from that chunk down, the row that
 * takes its place. */
typedef uint8_t permutation[PERMUTED_CHUNKS * LANES + 1];

typedef struct {
    chunks m;
    int32_t *pivot_rows;
    /* For each of the last chunks, from the bottom up: all its pivots so far. */
    permutation of_chunk[PERMUTED_CHUNKS + 1];
} row_swaps;

TB_INLINE int64_t place_in_chunks(chunks m, int64_t row) {
    return chunk_of(row) * m.pitch * LANES + (row & (LANES - 1));
}

/* As integers, which some processors store faster. */
TB_INLINE void swap_elements_in_block(chunks m, int64_t j, int64_t one, int64_t other) {
    typedef lane_index __attribute__((may_alias)) bits;
    bits *x = (bits *)cell(m, 0, j) + place_in_chunks(m, one);
    bits *y = (bits *)cell(m, 0, j) + place_in_chunks(m, other);
    __asm__("" : "+r"(x), "+r"(y));
    UNROLL
    for (int v = 0; v < BLOCK_COLUMNS * PARTS; v++) {
        bits held = x[v * LANES];
        x[v * LANES] = y[v * LANES];
        y[v * LANES] = held;
    }
}

#if VECTOR_BYTES == 64

/* Adds the swaps from first to end, and starts afresh if told to. */
TB_INLINE void compose(permutation sources, const row_swaps *s, int64_t first, int64_t end,
                       bool is_fresh) {
    typedef uint8_t bytes __attribute__((vector_size(16), aligned(1), may_alias));
    bytes rows = {LANES_8(NEIGHBOUR, 0, 0), LANES_8(NEIGHBOUR, 0, 8)};
    int64_t top = chunk_of(first) * LANES;
    for (int64_t i = 0; is_fresh && top + i < s->m.count * LANES; i += 16, rows += 16)
        *(bytes *)(sources + i) = rows;
    for (int64_t i = first; i < end; i++) {
        int64_t other = s->pivot_rows[i] - top;
        uint8_t held = sources[i - top];
        sources[i - top] = sources[other];
        sources[other] = held;
    }
}

#if REAL_BYTES == 8
#define SOURCES(from) _mm512_cvtepu8_epi64(_mm_loadl_epi64((const __m128i *)(from)))
#define FROM_CHUNK(rows, c)                                                                        \
    _mm512_cmpeq_epi64_mask((__m512i)((index_vector)(rows) >> 3), _mm512_set1_epi64(c))
#else
#define SOURCES(from) _mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)(from)))
#define FROM_CHUNK(rows, c)                                                                        \
    _mm512_cmpeq_epi32_mask((__m512i)((index_vector)(rows) >> 4), _mm512_set1_epi32(c))
#endif

/* A row that moves either starts in the first chunk or ends there. */
static void permute_block(const chunks *of, int64_t j, int64_t chunk, const uint8_t *sources) {
    enum { VECTORS = BLOCK_COLUMNS * PARTS };
    chunks m = *of;
    vector *top = cell(m, chunk, j);
    __m512i up = SOURCES(sources);
    vector before[VECTORS];
    vector after[VECTORS];
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        after[v] = WIDE(permutexvar)(up, before[v] = top[v]);
    for (int c = 1; chunk + c < m.count; c++) {
        vector *other = top + c * m.pitch;
        __m512i down = SOURCES(sources + c * LANES);
        __auto_type rising = FROM_CHUNK(up, c);
        __auto_type sinking = FROM_CHUNK(down, 0);
        UNROLL
        for (int v = 0; v < VECTORS; v++) {
            vector x = other[v];
            after[v] = WIDE(mask_permutexvar)(after[v], rising, up, x);
            other[v] = WIDE(mask_permutexvar)(x, sinking, down, before[v]);
        }
    }
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        top[v] = after[v];
}

#else

#define compose(sources, s, first, end, is_fresh) ((void)(sources), (void)(is_fresh), (void)(end))
#define permute_block(m, j, chunk, sources) ((void)(sources))

#endif

/* For the block at column j. The pivots are those of whole chunks, as far as they have been found.
 */
static void swap_in_block(const row_swaps *s, int64_t j, int64_t first, int64_t end) {
    chunks m = s->m;
    int64_t i = tb_max(first, m.first);
    for (; i < tb_min(end, (m.count - PERMUTED_CHUNKS) * LANES); i++)
        swap_elements_in_block(m, j, i, s->pivot_rows[i]);
    for (; i < end; i = (chunk_of(i) + 1) * LANES)
        permute_block(&s->m, j, chunk_of(i), s->of_chunk[m.count - 1 - chunk_of(i)]);
}

/* The block at column j has found its pivots, up to end. Their swaps are made in it, and in the
 * earlier blocks from column first on, which are all within one chunk's columns. */
TB_INLINE void take_new_swaps(row_swaps *s, int64_t first, int64_t j, int64_t end) {
    int64_t below = s->m.count - 1 - chunk_of(j);
    if (below < PERMUTED_CHUNKS)
        compose(s->of_chunk[below], s, j, end, j == first);
    if (j == first) {
        swap_in_block(s, j, j, end);
    } else if (below < tb_min(PERMUTED_CHUNKS, BLOCK_COLUMNS)) {
        permutation latest;
        compose(latest, s, j, end, true);
        for (int64_t k = first; k <= j; k += BLOCK_COLUMNS)
            permute_block(&s->m, k, chunk_of(j), latest);
    } else {
        for (int64_t k = first; k <= j; k += BLOCK_COLUMNS)
            for (int64_t i = j; i < end; i++)
                swap_elements_in_block(s->m, k, i, s->pivot_rows[i]);
    }
}

#endif
