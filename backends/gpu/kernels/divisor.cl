/* Many quotients by one number, for the factorisations. */

/* Numbers from 1 / EXTREME to EXTREME have reciprocals, and leave remainders, that are in range. A
 * factor of INWARDS, or its reciprocal, brings any other number near enough to those. */
#if REAL_BYTES == 8
#define EXTREME 0x1p900
#define INWARDS 0x1p200
#else
#define EXTREME 0x1p80F
#define INWARDS 0x1p60F
#endif

/* For many quotients by one real number. */
typedef struct {
    real value;
    real finite; /* 0 for an infinite value, which leaves no remainder */
    real reciprocal;
} divisor;

INLINE divisor divisor_of(real value) {
    divisor d = {value, isinf(value) ? 0 : value, 1 / value};
    return d;
}

/* The correction makes a quotient exact if it can be. */
INLINE scalar over(scalar x, divisor d) {
    UNROLL
    for (int part = 0; part < PARTS; part++) {
        real estimate = x.part[part] * d.reciprocal;
        x.part[part] = fma(fma(-estimate, d.finite, x.part[part]), d.reciprocal, estimate);
    }
    return x;
}

/* These are in the order of the sizes, and a NaN's is past infinity's. */
INLINE int first_word_of_size(scalar x) {
    real size = IS_COMPLEX ? magnitude(x) : re(x);
#if REAL_BYTES == 8
    return (int)(DOUBLE_BITS(size) >> 32) & 0x7fffffff;
#else
    return FLOAT_BITS(size) & 0x7fffffff;
#endif
}

INLINE bool is_extreme(scalar x) {
    int least = first_word_of_size(make(1 / EXTREME, 0));
    return (unsigned)(first_word_of_size(x) - least) >
           (unsigned)(first_word_of_size(make(EXTREME, 0)) - least);
}

/* Makes an extreme pivot fit to divide by, and returns the factor that the dividends then need.
 * Zero divides as 1 does. */
INLINE real take_inwards(scalar *pivot) {
    bool is_zero = equals(*pivot, 0), is_infinite = isinf(re(*pivot)) || isinf(im(*pivot));
    real factor = is_zero ? 1 : is_infinite ? 0 : magnitude(*pivot) < 1 ? INWARDS : 1 / INWARDS;
    *pivot = is_zero || is_infinite ? make(1, 0) : times(*pivot, factor);
    return factor;
}

/* To within a rounding or two, of a number that is not extreme. NVIDIA's division would test that.
 */
INLINE real quick_reciprocal(real x) {
#if CAN(WARPS) && REAL_BYTES == 8
    real rough = rough_reciprocal(x), error = fma(-x, rough, 1.0);
    return fma(fma(error, error, error), rough, rough);
#else
    return 1 / x;
#endif
}

/* x / pivot, for an x that is no larger, and a pivot that is not extreme. A complex pair is taken
 * in double where that is fast and wider, and else scaled by a power of two to bring the pivot
 * near 1. */
INLINE scalar fraction(scalar x, scalar pivot) {
    if (!IS_COMPLEX) {
        divisor d = {re(pivot), re(pivot), quick_reciprocal(re(pivot))};
        return over(x, d);
    }
#if CAN(MMA) && REAL_BYTES == 4
    double x_re = re(x), x_im = im(x), p_re = re(pivot), p_im = im(pivot);
    double reciprocal = 1 / (p_re * p_re + p_im * p_im);
    return make((real)((x_re * p_re + x_im * p_im) * reciprocal),
                (real)((x_im * p_re - x_re * p_im) * reciprocal));
#else
    int exponents = first_word_of_size(make(INFINITY, 0));
    int word = ~first_word_of_size(pivot) & exponents;
#if REAL_BYTES == 8
    real factor = BITS_DOUBLE((long)word << 32);
#else
    real factor = BITS_FLOAT(word);
#endif
    return moderate_quotient(times(x, factor), times(pivot, factor));
#endif
}
