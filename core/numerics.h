/* TRIBLAS_CHECK_NUMERICS: a line on stderr for each argument that holds NaN or Inf. */
#ifndef TB_NUMERICS_H
#define TB_NUMERICS_H

#include "router.h"

void tb_check_inputs(const tb_target *target, tb_routine routine, const tb_problem *p);
void tb_check_output(const tb_target *target, tb_routine routine, const tb_problem *p);

#endif
