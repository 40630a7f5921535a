#include "operation.h"

#define DEFINITION(NAME, name) &tb_##name##_definition,
const tb_definition *const tb_definitions[] = {TB_OPERATIONS(DEFINITION)};

double tb_flops(const tb_problem *p) {
    return tb_definition_of(p)->flops_per_element(p) * (double)p->b.rows * (double)p->b.cols *
           (double)p->batch * (tb_is_complex(p->type) ? 4 : 1);
}

double tb_no_flops(const tb_problem *p) {
    (void)p;
    return 0;
}

tb_problem tb_columns_of_b(const tb_problem *p, int64_t first, int64_t count) {
    tb_problem part = *p;
    part.b = tb_cols(p->b, first, count);
    return part;
}
