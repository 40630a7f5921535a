/* Division by a real number, exact whenever the quotient is representable. Multiplying by a rounded
 * reciprocal would make 49 / 49 less than 1. */
#ifndef CPU_DIVISOR_H
#define CPU_DIVISOR_H

#include "element.h"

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

TB_INLINE bool is_power_of_two(real x) {
    return __builtin_expect((bits_of(x) & ~bits_of(-INFINITY)) == 0, 0);
}

typedef enum { TWO_TERMS, ONE_TERM, TRUE_DIVISION } division_method;

/* Dividing a wide vector takes as long as 10 to 30 products. Its instruction sets all have FMA. */
enum { MULTIPLIES = VECTOR_BYTES > 16 };

/* With one term, high is 1 / value exactly. With two, high + low is that to far more bits than a
 * real has, and x·high + x·low is rounded once. The terms have one sign, and neither is 0, so an
 * infinite x stays infinite. */
typedef struct {
    division_method method;
    real value, high, low;
} divisor;

/* Dividing a number just under 1 puts high on the small side. */
TB_INLINE divisor in_two_terms(real d) {
    real high = from_bits(bits_of(1) - 1) / d;
    return (divisor){TWO_TERMS, d, high, LIBM(fma)(-high, d, 1) * high};
}

TB_INLINE divisor divisor_of(real d) {
    if (!MULTIPLIES || !is_moderate(size_of(d)))
        return (divisor){TRUE_DIVISION, d, 0, 0};
    return is_power_of_two(d) ? (divisor){ONE_TERM, d, 1 / d, 0} : in_two_terms(d);
}

/* For d in (½, 1]. The method does not depend on d. */
TB_INLINE divisor divisor_near_one(real d) {
    const real negligible = (REAL_BYTES == 4 ? FLT_EPSILON : DBL_EPSILON) / 128;
    if (!MULTIPLIES)
        return (divisor){TRUE_DIVISION, d, 0, 0};
    return is_power_of_two(d) ? (divisor){TWO_TERMS, 1, 1, negligible} : in_two_terms(d);
}

TB_INLINE element divide_element(element x, divisor d) {
    if (d.method == TWO_TERMS)
        return multiply_add_element(x, d.high, x * d.low);
    return d.method == ONE_TERM ? ROUNDED(x * d.high) : x / d.value;
}

TB_INLINE void divide_vectors(int count, vector *x, divisor d) {
    division_method method = MULTIPLIES ? d.method : TRUE_DIVISION;
    if (__builtin_expect(method == TWO_TERMS, 1)) {
        UNROLL
        for (int v = 0; v < count; v++)
            x[v] = multiply_add(x[v], broadcast(d.high), x[v] * d.low);
    } else if (method == ONE_TERM) {
        UNROLL
        for (int v = 0; v < count; v++)
            x[v] = ROUNDED(x[v] * d.high);
    } else {
        UNROLL
        for (int v = 0; v < count; v++)
            x[v] /= d.value;
    }
}

#endif
