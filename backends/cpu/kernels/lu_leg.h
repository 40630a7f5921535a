/* One leg of LU: see relay.h. Its columns take the share of each earlier leg in turn, and are then
 * factored. */
#ifndef CPU_LU_LEG_H
#define CPU_LU_LEG_H

#include "lu.h"

/* Each leg has chunks of its own, in which the columns keep their numbers. */
TB_INLINE chunks chunks_of_leg(chunks first, int64_t width, int64_t leg) {
    first.data += leg * (first.count * first.pitch - width * PARTS);
    return first;
}

static void lu_leg(cpu_baton *baton, int64_t leg) {
    const tb_problem *p = baton->p;
    int64_t width = baton->leg;
    int64_t first = leg * width;
    int64_t end = tb_min(first + width, p->b.cols);
    chunks all = chunks_for(&(tb_matrix){.rows = p->b.rows, .cols = width});
    all.data = baton->packed;
    chunks m = chunks_of_leg(all, width, leg);
    factoring f;
    begin_factoring(&f, p, m, baton->pivot_rows, baton->open);
    pack_for_lu(&f, first, end);
    for (int64_t done = 0; done < first; done += width) {
        if (!cpu_wait_for_baton(baton, done + width))
            return;
        chunks l = chunks_of_leg(all, width, done / width);
        for (int64_t j = first; j < end; j += BLOCK_COLUMNS)
            for (int64_t i = done; i < done + width; i++)
                swap_elements_in_block(m, j, i, f.swaps.pivot_rows[i]);
        for (int64_t j = first; j < end; j += BLOCK_COLUMNS)
            eliminate_from_block(&l, cell(m, 0, j), done, done + width);
    }
    factor_columns(&f, first, end);
    report_pivots(&f, first, end);
    cpu_pass_baton(baton, end);
    unpack_for_lu(&f, first, end);
}

#endif
