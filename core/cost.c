#include "cost.h"
tb_backend tb_cheapest_backend(const tb_problem *p, const char **reason) { (void)p; *reason = "small"; return TB_CPU; }
void tb_learn_cost(tb_backend backend, const tb_problem *p, double seconds) { (void)backend; (void)p; (void)seconds; }
