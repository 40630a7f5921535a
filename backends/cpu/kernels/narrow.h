/* Solves and updates with a few columns, where reading A is the cost. Vectors run along A's
 * contiguous lines, and the columns of b sit in buffers in the order of A's memory. */
#ifndef CPU_NARROW_H
#define CPU_NARROW_H

#include "scalar.h"

/* Lines of A that are read side by side. */
enum { STREAMS = IS_COMPLEX && REGISTERS == 16 ? 4 : 8, DOT_ROWS = 4 };

/* count contiguous columns, pitch reals apart. */
typedef struct {
    real *data;
    int64_t pitch, count;
} columns;

TB_INLINE columns below(columns x, int64_t row) {
    x.data += row * PARTS;
    return x;
}

/* y −= a·x for one vector of rows, with up to STREAMS columns of a held in registers. */
TB_INLINE void subtract_columns_once(columns y, const real *a, int64_t ld, int64_t reals,
                                     int64_t depth, const real *x) {
    vector held[STREAMS];
    vector turned[STREAMS];
    UNROLL
    for (int k = 0; k < STREAMS; k++) {
        held[k] = k < depth ? load_up_to(a + k * ld, reals) : broadcast(0);
        turned[k] = IS_COMPLEX ? times_i(held[k]) : held[k];
    }
    for (int64_t j = 0; j < y.count; j++, x += y.pitch) {
        vector sum = load_up_to(y.data + j * y.pitch, reals);
        vector imaginary = broadcast(0);
        UNROLL
        for (int k = 0; k < STREAMS; k++)
            if (k < depth) {
                sum -= held[k] * x[k * PARTS];
                if (IS_COMPLEX)
                    imaginary -= turned[k] * x[k * PARTS + 1];
            }
        store_up_to(y.data + j * y.pitch, IS_COMPLEX ? sum + imaginary : sum, reals);
    }
}

TB_INLINE void subtract_streams(columns y, const real *a, int64_t ld, int64_t rows, int64_t depth,
                                const real *x) {
    int64_t i = 0;
    for (; i + ELEMENTS <= rows; i += ELEMENTS)
        subtract_columns_once(below(y, i), a + i * PARTS, ld, LANES, depth, x);
    if (i < rows)
        subtract_columns_once(below(y, i), a + i * PARTS, ld, (rows - i) * PARTS, depth, x);
}

/* y −= a·x for a column-major a. */
static void subtract_columns(columns y, const real *a, int64_t ld, int64_t rows, int64_t depth,
                             const real *x) {
    for (int64_t k = 0; k < depth; k += STREAMS)
        if (k + STREAMS > depth)
            subtract_streams(y, a + k * ld, ld, rows, depth - k, x + k * PARTS);
        else if (y.count == 1)
            subtract_streams((columns){y.data, 0, 1}, a + k * ld, ld, rows, STREAMS, x + k * PARTS);
        else
            subtract_streams(y, a + k * ld, ld, rows, STREAMS, x + k * PARTS);
}

enum { DOT_COLUMNS = REGISTERS / 8 / PARTS };
typedef vector dot_sums[DOT_ROWS][DOT_COLUMNS][PARTS];

TB_INLINE void add_products(dot_sums sums, const real *const rows[DOT_ROWS], columns x, int64_t k,
                            int64_t reals) {
    UNROLL
    for (int j = 0; j < x.count; j++) {
        vector v = load_up_to(x.data + j * x.pitch + k, reals);
        vector swapped = SHUFFLE(v, v, NEIGHBOUR, 1);
        UNROLL
        for (int i = 0; i < DOT_ROWS; i++) {
            vector a = load_up_to(rows[i] + k, reals);
            sums[i][j][0] += a * v;
            if (IS_COMPLEX)
                sums[i][j][PARTS - 1] += a * swapped;
        }
    }
}

TB_INLINE void subtract_dots(real *y, const real *a, int64_t ld, int64_t rows, int64_t depth,
                             columns x) {
    const real *lines[DOT_ROWS];
    dot_sums sums;
    UNROLL
    for (int i = 0; i < DOT_ROWS; i++) {
        lines[i] = a + tb_min(i, rows - 1) * ld;
        UNROLL
        for (int j = 0; j < x.count; j++)
            memset(sums[i][j], 0, sizeof sums[i][j]);
    }
    int64_t k = 0;
    for (; k + LANES <= depth * PARTS; k += LANES)
        add_products(sums, lines, x, k, LANES);
    if (k < depth * PARTS)
        add_products(sums, lines, x, k, depth * PARTS - k);
    UNROLL
    for (int j = 0; j < x.count; j++) {
        UNROLL
        for (int i = 0; i < DOT_ROWS; i++) {
            if (i >= rows)
                break;
            real *out = y + j * x.pitch + i * PARTS;
            out[0] -= sum_of_lanes(IS_COMPLEX ? conjugated(sums[i][j][0]) : sums[i][j][0]);
            if (IS_COMPLEX)
                out[1] -= sum_of_lanes(sums[i][j][PARTS - 1]);
        }
    }
}

/* y −= a·x for a row-major a. */
static void subtract_rows(columns y, const real *a, int64_t ld, int64_t rows, int64_t depth,
                          real *x) {
    for (int64_t i = 0; i < rows; i += DOT_ROWS)
        for (int64_t j = 0, count; j < y.count; j += count) {
            real *out = y.data + j * y.pitch + i * PARTS;
            count = y.count - j >= DOT_COLUMNS ? DOT_COLUMNS : 1;
            if (count == 1)
                subtract_dots(out, a + i * ld, ld, rows - i, depth,
                              (columns){x + j * y.pitch, y.pitch, 1});
            else
                subtract_dots(out, a + i * ld, ld, rows - i, depth,
                              (columns){x + j * y.pitch, y.pitch, DOT_COLUMNS});
        }
}

/* y −= a·x. y and x are given by their row 0, and run through memory in a's direction. */
TB_INLINE void subtract_product(columns y, view a, int64_t rows, int64_t depth, columns x) {
    if (rows == 0 || depth == 0)
        return;
    if (a.down < 0) {
        a = (view){at(a, rows - 1, depth - 1), -a.down, -a.across};
        y = below(y, 1 - rows);
        x = below(x, 1 - depth);
    }
    if (a.down == PARTS)
        subtract_columns(y, a.data, a.across, rows, depth, x.data);
    else
        subtract_rows(y, a.data, a.down, rows, depth, x.data);
}

TB_INLINE void copy_column(real *to, int64_t to_step, const real *source, int64_t step,
                           int64_t rows, scalar factor, bool conjugate) {
    if (is_one(factor) && !(IS_COMPLEX && conjugate) && step == to_step && rows > 2 * ELEMENTS) {
        int64_t lowest = step < 0 ? (rows - 1) * step : 0;
        memcpy(to + lowest, source + lowest, (size_t)rows * ELEMENT_BYTES);
        return;
    }
    for (int64_t i = 0; i < rows; i++) {
        scalar x = get(source + i * step);
        put(to + i * to_step, conjugate_if(conjugate, is_one(factor) ? x : product(factor, x)));
    }
}

/* Fills a buffer with factor·b, in the direction given, and returns it by its row 0. */
TB_INLINE columns gather(columns buffer, int64_t direction, view b, int64_t rows, scalar factor,
                         bool conjugate) {
    buffer = below(buffer, direction < 0 ? rows - 1 : 0);
    for (int64_t j = 0; j < buffer.count; j++)
        copy_column(buffer.data + j * buffer.pitch, direction * PARTS, at(b, 0, j), b.down, rows,
                    factor, conjugate);
    return buffer;
}

TB_INLINE void scatter(view b, columns buffer, int64_t direction, int64_t rows, bool conjugate) {
    for (int64_t j = 0; j < buffer.count; j++)
        copy_column(at(b, 0, j), b.down, buffer.data + j * buffer.pitch, direction * PARTS, rows,
                    (scalar){1, 0}, conjugate);
}

/* Up to STREAMS rows of one column, in scalar registers. */
TB_INLINE void substitute_scalars(real *x, int64_t step, view a, bool unit, int64_t order) {
    scalar held[STREAMS];
    UNROLL
    for (int i = 0; i < STREAMS; i++) {
        if (i >= order)
            break;
        held[i] = get(x + i * step);
        UNROLL
        for (int k = 0; k < i; k++)
            held[i] = minus_product(held[i], get(at(a, i, k)), held[k]);
        if (!unit)
            held[i] = quotient(held[i], pivot_of(get(at(a, i, i))));
        put(x + i * step, held[i]);
    }
}

static void substitute_buffered(columns x, view a, bool unit, int64_t order) {
    int64_t direction = a.down < 0 ? -1 : 1;
    bool by_columns = tb_abs(a.down) == PARTS;
    /* The ragged block goes where it has nothing to subtract. */
    int64_t rows = by_columns || order % STREAMS == 0 ? STREAMS : order % STREAMS;
    for (int64_t i = 0; i < order; i += rows, rows = STREAMS) {
        rows = tb_min(rows, order - i);
        columns block = below(x, direction * i);
        if (!by_columns)
            subtract_product(block, from(a, i, 0), rows, i, x);
        for (int64_t j = 0; j < x.count; j++)
            substitute_scalars(block.data + j * x.pitch, direction * PARTS, from(a, i, i), unit, rows);
        if (by_columns)
            subtract_product(below(block, direction * rows), from(a, i + rows, i), order - i - rows,
                             rows, block);
    }
}

static void substitute_narrow(const tb_problem *p, cpu_scratch scratch) {
    int64_t order = p->b.rows;
    view a = view_of(&p->a);
    view b = view_of(&p->b);
    int64_t direction = a.down < 0 ? -1 : 1;
    if (order <= STREAMS && is_one(alpha_of(p)) && !p->conjugate) {
        for (int64_t j = 0; j < p->b.cols; j++)
            substitute_scalars(at(b, 0, j), b.down, a, p->unit, order);
        return;
    }
    for (int64_t j = 0; j < p->b.cols; j += CPU_NARROW_COLUMNS) {
        columns buffer = {(real *)scratch.memory, tb_round_up(order * PARTS, LANES),
                          tb_min(CPU_NARROW_COLUMNS, p->b.cols - j)};
        columns x = gather(buffer, direction, from(b, 0, j), order, alpha_of(p), p->conjugate);
        substitute_buffered(x, a, p->unit, order);
        scatter(from(b, 0, j), x, direction, order, p->conjugate);
    }
}

static void update_narrow(const tb_problem *p, cpu_scratch scratch) {
    const int64_t longest = 8192 / ELEMENT_BYTES;
    view a = view_of(&p->a);
    int64_t direction = a.down < 0 ? -1 : 1;
    int64_t chunk = tb_min(longest, scratch.bytes / (2 * CPU_NARROW_COLUMNS * ELEMENT_BYTES) - 16);
    for (int64_t j = 0; j < p->b.cols; j += CPU_NARROW_COLUMNS) {
        columns ys = {(real *)scratch.memory, chunk * PARTS + LANES,
                      tb_min(CPU_NARROW_COLUMNS, p->b.cols - j)};
        columns xs = {ys.data + ys.count * ys.pitch, ys.pitch, ys.count};
        for (int64_t i = 0; i < p->b.rows; i += chunk) {
            int64_t rows = tb_min(chunk, p->b.rows - i);
            view b = from(view_of(&p->b), i, j);
            columns y = gather(ys, direction, b, rows, alpha_of(p), p->conjugate);
            for (int64_t k = 0; k < p->a.cols; k += chunk) {
                int64_t depth = tb_min(chunk, p->a.cols - k);
                columns x = gather(xs, direction, from(view_of(&p->c), k, j), depth, (scalar){1, 0},
                                   p->conjugate);
                subtract_product(y, from(a, i, k), rows, depth, x);
            }
            scatter(b, y, direction, rows, p->conjugate);
        }
    }
}

#endif
