#include "cost.h"

#include "offload.h"
#include "operation.h"
#include "tb_clock.h"

#include <math.h>

static const double LONG_PROBE_SECONDS = 0.005;

static double amount(const tb_problem *p, int term) {
    bool inverts = p->b.region == TB_LOWER;
    double solves = (double)tb_max(tb_definition_of(p)->solves, 1);
    double column = (double)(p->b.rows * p->batch * tb_element_size(p->type));
    double triangle = column * (double)p->b.rows / 2;
    switch (term) {
    case TB_ROWS:
        return (double)p->b.rows * solves;
    case TB_INVERTED_ROWS:
        return inverts ? (double)p->b.rows : 0;
    case TB_BYTES_OF_B:
        return inverts ? triangle : column * (double)p->b.cols;
    case TB_BYTES_OF_A:
        return triangle * solves;
    case TB_FLOPS:
        return tb_flops(p);
    default:
        return 1;
    }
}

double tb_predict_seconds(const tb_rates *rates, const tb_problem *p) {
    double seconds = 0;
    for (int term = 0; term < TB_TERMS; term++)
        seconds += rates->seconds_for[term] * amount(p, term);
    return seconds;
}

/* With a unit triangle of zeros. */
static tb_problem solve_probe(const tb_side_to_time *side, int64_t order, int64_t columns) {
    return (tb_problem){.operation = TB_SOLVE,
                        .type = side->type,
                        .threads = side->threads,
                        .alpha.re = 1,
                        .a = tb_lower(tb_dense(side->zeros, 0, order, order), true),
                        .b = tb_dense(side->zeros, order * order, order, columns),
                        .batch = 1};
}

static tb_problem inversion_probe(const tb_side_to_time *side, int64_t order) {
    tb_problem p = solve_probe(side, order, order);
    p.operation = TB_INVERT;
    p.b = p.a;
    p.a = (tb_matrix){0};
    return p;
}

/* The first run builds kernels and allocates. */
static double time_probe(const tb_side_to_time *side, const tb_problem *p, tb_report *report) {
    double best = 1e9;
    for (int run = 0; run < (best < LONG_PROBE_SECONDS ? 4 : 2) && !report->status; run++) {
        double start = tb_seconds();
        if (side->gpu)
            tb_offload(side->gpu, side->cpu, p, report);
        else
            side->cpu->run(NULL, p, report);
        best = fmin(best, tb_seconds() - start);
    }
    return best;
}

/* Solves predict(probes[i]) = seconds[i] for the rates, by projected Gauss–Seidel. That converges
 * since term i weighs most in probe i. The projection keeps noise from making a rate negative. */
static tb_rates fit_by_gauss_seidel(const tb_problem probes[], const double seconds[]) {
    enum { SWEEPS = 30 };
    const double least_share = 1.0 / 16;
    tb_rates rates = {0};
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int term = TB_TERMS - 1; term >= 0; term--) {
            rates.seconds_for[term] = 0;
            double unexplained = seconds[term] - tb_predict_seconds(&rates, &probes[term]);
            rates.seconds_for[term] =
                fmax(unexplained, least_share * seconds[term]) / amount(&probes[term], term);
        }
    return rates;
}

tb_rates tb_measure_rates(const tb_side_to_time *side, tb_report *report) {
    int64_t elements = TB_PROBE_BYTES / tb_element_size(side->type);
    int64_t longest = (int64_t)sqrt((double)elements) - 8;
    tb_problem probes[TB_TERMS] = {[TB_CALLS] = solve_probe(side, 128, 128),
                                   [TB_ROWS] = solve_probe(side, 512, 32),
                                   [TB_INVERTED_ROWS] = inversion_probe(side, 384),
                                   [TB_BYTES_OF_B] = solve_probe(side, 32, elements / 64),
                                   [TB_BYTES_OF_A] = solve_probe(side, longest / 128 * 128, 8)};
    double seconds[TB_TERMS] = {0};
    for (int term = 0; term < TB_FLOPS; term++)
        seconds[term] = time_probe(side, &probes[term], report);
    /* Only as large as it takes to see the arithmetic, so that a slow device costs little. */
    for (int64_t n = 512; 2 * n * n <= elements && seconds[TB_FLOPS] < LONG_PROBE_SECONDS; n *= 2) {
        probes[TB_FLOPS] = solve_probe(side, n, n);
        seconds[TB_FLOPS] = time_probe(side, &probes[TB_FLOPS], report);
    }
    return fit_by_gauss_seidel(probes, seconds);
}
