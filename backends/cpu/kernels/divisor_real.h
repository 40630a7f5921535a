/* x / d is x·high + x·low, rounded once, where high + low is 1 / d to twice the precision. */
#ifndef CPU_DIVISOR_REAL_H
#define CPU_DIVISOR_REAL_H

#include "element.h"
#include "range.h"

typedef struct {
    enum { TWO_TERMS, ONE_TERM, TRUE_DIVISION } method;
    real value, high, low;
} real_divisor;

TB_INLINE bool is_power_of_two(real x) {
    return __builtin_expect((bits_of(x) & ~bits_of(-INFINITY)) == 0, 0);
}

TB_INLINE real_divisor divisor_of(real d) {
    if (!FUSES || RARELY(!is_moderate(size_of(d))))
        return (real_divisor){TRUE_DIVISION, d, 0, 0};
    if (RARELY(is_power_of_two(d)))
        return (real_divisor){ONE_TERM, d, 1 / d, 0};
    /* With high on the small side, low has its sign and is not 0, so Inf does not become NaN. */
    real high = from_bits(bits_of(1) - 1) / d;
    return (real_divisor){TWO_TERMS, d, high, LIBM(fma)(-high, d, 1) * high};
}

TB_INLINE void divide_vectors(int count, vector *row, const real_divisor *p) {
    if (FUSES && __builtin_expect(p->method == TWO_TERMS, 1)) {
        UNROLL
        for (int v = 0; v < count; v++)
            row[v] = multiply_add(row[v], broadcast(p->high), row[v] * p->low);
        return;
    }
    UNROLL
    for (int v = 0; v < count; v++)
        row[v] = FUSES && p->method == ONE_TERM ? ROUNDED(row[v] * p->high) : row[v] / p->value;
}

#if PARTS == 1

typedef real_divisor divisor;

TB_INLINE void set_divisor(divisor *p, element d, bool conjugate) {
    (void)conjugate;
    *p = divisor_of(d);
}

TB_INLINE void set_panel_divisor(divisor *p, const real *d) {
    *p = divisor_of(*d);
}

TB_INLINE void set_divisor_to_invert(divisor *p, const real *d) {
    *p = divisor_of(*d);
}

TB_INLINE void divide_row(int width, vector *row, const divisor *p) {
    divide_vectors(width, row, p);
}

/* For a few quotients that are all waited for, true division is the quickest. */
TB_INLINE divisor divisor_for_elements(element d) {
    return (divisor){TRUE_DIVISION, d, 0, 0};
}

TB_INLINE element divided(element x, const divisor *p) {
    return x / p->value;
}

TB_INLINE element quotient(element x, const real *d) {
    divisor p = divisor_of(*d);
    if (p.method == TWO_TERMS)
        return LIBM(fma)(x, p.high, x * p.low);
    return p.method == ONE_TERM ? ROUNDED(x * p.high) : x / p.value;
}

#endif
#endif
