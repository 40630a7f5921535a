/* b = a, as it is stored. Where b has more rows or a larger region than a, it is filled from the
 * identity. */
#include "operation.h"

const tb_definition tb_copy_definition = {
    {.a = TB_READ, .b = TB_WRITTEN},
    /* solves */ 0,
    /* is_worth_a_gpu */ false,
    /* flops_per_element */ tb_no_flops,
    /* some_columns */ NULL,
    /* later_columns */ NULL,
    /* split */ NULL,
};
