/* Calls dtrsm with m = −1. With OWN_XERBLA the program has its own handler, which jumps out the
 * first time, as R's does. */
#include "problem.h"

#include <setjmp.h>

static jmp_buf escape;

#ifdef OWN_XERBLA
void xerbla_(const char *name, const int *place, size_t length) {
    static int calls;
    printf("xerbla of %.*s: %d\n", (int)(length < 5 ? length : 5), name, *place);
    if (calls++ == 0)
        longjmp(escape, 1);
}
#endif

int main(void) {
    static double b = 4;
    const double a = 2;
    const int one = 1;
    const int bad = -1;
    setjmp(escape);
    dtrsm_("L", "L", "N", "N", &bad, &one, &a, &a, &one, &b, &one);
    REQUIRE(b == 4);
    dtrsm_("l", "u", "t", "n", &one, &one, &(double){1}, &a, &one, &b, &one);
    return printf("x = %g\n", b) < 0;
}
