/* One call of each routine, on a problem whose answer is known and takes O(n²) to check. */
#ifndef SWEEP_ROUTINES_H
#define SWEEP_ROUTINES_H

#include "operand.h"

typedef struct {
    triblas_handle *handle;
    triblas_type type;
    char side, uplo, trans, diag;
    int order, columns;
    bool has_power_of_two_ld; /* or else a padded one */
    bool is_plain;            /* alpha and the increments are 1 */
} call;

void make_problems(triblas_type type);

/* Each says whether the result was right, and all else unchanged. */
typedef bool trial(const call *c);
trial try_trsm, try_trsv, try_trtri, try_trtrs, try_potrs, try_getrs, try_syr2, try_her2;

#endif
