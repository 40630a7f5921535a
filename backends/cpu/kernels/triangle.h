/* The triangular kernels: pack a panel of b, work on it, unpack it. */
#ifndef CPU_TRIANGLE_H
#define CPU_TRIANGLE_H

#include "copy.h"
#include "guard.h"
#include "tile.h"

_Static_assert(PANEL_ROW_BYTES + sizeof(divisor) <= CPU_ROW_BYTES,
               "a leaf's panel and divisors must fit its scratch");

TB_INLINE const divisor *find_divisors(divisor *divisors, view a, int64_t order, bool unit,
                                       bool inverts) {
    if (unit)
        return NULL;
    for (int64_t i = 0; i < order; i++)
        if (inverts)
            set_divisor_to_invert(&divisors[i], at(a, i, i));
        else
            set_panel_divisor(&divisors[i], at(a, i, i));
    return divisors;
}

/* A triangle inside a large matrix falls on few cache sets and many pages. One that will be read
 * for several panels is worth a compact copy. */
TB_INLINE view compact(const tb_matrix *a, int64_t cols, cpu_scratch scratch) {
    int64_t order = a->rows;
    if (order <= CPU_CACHED_ORDER || cols <= 2 * PANEL_COLUMNS)
        return view_of(a);
    int64_t ld = cpu_copy_ld(order, ELEMENT_BYTES);
    int64_t bytes = ld * order * ELEMENT_BYTES;
    if (labs(a->row_stride + a->col_stride) < 2 * order || bytes > scratch.bytes)
        return view_of(a);
    tb_matrix padded =
        tb_lines_are_columns(a) ? tb_block(*a, 0, 0, ld, order) : tb_block(*a, 0, 0, order, ld);
    tb_matrix copy = tb_packed_like(&padded, cpu_take(&scratch, bytes), 0, 1);
    tb_copy(&copy, a, ELEMENT_BYTES);
    return view_of(&copy);
}

static bool is_finite_panel(const vector *panel, int64_t vectors) {
    const index_vector exponent = (index_vector)broadcast(INFINITY);
    index_vector is_special = {0};
    for (int64_t v = 0; v < vectors; v++)
        is_special |= ((index_vector)panel[v] & exponent) == exponent;
    vector count = (vector)(is_special & (index_vector)broadcast(1));
    fold(&count, 1);
    return count[0] == 0;
}

/* x = t⁻¹·x by the inverse, unless that meets NaN or Inf. spare has room for two such panels. */
static bool apply_inverse(int width, vector *x, view t, view inverse, bool unit, int64_t order,
                          bool refine, vector *spare) {
    int64_t vectors = order * PARTS * width;
    vector *negated = spare;
    vector *estimate = spare + vectors;
    subtract_triangle(width, negated, NULL, inverse, unit, order, x);
    if (!is_finite_panel(negated, vectors))
        return false;
    if (refine) {
        negate_panel(estimate, negated, vectors);
        subtract_triangle(width, x, x, t, unit, order, estimate);
        subtract_triangle(width, negated, negated, inverse, unit, order, x);
    }
    negate_panel(x, negated, vectors);
    return true;
}

static void solve_by_blocks(int width, vector *x, view a, const divisor *divisors,
                            const tb_problem *p, vector *spare) {
    const cpu_blocks *blocks = (const cpu_blocks *)p->blocks;
    int64_t size = blocks->header.size;
    int64_t pitch = PARTS * width;
    for (int64_t first = 0, order; first < p->b.rows; first += order) {
        int64_t index = (p->position + first) / size;
        order = tb_min(size - (p->position + first) % size, p->b.rows - first);
        for (int64_t i = first; i < first + order; i += TILE_ROWS)
            subtract_strip(width, x + i * pitch, x + i * pitch, from(a, i, 0),
                           tb_min(TILE_ROWS, first + order - i), first, x);
        view t = from(a, first, first);
        view inverse = {(real *)blocks->inverses + index * size * size * PARTS, PARTS,
                        size * PARTS};
        char verdict = blocks->verdicts[index];
        if (verdict == TB_SUBSTITUTE ||
            !apply_inverse(width, x + first * pitch, t, inverse, p->a.unit, order,
                           verdict == TB_REFINE, spare))
            substitute_panel(width, x + first * pitch, &t, divisors ? divisors + first : NULL,
                             order);
    }
}

typedef enum { SUBSTITUTE, APPLY_INVERSES, MULTIPLY } panel_job;

TB_INLINE void for_each_panel(const tb_problem *p, cpu_scratch scratch, panel_job job) {
    int64_t order = p->b.rows;
    int64_t cols = p->b.cols;
    vector *x = cpu_take(&scratch, order * PANEL_ROW_BYTES);
    vector *spare = cpu_take(&scratch, job == APPLY_INVERSES ? 2 * CPU_BLOCK * PANEL_ROW_BYTES : 0);
    divisor *storage = cpu_take(&scratch, order * (int64_t)sizeof(divisor));
    view a = compact(&p->a, cols, scratch);
    view b = columns_flipped_if(p->b.col_stride < 0, view_of(&p->b), cols);
    const divisor *divisors = find_divisors(storage, a, order, p->a.unit || job == MULTIPLY, false);
    for (int64_t j = 0, count; j < cols; j += count) {
        int width = next_width(cols - j);
        count = tb_min(width * LANES, cols - j);
        view home = from(b, 0, j);
        if (job == SUBSTITUTE && count == PANEL_COLUMNS && b.across == PARTS &&
            is_one(alpha_of(p)) && !(IS_COMPLEX && p->a.conjugate)) {
            substitute_in_place(x, &home, &a, divisors, order);
            continue;
        }
        pack(x, width, &home, order, count);
        scale_panel(x, width, order, alpha_of(p));
        conjugate_panel_if(p->a.conjugate, x, width, order);
        if (job == SUBSTITUTE)
            substitute_panel(width, x, &a, divisors, order);
        else if (job == APPLY_INVERSES)
            solve_by_blocks(width, x, a, divisors, p, spare);
        else
            subtract_triangle(width, x, NULL, a, p->a.unit, order, x);
        conjugate_panel_if(p->a.conjugate, x, width, order);
        unpack(&home, x, width, order, count);
    }
}

static void substitute(const tb_problem *p, cpu_scratch scratch) {
    for_each_panel(p, scratch, SUBSTITUTE);
}

static void apply_inverses(const tb_problem *p, cpu_scratch scratch) {
    for_each_panel(p, scratch, APPLY_INVERSES);
}

static void multiply(const tb_problem *p, cpu_scratch scratch) {
    for_each_panel(p, scratch, MULTIPLY);
}

TB_INLINE void set_to_identity(vector *x, int width, int64_t rows, int64_t cols, bool is_flipped) {
    int64_t pitch = PARTS * width;
    memset(x, 0, (size_t)(rows * pitch) * sizeof *x);
    for (int64_t k = 0; k < cols; k++) {
        int64_t column = is_flipped ? cols - 1 - k : k;
        x[k * pitch + column / LANES] =
            (vector)((index_vector)broadcast(1) & lanes_below(column % LANES + 1) &
                     ~lanes_below(column % LANES));
    }
}

/* A wide panel spends more on the zeros above the diagonal. */
TB_INLINE int width_in_triangle(int64_t rows) {
    return (int)tb_min(1 + rows / (6 * LANES), MAX_WIDTH);
}

/* Solves for a few columns of the identity at a time. Later columns need only the part of the
 * triangle to the right of these, so the result may take their place at once. */
static void invert(const tb_problem *p, cpu_scratch scratch) {
    int64_t order = p->b.rows;
    vector *x = cpu_take(&scratch, order * PANEL_ROW_BYTES);
    divisor *storage = cpu_take(&scratch, order * (int64_t)sizeof(divisor));
    view a = compact(&p->b, order, scratch);
    view b = view_of(&p->b);
    bool flipped = b.across < 0;
    const divisor *divisors = find_divisors(storage, a, order, p->b.unit, true);
    for (int64_t j = 0, count; j < order; j += count) {
        int64_t rows = order - j;
        int width = width_in_triangle(rows);
        int64_t pitch = PARTS * width;
        count = tb_min(width * LANES, rows);
        set_to_identity(x, width, rows, count, flipped);
        view rest = from(a, j, j);
        substitute_panel(width, x, &rest, divisors ? divisors + j : NULL, rows);
        for (int64_t i = p->b.unit; i < count; i++)
            for (int64_t k = 0; k <= i - p->b.unit; k++)
                put(at(b, j + i, j + k),
                    lane_of(x + i * pitch, width, flipped ? count - 1 - k : k));
        view home = columns_flipped_if(flipped, from(b, j + count, j), count);
        if (rows > count)
            unpack(&home, x + count * pitch, width, rows - count, count);
    }
}

#endif
