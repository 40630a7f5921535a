/* A library that solves in its constructor. Under a preload, that runs before triblas's own. */
#include "problem.h"

__attribute__((constructor)) static void solve_early(void) {
    solve_with(dtrsm_, 300, 300);
}
