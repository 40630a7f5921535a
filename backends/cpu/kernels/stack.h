/* Moves small matrices to and from a stack, which has one in each lane. */
#ifndef CPU_STACK_H
#define CPU_STACK_H

#include "band.h"

/* An element is PARTS vectors, and strides count vectors. */
typedef struct {
    vector *data;
    int64_t down, across;
} stack;

TB_INLINE vector *layer(stack m, int64_t row, int64_t col) {
    return m.data + row * m.down + col * m.across;
}

TB_INLINE stack stack_transposed(stack m) {
    return (stack){m.data, m.across, m.down};
}

/* One or more lines of an item, with a bit for each real that is stored. */
typedef struct {
    int64_t offset, layer;
    uint64_t bits;
} stretch;

_Static_assert(CPU_LANE_ORDER <= 64 / PARTS, "a line's reals must fit a word");

/* The stack runs through memory as the items do, with its lines pitch apart. Returns the count. */
TB_INLINE int plan_stretches(stretch *all, const tb_matrix *b, int64_t pitch) {
    int64_t order = b->rows;
    bool by_columns = b->row_stride == 1;
    int64_t ld = (by_columns ? b->col_stride : b->row_stride) * PARTS;
    int count = 0;
    for (int64_t line = 0, used = 64; line < order; line++, used += pitch) {
        if (ld != pitch || used + order * PARTS > 64) {
            all[count++] = (stretch){line * ld, line * pitch, 0};
            used = 0;
        }
        int64_t first = b->region == TB_LOWER && by_columns ? line : 0;
        int64_t end = b->region == TB_LOWER && !by_columns ? line + 1 : order;
        all[count - 1].bits |= (first_elements_bits(end) ^ first_elements_bits(first)) << used;
    }
    return count;
}

/* A stretch's last vectors spill into the next, or into LANES spare ones. */
TB_INLINE void move_stretch(bool packs, vector *layers, real *const items[LANES], stretch s,
                            unsigned lanes) {
    for (; s.bits; s.bits >>= LANES, s.offset += LANES, s.layer += LANES) {
        int skipped = __builtin_ctzll(s.bits);
        s = (stretch){s.offset + skipped, s.layer + skipped, s.bits >> skipped};
        vector m[LANES];
        UNROLL
        for (int k = 0; k < LANES; k++)
            m[k] = packs ? load_lanes(items[k] + s.offset, s.bits) : layers[s.layer + k];
        transpose(m);
        UNROLL
        for (int k = 0; k < LANES; k++)
            if (packs)
                layers[s.layer + k] = m[k];
            else if (!RARELY(~lanes >> k & 1))
                store_lanes(items[k] + s.offset, m[k], s.bits);
    }
}

__attribute__((noinline)) static void stack_up(vector *layers, real *const items[restrict LANES],
                                               const stretch *all, int count) {
    for (int i = 0; i < count; i++)
        move_stretch(true, layers, items, all[i], 0);
}

/* Only the items in these lanes. */
__attribute__((noinline)) static void unstack(real *const items[restrict LANES], vector *layers,
                                              const stretch *all, int count, unsigned lanes) {
    for (int i = 0; i < count; i++)
        move_stretch(false, layers, items, all[i], lanes);
}

#endif
