/* info = the place, from 1, of the first zero on the diagonal of a lower b, or 0. Places count in
 * the order of memory. A device cannot tell the host, so it skips that item in the later steps. */
#include "operation.h"

const tb_definition tb_find_zero_definition = {
    {.b = TB_READ, .info = TB_WRITTEN},
    /* solves */ 0,
    TB_NOT_WORTH_A_GPU,
    /* flops_per_element */ tb_no_flops,
    /* some_columns */ NULL,
    /* resume */ NULL,
    /* split */ NULL,
};
