/* An engine runs problems somewhere: on a thread, on the pool, on a device, or through a device's
 * staging. What it does not take whole, the operation's own algorithm splits for it, so most of the
 * arithmetic lands in a few large updates. */
#ifndef TB_ENGINE_H
#define TB_ENGINE_H

#include "operation.h"
#include "step.h"

/* Of rows, columns or items. */
typedef struct {
    int64_t first, count;
} tb_range;

struct tb_engine {
    /* Whether run takes this problem whole. It must take any primitive of up to one granule, but
     * of an LU no more than one column. */
    bool (*is_leaf)(const tb_engine *engine, const tb_problem *p);
    tb_outcome (*run)(tb_engine *engine, const tb_problem *p);
    /* Triangles are split at multiples of this, and between prepared blocks. */
    int64_t granule;
    /* If given, and not 0: about how many rows the second part gets, in place of half. */
    int64_t (*panel_rows)(const tb_engine *engine, const tb_problem *p);
    /* Whether a Cholesky leaf comes with all the rows below its square. */
    bool takes_whole_columns;
};

tb_outcome tb_run_on(tb_engine *engine, const tb_problem *p);
/* One step after another, for as long as each is done. */
tb_outcome tb_run_steps(tb_engine *engine, int count, const tb_problem steps[]);

/* For definitions to resume with: where the later columns stand alone, and where they are the same
 * operation on the later rows and columns of b. */
tb_outcome tb_run_later_columns(tb_engine *engine, const tb_problem *p, int64_t done);
tb_outcome tb_run_trailing_part(tb_engine *engine, const tb_problem *p, int64_t done);
tb_problem tb_trailing_part(const tb_problem *p, int64_t first);

/* The rest is for algorithms that split a triangle in two. */

/* The order of the first part. */
int64_t tb_split_order(const tb_engine *engine, const tb_problem *p);
/* The same operation with the diagonal block of a, and the rows of b, from first on. */
tb_problem tb_diagonal_part(const tb_problem *p, int64_t first, int64_t order);
/* B2 = alpha·B2 − A21·B1, where B1 has n1 rows. */
tb_problem tb_update_below(const tb_problem *p, int64_t n1);

/* The largest multiple of 16, up to limit, that divides a caller's block size. The inverse of a
 * triangle holds the inverses of its diagonal blocks, so a backend may use those alone. */
int64_t tb_inner_block_size(int64_t outer, int64_t limit);

#endif
