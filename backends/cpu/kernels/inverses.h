/* Inverses of whole triangles and of their diagonal blocks, and solves by those blocks. */
#ifndef CPU_INVERSES_H
#define CPU_INVERSES_H

#include "inspect.h"
#include "triangle.h"

#include <fenv.h>

enum { DEFAULT_BLOCK = 32 };

/* A batch of small ones would spend more on its algorithm's steps than on these two kernels. */
static void checked_invert(const tb_problem *p, cpu_scratch scratch) {
    find_zero(p, scratch);
    if (*tb_info_of(p) == 0 && p->b.rows > 0)
        invert(p, scratch);
}

static void invert_blocks(const tb_problem *solve, const tb_supplied *supplied,
                          const cpu_blocks *blocks, cpu_scratch scratch) {
    int64_t size = blocks->header.size;
    /* An inverse may overflow where the solve does not. The guard deals with that, unseen. */
    fenv_t callers;
    feholdexcept(&callers);
    for (int64_t row = 0, order; row < solve->a.rows; row += order) {
        int64_t position = solve->position + row;
        int64_t index = position / size;
        order = tb_min(size - position % size, solve->a.rows - row);
        tb_matrix t = tb_block(solve->a, row, row, order, order);
        tb_matrix square = tb_dense(blocks->inverses, index * size * size, size, size);
        tb_problem inversion = {.b = tb_lower(tb_block(square, 0, 0, order, order), t.unit)};
        int verdict = -1;
        if (supplied && supplied->inverses.base) {
            int64_t inner = position % supplied->size;
            tb_matrix x = tb_host_item(supplied->inverses, position / supplied->size);
            x = tb_lower(tb_block(x, inner, inner, order, order), t.unit);
            tb_copy(&inversion.b, &x, ELEMENT_BYTES);
            verdict = judge(&t, &inversion.b, true);
        }
        if (verdict < 0) {
            tb_copy(&inversion.b, &t, ELEMENT_BYTES);
            invert(&inversion, scratch);
            verdict = judge(&t, &inversion.b, false);
        }
        blocks->verdicts[index] = (char)verdict;
    }
    fesetenv(&callers);
}

static void solve_by_inverses(const tb_problem *p, cpu_scratch scratch) {
    if (p->blocks) {
        apply_inverses(p, scratch);
        return;
    }
    int64_t rows = tb_round_up(p->b.rows, DEFAULT_BLOCK);
    char verdicts[CPU_LEAF / DEFAULT_BLOCK];
    cpu_blocks blocks = {
        {DEFAULT_BLOCK}, cpu_take(&scratch, rows * DEFAULT_BLOCK * ELEMENT_BYTES), verdicts};
    tb_problem solve = *p;
    solve.blocks = &blocks.header;
    solve.position = 0;
    invert_blocks(&solve, NULL, &blocks, scratch);
    apply_inverses(&solve, scratch);
}

#endif
