/* The square root of one of Cholesky's pivots, to divide by. A square root and then a division
 * would take twice as long, and every later column waits for them. */
#include "divisor.cl"

INLINE bool has_quick_root(real pivot) {
    return (pivot > 1 / EXTREME) & (pivot < EXTREME);
}

/* To within a few roundings. NVIDIA's own would test for what has_quick_root has. */
INLINE real reciprocal_root(real x) {
#if CAN(WARPS) && REAL_BYTES == 8
    real rough = rough_reciprocal_root(x), error = fma(-x * rough, rough, 1.0);
    return fma(fma(0.375, error, 0.5), error * rough, rough);
#else
    return RECIPROCAL_ROOT(x);
#endif
}

INLINE divisor quick_root(real pivot) {
    real reciprocal = reciprocal_root(pivot), estimate = pivot * reciprocal;
    real root = fma(fma(-estimate, estimate, pivot), reciprocal / 2, estimate);
    divisor d = {root, root, reciprocal};
    return d;
}
