/* A model of how long a call takes on one side, CPU or GPU, fitted to a few timed problems. */
#ifndef TB_COST_H
#define TB_COST_H

#include "tb_module.h"

/* A call's time is a sum of these amounts, each at its own rate. Rows cost by themselves, since
 * threads and kernels take turns down the triangle. So do a factorisation's pivots, and the
 * elements among which LU seeks them. */
enum {
    TB_CALLS,
    TB_ROWS,
    TB_INVERTED_ROWS,
    TB_BYTES_OF_B,
    TB_BYTES_OF_A,
    TB_FLOPS,
    TB_SOLVING_TERMS,
    TB_CHOLESKY_PIVOTS = TB_SOLVING_TERMS,
    TB_LU_PIVOTS,
    TB_LU_CANDIDATES,
    TB_TERMS
};

/* How many of the first terms a problem's time depends on: TB_SOLVING_TERMS or TB_TERMS. */
int tb_terms_of(const tb_problem *p);

typedef struct {
    double seconds_for[TB_TERMS];
    bool is_gpu;
} tb_rates;

double tb_predict_seconds(const tb_rates *rates, const tb_problem *p);

enum { TB_PROBE_BYTES = 64 << 20 };

typedef struct {
    const tb_module *cpu, *gpu; /* gpu is NULL for the cpu's side */
    triblas_type type;
    int threads;
    char *zeros; /* TB_PROBE_BYTES of them */
} tb_side_to_time;

/* These set the rates of the first TB_SOLVING_TERMS, and then of the others. */
void tb_measure_solving(const tb_side_to_time *side, tb_rates *rates, tb_report *report);
void tb_measure_factoring(const tb_side_to_time *side, tb_rates *rates, tb_report *report);

#endif
