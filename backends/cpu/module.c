/* The cpu module: picks the instruction set and the plan for a problem. */
#include "copy.h"
#include "factorisation.h"
#include "look_ahead.h"
#include "parallel.h"

#include <stdlib.h>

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

/* The widest vectors first. A few columns go faster in vectors that they fill. */
static const cpu_kernels *const *widths[3] = {baseline, baseline, baseline};
static const tb_config *settings;

/* With no more elements in b, a call is not even considered for threads. */
enum { ONE_THREAD_ELEMENTS = 512 };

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
        memcpy(widths, (const void *[]){avx2, avx2_half, avx2_half}, sizeof widths);
        name = "avx2";
    }
#endif
    settings = config;
    *device = (tb_device){
        .count = 1, .is_cpu = true, .is_untuned = widths[0] == baseline, .has_double = true};
    snprintf(device->name, sizeof device->name, "%s kernels", name);
}

/* The larger the triangle, the more reading it weighs against the arithmetic. */
TB_INLINE int64_t most_narrow_columns(int64_t order) {
    return order <= 24 ? 1 : order <= 64 ? 2 : order <= 256 ? 4 : order <= 1024 ? 8 : 16;
}

/* A batch that fills most lanes, while a stack of its items fits the stack's scratch. LU's swaps
 * cost as much as for all the rows that each lane might have picked. */
TB_INLINE bool goes_across_items(const tb_problem *p, int lanes) {
    int64_t order = p->b.rows;
    int64_t most = p->operation == TB_CHOLESKY ? 32 : p->operation == TB_LU ? 20 : 0;
    return order >= CPU_TINY && order <= most && p->b.cols == order && 2 * p->batch > lanes &&
           ((order + 1) * order * tb_element_size(p->type) + 64) * lanes <= CPU_STACK_BYTES;
}

/* Substitution in registers does no more arithmetic than a product with the inverse, and needs no
 * inversion, guard or refinement. It measures faster at every shape, so it is the default. */
TB_INLINE cpu_plan plan_for(const tb_problem *p) {
    int64_t order = p->b.rows;
    cpu_plan plan = {widths[0][p->type], false, false, false};
    if (p->batch > 1 && goes_across_items(p, plan.kernels->lanes))
        return (cpu_plan){plan.kernels, .is_across_items = true};
    if (tb_definition_of(p)->solves) {
        plan.by_inverse = p->method == TB_INVERSE;
        plan.is_narrow = p->b.cols <= most_narrow_columns(order) && !cpu_is_tiny_factored(p);
    }
    if (plan.is_narrow || p->operation == TB_UPDATE || p->operation == TB_RANK2 || order > CPU_LEAF)
        return plan;
    /* Contiguous columns are transposed in squares, which the order has to fill too. */
    int64_t filled = p->operation == TB_LU ? order : p->b.cols;
    if (p->b.col_stride != 1)
        filled = tb_min(filled, tb_is_complex(p->type) ? 2 * order : order);
    for (int i = 1; i < 3 && 2 * filled <= plan.kernels->lanes; i++)
        plan.kernels = widths[i][p->type];
    return plan;
}

__attribute__((noinline)) static void clear(const tb_problem *p) {
    for (int64_t t = 0; t < p->batch; t++) {
        tb_matrix b = tb_host_item(p->b, p->first_item + t);
        tb_clear(&b, tb_element_size(p->type));
    }
}

static void run(tb_context *context, const tb_problem *p, tb_report *report);

/* The two halves want different plans, and a small system cannot afford an engine. */
__attribute__((noinline)) static void run_system(const tb_problem *p, tb_report *report) {
    tb_problem step = *p;
    tb_make_factoring(&step);
    run(NULL, &step, report);
    step = *p;
    tb_make_solving(&step);
    if (*tb_info_of(p) == 0)
        run(NULL, &step, report);
}

/* It runs each step of an estimate as a call of its own, with its own plan. */
typedef struct {
    tb_engine engine;
    tb_report *report;
} caller;

static bool is_step(const tb_engine *engine, const tb_problem *p) {
    (void)engine;
    return p->operation != TB_CONDITION;
}

static tb_outcome run_step(tb_engine *engine, const tb_problem *p) {
    run(NULL, p, ((caller *)engine)->report);
    return TB_DONE;
}

static void run(tb_context *context, const tb_problem *p, tb_report *report) {
    (void)context;
    if (tb_is_system(p)) {
        run_system(p, report);
        return;
    }
    if (p->operation == TB_CONDITION) {
        tb_run_on(&(caller){{is_step, run_step, .granule = CPU_GRANULE}, report}.engine, p);
        return;
    }
    if (tb_only_clears(p)) {
        clear(p);
        return;
    }
    cpu_plan plan = plan_for(p);
    if (tb_definition_of(p)->solves)
        report->method = plan.by_inverse ? TB_INVERSE : TB_SUBSTITUTION;
    bool is_plain = p->batch == 1 && !p->first_item && !p->a.items && !p->b.items && !p->c.items &&
                    !p->pivots.items;
    if (cpu_goes_by_panels(p))
        cpu_factor_by_panels(settings, plan, p);
    else if (!is_plain || (p->threads > 1 && p->b.rows * p->b.cols > ONE_THREAD_ELEMENTS))
        cpu_run_parallel(settings, plan, p);
    else if (cpu_small_kernel(plan, p))
        cpu_run_on_stack(cpu_small_kernel(plan, p), p, cpu_stack_bytes(plan, p));
    else
        cpu_run_serial(plan, p);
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
