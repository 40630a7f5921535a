#include "serial.h"

#include "copy.h"
#include "engine.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_key_t scratch_key;
static bool has_scratch_key;

static void make_scratch_key(void) {
    has_scratch_key = pthread_key_create(&scratch_key, free) == 0;
}

static char *heap_memory(void) {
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

cpu_scratch cpu_heap_scratch(void) {
    return (cpu_scratch){heap_memory(), CPU_HEAP_BYTES};
}

void cpu_copy(const tb_problem *p, cpu_scratch scratch) {
    (void)scratch;
    int64_t element_size = tb_element_size(p->type);
    if (p->b.rows > p->a.rows || p->b.region != p->a.region) {
        tb_clear(&p->b, element_size);
        for (int64_t i = 0; i < p->b.rows; i++)
            tb_write_scalar(p->type, tb_address(&p->b, element_size, i, i), triblas_value(1, 0));
    }
    tb_copy(&p->b, &p->a, element_size);
}

void cpu_swap(const tb_problem *p, cpu_scratch scratch) {
    (void)scratch;
    tb_swap_rows(p);
}

static tb_outcome run_kernel(cpu_kernel *kernel, const tb_problem *p, cpu_scratch scratch) {
    kernel(p, scratch);
    return tb_outcome_on_host(p);
}

typedef struct {
    tb_engine engine;
    cpu_plan plan;
    cpu_scratch scratch;
} serial_engine;

static bool is_leaf(const tb_engine *engine, const tb_problem *p) {
    const serial_engine *e = (const serial_engine *)engine;
    return cpu_is_leaf(e->plan, p, e->scratch.bytes);
}

static tb_outcome run_leaf(tb_engine *engine, const tb_problem *p) {
    const serial_engine *e = (const serial_engine *)engine;
    return run_kernel(cpu_kernel_for(e->plan, p), p, e->scratch);
}

static tb_outcome run_with(cpu_plan plan, const tb_problem *p, cpu_scratch scratch) {
    serial_engine e = {{is_leaf, run_leaf, .granule = CPU_GRANULE}, plan, scratch};
    return tb_run_on(&e.engine, p);
}

tb_outcome cpu_run_serial(cpu_plan plan, const tb_problem *p) {
    cpu_kernel *whole = cpu_small_kernel(plan, p);
    char *heap = whole || cpu_fits_stack(plan, p) ? NULL : heap_memory();
    if (heap)
        return run_with(plan, p, (cpu_scratch){heap, CPU_HEAP_BYTES});
    _Alignas(CPU_SCRATCH_ALIGNMENT) char stack[cpu_stack_bytes(plan, p)];
    cpu_scratch scratch = {stack, (int64_t)sizeof stack};
    plan.by_inverse = false;
    return whole ? run_kernel(whole, p, scratch) : run_with(plan, p, scratch);
}

__attribute__((noinline)) void cpu_run_on_stack(cpu_kernel *kernel, const tb_problem *p,
                                                int64_t bytes) {
    _Alignas(CPU_SCRATCH_ALIGNMENT) char stack[bytes];
    kernel(p, (cpu_scratch){stack, bytes});
}

/* Returns false if there is no room for them. */
static bool run_across_items(const cpu_kernels *k, const tb_problem *batch) {
    int64_t order = batch->b.rows;
    if (((order + 2) * order * tb_element_size(batch->type) + 64) * k->lanes <= CPU_STACK_BYTES) {
        cpu_run_on_stack(k->factor_across_items, batch, CPU_STACK_BYTES);
        return true;
    }
    cpu_scratch heap = cpu_heap_scratch();
    if (heap.memory)
        k->factor_across_items(batch, heap);
    return heap.memory;
}

void cpu_run_items(cpu_plan plan, const tb_problem *batch) {
    if (plan.is_across_items && run_across_items(plan.kernels, batch))
        return;
    cpu_kernel *kernel = cpu_small_kernel(plan, batch);
    int64_t bytes = cpu_stack_bytes(plan, batch);
    tb_problem item = tb_host_problem(batch, 0);
    for (int64_t t = batch->first_item; t < batch->first_item + batch->batch; t++) {
        tb_point_at_items(&item, batch, t);
        if (kernel)
            cpu_run_on_stack(kernel, &item, bytes);
        else
            cpu_run_serial(plan, &item);
    }
}
