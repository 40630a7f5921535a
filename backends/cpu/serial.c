#include "serial.h"

#include "blocked.h"
#include "copy.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

enum { DEFAULT_BLOCK = 32 };

typedef struct {
    tb_engine engine;
    cpu_plan plan;
    cpu_scratch scratch;
} serial_engine;

static pthread_key_t scratch_key;
static bool has_scratch_key;

static void make_scratch_key(void) {
    has_scratch_key = pthread_key_create(&scratch_key, free) == 0;
}

/* This thread's, kept until it ends. NULL if memory is short. */
static char *heap_scratch(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_scratch_key);
    if (!has_scratch_key)
        return NULL;
    char *memory = pthread_getspecific(scratch_key);
    if (memory)
        return memory;
    memory = aligned_alloc(4096, CPU_HEAP_BYTES);
    if (pthread_setspecific(scratch_key, memory) == 0)
        return memory;
    free(memory);
    return NULL;
}

static void invert_blocks(const cpu_kernels *kernels, const tb_problem *solve,
                          const tb_supplied *supplied, const cpu_blocks *blocks,
                          cpu_scratch scratch) {
    int64_t size = blocks->header.size;
    int64_t element_size = tb_element_size(solve->type);
    /* An inverse may overflow where the solve does not. The guard deals with that, unseen. */
    fenv_t callers;
    feholdexcept(&callers);
    for (int64_t row = 0, order; row < solve->a.rows; row += order) {
        int64_t position = solve->position + row;
        int64_t index = position / size - blocks->first;
        order = tb_min(size - position % size, solve->a.rows - row);
        tb_matrix t = tb_block(solve->a, row, row, order, order);
        tb_problem inversion = {.unit = solve->unit};
        inversion.b = tb_dense(blocks->inverses, index * size * size, size, size);
        inversion.b.rows = inversion.b.cols = order;
        int verdict = -1;
        if (supplied && supplied->inverses.base) {
            int64_t inner = position % supplied->size;
            tb_matrix x = tb_host_item(supplied->inverses, position / supplied->size);
            x = tb_block(x, inner, inner, order, order);
            tb_copy(&inversion.b, &x, element_size, tb_region_of_a(solve));
            verdict = kernels->judge(&t, &inversion.b, solve->unit, true);
        }
        if (verdict < 0) {
            tb_copy(&inversion.b, &t, element_size, tb_region_of_a(solve));
            kernels->invert(&inversion, scratch);
            verdict = kernels->judge(&t, &inversion.b, solve->unit, false);
        }
        blocks->verdicts[index] = (char)verdict;
    }
    fesetenv(&callers);
}

void cpu_invert_blocks(const cpu_kernels *kernels, const tb_problem *solve,
                       const tb_supplied *supplied, const cpu_blocks *blocks) {
    _Alignas(CPU_SCRATCH_ALIGNMENT) char stack[blocks->header.size * CPU_ROW_BYTES];
    invert_blocks(kernels, solve, supplied, blocks, (cpu_scratch){stack, (int64_t)sizeof stack});
}

static void solve_by_inverse(const cpu_kernels *kernels, const tb_problem *p, cpu_scratch scratch) {
    if (p->blocks) {
        kernels->apply_inverses(p, scratch);
        return;
    }
    int64_t rows = tb_round_up(p->b.rows, DEFAULT_BLOCK);
    char *inverses = cpu_take(&scratch, rows * DEFAULT_BLOCK * tb_element_size(p->type));
    char verdicts[CPU_LEAF / DEFAULT_BLOCK];
    cpu_blocks blocks = {{DEFAULT_BLOCK}, 0, inverses, verdicts};
    tb_problem solve = *p;
    solve.blocks = &blocks.header;
    solve.position = 0;
    invert_blocks(kernels, &solve, NULL, &blocks, scratch);
    kernels->apply_inverses(&solve, scratch);
}

static bool is_leaf(const tb_engine *engine, const tb_problem *p) {
    const serial_engine *e = (const serial_engine *)engine;
    if (p->operation == TB_UPDATE)
        return true;
    if (tb_is_factored(p))
        return false;
    return p->b.rows <= CPU_LEAF && p->b.rows * CPU_ROW_BYTES <= e->scratch.bytes;
}

static void run_leaf(tb_engine *engine, const tb_problem *p) {
    const serial_engine *e = (const serial_engine *)engine;
    const cpu_kernels *k = e->plan.kernels;
    if (p->operation == TB_SOLVE && e->plan.by_inverse)
        solve_by_inverse(k, p, e->scratch);
    else if (p->operation == TB_SOLVE)
        cpu_substitution(e->plan, p)(p, e->scratch);
    else if (p->operation == TB_UPDATE)
        (e->plan.is_narrow ? k->update_narrow : k->update)(p, e->scratch);
    else if (p->operation == TB_MULTIPLY)
        k->multiply(p, e->scratch);
    else
        k->invert(p, e->scratch);
}

/* b = a in a frame of the identity, ready to be inverted in place. */
static void copy_padded(const tb_problem *p) {
    int64_t element_size = tb_element_size(p->type);
    tb_clear(&p->b, element_size);
    for (int64_t i = 0; i < p->b.rows; i++)
        tb_write_scalar(p->type, tb_address(&p->b, element_size, i, i), triblas_value(1, 0));
    tb_copy(&p->b, &p->a, element_size, tb_region_of_a(p));
}

static void run_blocked(cpu_plan plan, const tb_problem *p, cpu_scratch scratch) {
    serial_engine e = {{is_leaf, run_leaf, CPU_GRANULE, NULL}, plan, scratch};
    if (p->operation == TB_INVERT_BLOCK) {
        copy_padded(p);
        tb_problem inversion = *p;
        inversion.operation = TB_INVERT;
        inversion.b.rows = inversion.b.cols = p->a.rows;
        tb_run_blocked(&e.engine, &inversion);
        return;
    }
    tb_run_blocked(&e.engine, p);
}

void cpu_run_serial(cpu_plan plan, const tb_problem *p) {
    cpu_kernel *whole = cpu_small_kernel(plan, p);
    char *heap = whole || cpu_fits_stack(plan, p) ? NULL : heap_scratch();
    if (heap) {
        run_blocked(plan, p, (cpu_scratch){heap, CPU_HEAP_BYTES});
        return;
    }
    _Alignas(CPU_SCRATCH_ALIGNMENT) char stack[cpu_stack_bytes(p)];
    cpu_scratch scratch = {stack, (int64_t)sizeof stack};
    plan.by_inverse = false;
    if (whole)
        whole(p, scratch);
    else
        run_blocked(plan, p, scratch);
}

static void run_small_items(cpu_kernel *kernel, const tb_problem *batch) {
    _Alignas(CPU_SCRATCH_ALIGNMENT) char stack[cpu_stack_bytes(batch)];
    tb_problem item = tb_host_problem(batch, 0);
    for (int64_t t = batch->first_item; t < batch->first_item + batch->batch; t++) {
        tb_point_at_item(&item.a, &batch->a, t);
        tb_point_at_item(&item.b, &batch->b, t);
        tb_point_at_item(&item.c, &batch->c, t);
        kernel(&item, (cpu_scratch){stack, (int64_t)sizeof stack});
    }
}

void cpu_run_items(cpu_plan plan, const tb_problem *batch) {
    cpu_kernel *kernel = cpu_small_kernel(plan, batch);
    if (kernel)
        run_small_items(kernel, batch);
    for (int64_t t = 0; !kernel && t < batch->batch; t++) {
        tb_problem item = tb_host_problem(batch, t);
        cpu_run_serial(plan, &item);
    }
}
