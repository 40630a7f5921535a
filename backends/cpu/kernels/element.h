/* One element in one register, for the chain of a one-column solve. A complex element is a short
 * vector, which needs half the instructions of a scalar's two parts. */
#ifndef CPU_ELEMENT_H
#define CPU_ELEMENT_H

#include "scalar.h"

#if PARTS == 1

typedef real element;

TB_INLINE element load_element(const real *from) {
    return *from;
}

TB_INLINE element element_of(scalar x) {
    return x.re;
}

TB_INLINE scalar scalar_of(element x) {
    return (scalar){x, 0};
}

/* y − a·x */
TB_INLINE element subtract_element(element y, scalar a, element x) {
    return y - a.re * x;
}

#else

typedef real element __attribute__((vector_size(16)));
typedef lane_index element_bits __attribute__((vector_size(16)));

/* Single precision fills the vector with a second copy, which raises no flags of its own. */
#if REAL_BYTES == 8
#define PAIR(re, im) ((element){re, im})

TB_INLINE element load_element(const real *from) {
    element x;
    memcpy(&x, from, sizeof x);
    return x;
}
#else
#define PAIR(re, im) ((element){re, im, re, im})

TB_INLINE element load_element(const real *from) {
    double both;
    memcpy(&both, from, sizeof both);
    return (element)(double __attribute__((vector_size(16)))){both, both};
}
#endif

TB_INLINE element element_of(scalar x) {
    return PAIR(x.re, x.im);
}

TB_INLINE scalar scalar_of(element x) {
    return (scalar){x[0], x[1]};
}

TB_INLINE element swapped(element x) {
    return PAIR(x[1], x[0]);
}

TB_INLINE element first_negated(element x) {
    return (element)((element_bits)x ^ (element_bits)PAIR((real)-0.0, 0));
}

TB_INLINE element subtract_element(element y, scalar a, element x) {
    return y - a.re * x - a.im * first_negated(swapped(x));
}

#endif

TB_INLINE void store_element(real *to, element x) {
    memcpy(to, &x, ELEMENT_BYTES);
}

#endif
