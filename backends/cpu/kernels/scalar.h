/* Single elements, real or complex, and typed views of matrices. */
#ifndef CPU_SCALAR_H
#define CPU_SCALAR_H

#include "vector.h"

typedef struct {
    real re, im;
} scalar;

TB_INLINE scalar get(const real *from) {
    return (scalar){from[0], IS_COMPLEX ? from[PARTS - 1] : 0};
}

TB_INLINE void put(real *to, scalar x) {
    to[0] = x.re;
    if (IS_COMPLEX)
        to[PARTS - 1] = x.im;
}

TB_INLINE scalar alpha_of(const tb_problem *p) {
    return (scalar){(real)p->alpha.re, IS_COMPLEX ? (real)p->alpha.im : 0};
}

TB_INLINE bool is_one(scalar x) {
    return x.re == 1 && x.im == 0;
}

TB_INLINE scalar conjugate_if(bool condition, scalar x) {
    return (scalar){x.re, IS_COMPLEX && condition ? -x.im : x.im};
}

TB_INLINE scalar negated(scalar x) {
    return (scalar){-x.re, -x.im};
}

TB_INLINE scalar product(scalar a, scalar b) {
    if (!IS_COMPLEX)
        return (scalar){a.re * b.re, 0};
    return (scalar){ROUNDED(a.re * b.re) - a.im * b.im, ROUNDED(a.re * b.im) + a.im * b.re};
}

/* y − a·x */
TB_INLINE scalar minus_product(scalar y, scalar a, scalar x) {
    if (!IS_COMPLEX)
        return (scalar){y.re - a.re * x.re, 0};
    return (scalar){y.re - a.re * x.re + a.im * x.im, y.im - a.re * x.im - a.im * x.re};
}

TB_INLINE double magnitude(scalar x) {
    return fabs((double)x.re) + fabs((double)x.im);
}

/* A matrix by its first element, with strides in reals. On the path of a small call, a function
 * that is not inlined takes it by address: a copy by value stalls on the view's fresh stores. */
typedef struct {
    real *data;
    int64_t down, across;
} view;

TB_INLINE view view_of(const tb_matrix *m) {
    return (view){(real *)m->base + m->offset * PARTS, m->row_stride * PARTS,
                  m->col_stride * PARTS};
}

TB_INLINE real *at(view v, int64_t row, int64_t col) {
    return v.data + row * v.down + col * v.across;
}

TB_INLINE view from(view v, int64_t row, int64_t col) {
    return (view){at(v, row, col), v.down, v.across};
}

TB_INLINE view transposed(view v) {
    return (view){v.data, v.across, v.down};
}

/* Makes the upper triangle of a square the lower. */
TB_INLINE view reversed(view v, int64_t order) {
    return (view){at(v, order - 1, order - 1), -v.down, -v.across};
}

/* Columns are independent in a solve or a product, so they may be taken in memory order. */
TB_INLINE view columns_flipped_if(bool condition, view v, int64_t cols) {
    return condition ? (view){at(v, 0, cols - 1), v.down, -v.across} : v;
}

#endif
