/* A plug-in for Octave or R that calls dtrsm with m = −1. */
#include "problem.h"

/* Recent versions of Octave refuse a plug-in without this. */
const int __octave_mex_soversion__ = 1; // NOLINT(bugprone-reserved-identifier)

void mexFunction(void) {
    double x = 1;
    const int one = 1;
    const int bad = -1;
    dtrsm_("L", "L", "N", "N", &bad, &one, &x, &x, &one, &x, &one);
}
