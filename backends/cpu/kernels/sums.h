/* The sums of the absolute values in a triangle's columns, for its norm. */
#ifndef CPU_SUMS_H
#define CPU_SUMS_H

#include "lanes.h"
#include "panel.h"
#include "range.h"

/* Of up to LANES contiguous elements. A square may overflow or underflow. */
TB_INLINE vector moduli(const real *line, int64_t count) {
    vector x[PARTS];
    pack_row(x, 1, line, count);
    return IS_COMPLEX ? square_root(multiply_add(x[0], x[0], x[PARTS - 1] * x[PARTS - 1]))
                      : absolute(x[0]);
}

TB_INLINE real sum_of_line(const real *line, int64_t count) {
    vector sums[2] = {0};
    int64_t i = 0;
    for (; i + 2 * LANES <= count; i += 2 * LANES) {
        sums[0] += moduli(line + i * PARTS, LANES);
        sums[1] += moduli(line + (i + LANES) * PARTS, LANES);
    }
    for (; i < count; i += LANES)
        sums[0] += moduli(line + i * PARTS, count - i);
    sums[0] += sums[1];
    fold(sums, 1);
    return sums[0][0];
}

/* sums is in the order of a's memory. */
TB_INLINE void add_rows(real *sums, view a, int64_t rows, int64_t cols, bool unit) {
    memset(sums, 0, (size_t)cols * sizeof *sums);
    for (int64_t i = 0; i < rows; i++) {
        int64_t count = tb_min(i + !unit, cols);
        const real *line = at(a, i, a.across < 0 ? count - 1 : 0);
        real *to = sums + (a.across < 0 ? cols - count : 0);
        int64_t j = 0;
        for (; j + LANES <= count; j += LANES)
            store(to + j, load(to + j) + moduli(line + j * PARTS, LANES));
        store_first(to + j, load_first(to + j, count - j) + moduli(line + j * PARTS, count - j),
                    count - j);
    }
}

static real careful_sum(view column, int64_t rows) {
    real sum = 0;
    for (int64_t i = 0; i < rows; i++)
        sum += LIBM(hypot)(get(at(column, i, 0)).re, get(at(column, i, 0)).im);
    return sum;
}

static void column_sums(const tb_problem *p, cpu_scratch scratch) {
    enum { BLOCK = 1024 };
    (void)scratch;
    bool by_rows = labs(p->a.row_stride) != 1;
    for (int64_t first = 0; first < p->b.cols; first += BLOCK) {
        _Alignas(VECTOR_BYTES) real sums[BLOCK];
        view a = from(view_of(&p->a), first, first);
        int64_t cols = tb_min(BLOCK, p->b.cols - first);
        if (by_rows)
            add_rows(sums, a, p->a.rows - first, cols, p->a.unit);
        for (int64_t j = 0; j < cols; j++) {
            view column = from(a, j + p->a.unit, j);
            int64_t rows = p->a.rows - first - j - p->a.unit;
            real sum = by_rows ? sums[a.across < 0 ? cols - 1 - j : j]
                               : sum_of_line(at(column, a.down < 0 ? rows - 1 : 0, 0), rows);
            if (IS_COMPLEX && !is_moderate(size_of(sum)))
                sum = careful_sum(column, rows);
            put(at(view_of(&p->b), 0, first + j), (scalar){sum + (real)p->a.unit, 0});
        }
    }
}

#endif
