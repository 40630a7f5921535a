/* Shares out a sweep: an algorithm that goes in steps, each of which makes a panel and applies it
 * to blocks of columns. There is no barrier. A block goes on to the next step once that panel is
 * packed, and a panel is made once there is a slot for it. */
#ifndef CPU_SCHEDULE_H
#define CPU_SCHEDULE_H

#include "engine.h"
#include "scratch.h"
#include "tb_module.h"

enum { CPU_MOST_SLOTS = 4 };

/* The stages of a step: two for its panel, and two for each block. */
typedef enum { CPU_MAKE, CPU_PACK, CPU_BLOCK_TOP, CPU_BLOCK_REST, CPU_STAGES } cpu_stage;

/* The parts of a stage start in order, and may run side by side. */
typedef struct {
    cpu_stage stage;
    int64_t step, block;
    int64_t part, parts;
} cpu_task;

typedef struct cpu_graph cpu_graph;
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what changes has its own line */
struct cpu_graph {
    int64_t steps, blocks;
    int slots, threads;
    bool makes_from_blocks; /* panel k is made from block k, once that has had all its steps */
    /* Those that a step applies to. A block's steps follow each other without a gap. */
    tb_range (*blocks_of)(const cpu_graph *g, int64_t step);
    /* CPU_BLOCK_TOP may have none. */
    int64_t (*count_parts)(const cpu_graph *g, cpu_task task);
    /* If the parts of CPU_MAKE return false, there are no further steps. */
    bool (*run)(cpu_graph *g, cpu_task task, cpu_scratch scratch);
    /* Also set if the caller jumps out, so a part that waits for another must watch it. */
    _Alignas(64) _Atomic bool is_over;
};

/* Returns false, with nothing done, if memory is short. */
bool cpu_run_graph(const tb_config *config, cpu_graph *g);

#endif
