/* The size of a real, judged by its bits. */
#ifndef CPU_RANGE_H
#define CPU_RANGE_H

#include "vector.h"

/* From this to its reciprocal, a number's square and both terms of its reciprocal are normal. */
#define MODERATE ((real)(REAL_BYTES == 4 ? 0x1p48 : 0x1p480))

TB_INLINE lane_index bits_of(real x) {
    lane_index bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

TB_INLINE real from_bits(lane_index bits) {
    real x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* The bits of |x|. They compare as the sizes do, and raise no flag for a NaN. */
TB_INLINE int64_t size_of(real x) {
    return bits_of(x) & ~bits_of((real)-0.0);
}

TB_INLINE bool is_moderate(int64_t size) {
    uint64_t above_least = (uint64_t)(size - size_of(1 / MODERATE));
    return __builtin_expect(above_least <= (uint64_t)(size_of(MODERATE) - size_of(1 / MODERATE)),
                            1);
}

#endif
