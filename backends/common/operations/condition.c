#include "engine.h"

const tb_definition tb_condition_definition = {
    {.a = TB_READ},
    /* solves */ 0,          TB_HOST_ONLY, tb_no_flops,
    /* some_columns */ NULL,
    /* resume */ NULL,
    /* split */ NULL,
};
