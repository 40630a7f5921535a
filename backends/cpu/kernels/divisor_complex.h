/* x / d is (x / scale)·conj(factor) / denominator.
 *
 * factor is d times the power of two that brings the denominator, d·conj(factor), into (½, 1]. So
 * small Gaussian integers stay exact, and no step is much larger or smaller than the quotient.
 *
 * With FMA, n / denominator is n + n·excess. The excess is under 1, so its rounding moves the sum
 * by at most a third of a unit in the last place, and a representable quotient comes out exactly.
 *
 * For d / d to be 1, a numerator's real part is rounded as the denominator was, and its imaginary
 * part is never fused. */
#ifndef CPU_DIVISOR_COMPLEX_H
#define CPU_DIVISOR_COMPLEX_H

#include "divisor_real.h"

typedef struct {
    union {
        struct {
            element factor;
            real scale, denominator;
        };
        real_divisor of_real;
    };
    real excess;
    bool is_real;
} divisor;

/* The power of two that makes this size moderate, without taking it past 1. */
TB_INLINE real scale_for(int64_t size) {
    if (size > size_of(1))
        return size > size_of(MODERATE * MODERATE) ? MODERATE * MODERATE : MODERATE;
    return size < size_of(1 / MODERATE / MODERATE) ? 1 / MODERATE / MODERATE : 1 / MODERATE;
}

/* d / scale, which is moderate. Zero, Inf and NaN are their own scale. */
TB_INLINE element moderated(element d, real *scale) {
    int64_t size = tb_max(size_of(d[0]), size_of(d[1]));
    *scale = 1;
    if (is_moderate(size))
        return d;
    bool is_special = size == 0 || size >= size_of(INFINITY);
    *scale = is_special ? from_bits((lane_index)size) : scale_for(size);
    return is_special ? PAIR(1, 0) : d / *scale;
}

/* The excess is never quite 0, so that Inf does not become NaN. */
TB_INLINE void set_denominator(divisor *p, real denominator) {
    p->denominator = denominator;
    p->excess = FUSES ? (1 - denominator + 1 / MODERATE) / denominator : 0;
}

/* Both parts of square are |d|². */
TB_INLINE void set_fraction(divisor *p, element d, element square) {
    /* Negates the exponent, and borrows from it unless the square is a power of two. */
    element power = (element)((2 * bits_of(1) - (element_bits)square) & bits_of(INFINITY));
    p->factor = d * power;
    set_denominator(p, square[0] * power[0]);
}

TB_INLINE void set_divisor(divisor *p, element value, bool conjugate) {
    p->is_real = false;
    element d = moderated(value, &p->scale);
    real first = ROUNDED(d[0] * d[0]);
    real square = FUSES ? LIBM(fma)(d[1], d[1], first) : ROUNDED(d[1] * d[1]) + first;
    set_fraction(p, conjugate ? -first_negated(d) : d, PAIR(square, square));
}

/* The extra roundings of a complex quotient would make Cholesky fail sooner. */
TB_INLINE void set_panel_divisor(divisor *p, const real *address) {
    if (size_of(address[1]) == 0)
        *p = (divisor){.of_real = divisor_of(address[0]), .is_real = true};
    else
        set_divisor(p, load_element(address), false);
}

/* An inverse is exact only if its diagonal is, so a plain reciprocal loses nothing there. Coming
 * from a wider type, it is rounded once and not three times. */
TB_INLINE void set_divisor_to_invert(divisor *p, const real *address) {
    element d = moderated(load_element(address), &p->scale);
    wide_real inverse_square = 1 / ((wide_real)d[0] * d[0] + (wide_real)d[1] * d[1]);
    p->factor = PAIR((real)(d[0] * inverse_square), (real)(d[1] * inverse_square));
    set_denominator(p, 1);
    p->is_real = false;
}

TB_INLINE bool is_scaled(const divisor *p) {
    return __builtin_expect(bits_of(p->scale) != bits_of(1), 0);
}

TB_INLINE void divide_row(int width, vector *row, const divisor *p) {
    if (p->is_real) {
        divide_vectors(PARTS * width, row, &p->of_real);
        return;
    }
    if (is_scaled(p)) {
        UNROLL
        for (int v = 0; v < PARTS * width; v++)
            row[v] /= p->scale;
    }
    UNROLL
    for (int v = 0; v < width; v++) {
        vector re = row[v];
        vector im = row[width + v];
        row[v] = multiply_add(im, broadcast(p->factor[1]), ROUNDED(re * p->factor[0]));
        row[width + v] = ROUNDED(im * p->factor[0]) - ROUNDED(re * p->factor[1]);
    }
    UNROLL
    for (int v = 0; v < PARTS * width; v++)
        row[v] =
            FUSES ? multiply_add(row[v], broadcast(p->excess), row[v]) : row[v] / p->denominator;
}

/* An element's parts go through the same instructions, so here neither is fused. */
TB_INLINE divisor divisor_for_elements(element value) {
    divisor p;
    element d = moderated(value, &p.scale);
    element squares = ROUNDED(d * d);
    set_fraction(&p, d, squares + swapped(squares));
    return p;
}

TB_INLINE element divided(element x, const divisor *p) {
    if (is_scaled(p))
        x /= p->scale;
    element cross = first_negated(PAIR(p->factor[1], p->factor[1]));
    x = ROUNDED(x * p->factor[0]) - ROUNDED(swapped(x) * cross);
#ifdef __AVX2__
    return INTRINSIC(_mm_fmadd)(x, PAIR(p->excess, p->excess), x);
#else
    return x / p->denominator;
#endif
}

TB_INLINE element quotient(element x, const real *address) {
    divisor p = divisor_for_elements(load_element(address));
    return divided(x, &p);
}

#endif
