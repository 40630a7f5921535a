/* b = the sums of the absolute values in the columns of a lower a, which may be taller than wide.
 * b is one contiguous row, of elements of a's type. */
#include "operation.h"

static double flops_per_element(const tb_problem *p) {
    return (double)p->a.rows;
}

static tb_problem some_columns(const tb_problem *p, int64_t first, int64_t count) {
    tb_problem part = tb_columns_of_b(p, first, count);
    part.a = tb_block(p->a, first, first, p->a.rows - first, count);
    return part;
}

const tb_definition tb_column_sums_definition = {
    {.a = TB_READ, .b = TB_WRITTEN},
    /* solves */ 0,
    TB_HOST_ONLY,
    flops_per_element,
    some_columns,
    /* resume */ NULL,
    /* split */ NULL,
};
