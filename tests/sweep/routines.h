/* One call of each routine, on a problem whose answer is known and takes O(n²) to check. */
#ifndef SWEEP_ROUTINES_H
#define SWEEP_ROUTINES_H

#include "problems.h"

/* Each says whether the result was right, and all else unchanged. */
typedef bool trial(const call *c);
trial try_trsm, try_trsv, try_trtri, try_trtrs, try_potrs, try_getrs, try_syr2, try_her2;
trial try_potrf, try_posv, try_potri, try_getrf, try_gesv, try_getri;
trial try_gecon, try_pocon, try_trcon;

#endif
