/* A plug-in for Octave or R that calls dtrsm with m = −1. */
#include "problem.h"

void mexFunction(void) {
    double x = 1;
    const int one = 1;
    const int bad = -1;
    dtrsm_("L", "L", "N", "N", &bad, &one, &x, &x, &one, &x, &one);
}
