/* True division, of real and of complex numbers. */

/* A number in twice the precision. */
typedef struct {
    real high, low;
} wide_real;

/* a·b + c·d. Each product is an fma, which a compiler cannot fuse with the sum that follows. */
INLINE wide_real wide_dot(real a, real b, real c, real d) {
    real first = fma(a, b, (real)0), second = fma(c, d, (real)0);
    real high = first + second;
    real second_in_high = high - first;
    real lost_in_sum = (first - (high - second_in_high)) + (second - second_in_high);
    wide_real sum = {high, lost_in_sum + (fma(a, b, -first) + fma(c, d, -second))};
    return sum;
}

INLINE real wide_quotient(wide_real x, wide_real d, real reciprocal) {
    real estimate = x.high * reciprocal;
    real remainder = fma(-estimate, d.high, x.high) + fma(-estimate, d.low, x.low);
    return fma(remainder, reciprocal, estimate);
}

/* Numbers from 1 / MODERATE to MODERATE can be multiplied in twice the precision. A factor of
 * RESCALE, or its reciprocal, brings any other number near enough to those. */
#if REAL_BYTES == 8
#define MODERATE 0x1p400
#define RESCALE 0x1p700
#else
#define MODERATE 0x1p45F
#define RESCALE 0x1p96F
#endif

INLINE real factor_for(scalar x, real if_small, real if_large) {
    real size = magnitude(x);
    return size < 1 / MODERATE ? if_small : size > MODERATE ? if_large : 1;
}

INLINE scalar times(scalar x, real factor) {
    return make(re(x) * factor, im(x) * factor);
}

/* x·conj(d) / |d|², for moderate numbers. */
INLINE scalar moderate_quotient(scalar x, scalar d) {
    wide_real square = wide_dot(re(d), re(d), im(d), im(d));
    real reciprocal = 1 / square.high;
    return make(wide_quotient(wide_dot(re(x), re(d), im(x), im(d)), square, reciprocal),
                wide_quotient(wide_dot(im(x), re(d), -re(x), im(d)), square, reciprocal));
}

/* A complex quotient is rounded about once, so it is exact if it can be. */
INLINE scalar quotient(scalar x, scalar d) {
    if (!IS_COMPLEX)
        return make(re(x) / re(d), 0);
    real d_factor = factor_for(d, RESCALE, 1 / RESCALE);
    real x_factor = factor_for(x, RESCALE, 1 / RESCALE);
    real x_restorer = factor_for(x, 1 / RESCALE, RESCALE);
    d = times(d, d_factor);
    x = times(x, x_factor);
    scalar q = moderate_quotient(x, d);
    /* Factors that cancel are left out, since the first alone could leave the range. */
    if (x_factor != d_factor)
        q = times(times(q, d_factor), x_restorer);
    bool is_over_infinity = isinf(fma(re(d), re(d), im(d) * im(d)));
    return is_over_infinity ? times(x, 0) : q;
}
