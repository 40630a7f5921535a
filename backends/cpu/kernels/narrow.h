/* Solves and updates with a few columns. */
#ifndef CPU_NARROW_H
#define CPU_NARROW_H

#include "lines.h"
#include "triangle.h"

TB_INLINE void substitute_rows(real *x, int64_t step, view a, bool unit, int64_t rows,
                               int earlier) {
    element solved[2 * SCALAR_ROWS];
    UNROLL
    for (int k = 0; k < earlier; k++)
        solved[k] = load_element(x + (k - earlier) * step);
    UNROLL
    for (int i = 0; i < SCALAR_ROWS; i++, x += step, a.data += a.down) {
        if (i >= rows)
            return;
        element sum = load_element(x);
        UNROLL
        for (int k = 0; k < earlier + i; k++)
            sum = subtract_element(sum, get(at(a, 0, k - earlier)), solved[k]);
        solved[earlier + i] = unit ? sum : quotient(sum, at(a, 0, i));
        store_element(x, solved[earlier + i]);
    }
}

/* Solves up to SCALAR_ROWS rows of one column in scalar registers. If they follow such a block,
 * subtracts its share first. Inlined in a loop, each address would become a variable in memory. */
__attribute__((noinline)) static void substitute_scalars(real *x, int64_t step, const real *a,
                                                         int64_t down, int64_t across, int64_t rows,
                                                         bool unit, bool follows) {
    if (follows)
        substitute_rows(x, step, (view){(real *)a, down, across}, unit, rows, SCALAR_ROWS);
    else
        substitute_rows(x, step, (view){(real *)a, down, across}, unit, rows, 0);
}

/* One column is a single chain of dependent operations. Each block takes its predecessor in
 * scalars, which keeps the vector work, and its trips through memory, off that chain. x is
 * contiguous, in a's direction. */
__attribute__((noinline)) static void substitute_column(real *x, const real *data, int64_t down,
                                                        int64_t across, int64_t order, bool unit) {
    view a = {(real *)data, down, across};
    columns all = {x, 0, 1};
    int64_t direction = a.down < 0 ? -1 : 1;
    int64_t step = direction * PARTS;
    bool by_columns = labs(a.down) == PARTS;
    substitute_scalars(x, step, a.data, a.down, a.across, order, unit, false);
    for (int64_t i = SCALAR_ROWS; i < order; i += SCALAR_ROWS) {
        int64_t before = i - SCALAR_ROWS;
        int64_t after = i + SCALAR_ROWS;
        if (after < order && !by_columns)
            subtract_product(below(all, direction * after), from(a, after, 0),
                             tb_min(SCALAR_ROWS, order - after), i, all);
        else if (after < order)
            subtract_product(below(all, direction * after), from(a, after, before), order - after,
                             SCALAR_ROWS, below(all, direction * before));
        substitute_scalars(x + i * step, step, at(a, i, i), a.down, a.across, order - i, unit,
                           true);
    }
}

enum { NARROW_BLOCK = 32 };

/* A diagonal block is solved with vectors across the columns. */
static void substitute_block(columns x, const view *a, bool unit, int64_t rows) {
    vector panel[NARROW_BLOCK * PARTS * MAX_WIDTH];
    divisor storage[NARROW_BLOCK];
    const divisor *divisors = find_divisors(storage, *a, rows, unit, false);
    for (int64_t j = 0, count; j < x.count; j += count) {
        int width = next_width(x.count - j);
        count = tb_min(width * LANES, x.count - j);
        view home = {x.data + j * x.pitch, a->down < 0 ? -PARTS : PARTS, x.pitch};
        pack(panel, width, &home, rows, count);
        substitute_panel(width, panel, a, divisors, rows);
        unpack(&home, panel, width, rows, count);
    }
}

static void substitute_columns(columns x, view a, bool unit, int64_t order) {
    int64_t direction = a.down < 0 ? -1 : 1;
    bool by_columns = labs(a.down) == PARTS;
    /* For two real columns, the transposes would cost more than vectors save. */
    bool is_real_pair = !IS_COMPLEX && x.count <= 2;
    int64_t size = is_real_pair ? SCALAR_ROWS : NARROW_BLOCK;
    for (int64_t i = 0; i < order; i += size) {
        int64_t rows = tb_min(size, order - i);
        columns block = below(x, direction * i);
        view diagonal = from(a, i, i);
        if (!by_columns)
            subtract_product(block, from(a, i, 0), rows, i, x);
        for (int64_t j = 0; is_real_pair && j < x.count; j++)
            substitute_scalars(block.data + j * x.pitch, direction * PARTS, diagonal.data, a.down,
                               a.across, rows, unit, false);
        if (!is_real_pair)
            substitute_block(block, &diagonal, unit, rows);
        if (by_columns)
            subtract_product(below(block, direction * rows), from(a, i + rows, i), order - i - rows,
                             rows, block);
    }
}

/* Room for as many of these columns as one pass takes. */
TB_INLINE columns take_columns(cpu_scratch *scratch, int64_t pitch, int64_t count) {
    count = tb_min(CPU_NARROW_COLUMNS, count);
    return (columns){cpu_take(scratch, count * pitch * REAL_BYTES), pitch, count};
}

__attribute__((noinline)) static void substitute_in_buffer(const tb_problem *p,
                                                           cpu_scratch scratch) {
    int64_t order = p->b.rows;
    view a = view_of(&p->a);
    view b = view_of(&p->b);
    int64_t direction = a.down < 0 ? -1 : 1;
    columns buffer = take_columns(&scratch, tb_round_up(order * PARTS, LANES), p->b.cols);
    for (int64_t j = 0; j < p->b.cols; j += CPU_NARROW_COLUMNS) {
        buffer.count = tb_min(CPU_NARROW_COLUMNS, p->b.cols - j);
        columns x = gather(buffer, direction, from(b, 0, j), order, alpha_of(p), p->a.conjugate);
        if (p->b.cols == 1)
            substitute_column(x.data, a.data, a.down, a.across, order, p->a.unit);
        else
            substitute_columns(x, a, p->a.unit, order);
        scatter(from(b, 0, j), x, direction, order, p->a.conjugate);
    }
}

/* Up to two blocks need no vectors, so b may have any stride. */
TB_INLINE void substitute_short_column(view b, view a, bool unit, int64_t order) {
    substitute_scalars(b.data, b.down, a.data, a.down, a.across, order, unit, false);
    if (order > SCALAR_ROWS)
        substitute_scalars(at(b, SCALAR_ROWS, 0), b.down, at(a, SCALAR_ROWS, SCALAR_ROWS), a.down,
                           a.across, order - SCALAR_ROWS, unit, true);
}

TB_INLINE void conjugate_column_if(bool condition, view x, int64_t rows) {
    for (int64_t i = 0; IS_COMPLEX && condition && i < rows; i++)
        store_element(at(x, i, 0), element_of(conjugate_if(true, get(at(x, i, 0)))));
}

/* x runs in a's direction. */
TB_INLINE void substitute_contiguous(real *x, view a, bool unit, int64_t order) {
    if (order <= 2 * SCALAR_ROWS)
        substitute_short_column((view){x, a.down < 0 ? -PARTS : PARTS, 0}, a, unit, order);
    else
        substitute_column(x, a.data, a.down, a.across, order, unit);
}

/* The vector code is kept out of line, since its prologue costs as much as a few rows. */
static void substitute_narrow(const tb_problem *p, cpu_scratch scratch) {
    bool is_one_column = p->b.cols == 1 && is_one(alpha_of(p));
    bool is_plain = is_one_column && !(IS_COMPLEX && p->a.conjugate);
    if (is_one_column && p->b.rows <= 2 * SCALAR_ROWS) {
        conjugate_column_if(p->a.conjugate, view_of(&p->b), p->b.rows);
        substitute_short_column(view_of(&p->b), view_of(&p->a), p->a.unit, p->b.rows);
        conjugate_column_if(p->a.conjugate, view_of(&p->b), p->b.rows);
    } else if (is_plain && p->b.row_stride == (p->a.row_stride < 0 ? -1 : 1))
        substitute_contiguous(view_of(&p->b).data, view_of(&p->a), p->a.unit, p->b.rows);
    else
        substitute_in_buffer(p, scratch);
}

static void update_narrow(const tb_problem *p, cpu_scratch scratch) {
    const int64_t longest = 8192 / ELEMENT_BYTES;
    view a = view_of(&p->a);
    int64_t direction = a.down < 0 ? -1 : 1;
    int64_t most_rows = scratch.bytes / (2 * CPU_NARROW_COLUMNS * ELEMENT_BYTES);
    int64_t chunk = tb_min(longest, most_rows - ELEMENTS);
    columns ys = take_columns(&scratch, chunk * PARTS + LANES, p->b.cols);
    columns xs = take_columns(&scratch, ys.pitch, ys.count);
    for (int64_t j = 0; j < p->b.cols; j += CPU_NARROW_COLUMNS) {
        ys.count = xs.count = tb_min(CPU_NARROW_COLUMNS, p->b.cols - j);
        for (int64_t i = 0; i < p->b.rows; i += chunk) {
            int64_t rows = tb_min(chunk, p->b.rows - i);
            view b = from(view_of(&p->b), i, j);
            columns y = gather(ys, direction, b, rows, alpha_of(p), p->a.conjugate);
            for (int64_t k = 0; k < p->a.cols; k += chunk) {
                int64_t depth = tb_min(chunk, p->a.cols - k);
                columns x = gather(xs, direction, from(view_of(&p->c), k, j), depth, (scalar){1, 0},
                                   p->a.conjugate != p->c.conjugate);
                subtract_product(y, from(a, i, k), rows, depth, x);
            }
            scatter(b, y, direction, rows, p->a.conjugate);
        }
    }
}

#endif
