/* Swaps the rows of b as the pivots say. */
#include "engine.h"

const tb_definition tb_swap_definition = {
    {.b = TB_UPDATED, .pivots = TB_READ},
    /* solves */ 0,
    TB_NOT_WORTH_A_GPU,
    /* flops_per_element */ tb_no_flops,
    /* some_columns */ tb_columns_of_b,
    /* resume */ tb_run_later_columns,
    /* split */ NULL,
};
