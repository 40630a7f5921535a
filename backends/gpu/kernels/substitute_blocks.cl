/* Substitution for any order, ROWS at a time. For batches, where there is no sweep. */
enum { HAS_BLOCKS = true };
#include "substitution.cl"
