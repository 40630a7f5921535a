/* Substitution for orders up to ROWS. */
enum { HAS_BLOCKS = false };
#include "substitution.cl"
