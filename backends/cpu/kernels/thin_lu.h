/* LU of a few columns, which are not worth packing and may be too tall for that. It is
 * left-looking, and its products are those of lu.h, in the same order. */
#ifndef CPU_THIN_LU_H
#define CPU_THIN_LU_H

#include "tiny_lu.h"

enum { THIN_WIDTH = REGISTERS / 8 / PARTS };

/* A pass goes down from row j. It divides column j − 1 by its pivot, takes all the earlier columns
 * from column j, and searches that. The first and the last have only one of the two columns. */
typedef struct {
    pivot_divisor d;
    search s;
    int64_t searched; /* vectors */
    int64_t j, cols, across;
    const scalar *u;
} thin_pass;

/* For width vectors, of count rows each. */
TB_INLINE void pass_rows(int width, int64_t count, thin_pass *t, real *rows) {
    vector last[THIN_WIDTH][PARTS] = {0};
    vector y[THIN_WIDTH][PARTS] = {0};
    real *column = rows + t->j * t->across;
    UNROLL
    for (int v = 0; v < width; v++) {
        if (t->j < t->cols)
            pack_row(y[v], 1, column + v * LANES * PARTS, count);
        if (t->j > 0) {
            pack_row(last[v], 1, column - t->across + v * LANES * PARTS, count);
            divide_by_pivot(last[v], &t->d);
        }
    }
    for (int64_t k = 0; k + 1 < t->j && t->j < t->cols; k++, rows += t->across) {
        UNROLL
        for (int v = 0; v < width; v++) {
            vector l[PARTS];
            pack_row(l, 1, rows + v * LANES * PARTS, count);
            subtract_mirrored(1, y[v], t->u[k], l);
        }
    }
    UNROLL
    for (int v = 0; v < width; v++) {
        if (t->j > 0)
            unpack_row(column - t->across + v * LANES * PARTS, last[v], 1, count);
        if (t->j > 0 && t->j < t->cols) {
            subtract_mirrored(1, y[v], t->u[t->j - 1], last[v]);
            unpack_row(column + v * LANES * PARTS, y[v], 1, count);
        }
        vector size = size_of_lanes(y[v]);
        consider(&t->s, count < LANES ? spliced(size, count, broadcast(0)) : size, t->searched++);
    }
}

/* Column j of U, above the diagonal. */
TB_INLINE void solve_thin_top(scalar *u, view a, int64_t j) {
    for (int64_t i = 0; i < j; i++) {
        scalar sum = get(at(a, i, j));
        for (int64_t k = 0; k < i; k++)
            sum = minus_product(sum, get(at(a, i, k)), u[k]);
        put(at(a, i, j), u[i] = sum);
    }
}

/* If the columns are not contiguous, a vector has one row. */
__attribute__((noinline)) static void thin_lu(const tb_problem *restrict p) {
    view a = view_of(&p->b);
    int64_t rows = p->b.rows;
    int64_t step = a.down == PARTS ? LANES : 1;
    scalar u[CPU_THIN_COLUMNS];
    thin_pass t = {.cols = p->b.cols, .across = a.across, .u = u};
    for (int64_t j = 0;; t.j = ++j) {
        if (j < t.cols)
            solve_thin_top(u, a, j);
        t.s = (search){0};
        t.searched = 0;
        int64_t i = j;
        for (; step == LANES && i + THIN_WIDTH * LANES <= rows; i += THIN_WIDTH * LANES)
            pass_rows(THIN_WIDTH, LANES, &t, at(a, i, 0));
        for (; i < rows; i += step)
            pass_rows(1, tb_min(step, rows - i), &t, at(a, i, 0));
        if (j == t.cols)
            return;
        candidate best = best_found(&t.s, 0);
        int64_t row = j + (step == LANES ? best.row : best.row / LANES);
        set_pivot_divisor(&t.d, from_bits((lane_index)best.size), get(at(a, row, j)));
        tb_set_pivot_row(p, j, row);
        if (best.size == 0)
            note_zero_pivot(p, j);
        for (int64_t k = 0; k < t.cols; k++)
            swap_elements(at(a, j, k), at(a, row, k));
    }
}

#endif
