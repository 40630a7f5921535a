/* The cpu module: picks the instruction set and the plan for a problem. */
#include "copy.h"
#include "factored.h"
#include "parallel.h"

#include <stdlib.h>
#include <unistd.h>

#define TABLES(isa)                                                                                \
    extern const cpu_kernels cpu_##isa##_s, cpu_##isa##_d, cpu_##isa##_c, cpu_##isa##_z;           \
    static const cpu_kernels *const isa[] = {&cpu_##isa##_s, &cpu_##isa##_d, &cpu_##isa##_c,       \
                                             &cpu_##isa##_z}

TABLES(baseline);
#ifdef __x86_64__
TABLES(avx2_half);
TABLES(avx2);
TABLES(avx512);
#endif

/* The widest vectors first. A few columns go faster in vectors that they fill. The last may have
 * only the kernels that substitute. */
static const cpu_kernels *const *widths[3] = {baseline, baseline, baseline};
static const tb_config *settings;
int64_t cpu_cache_bytes;

/* With no more elements in b, a call is not even considered for threads. */
enum { ONE_THREAD_ELEMENTS = 512 };

/* A larger L2 is shared among cores. */
static int64_t cache_bytes(void) {
#ifdef _SC_LEVEL2_CACHE_SIZE
    int64_t reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
    if (reported > 0)
        return tb_min(tb_max(reported, 256 << 10), 2 << 20);
#endif
    return 1 << 20;
}

static void open_cpu(const tb_config *config, tb_device *device, tb_report *report) {
    (void)report;
    const char *name = "baseline";
#ifdef __x86_64__
    tb_isa most = config->isa ? config->isa : TB_AVX512;
    if (most >= TB_AVX512 && __builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
        memcpy(widths, (const void *[]){avx512, avx2, avx2_half}, sizeof widths);
        name = "avx512";
    } else if (most >= TB_AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        memcpy(widths, (const void *[]){avx2, avx2, avx2_half}, sizeof widths);
        name = "avx2";
    }
#endif
    settings = config;
    cpu_cache_bytes = cache_bytes();
    *device = (tb_device){
        .count = 1, .is_cpu = true, .is_untuned = widths[0] == baseline, .has_double = true};
    snprintf(device->name, sizeof device->name, "%s kernels", name);
}

/* The larger the triangle, the more reading it weighs against the arithmetic. */
TB_INLINE int64_t most_narrow_columns(int64_t order, bool is_complex) {
    if (order <= (is_complex ? 128 : 112))
        return order <= 64 || is_complex ? 1 : 2;
    return order <= 256 ? 3 : order <= 512 ? 9 : 16;
}

/* A batch that fills most lanes. LU's swaps cost as much as for all the rows that the lanes pick.
 */
TB_INLINE bool goes_across_items(const tb_problem *p, int lanes) {
    int64_t order = p->b.rows;
    int64_t most = p->operation == TB_CHOLESKY ? CPU_LANE_ORDER
                   : p->operation == TB_LU     ? (lanes >= 16 ? 28 : 20)
                                               : 0;
    return order >= 2 && order <= most && p->b.cols == order && 2 * p->batch > lanes;
}

/* Substitution in registers does no more arithmetic than a product with the inverse, and needs no
 * inversion, guard or refinement. It measures faster at every shape, so it is the default. */
TB_INLINE cpu_plan plan_for(const tb_problem *p) {
    int64_t order = p->b.rows;
    cpu_plan plan = {widths[0][p->type], .is_for_lu = p->operation == TB_LU};
    if (p->batch > 1 && goes_across_items(p, plan.kernels->lanes))
        return (cpu_plan){plan.kernels, .is_across_items = true};
    if (tb_definition_of(p)->solves) {
        plan.by_inverse = p->method == TB_INVERSE;
        plan.is_narrow = p->b.cols <= most_narrow_columns(order, tb_is_complex(p->type));
        plan.is_by_columns = p->operation != TB_SOLVE && cpu_goes_by_columns(p);
    }
    if (plan.is_narrow || plan.is_by_columns || p->operation == TB_UPDATE ||
        p->operation == TB_RANK2 || order > CPU_LEAF)
        return plan;
    /* Contiguous columns are transposed in squares, which the order has to fill too. */
    int64_t filled = p->operation == TB_LU ? tb_max(order, p->b.cols) : p->b.cols;
    if (p->b.col_stride != 1)
        filled = tb_min(filled, tb_is_complex(p->type) ? 2 * order : order);
    bool substitutes = tb_definition_of(p)->solves && !tb_is_system(p) && !plan.by_inverse;
    for (int i = 1; i < (substitutes ? 3 : 2) && 2 * filled <= plan.kernels->lanes; i++)
        plan.kernels = widths[i][p->type];
    return plan;
}

__attribute__((noinline)) static void clear(const tb_problem *p) {
    for (int64_t t = 0; t < p->batch; t++) {
        tb_matrix b = tb_host_item(p->b, p->first_item + t);
        tb_clear(&b, tb_element_size(p->type));
    }
}

TB_INLINE bool is_plain(const tb_problem *p) {
    return p->batch == 1 && !p->first_item && !p->a.items && !p->b.items && !p->c.items &&
           !p->pivots.items;
}

static void run(tb_context *context, const tb_problem *p, tb_report *report);

/* It runs each step of an estimate or a system as a call of its own, with its own plan. */
typedef struct {
    tb_engine engine;
    const tb_problem *whole;
    tb_report *report;
} caller;

static bool is_step(const tb_engine *engine, const tb_problem *p) {
    return p != ((const caller *)engine)->whole;
}

enum { LEAST_SKIPPED = 16 };

/* An estimate solves for columns of the identity. Their first zeros stay zeros in the first solve.
 */
__attribute__((noinline)) static bool skips_zeros(const tb_problem *p, tb_report *report) {
    int64_t size = tb_element_size(p->type);
    int64_t zeros = 0;
    while (zeros + 1 < p->b.rows &&
           tb_equals(tb_read_scalar(p->type, tb_address(&p->b, size, zeros, 0)), 0))
        zeros++;
    if (zeros < LEAST_SKIPPED)
        return false;
    tb_problem solves[2];
    tb_two_solves(p, solves);
    tb_problem rest = tb_diagonal_part(&solves[0], zeros, p->b.rows - zeros);
    run(NULL, &rest, report);
    if (p->operation != TB_SOLVE)
        run(NULL, &solves[1], report);
    return true;
}

static tb_outcome run_step(tb_engine *engine, const tb_problem *p) {
    const caller *c = (const caller *)engine;
    bool may_skip =
        c->whole->operation == TB_CONDITION && p->b.rows > LEAST_SKIPPED && p->b.cols == 1;
    if (!may_skip || !skips_zeros(p, c->report))
        run(NULL, p, c->report);
    return tb_outcome_on_host(p);
}

__attribute__((noinline)) static void run_in_steps(const tb_problem *p, tb_report *report) {
    tb_run_on(&(caller){{is_step, run_step, .granule = CPU_GRANULE}, p, report}.engine, p);
}

/* Whether one kernel takes it whole. */
TB_INLINE bool is_small_system(cpu_plan plan, const tb_problem *p) {
    return p->b.rows <= CPU_CACHED_ORDER && !plan.by_inverse && cpu_fits_stack(plan, p) &&
           (plan.is_by_columns ||
            (!plan.is_narrow && p->b.cols <= CPU_CACHED_ORDER && p->b.rows <= 8));
}

__attribute__((noinline)) static void plan_and_run(const tb_problem *p, tb_report *report) {
    if (tb_only_clears(p)) {
        clear(p);
        return;
    }
    cpu_plan plan = plan_for(p);
    if (tb_definition_of(p)->solves)
        report->method = plan.by_inverse ? TB_INVERSE : TB_SUBSTITUTION;
    cpu_kernel *small = cpu_small_kernel(plan, p);
    if (tb_is_system(p) && !is_small_system(plan, p))
        run_in_steps(p, report);
    else if (!is_plain(p) || (p->b.rows > CPU_LONE_ORDER && !small) ||
             (p->threads > 1 && p->b.rows * p->b.cols > ONE_THREAD_ELEMENTS))
        cpu_run_parallel(settings, plan, p);
    else if (small)
        cpu_run_on_stack(small, p, cpu_stack_bytes(plan, p));
    else
        cpu_run_serial(plan, p);
}

/* For a problem that needs no scratch, and takes about as long as a plan would. Or NULL. */
TB_INLINE cpu_kernel *quick_kernel(const tb_problem *p) {
    const cpu_kernels *k = widths[0][p->type];
    int64_t order = p->b.rows;
    bool is_complex = tb_is_complex(p->type);
    switch (p->operation) {
    case TB_SOLVE:
        return p->b.cols == 1 && tb_equals(p->alpha, 1) && p->method != TB_INVERSE
                   ? k->substitute_narrow
                   : NULL;
    case TB_RANK2:
        return order <= CPU_RANK2_GROUP / 2 && p->b.cols == order ? k->rank2 : NULL;
    case TB_CHOLESKY:
        return k->cholesky;
    case TB_LU:
        return cpu_is_scalar_lu(&p->b, is_complex) || cpu_is_thin_lu(&p->b) ? k->lu : NULL;
    case TB_LU_SYSTEM:
        return cpu_is_scalar_lu(&p->a, is_complex) && cpu_goes_by_columns(p) ? k->solve_system
                                                                             : NULL;
    case TB_CHOLESKY_SYSTEM:
        return cpu_goes_by_columns(p) ? k->solve_system : NULL;
    case TB_CHOLESKY_SOLVE:
    case TB_LU_SOLVE:
        return cpu_goes_by_columns(p) ? k->solve_factored_columns : NULL;
    default:
        return cpu_is_tiny_inverse(p) ? k->invert_tiny : NULL;
    }
}

static void run(tb_context *context, const tb_problem *p, tb_report *report) {
    (void)context;
    bool is_tiny = p->b.rows <= (p->operation == TB_LU ? ONE_THREAD_ELEMENTS : CPU_SCALAR_ORDER);
    cpu_kernel *kernel = is_tiny ? quick_kernel(p) : NULL;
    if (kernel && is_plain(p) && p->origin == 0) {
        report->method = tb_definition_of(p)->solves ? TB_SUBSTITUTION : report->method;
        kernel(p, (cpu_scratch){0});
    } else if (p->operation == TB_CONDITION) {
        run_in_steps(p, report);
    } else {
        plan_and_run(p, report);
    }
}

static tb_blocks *prepare(tb_context *context, const tb_problem *solve, const tb_supplied *supplied,
                          tb_report *report) {
    (void)context;
    int64_t size = tb_inner_block_size(supplied->size, CPU_BLOCK);
    int64_t count = tb_ceil_div(solve->position + solve->a.rows, size);
    int64_t bytes = count * size * size * tb_element_size(solve->type);
    cpu_blocks *blocks = malloc(sizeof *blocks + (size_t)(bytes + count));
    if (!blocks) {
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "no host memory for the inverted blocks");
        return NULL;
    }
    char *storage = (char *)(blocks + 1);
    *blocks = (cpu_blocks){{size}, storage, storage + bytes};
    _Alignas(CPU_SCRATCH_ALIGNMENT) char stack[size * CPU_ROW_BYTES];
    widths[0][solve->type]->invert_blocks(solve, supplied, blocks,
                                          (cpu_scratch){stack, (int64_t)sizeof stack});
    return &blocks->header;
}

static void release(tb_context *context, tb_blocks *blocks) {
    (void)context;
    free(blocks);
}

static bool is_finite(tb_context *context, const tb_problem *p, const tb_matrix *operand,
                      tb_report *report) {
    (void)context;
    (void)report;
    for (int64_t t = 0; t < p->batch; t++) {
        tb_matrix item = tb_host_item(*operand, p->first_item + t);
        if (!widths[0][p->type]->is_finite(&item))
            return false;
    }
    return true;
}

const tb_module triblas_module = {.version = TB_MODULE_VERSION,
                                  .open = open_cpu,
                                  .run = run,
                                  .prepare = prepare,
                                  .release = release,
                                  .is_finite = is_finite};
