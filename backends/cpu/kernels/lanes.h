/* Operations that choose among the lanes of vectors. */
#ifndef CPU_LANES_H
#define CPU_LANES_H

#include "vector.h"

#define BIT_OF_LANE(d, i) (1 << (i))

/* The lanes whose bits are set, and zeros. Touches no other memory. */
TB_INLINE vector load_lanes(const real *from, uint64_t bits) {
#if defined __AVX512F__
    return INTRINSIC(_mm512_maskz_loadu)((uint16_t)bits, from);
#elif VECTOR_BYTES == 32
    const index_vector each = {EACH_LANE(BIT_OF_LANE, 0)};
    return INTRINSIC(_mm256_maskload)(from, (__m256i)((each & (uint8_t)bits) == each));
#else
    vector v = {0};
    UNROLL
    for (int i = 0; i < LANES; i++)
        if (bits >> i & 1)
            v[i] = from[i];
    return v;
#endif
}

TB_INLINE void store_lanes(real *to, vector v, uint64_t bits) {
#if defined __AVX512F__
    INTRINSIC(_mm512_mask_storeu)(to, (uint16_t)bits, v);
#else
    const unsigned all = (1U << LANES) - 1;
    if ((bits & all) == all)
        store(to, v);
    else
        for (unsigned rest = bits & all; rest; rest &= rest - 1)
            to[__builtin_ctz(rest)] = v[__builtin_ctz(rest)];
#endif
}

/* The first count lanes of low, and the others of high. */
TB_INLINE vector spliced(vector low, int64_t count, vector high) {
#if defined __AVX512F__
    return INTRINSIC(_mm512_mask_blend)((1U << count) - 1, high, low);
#else
    index_vector is_low = lanes_below(count);
    return (vector)(((index_vector)low & is_low) | ((index_vector)high & ~is_low));
#endif
}

TB_INLINE vector absolute(vector v) {
    return (vector)((index_vector)v & ~(index_vector)broadcast((real)-0.0));
}

#if VECTOR_BYTES == 64
#define WIDE(name) INTRINSIC(_mm512_##name)
#elif VECTOR_BYTES == 32
#define WIDE(name) INTRINSIC(_mm256_##name)
#elif defined __AVX2__
#define WIDE(name) INTRINSIC(_mm_##name)
#endif

#if REAL_BYTES == 8
#define COMPARE_TO_MASK _mm512_cmp_pd_mask
#else
#define COMPARE_TO_MASK _mm512_cmp_ps_mask
#endif

TB_INLINE vector square_root(vector v) {
#ifdef WIDE
    return WIDE(sqrt)(v);
#else
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = LIBM(sqrt)(v[i]);
    return v;
#endif
}

/* yes in the lanes where a > b, and else no. A NaN raises no flag. */
TB_INLINE vector where_greater(vector a, vector b, vector yes, vector no) {
#if VECTOR_BYTES == 64
    return WIDE(mask_blend)(COMPARE_TO_MASK(a, b, _CMP_GT_OQ), no, yes);
#elif defined WIDE
    return WIDE(blendv)(no, yes, WIDE(cmp)(a, b, _CMP_GT_OQ));
#else
    UNROLL
    for (int i = 0; i < LANES; i++)
        no[i] = isgreater(a[i], b[i]) ? yes[i] : no[i];
    return no;
#endif
}

TB_INLINE vector larger(vector a, vector b) {
#ifdef WIDE
    return WIDE(max)(a, b);
#else
    return where_greater(a, b, a, b);
#endif
}

/* A bit for each lane of v that has its largest value. None may be NaN. */
TB_INLINE unsigned largest_lanes(vector v) {
    vector most = larger(v, SHUFFLE(v, v, NEIGHBOUR, 1));
    most = LANES > 2 ? larger(most, SHUFFLE(most, most, NEIGHBOUR, 2 % LANES)) : most;
    most = LANES > 4 ? larger(most, SHUFFLE(most, most, NEIGHBOUR, 4 % LANES)) : most;
    most = LANES > 8 ? larger(most, SHUFFLE(most, most, NEIGHBOUR, 8 % LANES)) : most;
#if VECTOR_BYTES == 64
    return COMPARE_TO_MASK(v, most, _CMP_EQ_OQ);
#elif defined WIDE
    return (unsigned)WIDE(movemask)((vector)(v == most));
#else
    unsigned bits = 0;
    UNROLL
    for (int i = 0; i < LANES; i++)
        bits |= (unsigned)(v[i] == most[i]) << i;
    return bits;
#endif
}

#endif
