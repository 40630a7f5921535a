/* Cholesky's factorisation, a few rows of L at a time. They are the columns of a panel:
 *
 *     L[I, 0:i]ᴴ = L[0:i, 0:i]⁻¹·A[I, 0:i]ᴴ    a solve, like any other
 *     L[I, I]                                  by square tiles, within the panel
 */
#ifndef CPU_CHOLESKY_H
#define CPU_CHOLESKY_H

#include "band.h"
#include "triangle.h"

/* It divides LANES, so a tile's diagonal lies within one vector. */
enum {
    MOST_SQUARE_ROWS = IS_COMPLEX && REGISTERS == 16 ? 4 : 8,
    SQUARE_ROWS = LANES < MOST_SQUARE_ROWS ? LANES : MOST_SQUARE_ROWS
};

typedef vector square[SQUARE_ROWS][PARTS];

typedef struct {
    vector *x;
    int width;
    int64_t top, order; /* the panel's row where the diagonal block starts, and its order */
    real roots[SQUARE_ROWS];
} diagonal_block;

/* Vector v of the block's rows from k on, less the share of all the rows above. */
TB_INLINE void reduce_square(square t, const diagonal_block *d, int64_t k, int64_t v) {
    int64_t pitch = PARTS * d->width;
    const vector *end = d->x + (d->top + k) * pitch;
    UNROLL
    for (int r = 0; r < SQUARE_ROWS; r++)
        load_parts(t[r], end + tb_min(r, d->order - k - 1) * pitch + v, d->width);
    for (const vector *row = d->x; row < end; row += pitch) {
        vector parts[PARTS];
        load_parts(parts, row + v, d->width);
        UNROLL
        for (int r = 0; r < SQUARE_ROWS; r++)
            subtract_multiple(1, t[r], conjugate_if(true, lane_of(row, d->width, k + r)), parts);
    }
}

/* Stores the square's row r, which is final, and takes it from the later ones. */
TB_INLINE void eliminate_row(square t, int r, const diagonal_block *d, int64_t k, int64_t v) {
    vector *row = d->x + (d->top + k + r) * PARTS * d->width;
    UNROLL
    for (int part = 0; part < PARTS; part++)
        row[part * d->width + v] = t[r][part];
    UNROLL
    for (int later = r + 1; later < SQUARE_ROWS; later++)
        subtract_multiple(1, t[later], conjugate_if(true, lane_of(row, d->width, k + later)), t[r]);
}

TB_INLINE real less_square(real pivot, scalar x) {
    pivot = pivot - x.re * x.re;
    return IS_COMPLEX ? pivot - x.im * x.im : pivot;
}

TB_INLINE scalar over(scalar x, real root) {
    return (scalar){x.re / root, IS_COMPLEX ? x.im / root : 0};
}

/* The roots are one long chain, so each pivot is worked out in scalars, ahead of its vector.
 * Returns how many rows it has done. If a pivot fails, that is left in place of its root. */
TB_INLINE int factor_square(diagonal_block *d, int64_t k) {
    square t;
    int64_t lane = k % LANES;
    reduce_square(t, d, k, k / LANES);
    real pivot = t[0][0][lane];
    UNROLL
    for (int r = 0; r < SQUARE_ROWS; r++, lane++) {
        d->roots[r] = pivot;
        if (k + r == d->order || !isgreater(pivot, 0))
            return r;
        real root = d->roots[r] = LIBM(sqrt)(pivot);
        if (r + 1 < SQUARE_ROWS)
            pivot = less_square(t[r + 1][0][lane + 1],
                                over((scalar){t[r][0][lane + 1], t[r][PARTS - 1][lane + 1]}, root));
        UNROLL
        for (int part = 0; part < PARTS; part++)
            t[r][part] = spliced(broadcast(0), lane + 1, t[r][part]) / root;
        t[r][0] = spliced(spliced(broadcast(0), lane, broadcast(root)), lane + 1, t[r][0]);
        eliminate_row(t, r, d, k, k / LANES);
    }
    return SQUARE_ROWS;
}

/* Returns how many of the block's pivots are positive. */
static int64_t factor_diagonal_block(diagonal_block *restrict d) {
    for (int64_t k = 0; k < d->order; k += SQUARE_ROWS) {
        int done = factor_square(d, k);
        if (done < SQUARE_ROWS)
            return k + done;
        for (int64_t v = k / LANES + 1; v < d->width; v++) {
            square t;
            reduce_square(t, d, k, v);
            UNROLL
            for (int r = 0; r < SQUARE_ROWS; r++) {
                UNROLL
                for (int part = 0; part < PARTS; part++)
                    t[r][part] /= d->roots[r];
                eliminate_row(t, r, d, k, v);
            }
        }
    }
    return d->order;
}

TB_INLINE void report_pivot(const tb_problem *p, int64_t i, real pivot) {
    put(at(view_of(&p->b), i, i), (scalar){pivot, 0});
    *tb_info_of(p) = p->origin + i + 1;
}

/* The ragged panel goes first, where it has nothing to solve. */
__attribute__((noinline)) static void cholesky_by_panels(const tb_problem *p, cpu_scratch scratch) {
    int64_t order = p->b.rows;
    view l = view_of(&p->b);
    diagonal_block d;
    d.x = cpu_take(&scratch, order * PANEL_ROW_BYTES);
    divisor *divisors = cpu_take(&scratch, order * (int64_t)sizeof(divisor));
    for (int64_t i = 0; i < order; i += d.order) {
        d.top = i;
        d.order = (order - i - 1) % PANEL_COLUMNS + 1;
        d.width = (int)tb_ceil_div(d.order, LANES);
        int64_t pitch = PARTS * d.width;
        view home = from(transposed(l), 0, i);
        band block;
        set_band(&block, from(home, i, 0), d.order, d.order, false, 0);
        pack_band(d.x + i * pitch, d.width, pitch, &block);
        if (i > 0) {
            pack(d.x, d.width, &home, i, d.order);
            conjugate_panel_if(true, d.x, d.width, i);
            substitute_panel(d.width, d.x, &l, divisors, i);
            conjugate_panel_if(true, d.x, d.width, i);
            unpack(&home, d.x, d.width, i, d.order);
        }
        int64_t done = factor_diagonal_block(&d);
        if (done < d.order)
            set_band(&block, from(home, i, 0), done, done + 1, false, 0);
        unpack_band(&block, d.x + i * pitch, d.width, pitch, false);
        if (done < d.order) {
            report_pivot(p, i + done, d.roots[done % SQUARE_ROWS]);
            return;
        }
        if (i + d.order < order)
            find_divisors(divisors + i, from(l, i, i), d.order, false, false);
    }
}

/* Up to here, the chain of roots takes as long as all the rest, and no panel would pay for itself.
 */
enum { SCALAR_CHOLESKY = 8 };

/* A column at a time, so that what is next in the chain comes first. */
__attribute__((noinline)) static void cholesky_in_scalars(const tb_problem *restrict p) {
    int64_t order = p->b.rows;
    view a = view_of(&p->b);
    scalar l[SCALAR_CHOLESKY][SCALAR_CHOLESKY] = {0};
    real *diagonal = a.data;
    UNROLL
    for (int j = 0; j < SCALAR_CHOLESKY; j++, diagonal += a.down + a.across) {
        if (j == order)
            return;
        real pivot = *diagonal;
        UNROLL
        for (int k = 0; k < j; k++)
            pivot = less_square(pivot, l[j][k]);
        if (!isgreater(pivot, 0)) {
            report_pivot(p, j, pivot);
            return;
        }
        real root = LIBM(sqrt)(pivot);
        put(diagonal, (scalar){root, 0});
        real *below = diagonal;
        UNROLL
        for (int i = j + 1; i < SCALAR_CHOLESKY; i++) {
            if (i >= order)
                break;
            scalar sum = get(below += a.down);
            UNROLL
            for (int k = 0; k < j; k++)
                sum = minus_product(sum, l[i][k], conjugate_if(true, l[j][k]));
            put(below, l[i][j] = over(sum, root));
        }
    }
}

static void cholesky(const tb_problem *p, cpu_scratch scratch) {
    *tb_info_of(p) = 0;
    if (p->b.rows > SCALAR_CHOLESKY)
        cholesky_by_panels(p, scratch);
    else
        cholesky_in_scalars(p);
}

#endif
