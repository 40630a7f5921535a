/* Elements, real or complex. */
typedef REAL_IN_KERNEL real;

enum { IS_COMPLEX = PARTS == 2, IM = PARTS - 1, ELEMENT_BYTES = PARTS * REAL_BYTES };

typedef struct ALIGNED(ELEMENT_BYTES) {
    real part[PARTS];
} scalar;

INLINE scalar make(real re, real im) {
    scalar x;
    x.part[IM] = im;
    x.part[0] = re;
    return x;
}

INLINE real re(scalar x) {
    return x.part[0];
}

INLINE real im(scalar x) {
    return IS_COMPLEX ? x.part[IM] : 0;
}

INLINE scalar negated(scalar x) {
    return make(-re(x), -im(x));
}

INLINE scalar conjugate_if(bool condition, scalar x) {
    return make(re(x), condition ? -im(x) : im(x));
}

INLINE bool equals(scalar x, real value) {
    return re(x) == value && im(x) == 0;
}

INLINE bool is_special(scalar x) {
    return !isfinite(re(x)) || !isfinite(im(x));
}

INLINE real magnitude(scalar x) {
    return IS_COMPLEX ? fabs(re(x)) + fabs(im(x)) : fabs(re(x));
}

INLINE scalar plus(scalar a, scalar b) {
    return make(re(a) + re(b), im(a) + im(b));
}

INLINE scalar product(scalar a, scalar b) {
    if (!IS_COMPLEX)
        return make(re(a) * re(b), 0);
    return make(re(a) * re(b) - im(a) * im(b), re(a) * im(b) + im(a) * re(b));
}

/* y − a·x */
INLINE scalar minus_product(scalar y, scalar a, scalar x) {
    if (!IS_COMPLEX)
        return make(fma(-re(a), re(x), re(y)), 0);
    return make(fma(im(a), im(x), fma(-re(a), re(x), re(y))),
                fma(-im(a), re(x), fma(-re(a), im(x), im(y))));
}

INLINE void subtract_if(bool condition, scalar *y, scalar a, scalar x) {
    if (condition)
        *y = minus_product(*y, a, x);
}

#if CAN(WARPS)
INLINE real real_from_lane(real mine, int lane) {
    if (REAL_BYTES == 8)
        return (real)from_lane(mine, lane);
    return BITS_FLOAT(int_from_lane(FLOAT_BITS((float)mine), lane));
}

INLINE scalar scalar_from_lane(scalar mine, int lane) {
    return make(real_from_lane(re(mine), lane), IS_COMPLEX ? real_from_lane(im(mine), lane) : 0);
}
#endif

/* Multiplying by 1 + 0i would turn an Inf into NaN. */
INLINE scalar scaled(scalar alpha, scalar x) {
    return IS_COMPLEX && equals(alpha, 1) ? x : product(alpha, x);
}
