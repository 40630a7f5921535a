/* The types of one build of the kernels. REAL_BYTES (4 or 8) and PARTS (2 for complex) come from
 * the build; the vector width follows the instruction set that the compiler was given. */
#ifndef CPU_VECTOR_H
#define CPU_VECTOR_H

#include "../kernels.h"

#include <float.h>
#include <math.h>
#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#if REAL_BYTES == 8
typedef double real;
typedef long double wide_real;
typedef int64_t lane_index;
#define INTRINSIC(name) name##_pd
#define LIBM(name) name
#else
typedef float real;
typedef double wide_real;
typedef int32_t lane_index;
#define INTRINSIC(name) name##_ps
#define LIBM(name) name##f
#endif

#if defined VECTOR_BYTES
#elif defined __AVX512F__
#define VECTOR_BYTES 64
#elif defined __AVX2__
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#if defined __AVX512F__ || defined __aarch64__
#define REGISTERS 32
#else
#define REGISTERS 16
#endif

#define LANES (VECTOR_BYTES / REAL_BYTES)
/* Stronger than __builtin_expect, under which the end of an unrolled loop counts as cold. */
#define RARELY(condition) __builtin_expect_with_probability(!!(condition), 0, 0.999)
#define ROLLED _Pragma("GCC unroll 1")
#define UNROLL _Pragma("GCC unroll 16")

enum { IS_COMPLEX = PARTS == 2, ELEMENT_BYTES = PARTS * REAL_BYTES, ELEMENTS = LANES / PARTS };

typedef real vector __attribute__((vector_size(VECTOR_BYTES)));
typedef real unaligned_vector __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));
typedef lane_index index_vector __attribute__((vector_size(VECTOR_BYTES)));

#define LANES_2(f, d, i) f(d, i), f(d, (i) + 1)
#define LANES_4(f, d, i) LANES_2(f, d, i), LANES_2(f, d, (i) + 2)
#define LANES_8(f, d, i) LANES_4(f, d, i), LANES_4(f, d, (i) + 4)
#if LANES == 16
#define EACH_LANE(f, d) LANES_8(f, d, 0), LANES_8(f, d, 8)
#elif LANES == 8
#define EACH_LANE(f, d) LANES_8(f, d, 0)
#elif LANES == 4
#define EACH_LANE(f, d) LANES_4(f, d, 0)
#else
#define EACH_LANE(f, d) LANES_2(f, d, 0)
#endif

/* Lane i of the result is lane f(d, i) of a and b laid end to end. */
#ifdef __clang__
#define SHUFFLE(a, b, f, d) __builtin_shufflevector(a, b, EACH_LANE(f, d))
#else
#define SHUFFLE(a, b, f, d) __builtin_shuffle(a, b, (index_vector){EACH_LANE(f, d)})
#endif
#define SAME(x, i) (x)
#define ALTERNATING(x, i) ((i) % 2 ? (x) : -(x))
#define NEIGHBOUR(d, i) ((i) ^ (d))
#define EVERY_OTHER(d, i) (2 * (i) + (d))
#define ZIPPED(d, i) ((i) / 2 + (d)*LANES / 2 + (i) % 2 * LANES)
#define LOW_PAIRS(d, i) ((i) & (d) ? (i) - (d) + LANES : (i))
#define HIGH_PAIRS(d, i) ((i) & (d) ? (i) + LANES : (i) + (d))

/* In a·b + c·d the compiler may fuse either product, and not the same one in each copy of a loop.
 * This marks the one that is rounded by itself, which keeps the bits the same in all of them. */
#if defined __x86_64__
#define FLOAT_REGISTER "+v"
#elif defined __aarch64__
#define FLOAT_REGISTER "+w"
#else
#define FLOAT_REGISTER "+m"
#endif
#define ROUNDED(product)                                                                           \
    __extension__({                                                                                \
        __auto_type rounded = (product);                                                           \
        __asm__("" : FLOAT_REGISTER(rounded));                                                     \
        rounded;                                                                                   \
    })

TB_INLINE vector broadcast(real x) {
    return (vector){EACH_LANE(SAME, x)};
}

TB_INLINE vector load(const real *from) {
    return *(const unaligned_vector *)from;
}

TB_INLINE void store(real *to, vector v) {
    *(unaligned_vector *)to = v;
}

#ifdef __AVX2__
enum { FUSES = true };
#else
enum { FUSES = false };
#endif

/* With few registers, the compiler would rather load a vector again for each use. */
TB_INLINE vector held_in_register(vector v) {
    return REGISTERS == 16 && FUSES ? ROUNDED(v) : v;
}

/* a·b + c, rounded once if FUSES and else twice, whatever the optimiser would do. */
TB_INLINE vector multiply_add(vector a, vector b, vector c) {
#if VECTOR_BYTES == 64
    return INTRINSIC(_mm512_fmadd)(a, b, c);
#elif VECTOR_BYTES == 32
    return INTRINSIC(_mm256_fmadd)(a, b, c);
#elif defined __AVX2__
    return INTRINSIC(_mm_fmadd)(a, b, c);
#else
    return ROUNDED(a * b) + c;
#endif
}

TB_INLINE int64_t elements_to_alignment(const real *address) {
    return (int64_t)(-(uintptr_t)address % VECTOR_BYTES / ELEMENT_BYTES);
}

TB_INLINE index_vector lanes_below(int64_t count) {
    return (index_vector){EACH_LANE(NEIGHBOUR, 0)} < (lane_index)count;
}

/* The first count lanes, 0 to LANES of them, and zeros. Touches no other memory. */
TB_INLINE vector load_first(const real *from, int64_t count) {
#if defined __AVX512F__
    return INTRINSIC(_mm512_maskz_loadu)((1U << count) - 1, from);
#elif VECTOR_BYTES == 32
    return INTRINSIC(_mm256_maskload)(from, (__m256i)lanes_below(count));
#else
    vector v = {0};
    UNROLL
    for (int i = 0; i < LANES; i++)
        if (i < count)
            v[i] = from[i];
    return v;
#endif
}

/* AVX2 has a masked store too, but it is very slow on AMD's processors. */
TB_INLINE void store_first(real *to, vector v, int64_t count) {
#if defined __AVX512F__
    INTRINSIC(_mm512_mask_storeu)(to, (1U << count) - 1, v);
#else
    UNROLL
    for (int i = 0; i < LANES; i++)
        if (i < count)
            to[i] = v[i];
#endif
}

TB_INLINE vector load_up_to(const real *from, int64_t count) {
    return count >= LANES ? load(from) : load_first(from, tb_max(count, 0));
}

TB_INLINE void store_up_to(real *to, vector v, int64_t count) {
    if (count >= LANES)
        store(to, v);
    else
        store_first(to, v, tb_max(count, 0));
}

#define TRANSPOSE_STAGE(m, d)                                                                      \
    UNROLL                                                                                         \
    for (int i = 0; i < LANES; i++)                                                                \
        if ((d) < LANES && !(i & (d))) {                                                           \
            vector low = SHUFFLE((m)[i], (m)[(i + (d)) % LANES], LOW_PAIRS, (d) % LANES);          \
            (m)[(i + (d)) % LANES] =                                                               \
                SHUFFLE((m)[i], (m)[(i + (d)) % LANES], HIGH_PAIRS, (d) % LANES);                  \
            (m)[i] = low;                                                                          \
        }

TB_INLINE void transpose(vector m[LANES]) {
    TRANSPOSE_STAGE(m, 1);
    TRANSPOSE_STAGE(m, 2);
    TRANSPOSE_STAGE(m, 4);
    TRANSPOSE_STAGE(m, 8);
}

#define FOLD_STAGE(m, count, d)                                                                    \
    UNROLL                                                                                         \
    for (int i = 0; i < (count); i += 2 * (d))                                                     \
        if ((d) < LANES) {                                                                         \
            vector other = (m)[i + (d) < (count) ? i + (d) : i];                                   \
            (m)[i] = SHUFFLE((m)[i], other, LOW_PAIRS, (d) % LANES) +                              \
                     SHUFFLE((m)[i], other, HIGH_PAIRS, (d) % LANES);                              \
        }

/* Leaves the sum of m[i]'s lanes in lane i % LANES of m[i − i % LANES]. count is a power of two. */
TB_INLINE void fold(vector *m, int count) {
    FOLD_STAGE(m, count, 1);
    FOLD_STAGE(m, count, 2);
    FOLD_STAGE(m, count, 4);
    FOLD_STAGE(m, count, 8);
}

/* For vectors of interleaved complex numbers. */
TB_INLINE vector times_i(vector v) {
    return SHUFFLE(v, v, NEIGHBOUR, 1) * (vector){EACH_LANE(ALTERNATING, (real)1)};
}

TB_INLINE vector conjugated(vector v) {
    return v * (vector){EACH_LANE(ALTERNATING, (real)-1)};
}

#endif
