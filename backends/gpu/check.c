#include "check.h"

#include "plan.h"

#include <complex.h>
#include <stdlib.h>

/* a, b and c each lie in a square that holds two of the largest blocks and a ragged one, and keeps
 * chunks aligned. An update's depth passes through its whole ring. */
enum { SIDE = 132, SQUARE = SIDE * SIDE, UPDATE_DEPTH = 43, HUGE_UPDATE_DEPTH = 84 };

/* b = a, under the name of an operation that no kernel does by itself. */
static const tb_operation COPY = TB_INVERT_BLOCK;

/* Small multiples of a power of two, so that the sums are exact even in single precision. */
static double complex known_a(const tb_problem *p, int64_t i, int64_t k) {
    double im = tb_is_complex(p->type) ? (double)((i + k * 2) % 3 - 1) : 0;
    return i == k ? 2 : ((double)((i * 7 + k * 3) % 5 - 2) + im * I) / 256;
}

static double complex known_x(const tb_problem *p, int64_t i, int64_t j) {
    double im = tb_is_complex(p->type) ? (double)((i * 2 + j) % 5 - 2) : 0;
    return (double)((i + 5 * j) % 7 - 3) + im * I;
}

static double complex known_product(const tb_problem *p, int64_t i, int64_t j) {
    if (tb_is_rank2(p))
        return i < j ? 0
                     : known_a(p, i, 0) * known_x(p, j, 0) + known_x(p, i, 0) * known_a(p, j, 0);
    double complex sum = 0;
    for (int64_t k = 0; k < (p->operation == TB_UPDATE ? p->a.cols : i + 1); k++)
        sum += known_a(p, i, k) * known_x(p, k, j);
    return sum;
}

static double complex known_b(const tb_problem *p, int64_t i, int64_t j) {
    return p->operation == TB_SOLVE ? known_product(p, i, j) : known_x(p, i, j);
}

static double complex known_answer(const tb_problem *p, int64_t i, int64_t j) {
    if (p->operation == TB_SOLVE)
        return known_x(p, i, j);
    if (p->operation == COPY)
        return known_a(p, i, j);
    double complex kept = p->operation == TB_MULTIPLY ? 0 : known_x(p, i, j);
    return tb_is_rank2(p) ? kept + known_product(p, i, j) : kept - known_product(p, i, j);
}

typedef double complex formula(const tb_problem *p, int64_t i, int64_t j);

static void fill(const tb_problem *p, const tb_matrix *m, formula *element) {
    for (int64_t j = 0; j < m->cols; j++)
        for (int64_t i = 0; i < m->rows; i++) {
            double complex value = element(p, i, j);
            tb_write_scalar(p->type, tb_address(m, tb_element_size(p->type), i, j),
                            triblas_value(creal(value), cimag(value)));
        }
}

static bool holds_known_answer(const tb_problem *p) {
    for (int64_t j = 0; j < p->b.cols; j++)
        for (int64_t i = 0; i < p->b.rows; i++) {
            triblas_scalar found =
                tb_read_scalar(p->type, tb_address(&p->b, tb_element_size(p->type), i, j));
            double error = cabs(found.re + found.im * I - known_answer(p, i, j));
            if (!(error < (tb_is_double(p->type) ? 1e-13 : 1e-4)))
                return false;
        }
    return true;
}

/* The sizes that reach all of a kernel's threads. A solve's answer checks its inversion too. */
static tb_problem problem_for(const tb_context *context, triblas_type type, gpu_kernel kernel) {
    gpu_geometry g = gpu_geometry_of(&context->limits, type, kernel);
    tb_problem p = {.operation = TB_SOLVE, .type = type, .alpha.re = 1, .batch = 1};
    switch (kernel) {
    case GPU_substitute_8:
    case GPU_substitute_16:
    case GPU_substitute_32:
        p.b.rows = p.a.cols = g.rows;
        p.b.cols = g.wanted_threads + 3;
        break;
    case GPU_solve_8:
    case GPU_solve_16:
    case GPU_solve_32:
    case GPU_solve_64:
    case GPU_multiply:
        p.operation = kernel == GPU_multiply ? TB_MULTIPLY : TB_SOLVE;
        p.b.rows = p.a.cols = 2 * g.rows + 3;
        p.b.cols = g.cols;
        break;
    case GPU_sweep:
        p.b.rows = p.a.cols = 2 * g.cols + 3;
        p.b.cols = g.rows;
        break;
    case GPU_update_small:
    case GPU_update_large:
    case GPU_update_huge:
        p.operation = TB_UPDATE;
        p.b.rows = g.rows;
        p.b.cols = p.c.cols = g.cols;
        p.a.cols = p.c.rows = kernel == GPU_update_huge ? HUGE_UPDATE_DEPTH : UPDATE_DEPTH;
        break;
    case GPU_rank2:
        p.operation = TB_SYMMETRIC;
        p.b.rows = p.b.cols = p.c.rows = SIDE / 4;
        p.a.cols = p.c.cols = 1;
        break;
    case GPU_copy:
        p.operation = COPY;
        p.b.rows = p.b.cols = p.a.cols = SIDE / 4;
        break;
    default:
        p.batch = 0;
    }
    p.a.rows = p.b.rows;
    return p;
}

static tb_problem placed(tb_problem p, const void *base, int64_t offset, bool by_rows) {
    tb_matrix *operands[] = {&p.a, &p.b, &p.c};
    for (int64_t i = 0; i < 3; i++) {
        tb_matrix square = tb_dense(base, offset + i * SQUARE, SIDE, SIDE);
        *operands[i] = tb_block(by_rows ? tb_transposed(square) : square, 0, 0, operands[i]->rows,
                                operands[i]->cols);
    }
    return p;
}

static void run_known_problem(tb_context own, const tb_problem *p, void *host, bool by_rows,
                              tb_report *report) {
    int64_t size = tb_element_size(p->type);
    int64_t bytes = 3L * SQUARE * size;
    int64_t start = gpu_take(&own.workspace, bytes);
    tb_problem here = placed(*p, host, 0, by_rows);
    tb_problem there = placed(*p, own.reserve, start / size, by_rows);
    fill(&here, &here.a, known_a);
    fill(&here, &here.b, known_b);
    fill(&here, &here.c, known_x);
    gpu_upload(own.queue, own.reserve, start, host, bytes, report);
    if (p->operation == COPY)
        gpu_copy(&own, &there, TB_WHOLE, report);
    else
        gpu_run(&own, &there, report);
    gpu_download(own.queue, host, own.reserve, start, bytes, report);
    gpu_finish(own.queue, report);
    if (!report->status && !holds_known_answer(&here))
        tb_fail(report, TRIBLAS_DEVICE_ERROR, "%s got a known problem wrong in kernel %s",
                own.limits.summary.name, gpu_kernel_names[own.under_check]);
}

/* In a context of its own, to stay clear of whatever the caller has queued. */
void gpu_check_kernel(tb_context *context, triblas_type type, gpu_kernel kernel,
                      tb_report *report) {
    if (context->is_checked[type][kernel] || context->is_for_check || report->status)
        return;
    tb_problem p = problem_for(context, type, kernel);
    context->is_checked[type][kernel] = p.batch == 0;
    if (p.batch == 0)
        return;
    void *host = calloc(3L * SQUARE, (size_t)tb_element_size(type));
    if (!host) {
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "no host memory for the self-check");
        return;
    }
    tb_method callers_method = report->method;
    tb_context own = {.device = context->device,
                      .limits = context->limits,
                      .is_for_check = true,
                      .under_check = kernel};
    own.queue = gpu_new_queue(own.device, report);
    gpu_equip(&own, 0, report);
    for (int by_rows = 0; by_rows <= !tb_is_rank2(&p) && !report->status; by_rows++)
        run_known_problem(own, &p, host, by_rows, report);
    context->is_checked[type][kernel] = !report->status;
    report->method = callers_method;
    gpu_close_queue(own.queue);
    gpu_free(own.device, own.reserve);
    free(host);
}
