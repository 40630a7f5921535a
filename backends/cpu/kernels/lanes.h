/* Operations that choose among the lanes of vectors. */
#ifndef CPU_LANES_H
#define CPU_LANES_H

#include "vector.h"

#define BIT_OF_LANE(d, i) (1 << (i))

/* Where a > b, neither being negative. SSE2 cannot compare 64-bit integers. */
TB_INLINE index_vector is_above(index_vector a, index_vector b) {
    return FUSES ? a > b : (b - a) >> (8 * REAL_BYTES - 1);
}

TB_INLINE index_vector lanes_of(unsigned bits) {
    const index_vector each = {EACH_LANE(BIT_OF_LANE, 0)};
    return is_above(each & (lane_index)(bits & ((1U << LANES) - 1)), (index_vector){0});
}

/* The lanes whose bits are set, and zeros. Touches no other memory. */
TB_INLINE vector load_lanes(const real *from, uint64_t bits) {
#if defined __AVX512F__
    return INTRINSIC(_mm512_maskz_loadu)((uint16_t)bits, from);
#elif VECTOR_BYTES == 32
    return INTRINSIC(_mm256_maskload)(from, (__m256i)lanes_of((unsigned)bits));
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

TB_INLINE vector chosen(index_vector is_yes, vector yes, vector no) {
    return (vector)(((index_vector)yes & is_yes) | ((index_vector)no & ~is_yes));
}

/* The first count lanes of low, and the others of high. */
TB_INLINE vector spliced(vector low, int64_t count, vector high) {
#if defined __AVX512F__
    return INTRINSIC(_mm512_mask_blend)((1U << count) - 1, high, low);
#else
    return chosen(lanes_below(count), low, high);
#endif
}

/* yes in the lanes whose bits are set, and else no. */
TB_INLINE vector merged(unsigned bits, vector yes, vector no) {
#if defined __AVX512F__
    return INTRINSIC(_mm512_mask_blend)(bits, no, yes);
#elif VECTOR_BYTES == 32
    return INTRINSIC(_mm256_blendv)(no, yes, (vector)lanes_of(bits));
#else
    return chosen(lanes_of(bits), yes, no);
#endif
}

TB_INLINE vector in_all_lanes(vector v, int64_t lane) {
#if VECTOR_BYTES == 64
    return INTRINSIC(_mm512_permutexvar)((__m512i)((index_vector){0} + (lane_index)lane), v);
#elif VECTOR_BYTES == 32
    enum { WORDS = REAL_BYTES / 4 };
    index_vector words =
        (index_vector){0} + (lane_index)(WORDS == 1 ? lane : lane * 0x200000002 + 0x100000000);
    return (vector)_mm256_permutevar8x32_ps((__m256)v, (__m256i)words);
#else
    return broadcast(v[lane]);
#endif
}

/* c − a·b in the lanes whose bits are set, and else c. a must be zero in those others. An
 * intrinsic would fuse even where the other kernels do not, as in a build with -O1. */
TB_INLINE vector subtract_in(unsigned bits, vector c, vector a, vector b) {
    return merged(bits, c - a * b, c);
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

/* For sizes. They are compared by their bits, so a NaN is the largest, and raises no flag. */
TB_INLINE vector larger(vector a, vector b) {
#if VECTOR_BYTES == 64 && REAL_BYTES == 8
    return (vector)_mm512_max_epi64((__m512i)a, (__m512i)b);
#elif VECTOR_BYTES == 64
    return (vector)_mm512_max_epi32((__m512i)a, (__m512i)b);
#else
    return chosen(is_above((index_vector)a, (index_vector)b), a, b);
#endif
}

TB_INLINE vector smaller(vector a, vector b) {
#if VECTOR_BYTES == 64 && REAL_BYTES == 8
    return (vector)_mm512_min_epi64((__m512i)a, (__m512i)b);
#elif VECTOR_BYTES == 64
    return (vector)_mm512_min_epi32((__m512i)a, (__m512i)b);
#else
    return chosen(is_above((index_vector)a, (index_vector)b), b, a);
#endif
}

/* The largest lane of v, in all of them. */
TB_INLINE vector largest_of(vector v) {
    vector most = larger(v, SHUFFLE(v, v, NEIGHBOUR, 1));
    most = LANES > 2 ? larger(most, SHUFFLE(most, most, NEIGHBOUR, 2 % LANES)) : most;
    most = LANES > 4 ? larger(most, SHUFFLE(most, most, NEIGHBOUR, 4 % LANES)) : most;
    return LANES > 8 ? larger(most, SHUFFLE(most, most, NEIGHBOUR, 8 % LANES)) : most;
}

/* A bit for each. */
TB_INLINE unsigned equal_lanes(vector v, vector most) {
#if VECTOR_BYTES == 64 && REAL_BYTES == 8
    return _mm512_cmpeq_epi64_mask((__m512i)v, (__m512i)most);
#elif VECTOR_BYTES == 64
    return _mm512_cmpeq_epi32_mask((__m512i)v, (__m512i)most);
#elif defined WIDE
    return (unsigned)WIDE(movemask)((vector)((index_vector)v == (index_vector)most));
#else
    unsigned bits = 0;
    UNROLL
    for (int i = 0; i < LANES; i++)
        bits |= (unsigned)(((index_vector)v)[i] == ((index_vector)most)[i]) << i;
    return bits;
#endif
}

#endif
