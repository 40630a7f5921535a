/* What Cholesky and LU share: both factor some columns, eliminate those from the later columns, and
 * go on. An engine may take these steps in its own order, to look ahead. */
#ifndef TB_FACTORISATION_H
#define TB_FACTORISATION_H

#include "engine.h"

/* Factors some columns of p's b, from which all the earlier ones have been eliminated. The part
 * that starts at the matrix's corner sets info, and a later one changes it only from 0. */
tb_outcome tb_factor_cholesky(tb_engine *engine, const tb_problem *p, tb_range columns);
tb_outcome tb_factor_lu(tb_engine *engine, const tb_problem *p, tb_range columns);
/* The problem that the second runs. */
tb_problem tb_lu_of_columns(const tb_problem *p, tb_range columns);

/* Gives some later columns the swaps of factored ones, and solves for their rows of U. */
tb_outcome tb_solve_for_u(tb_engine *engine, const tb_problem *p, tb_range factored,
                          tb_range later);
/* Gives some factored columns the swaps of all the later ones. */
tb_problem tb_later_swaps(const tb_problem *p, tb_range factored);

/* The update that then eliminates the factored columns from the later ones. */
tb_problem tb_cholesky_update(const tb_problem *p, tb_range factored, tb_range later);
tb_problem tb_lu_update(const tb_problem *p, tb_range factored, tb_range later);

/* Turn a system into its factorisation, or into the solve with its factors. */
TB_INLINE void tb_make_factoring(tb_problem *p) {
    p->operation = p->operation == TB_LU_SYSTEM ? TB_LU : TB_CHOLESKY;
    p->b = p->a;
    p->b.unit = p->b.conjugate = false;
    p->a = (tb_matrix){0};
}

TB_INLINE void tb_make_solving(tb_problem *p) {
    p->operation = p->operation == TB_LU_SYSTEM ? TB_LU_SOLVE : TB_CHOLESKY_SOLVE;
    p->a.hermitian = false;
}

TB_INLINE tb_problem tb_factoring_of(const tb_problem *system) {
    tb_problem p = *system;
    tb_make_factoring(&p);
    return p;
}

TB_INLINE tb_problem tb_solving_of(const tb_problem *system) {
    tb_problem p = *system;
    tb_make_solving(&p);
    return p;
}

/* A system's output is the columns of a, and then those of b. */
tb_outcome tb_resume_system(tb_engine *engine, const tb_problem *p, int64_t done);

#endif
