#include "cost.h"

#include "offload.h"
#include "operation.h"
#include "tb_clock.h"

#include <math.h>

static const double LONG_PROBE_SECONDS = 0.005;

static bool factors(const tb_problem *p) {
    return p->operation == TB_CHOLESKY || p->operation == TB_LU || tb_is_system(p);
}

int tb_terms_of(const tb_problem *p) {
    return factors(p) ? TB_TERMS : TB_SOLVING_TERMS;
}

static double bytes_of(const tb_problem *p, const tb_matrix *m) {
    double whole = (double)(m->rows * p->batch * tb_element_size(p->type)) * (double)m->cols;
    return m->region == TB_LOWER ? whole / 2 : whole;
}

/* How many times it goes down a triangle, other than to factor it. */
static double solves_in(const tb_problem *p) {
    int solves = tb_definition_of(p)->solves;
    return solves || factors(p) ? solves : p->operation == TB_LU_INVERT ? 2 : 1;
}

/* An estimate makes several solves with one column, for which a GPU gets the factors only once. */
static double amount_of_estimate(const tb_rates *rates, const tb_problem *p, int term) {
    tb_matrix both_triangles = tb_whole(p->a);
    switch (term) {
    case TB_CALLS:
        return TB_TYPICAL_SOLVES;
    case TB_ROWS:
        return 2.0 * TB_TYPICAL_SOLVES * (double)p->b.rows;
    case TB_BYTES_OF_A:
        return rates->is_gpu ? bytes_of(p, &p->a)
                             : TB_TYPICAL_SOLVES * bytes_of(p, &both_triangles);
    default:
        return 0;
    }
}

/* The items of a batch take their rows and pivots side by side. */
static double amount(const tb_problem *p, int term) {
    bool inverts = !factors(p) && (p->b.region == TB_LOWER || p->operation == TB_LU_INVERT);
    double rows = (double)p->b.rows;
    double pivots = (double)p->pivots.count;
    switch (term) {
    case TB_ROWS:
        return rows * solves_in(p);
    case TB_INVERTED_ROWS:
        return inverts ? rows : 0;
    case TB_BYTES_OF_B:
        return bytes_of(p, &p->b) + (tb_is_system(p) ? bytes_of(p, &p->a) : 0);
    case TB_BYTES_OF_A:
        return factors(p)
                   ? 0
                   : rows * rows / 2 * (double)(p->batch * tb_element_size(p->type)) * solves_in(p);
    case TB_FLOPS:
        return tb_flops(p);
    case TB_CHOLESKY_PIVOTS:
        return pivots > 0 ? 0 : rows;
    case TB_LU_PIVOTS:
        return pivots;
    case TB_LU_CANDIDATES:
        return pivots * (rows - pivots / 2) * (double)p->batch;
    default:
        return 1;
    }
}

double tb_predict_seconds(const tb_rates *rates, const tb_problem *p) {
    double seconds = 0;
    bool is_estimate = p->operation == TB_CONDITION;
    for (int term = 0; term < tb_terms_of(p); term++)
        seconds += rates->seconds_for[term] *
                   (is_estimate ? amount_of_estimate(rates, p, term) : amount(p, term));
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

/* With a b of zeros, and its info and pivots at the far end of the memory. */
static tb_problem factoring_probe(const tb_side_to_time *side, tb_operation operation, int64_t rows,
                                  int64_t cols) {
    int64_t last_word = TB_PROBE_BYTES / sizeof(int64_t) - 1;
    tb_problem p = {.operation = operation,
                    .type = side->type,
                    .threads = side->threads,
                    .alpha.re = 1,
                    .b = tb_dense(side->zeros, 0, rows, cols),
                    .info = {side->zeros, last_word},
                    .batch = 1};
    if (operation == TB_LU) {
        p.pivots = (tb_pivots){cols, side->zeros, last_word - cols, .step = 1, .is_64_bit = true};
    } else {
        p.b.region = TB_LOWER;
        p.b.hermitian = true;
    }
    return p;
}

static void set_diagonal(const tb_problem *p, double value) {
    for (int64_t i = 0; i < p->b.cols; i++)
        tb_write_scalar(p->type, tb_address(&p->b, tb_element_size(p->type), i, i),
                        triblas_value(value, 0));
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

/* Solves predict(probes[i]) = seconds[i] for the rates from first to end, by projected
 * Gauss–Seidel. That converges since term i weighs most in probe i. The projection keeps noise from
 * making a rate negative. */
static void fit_by_gauss_seidel(tb_rates *rates, int first, int end, const tb_problem probes[],
                                const double seconds[]) {
    enum { SWEEPS = 30 };
    const double least_share = 1.0 / 16;
    for (int term = first; term < end; term++)
        rates->seconds_for[term] = 0;
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int term = end - 1; term >= first; term--) {
            rates->seconds_for[term] = 0;
            double unexplained = seconds[term] - tb_predict_seconds(rates, &probes[term]);
            rates->seconds_for[term] =
                fmax(unexplained, least_share * seconds[term]) / amount(&probes[term], term);
        }
}

void tb_measure_solving(const tb_side_to_time *side, tb_rates *rates, tb_report *report) {
    rates->is_gpu = side->gpu;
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
    fit_by_gauss_seidel(rates, 0, TB_SOLVING_TERMS, probes, seconds);
}

/* The identity is its own factor, so it can be factored again and again. */
void tb_measure_factoring(const tb_side_to_time *side, tb_rates *rates, tb_report *report) {
    tb_problem probes[TB_TERMS] = {[TB_CHOLESKY_PIVOTS] =
                                       factoring_probe(side, TB_CHOLESKY, 384, 384),
                                   [TB_LU_PIVOTS] = factoring_probe(side, TB_LU, 256, 256),
                                   [TB_LU_CANDIDATES] = factoring_probe(side, TB_LU, 4096, 64)};
    double seconds[TB_TERMS] = {0};
    for (int term = TB_SOLVING_TERMS; term < TB_TERMS; term++) {
        set_diagonal(&probes[term], 1);
        seconds[term] = time_probe(side, &probes[term], report);
        set_diagonal(&probes[term], 0);
    }
    fit_by_gauss_seidel(rates, TB_SOLVING_TERMS, TB_TERMS, probes, seconds);
}
