/* b = a, as it is stored. Where b is larger than a, or has a larger region, it is filled from the
 * identity. */
#include "operation.h"

const tb_definition tb_copy_definition = {
    {.a = TB_READ, .b = TB_WRITTEN},
    /* solves */ 0,
    TB_NOT_WORTH_A_GPU,
    /* flops_per_element */ tb_no_flops,
    /* some_columns */ NULL,
    /* resume */ NULL,
    /* split */ NULL,
};
