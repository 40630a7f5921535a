/* What a step of a sweep does, for each operation that has one. */
#ifndef CPU_SWEEP_STEPS_H
#define CPU_SWEEP_STEPS_H

#include "plan.h"
#include "schedule.h"
#include "tiers.h"

typedef struct cpu_sweep cpu_sweep;

/* Where a task works: the diagonal block of its step, and its block of b's columns. */
typedef struct {
    cpu_sweep *s;
    const tb_problem *p;
    cpu_task task;
    tb_range pivots, columns;
    tb_matrix diagonal; /* a compact copy, in the step's slot */
    char *packed;       /* the panel, in that slot too */
} cpu_place;

typedef struct {
    /* The update of some columns with the step's panel, which is its a. */
    tb_problem (*update)(const cpu_place *at);
    /* Returns whether the sweep goes on. */
    bool (*make)(const cpu_place *at);
    /* These may be NULL. The first is for some rows of the panel, once they have been packed. */
    void (*replace_rows)(const cpu_place *at, tb_range rows);
    void (*start_block)(const cpu_place *at);
} cpu_steps;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what changes has its own line */
struct cpu_sweep {
    cpu_graph graph;
    const cpu_steps *steps;
    const tb_problem *p;
    cpu_plan plan;
    int64_t depth, width; /* of a panel, and of a block */
    int64_t lacking;      /* in the first of each, so that Cholesky's chunks end with the matrix */
    cpu_team *team;       /* for those panels of LU that go in tiers, or NULL */
    cpu_packing packing;
    char *memory; /* of the slots */
    int64_t slot_bytes, diagonal_bytes;
    _Alignas(64) _Atomic int64_t diagonals; /* that Cholesky has tried to factor */
};

const cpu_steps *cpu_steps_of(const tb_problem *p);

/* The one that the panels and diagonal blocks are taken from. */
TB_INLINE tb_matrix cpu_triangle_of(const tb_problem *p) {
    return p->operation == TB_SOLVE ? p->a : tb_lower(p->b, p->operation == TB_LU || p->b.unit);
}

/* Does a task. Returns whether the sweep goes on. */
bool cpu_work_at(const cpu_place *at, cpu_scratch scratch);

#endif
