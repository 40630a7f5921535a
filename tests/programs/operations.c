/* Runs an update, with every combination of its operands' flags, through a module's own interface.
 * No exported routine reaches them all. usage: operations CPU_MODULE [GPU_MODULE] */
#include "problem.h"
#include "process/pool.h"
#include "routing/offload.h"

#include <complex.h>
#include <dlfcn.h>

enum { SIDE = 40, ORDER = 37, DEPTH = 11, SQUARE = SIDE * SIDE };
enum {
    A_CONJUGATED = 1,
    C_CONJUGATED = 2,
    B_LOWER = 4,
    B_BY_ROWS = 8,
    C_NEGATED = 16,
    B_HERMITIAN = 32,
    B_TALL = 64,
    COMBINATIONS = 128
};

static const tb_module *open_module(const char *path) {
    static const tb_config config = {.device = -1, .parallel_for = tb_parallel_for};
    const tb_module *module = dlsym(dlopen(path, RTLD_NOW), "triblas_module");
    REQUIRE(module);
    tb_report report = {0};
    module->open(&config, &(tb_device){0}, &report);
    REQUIRE(!report.status);
    return module;
}

static double complex element(const tb_matrix *m, int64_t i, int64_t j) {
    double complex x = *(const double complex *)tb_address(m, sizeof x, i, j);
    return (m->conjugate ? conj(x) : x) * (m->negated ? -1 : 1);
}

/* Small integers, so that every sum is exact. */
static void check_update(const tb_module *cpu, const tb_module *gpu, int flags) {
    static double complex memory[4 * SQUARE];
    for (int i = 0; i < 4 * SQUARE; i++)
        memory[i] = known_x(i % (3 * SQUARE), 1) + known_x(i % (3 * SQUARE) / 3, 2) * I;
    tb_matrix b = tb_block(tb_dense(memory, 0, SIDE, SIDE), 0, 0, ORDER, ORDER);
    tb_problem p = {.operation = TB_UPDATE,
                    .type = TRIBLAS_COMPLEX_DOUBLE,
                    .a = tb_block(tb_dense(memory, SQUARE, SIDE, SIDE), 0, 0, ORDER, DEPTH),
                    .b = flags & B_BY_ROWS ? tb_transposed(b) : b,
                    .c = tb_block(tb_dense(memory, 2 * SQUARE, SIDE, SIDE), 0, 0, DEPTH, ORDER),
                    .batch = 1};
    p.a.conjugate = flags & A_CONJUGATED;
    p.c.conjugate = flags & C_CONJUGATED;
    p.b.region = flags & B_LOWER ? TB_LOWER : TB_WHOLE;
    p.c.negated = flags & C_NEGATED;
    p.b.hermitian = (flags & B_LOWER) && (flags & B_HERMITIAN);
    p.b.cols = p.c.cols = flags & B_TALL ? ORDER / 2 : ORDER;
    p.alpha.re = flags & B_LOWER ? 1 : -2;
    tb_matrix before = p.b;
    before.offset += 3 * SQUARE;
    tb_report report = {0};
    if (gpu)
        tb_offload(gpu, cpu, &p, &report);
    else
        cpu->run(NULL, &p, &report);
    REQUIRE(!report.status);
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) {
            bool is_inside = i < ORDER && j < p.b.cols && (j <= i || !(flags & B_LOWER));
            double complex expected = element(&before, i, j) * (is_inside ? p.alpha.re : 1);
            for (int k = 0; is_inside && k < DEPTH; k++)
                expected -= element(&p.a, i, k) * element(&p.c, k, j);
            bool is_real = is_inside && i == j && p.b.hermitian;
            REQUIRE(element(&p.b, i, j) == (is_real ? creal(expected) : expected));
        }
}

int main(int argc, char **argv) {
    REQUIRE(argc >= 2);
    const tb_module *cpu = open_module(argv[1]);
    const tb_module *gpu = argc > 2 ? open_module(argv[2]) : NULL;
    for (int flags = 0; flags < COMBINATIONS; flags++)
        check_update(cpu, gpu, flags);
    return puts("right") < 0;
}
