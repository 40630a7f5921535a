/* What is known of an operation, whichever backend runs it. */
#ifndef TB_OPERATION_H
#define TB_OPERATION_H

#include "tb_problem.h"

typedef struct tb_engine tb_engine;

/* How an algorithm, or a step of one, ended. Anything but TB_DONE stops the steps that follow. */
typedef enum {
    TB_DONE,
    TB_SINGULAR, /* info says where */
    TB_FAILED    /* the engine's report says why */
} tb_outcome;

typedef enum { TB_UNUSED, TB_READ, TB_WRITTEN, TB_UPDATED = TB_READ | TB_WRITTEN } tb_role;

/* Where an operation on host data may go. */
typedef enum {
    TB_HOST_ONLY,       /* the host runs it, or runs its algorithm and sends the steps */
    TB_NOT_WORTH_A_GPU, /* to a GPU that is named, though the copies cost more than it saves */
    TB_WORTH_A_GPU      /* when it is large, its arithmetic pays for the copies */
} tb_reach;

/* Definitions list all of these in order, so the compiler refuses one that is left out. */
typedef struct {
    struct {
        tb_role a, b, c, pivots, info;
    } roles;
    /* How many triangular solves with a it makes. */
    int solves;
    tb_reach reach;
    /* The real flops for each element of b, as if b were real and whole. */
    double (*flops_per_element)(const tb_problem *p);
    /* The part that yields some of the columns of b, or NULL if they depend on each other. */
    tb_problem (*some_columns)(const tb_problem *p, int64_t first, int64_t count);
    /* Finishes one item in host memory, of whose output this many columns are final and the others
     * untouched. Its pivots and info are final too. NULL if the output has no such order. */
    tb_outcome (*resume)(tb_engine *engine, const tb_problem *p, int64_t done);
    /* Runs it as smaller or simpler problems, or NULL if an engine must take it whole. */
    tb_outcome (*split)(tb_engine *engine, const tb_problem *p);
} tb_definition;

#define TB_DECLARE_DEFINITION(NAME, name) extern const tb_definition tb_##name##_definition;
TB_OPERATIONS(TB_DECLARE_DEFINITION)

extern const tb_definition *const tb_definitions[] __attribute__((visibility("hidden")));

TB_INLINE const tb_definition *tb_definition_of(const tb_problem *p) {
    return tb_definitions[p->operation];
}

/* For a backend's switch, which must name every primitive and no other operation. */
#define TB_PRIMITIVE_ID(NAME, name) TB_PRIMITIVE_##NAME,
typedef enum { TB_PRIMITIVES(TB_PRIMITIVE_ID) TB_COMPOSITE } tb_primitive;

TB_INLINE tb_primitive tb_primitive_of(const tb_problem *p) {
    return (tb_primitive)tb_min(p->operation, TB_COMPOSITE);
}

/* With a zero alpha, a solve reads neither a nor b. */
TB_INLINE bool tb_only_clears(const tb_problem *p) {
    return p->operation == TB_SOLVE && tb_equals(p->alpha, 0);
}

/* A system is factored in a, and then solved for b. */
TB_INLINE bool tb_is_system(const tb_problem *p) {
    return p->operation == TB_CHOLESKY_SYSTEM || p->operation == TB_LU_SYSTEM;
}

/* The columns that resume counts. */
TB_INLINE int64_t tb_output_columns(const tb_problem *p) {
    return (tb_is_system(p) ? p->a.cols : 0) + p->b.cols;
}

/* How one item in host memory has ended, once it has been run. LU goes on past a zero pivot. */
TB_INLINE tb_outcome tb_outcome_on_host(const tb_problem *p) {
    bool can_stop = tb_definition_of(p)->roles.info && p->operation != TB_LU;
    return can_stop && *tb_info_of(p) ? TB_SINGULAR : TB_DONE;
}

/* For TB_CONDITION: whether a holds factors, and about how many solves an estimate takes. */
TB_INLINE bool tb_estimates_from_factors(const tb_problem *p) {
    return p->a.region == TB_WHOLE || p->a.hermitian;
}

enum { TB_TYPICAL_SOLVES = 5 };

double tb_flops(const tb_problem *p);

/* For definitions that only move or compare. */
double tb_no_flops(const tb_problem *p);
/* For definitions whose a is the same for all columns of b. */
tb_problem tb_columns_of_b(const tb_problem *p, int64_t first, int64_t count);

#endif
