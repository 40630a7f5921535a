/* The symmetric and Hermitian rank-2 updates. */
#ifndef CPU_RANK2_H
#define CPU_RANK2_H

#include "narrow.h"

TB_INLINE void add_two_once(real *b, const real *x, scalar s, const real *y, scalar t,
                            int64_t reals) {
    vector xs = load_up_to(x, reals);
    vector ys = load_up_to(y, reals);
    vector sum = load_up_to(b, reals) + xs * s.re;
    sum += ys * t.re;
    if (IS_COMPLEX)
        sum += times_i(xs * s.im + ys * t.im);
    store_up_to(b, sum, reals);
}

/* b += x·s + y·t */
TB_INLINE void add_two(real *b, const real *x, scalar s, const real *y, scalar t, int64_t rows) {
    int64_t i = 0;
    for (; i + LANES <= rows * PARTS; i += LANES)
        add_two_once(b + i, x + i, s, y + i, t, LANES);
    if (i < rows * PARTS)
        add_two_once(b + i, x + i, s, y + i, t, rows * PARTS - i);
}

/* Some rows of a vector, contiguous in the direction given. Copies only if it has to. */
TB_INLINE const real *contiguous(view x, int64_t rows, int64_t direction, bool conjugate,
                                 real *buffer) {
    if (x.down == direction * PARTS && !conjugate)
        return x.data;
    return gather((columns){buffer, 0, 1}, direction, x, rows, (scalar){1, 0}, conjugate).data;
}

static void rank2(const tb_problem *p, cpu_scratch scratch) {
    const int64_t chunk = CPU_STACK_BYTES / 2 / ELEMENT_BYTES;
    bool is_hermitian = IS_COMPLEX && p->operation == TB_HERMITIAN;
    bool conjugate = IS_COMPLEX && p->conjugate;
    view x = view_of(&p->a);
    view y = view_of(&p->c);
    view b = view_of(&p->b);
    scalar alpha = alpha_of(p);
    int64_t direction = b.down < 0 ? -1 : 1;
    real *buffer = (real *)scratch.memory;
    for (int64_t top = 0; top < p->b.rows; top += chunk) {
        int64_t end = tb_min(top + chunk, p->b.rows);
        const real *xs = contiguous(from(x, top, 0), end - top, direction, conjugate, buffer);
        const real *ys =
            contiguous(from(y, top, 0), end - top, direction, conjugate, buffer + chunk * PARTS);
        for (int64_t j = 0, cols = tb_min(end, p->b.cols); j < cols; j++) {
            scalar s = product(alpha, conjugate_if(is_hermitian != conjugate, get(at(y, j, 0))));
            scalar t = conjugate_if(is_hermitian,
                                    product(alpha, conjugate_if(conjugate, get(at(x, j, 0)))));
            int64_t first = tb_max(top, j);
            int64_t lowest = direction < 0 ? end - 1 : first;
            int64_t offset = (lowest - top) * direction * PARTS;
            add_two(at(b, lowest, j), xs + offset, s, ys + offset, t, end - first);
            if (is_hermitian && j >= top)
                at(b, j, j)[PARTS - 1] = 0;
        }
    }
}

#endif
