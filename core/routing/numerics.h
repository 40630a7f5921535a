/* TRIBLAS_CHECK_NUMERICS: names each operand that holds NaN or Inf. */
#ifndef TB_NUMERICS_H
#define TB_NUMERICS_H

#include "log.h"

/* The module must be able to read the data, which is on a device if there is a context. */
void tb_check_inputs(const tb_module *module, tb_context *context, const tb_routine *routine,
                     const tb_problem *p);
void tb_check_outputs(const tb_module *module, tb_context *context, const tb_routine *routine,
                      const tb_problem *p);

#endif
