/* One tier's part in LU: see tiers.h. It is left-looking, and swaps whole rows at once. Its
 * products are those of lu.h, in the same order. */
#ifndef CPU_LU_TIER_H
#define CPU_LU_TIER_H

#include "lu.h"

TB_INLINE real *row_in_chunks(chunks m, int64_t row) {
    return (real *)m.data + place_in_chunks(m, row);
}

/* The row in the tier's chunks that is this row of the matrix, or −1. */
TB_INLINE int64_t row_in_tier(const cpu_tier *t, int64_t row) {
    int64_t own = row - t->rows.first;
    return row < t->top ? row : own >= 0 && own < t->rows.count ? t->top + own : -1;
}

static void move_tier(bool packs, const cpu_tier *t, const chunks *m) {
    view top = view_of(&t->p->b);
    view own = from(top, t->rows.first - t->top, 0);
    int64_t end = t->top + t->rows.count;
    for (int64_t j = 0; j < t->p->b.cols; j += LANES) {
        int64_t count = tb_min(LANES, t->p->b.cols - j);
        if (packs) {
            pack_columns(m, &top, 0, t->top, j, count);
            pack_columns(m, &own, t->top, end, j, count);
            continue;
        }
        if (cpu_is_first_tier(t))
            unpack_columns(&top, m, 0, t->top, j, count);
        unpack_columns(&own, m, t->top, end, j, count);
    }
}

/* Brings the pivot's row up to row j, and divides the column below it. */
TB_INLINE void take_pivot(const cpu_tier *t, chunks m, int64_t j, const cpu_offer *pivot) {
    const real *elements = (const real *)pivot->elements;
    int64_t reals = t->p->b.cols * PARTS;
    int64_t mine = row_in_tier(t, pivot->row);
    real *top = row_in_chunks(m, j);
    real *other = row_in_chunks(m, mine < 0 ? j : mine);
    for (int64_t k = 0; other != top && k < reals; k++)
        other[k * LANES] = top[k * LANES];
    for (int64_t k = 0; k < reals; k++)
        top[k * LANES] = elements[k];
    if (cpu_is_first_tier(t)) {
        tb_set_pivot_row(t->p, j, pivot->row);
        if (pivot->size == 0)
            note_zero_pivot(t->p, j);
    }
    pivot_divisor d;
    set_pivot_divisor(&d, from_bits((lane_index)pivot->size), get(elements + j * PARTS));
    vector *column = cell(m, chunk_of(j), j);
    vector l[PARTS];
    unsigned below = -2U << (j & (LANES - 1));
    load_rows(below, l, column);
    divide_by_pivot(l, &d);
    for (int part = 0; part < PARTS; part++)
        column[part] = merged(below, l[part], column[part]);
    for (int64_t c = chunk_of(j) + 1; c < m.count; c++)
        divide_by_pivot(column += m.pitch, &d);
}

/* Takes the share of the earlier columns of its block from column j, and searches it. */
TB_INLINE candidate reduce_and_search(chunks m, int64_t height, int64_t j) {
    int64_t earlier = j & (BLOCK_COLUMNS - 1);
    vector *block = cell(m, chunk_of(j), j - earlier);
    vector y[PARTS];
    store_row(1, y, block + earlier * PARTS);
    for (int64_t k = 0, lane = first_lane_of(j); k < earlier; k++, lane++) {
        vector l[PARTS];
        load_rows(-2U << lane, l, block + k * PARTS);
        subtract_in_rows(-2U << lane, y, l,
                         (vector[]){in_all_lanes(y[0], lane), in_all_lanes(y[PARTS - 1], lane)});
    }
    store_whole(block + earlier * PARTS, y);
    scalar u[BLOCK_COLUMNS];
    UNROLL
    for (int k = 0; k < BLOCK_COLUMNS; k++)
        u[k] = lane_of(block + earlier * PARTS, 1, first_lane_of(j) + k);
    search s = {0};
    consider(&s, merged(-1U << (j & (LANES - 1)), size_of_lanes(y), broadcast(0)), chunk_of(j));
    for (int64_t c = chunk_of(j) + 1; c < m.count; c++) {
        block += m.pitch;
        store_row(1, y, block + earlier * PARTS);
        UNROLL
        for (int k = 0; k < BLOCK_COLUMNS - 1; k++) {
            if (k >= earlier)
                break;
            subtract_mirrored(1, y, u[k], block + k * PARTS);
        }
        store_row(1, block + earlier * PARTS, y);
        vector size = size_of_lanes(y);
        consider(&s, c + 1 < m.count ? size : spliced(size, height - c * LANES, broadcast(0)), c);
    }
    return best_found(&s, j);
}

static void take_turn(const cpu_tier *t, int64_t j, const cpu_offer *pivot, cpu_offer *offer) {
    int64_t height = t->top + t->rows.count;
    int64_t cols = t->p->b.cols;
    cpu_scratch memory = t->memory;
    chunks m = take_chunks(&memory, &(tb_matrix){.rows = height, .cols = cols});
    if (j == 0) {
        if (cpu_is_first_tier(t) && t->p->origin == 0)
            *tb_info_of(t->p) = 0;
        move_tier(true, t, &m);
        clear_spare_columns(m, cols);
    } else {
        take_pivot(t, m, j - 1, pivot);
    }
    if (j == cols) {
        move_tier(false, t, &m);
        return;
    }
    if (j > 0 && j % BLOCK_COLUMNS == 0)
        eliminate_from_block(&m, cell(m, 0, j), 0, j);
    candidate best = reduce_and_search(m, height, j);
    const real *row = row_in_chunks(m, best.row);
    for (int64_t k = 0; k < cols * PARTS; k++)
        ((real *)offer->elements)[k] = row[k * LANES];
    offer->size = best.size;
    offer->row = best.row < t->top ? best.row : best.row - t->top + t->rows.first;
}

#endif
