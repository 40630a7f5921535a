/* b += alpha·a·cᵀ + alpha·c·aᵀ, or for a Hermitian b, alpha·a·cᴴ + conj(alpha)·c·aᴴ. a and c are
 * vectors, conjugated alike. b is lower, and may be taller than wide. */
#include "engine.h"

static double flops_per_element(const tb_problem *p) {
    (void)p;
    return 2;
}

/* The rows above the first of the columns are left out too. */
static tb_problem some_columns(const tb_problem *p, int64_t first, int64_t count) {
    int64_t rows = p->b.rows - first;
    tb_problem part = *p;
    part.a = tb_rows(p->a, first, rows);
    part.b = tb_block(p->b, first, first, rows, count);
    part.c = tb_rows(p->c, first, rows);
    return part;
}

const tb_definition tb_rank2_definition = {
    {.a = TB_READ, .b = TB_UPDATED, .c = TB_READ},
    /* solves */ 0,
    TB_NOT_WORTH_A_GPU,
    flops_per_element,
    some_columns,
    /* resume */ tb_run_later_columns,
    /* split */ NULL,
};
