/* Products of A with a few columns, where reading A is the cost. Vectors run along A's contiguous
 * lines, and the columns sit in buffers in the order of A's memory. */
#ifndef CPU_LINES_H
#define CPU_LINES_H

#include "scalar.h"

/* Lines of A that are read side by side. */
enum { STREAMS = IS_COMPLEX && REGISTERS == 16 ? 4 : 8, DOT_ROWS = 4 };

/* The order of a diagonal block that is solved in scalars. */
enum { SCALAR_ROWS = IS_COMPLEX ? 4 : 8 };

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
    UNROLL
    for (int k = 0; k < STREAMS; k++) {
        /* With twice the arithmetic, the processor does not look far enough ahead by itself. */
        if (IS_COMPLEX && k < depth)
            __builtin_prefetch(a + k * ld + 256 / REAL_BYTES);
        held[k] = k < depth ? load_up_to(a + k * ld, reals) : broadcast(0);
    }
    for (int64_t j = 0; j < y.count; j++, x += y.pitch) {
        vector sum = load_up_to(y.data + j * y.pitch, reals);
        vector imaginary = {0};
        UNROLL
        for (int k = 0; k < STREAMS; k++)
            if (k < depth) {
                sum -= held[k] * x[k * PARTS];
                if (IS_COMPLEX)
                    imaginary -= held[k] * x[k * PARTS + 1];
            }
        store_up_to(y.data + j * y.pitch, IS_COMPLEX ? sum + times_i(imaginary) : sum, reals);
    }
}

TB_INLINE void subtract_streams(columns y, const real *a, int64_t ld, int64_t rows, int64_t depth,
                                const real *x) {
    int64_t i = rows >= 16 * ELEMENTS ? elements_to_alignment(a) : 0;
    if (i > 0)
        subtract_columns_once(y, a, ld, i * PARTS, depth, x);
    for (; i + ELEMENTS <= rows; i += ELEMENTS)
        subtract_columns_once(below(y, i), a + i * PARTS, ld, LANES, depth, x);
    if (i < rows)
        subtract_columns_once(below(y, i), a + i * PARTS, ld, (rows - i) * PARTS, depth, x);
}

/* With a copy of x, which the compiler can keep in registers. */
TB_INLINE void subtract_from_one(real *y, const real *a, int64_t ld, int64_t rows, int depth,
                                 const real *x) {
    real copy[STREAMS * PARTS];
    UNROLL
    for (int k = 0; k < depth * PARTS; k++)
        copy[k] = x[k];
    subtract_streams((columns){y, 0, 1}, a, ld, rows, depth, copy);
}

/* y −= a·x for a column-major a. */
static void subtract_columns(columns y, const real *a, int64_t ld, int64_t rows, int64_t depth,
                             const real *x) {
    for (int64_t k = 0; k < depth; k += STREAMS)
        if (k + STREAMS > depth)
            subtract_streams(y, a + k * ld, ld, rows, depth - k, x + k * PARTS);
        else if (y.count == 1)
            subtract_from_one(y.data, a + k * ld, ld, rows, STREAMS, x + k * PARTS);
        else
            subtract_streams(y, a + k * ld, ld, rows, STREAMS, x + k * PARTS);
}

enum { DOT_COLUMNS = REGISTERS / 8 / PARTS };
typedef vector dot_sums[DOT_ROWS][DOT_COLUMNS][PARTS];

TB_INLINE void add_products(dot_sums sums, const real *const rows[DOT_ROWS], int64_t ahead,
                            columns x, int64_t k, int64_t reals) {
    UNROLL
    for (int j = 0; j < x.count; j++) {
        vector v = load_up_to(x.data + j * x.pitch + k, reals);
        UNROLL
        for (int i = 0; i < DOT_ROWS; i++) {
            vector a = load_up_to(rows[i] + k, reals);
            if (j == 0)
                __builtin_prefetch(rows[i] + k + ahead);
            sums[i][j][0] += a * v;
            if (IS_COMPLEX)
                sums[i][j][PARTS - 1] += a * SHUFFLE(v, v, NEIGHBOUR, 1);
        }
    }
}

/* Loads have to wait for a masked store, so the usual count has a vector of its own size. */
TB_INLINE void subtract_first(real *y, vector v, int64_t count) {
    enum { USUAL = DOT_ROWS * PARTS < LANES ? DOT_ROWS * PARTS : LANES };
    typedef real some __attribute__((vector_size(USUAL * REAL_BYTES), aligned(4), may_alias));
    some first;
    memcpy(&first, &v, sizeof first);
    if (count >= USUAL)
        *(some *)y -= first;
    else
        for (int64_t e = 0; e < count; e++)
            y[e] -= first[e];
}

TB_INLINE void subtract_dots(real *y, const real *a, int64_t ld, int64_t ahead, int64_t rows,
                             int64_t depth, columns x) {
    const real *lines[DOT_ROWS];
    dot_sums sums;
    UNROLL
    for (int i = 0; i < DOT_ROWS; i++) {
        lines[i] = a + tb_min(i, rows - 1) * ld;
        UNROLL
        for (int v = 0; v < x.count * PARTS; v++)
            sums[i][v / PARTS][v % PARTS] = broadcast(0);
    }
    int64_t k = 0;
    for (; k + LANES <= depth * PARTS; k += LANES)
        add_products(sums, lines, ahead, x, k, LANES);
    if (k < depth * PARTS)
        add_products(sums, lines, ahead, x, k, depth * PARTS - k);
    UNROLL
    for (int j = 0; j < x.count; j++) {
        vector dots[DOT_ROWS * PARTS];
        UNROLL
        for (int e = 0; e < DOT_ROWS * PARTS; e++) {
            vector sum = sums[e / PARTS][j][e % PARTS];
            dots[e] = IS_COMPLEX && e % PARTS == 0 ? conjugated(sum) : sum;
        }
        fold(dots, DOT_ROWS * PARTS);
        UNROLL
        for (int e = 0; e < DOT_ROWS * PARTS; e += LANES)
            subtract_first(y + j * x.pitch + e, dots[e], tb_min(rows, DOT_ROWS) * PARTS - e);
    }
}

/* y −= a·x for a row-major a. The rows that are read next lie so many reals ahead. */
static void subtract_rows(columns y, const real *a, int64_t ld, int64_t ahead, int64_t rows,
                          int64_t depth, real *x) {
    for (int64_t i = 0; i < rows; i += DOT_ROWS, a += DOT_ROWS * ld)
        for (int64_t j = 0, count; j < y.count; j += count) {
            real *out = y.data + j * y.pitch + i * PARTS;
            real *in = x + j * y.pitch;
            count = y.count - j >= DOT_COLUMNS ? DOT_COLUMNS : tb_min(y.count - j, 2);
            if (count == 1)
                subtract_dots(out, a, ld, ahead, rows - i, depth, (columns){in, y.pitch, 1});
            else if (count == DOT_COLUMNS)
                subtract_dots(out, a, ld, ahead, rows - i, depth,
                              (columns){in, y.pitch, DOT_COLUMNS});
            else if (DOT_COLUMNS > 2)
                subtract_dots(out, a, ld, ahead, rows - i, depth, (columns){in, y.pitch, 2});
        }
}

/* y −= a·x. y and x are given by their row 0, and run through memory in a's direction. */
TB_INLINE void subtract_product(columns y, view a, int64_t rows, int64_t depth, columns x) {
    if (rows == 0 || depth == 0)
        return;
    /* One block of a solve is followed by the next, whichever way that is in memory. */
    int64_t ahead = rows <= SCALAR_ROWS ? SCALAR_ROWS * a.down : DOT_ROWS * labs(a.down);
    if (a.down < 0) {
        a = (view){at(a, rows - 1, depth - 1), -a.down, -a.across};
        y = below(y, 1 - rows);
        x = below(x, 1 - depth);
    }
    if (a.down == PARTS && y.count == 1 && depth == SCALAR_ROWS)
        subtract_from_one(y.data, a.data, a.across, rows, SCALAR_ROWS, x.data);
    else if (a.down == PARTS)
        subtract_columns(y, a.data, a.across, rows, depth, x.data);
    else
        subtract_rows(y, a.data, a.down, ahead, rows, depth, x.data);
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

#endif
