/* Cholesky's factorisation. It is left-looking: a block of columns takes the share of all those
 * before it, and is then factored, or solved for, in the same registers.
 *
 * Below a diagonal chunk, each element is rounded as an update and a solve would round it. So the
 * bits are the same if the matrix is first split between chunks. */
#ifndef CPU_CHOLESKY_H
#define CPU_CHOLESKY_H

#include "chunks.h"

/* The block at column j, from this chunk down, less the share of the earlier columns. */
TB_INLINE void reduce_block(int width, block_tile t, chunks m, int64_t chunk, int64_t j) {
    const vector *end = cell(m, chunk, j);
    const vector *row = cell(m, chunk_of(j), m.first);
    load_block(width, t, end, m.pitch);
    for (const vector *l = cell(m, chunk, m.first); l < end; l += PARTS, row += PARTS) {
        vector x[PARTS * MAX_WIDTH];
        load_column(width, x, l, m.pitch);
        /* In a relay, this row comes from another core. */
        UNROLL
        for (int part = 0; part < PARTS; part++)
            __builtin_prefetch(row + 24 + part, 0, 2);
        UNROLL
        for (int k = 0; k < BLOCK_COLUMNS; k++)
            subtract_multiple(width, t[k],
                              conjugate_if(true, lane_of(row, 1, first_lane_of(j) + k)), x);
    }
}

TB_INLINE real less_square(real pivot, scalar x) {
    pivot = pivot - x.re * x.re;
    return IS_COMPLEX ? pivot - x.im * x.im : pivot;
}

TB_INLINE scalar over(scalar x, real root) {
    return (scalar){x.re / root, IS_COMPLEX ? x.im / root : 0};
}

TB_INLINE void report_pivot(const tb_problem *p, int64_t i, real pivot) {
    put(at(view_of(&p->b), i, i), (scalar){pivot, 0});
    *tb_info_of(p) = p->origin + i + 1;
}

/* The roots are one long chain, so each pivot is worked out in scalars, ahead of its vector.
 * Returns how many columns it has done. If a pivot fails, that is left in place of its root. */
TB_INLINE int factor_diagonal(chunks m, int64_t j, real roots[BLOCK_COLUMNS]) {
    block_tile t;
    vector *home = cell(m, chunk_of(j), j);
    reduce_block(1, t, m, chunk_of(j), j);
    int64_t first = first_lane_of(j);
    int64_t start = tb_max(m.first - j, 0);
    real pivot =
        start > 0 ? lane_of(home + start * PARTS, 1, m.first).re : in_all_lanes(t[0][0], first)[0];
    UNROLL
    for (int k = 0; k < BLOCK_COLUMNS; k++) {
        int64_t lane = first + k;
        roots[k] = pivot;
        if (k < start)
            continue;
        if (RARELY(!isgreater(pivot, 0)))
            return k;
        real root = roots[k] = LIBM(sqrt)(pivot);
        if (k + 1 < BLOCK_COLUMNS) {
            scalar below = {in_all_lanes(t[k][0], lane + 1)[0],
                            in_all_lanes(t[k][PARTS - 1], lane + 1)[0]};
            pivot = less_square(in_all_lanes(t[k + 1][0], lane + 1)[0], over(below, root));
        }
        UNROLL
        for (int part = 0; part < PARTS; part++) {
            t[k][part] = spliced(broadcast(0), lane + 1, t[k][part]);
            if (k + 1 < LANES)
                t[k][part] /= root;
            home[k * PARTS + part] =
                part ? t[k][part] : merged(1U << lane, broadcast(root), t[k][0]);
        }
        UNROLL
        for (int later = k + 1; later < BLOCK_COLUMNS; later++) {
            vector re = in_all_lanes(t[k][0], first + later);
            vector im = in_all_lanes(t[k][PARTS - 1], first + later);
            subtract_in_lanes(t[later], (vector[]){re, -im}, t[k]);
        }
    }
    return BLOCK_COLUMNS;
}

TB_INLINE void solve_block(int width, chunks m, int64_t chunk, int64_t j,
                           const real_divisor *divisors) {
    block_tile t;
    reduce_block(width, t, m, chunk, j);
    UNROLL
    for (int k = 0; k < BLOCK_COLUMNS; k++) {
        if (j + k < m.first)
            continue;
        divide_vectors(PARTS * width, t[k], &divisors[k]);
        store_column(width, cell(m, chunk, j + k), m.pitch, t[k]);
        UNROLL
        for (int later = k + 1; later < BLOCK_COLUMNS; later++) {
            scalar l = lane_of(cell(m, chunk_of(j), j + k), 1, first_lane_of(j) + later);
            subtract_multiple(width, t[later], conjugate_if(true, l), t[k]);
        }
    }
}

/* In the chunks from top on. */
static void solve_below(const chunks *m, int64_t top, int64_t j, const real roots[BLOCK_COLUMNS]) {
    real_divisor divisors[BLOCK_COLUMNS];
    UNROLL
    for (int k = 0; k < BLOCK_COLUMNS; k++)
        divisors[k] = divisor_of(roots[k]);
    for (int64_t c = tb_max(chunk_of(j) + 1, top), width; c < m->count; c += width) {
        width = next_width((m->count - c) * LANES);
        WITH_WIDTH(width, solve_block, *m, c, j, divisors);
    }
}

/* LANES columns of the triangle, in the chunks from top on. */
TB_INLINE void move_lower(bool packs, const chunks *m, const view *a, int64_t top, int64_t j) {
    int64_t first = tb_max(m->first - j, 0);
    int64_t below = tb_max(chunk_of(j) + 1, top);
    if (chunk_of(j) >= top && packs)
        pack_diagonal(cell(*m, chunk_of(j), j), from(*a, j, j), first);
    else if (chunk_of(j) >= top)
        unpack_diagonal(from(*a, j, j), cell(*m, chunk_of(j), j), first);
    if (below < m->count && packs)
        pack_columns(m, a, below * LANES, m->count * LANES, j + first, LANES - first);
    else if (below < m->count)
        unpack_columns(a, m, below * LANES, m->count * LANES, j + first, LANES - first);
}

__attribute__((noinline)) static void pack_lower(const chunks *m, const view *a, int64_t top,
                                                 int64_t j) {
    move_lower(true, m, a, top, j);
}

__attribute__((noinline)) static void unpack_lower(const chunks *m, const view *a, int64_t top,
                                                   int64_t j) {
    move_lower(false, m, a, top, j);
}

/* For the chunks from top to m's last, once they are done to the left of their diagonal. Returns
 * false at a bad pivot. The moves follow the roots, which leave the processor time for them. */
__attribute__((noinline)) static bool factor_chunks(const tb_problem *p, const chunks *of,
                                                    int64_t top, cpu_baton *baton) {
    chunks m = *of;
    view a = from(view_of(&p->b), -m.first, -m.first);
    int64_t order = m.count * LANES;
    pack_lower(&m, &a, 0, top * LANES);
    real roots[BLOCK_COLUMNS];
    for (int64_t j = tb_max(m.first & -BLOCK_COLUMNS, top * LANES);; j += BLOCK_COLUMNS) {
        int64_t done = j + factor_diagonal(m, j, roots);
        int64_t strip = j - first_lane_of(j);
        if (baton)
            cpu_pass_baton(baton, done);
        if (j == strip && strip > top * LANES)
            unpack_lower(&m, &a, 0, strip - LANES);
        if (done == order || done < j + BLOCK_COLUMNS) {
            unpack_lower(&m, &a, 0, strip);
            if (done < order)
                report_pivot(p, done - m.first, roots[done - j]);
            return done == order;
        }
        if (j + BLOCK_COLUMNS == strip + LANES)
            pack_lower(&m, &a, 0, strip + LANES);
        if (strip + LANES < order)
            solve_below(&m, 0, j, roots);
    }
}

/* One leg of a relay: see relay.h. The first is the short one. */
static void cholesky_leg(cpu_baton *baton, int64_t leg) {
    const tb_problem *p = baton->p;
    chunks m = chunks_for(&p->b);
    m.data = baton->packed;
    view a = from(view_of(&p->b), -m.first, -m.first);
    int64_t length = chunk_of(baton->leg);
    m.count -= (tb_ceil_div(m.count, length) - 1 - leg) * length;
    int64_t top = tb_max(m.count - length, 0);
    for (int64_t strip = 0; strip < top * LANES; strip += LANES) {
        pack_lower(&m, &a, top, strip);
        for (int64_t j = tb_max(m.first & -BLOCK_COLUMNS, strip); j < strip + LANES;
             j += BLOCK_COLUMNS) {
            if (!cpu_wait_for_baton(baton, j + BLOCK_COLUMNS))
                return;
            real roots[BLOCK_COLUMNS];
            for (int k = 0; k < BLOCK_COLUMNS; k++)
                roots[k] = lane_of(cell(m, chunk_of(j), j + k), 1, first_lane_of(j) + k).re;
            solve_below(&m, top, j, roots);
        }
        unpack_lower(&m, &a, top, strip);
    }
    if (!factor_chunks(p, &m, top, baton))
        baton->is_dropped = true;
}

/* A column at a time, so that what is next in the chain comes first. */
__attribute__((noinline)) static void cholesky_in_scalars(const tb_problem *restrict p) {
    int64_t order = p->b.rows;
    view a = view_of(&p->b);
    scalar l[CPU_SCALAR_ORDER][CPU_SCALAR_ORDER] = {0};
    real *diagonal = a.data;
    UNROLL
    for (int j = 0; j < CPU_SCALAR_ORDER; j++, diagonal += a.down + a.across) {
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
        for (int i = j + 1; i < CPU_SCALAR_ORDER; i++) {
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

static void conjugate_triangle(const tb_matrix *lower) {
    if (!IS_COMPLEX)
        return;
    view l = view_of(lower);
    for (int64_t j = 0; j < lower->cols; j++)
        for (int64_t i = j + 1; i < lower->rows; i++)
            put(at(l, i, j), conjugate_if(true, get(at(l, i, j))));
}

__attribute__((noinline)) static void cholesky(const tb_problem *p, cpu_scratch scratch) {
    *tb_info_of(p) = 0;
    if (p->b.rows > CPU_SCALAR_ORDER || p->origin > 0) {
        chunks m = take_chunks(&scratch, &p->b);
        factor_chunks(p, &m, 0, NULL);
    } else {
        cholesky_in_scalars(p);
    }
}

#endif
