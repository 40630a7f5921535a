/* The square root of one of Cholesky's pivots, to divide by. A square root and then a division
 * would take twice as long, and every later column waits for them. */
INLINE divisor root_of(real pivot) {
    if (!(pivot > 1 / EXTREME && pivot < EXTREME))
        return divisor_of(sqrt(pivot));
    real reciprocal = RECIPROCAL_ROOT(pivot), estimate = pivot * reciprocal;
    real root = fma(fma(-estimate, estimate, pivot), reciprocal / 2, estimate);
    divisor d = {root, root, reciprocal};
    return d;
}
