/* A model of how long a call takes on one side, CPU or GPU, fitted to a few timed problems. */
#ifndef TB_COST_H
#define TB_COST_H

#include "tb_module.h"

/* A call's time is a sum of these amounts, each at its own rate. Rows cost by themselves, since
 * threads and kernels take turns down the triangle. */
enum { TB_CALLS, TB_ROWS, TB_INVERTED_ROWS, TB_BYTES_OF_B, TB_BYTES_OF_A, TB_FLOPS, TB_TERMS };

typedef struct {
    double seconds_for[TB_TERMS];
} tb_rates;

double tb_predict_seconds(const tb_rates *rates, const tb_problem *p);

enum { TB_PROBE_BYTES = 64 << 20 };

typedef struct {
    const tb_module *cpu, *gpu; /* gpu is NULL for the cpu's side */
    triblas_type type;
    int threads;
    char *zeros; /* TB_PROBE_BYTES of them */
} tb_side_to_time;

tb_rates tb_measure_rates(const tb_side_to_time *side, tb_report *report);

#endif
