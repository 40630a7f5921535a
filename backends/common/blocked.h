/* The blocked algorithms. They recurse down to the order that an engine takes whole, so most of
 * the arithmetic lands in a few large updates. */
#ifndef TB_BLOCKED_H
#define TB_BLOCKED_H

#include "tb_module.h"

typedef struct tb_engine tb_engine;
struct tb_engine {
    /* Whether run takes this problem whole. It must take any triangle of up to one granule. */
    bool (*is_leaf)(const tb_engine *engine, const tb_problem *p);
    void (*run)(tb_engine *engine, const tb_problem *p);
    /* Triangles are split at multiples of this, and between prepared blocks. */
    int64_t granule;
    /* If given, and not 0: about how many rows the second part gets, in place of half. */
    int64_t (*panel_rows)(const tb_engine *engine, const tb_problem *p);
};

/* LU's row swaps, if the problem still has its pivots, are made in host memory. */
void tb_run_blocked(tb_engine *engine, const tb_problem *p);

/* The two triangular solves that a TB_CHOLESKY_SOLVE or TB_LU_SOLVE is made of. */
TB_INLINE void tb_split_factored(const tb_problem *p, tb_problem solves[2]) {
    solves[0] = *p;
    solves[0].operation = TB_SOLVE;
    solves[1] = solves[0];
    solves[1].b = tb_rows_reversed(p->b);
    if (p->operation == TB_CHOLESKY_SOLVE) {
        solves[1].a = tb_reversed(tb_transposed(p->a));
        solves[1].conjugate = tb_is_complex(p->type) && !p->conjugate;
    } else {
        solves[1].a = tb_reversed(p->a);
        solves[1].unit = !p->unit;
    }
}

/* The same operation on some of the columns of b. For TB_INVERT and the rank-2 updates, whose b is
 * lower, the rows above the first of those columns are left out too. */
tb_problem tb_some_columns(const tb_problem *p, int64_t first, int64_t count);

/* The largest multiple of 16, up to limit, that divides a caller's block size. The inverse of a
 * triangle holds the inverses of its diagonal blocks, so a backend may use those alone. */
int64_t tb_inner_block_size(int64_t outer, int64_t limit);

#endif
