/* The one description of a call that all backends work from. Strides have absorbed layout, side,
 * transpose and uplo: a triangle is always lower and on the left, and b is always the output. */
#ifndef TB_PROBLEM_H
#define TB_PROBLEM_H

#include "triblas.h"

#include <stdbool.h>
#include <string.h>

/* For the helpers on the path of a small call, and for kernels that must fold their constants. */
#define TB_INLINE static inline __attribute__((always_inline))

/* Element (i, j) of item t is at offset + i·row_stride + j·col_stride + t·item_stride, counted in
 * elements from base, or from items[first_item + t]. Strides may be negative. Unless the matrix is
 * one column, its row or column stride is ±1. */
typedef struct {
    const void *base;
    int64_t offset;
    int64_t rows, cols;
    int64_t row_stride, col_stride, item_stride;
    const void *items;
} tb_matrix;

typedef enum {
    TB_SOLVE,          /* b = alpha·lower(a)⁻¹·b */
    TB_CHOLESKY_SOLVE, /* b = lower(a)⁻ᴴ·lower(a)⁻¹·b */
    TB_LU_SOLVE,       /* b = upper(a)⁻¹·lower(a)⁻¹·b, with the pivots' row swaps */
    TB_INVERT,         /* b = lower(b)⁻¹ */
    TB_INVERT_BLOCK,   /* b = lower(a)⁻¹, zero above, padded to b's order with the identity */
    TB_SYMMETRIC,      /* lower(b) += alpha·a·cᵀ + alpha·c·aᵀ; b may be taller than wide */
    TB_HERMITIAN,      /* lower(b) += alpha·a·cᴴ + conj(alpha)·c·aᴴ; likewise */
    TB_MULTIPLY,       /* b = −lower(a)·b */
    TB_UPDATE          /* b = alpha·b − a·c */
} tb_operation;

typedef enum { TB_ANY_METHOD, TB_INVERSE, TB_SUBSTITUTION } tb_method;

/* Which elements of a matrix belong to a call. */
typedef enum { TB_WHOLE, TB_LOWER, TB_STRICTLY_LOWER } tb_region;

/* The inverted diagonal blocks of a prepared triangle. A module extends this with their storage. */
typedef struct {
    int64_t size;
} tb_blocks;

/* LAPACK's row interchanges, counted from 1. */
typedef struct {
    const void *data;
    bool is_64_bit;
} tb_pivots;

typedef struct {
    tb_operation operation;
    triblas_type type;
    tb_method method;
    int threads;    /* the most that the host may use; 0 counts as 1 */
    bool unit;      /* the lower triangle's diagonal is 1. In TB_LU_SOLVE, false says the upper's
                       is, and that the swaps come last and in reverse */
    bool conjugate; /* read a conjugated; in TB_HERMITIAN, c too */
    triblas_scalar alpha;
    tb_matrix a, b, c;
    int64_t batch, first_item;
    const tb_blocks *blocks;
    int64_t position; /* of row 0, counted from the start of a full first block */
    tb_pivots pivots;
    const void *info; /* TB_INVERT on device data: an int64_t per item, from info_offset */
    int64_t info_offset;
} tb_problem;

TB_INLINE int64_t tb_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

TB_INLINE int64_t tb_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

TB_INLINE int64_t tb_abs(int64_t a) {
    return a < 0 ? -a : a;
}

TB_INLINE int64_t tb_ceil_div(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

TB_INLINE int64_t tb_round_up(int64_t a, int64_t multiple) {
    return tb_ceil_div(a, multiple) * multiple;
}

TB_INLINE bool tb_is_complex(triblas_type type) {
    return type == TRIBLAS_COMPLEX_FLOAT || type == TRIBLAS_COMPLEX_DOUBLE;
}

TB_INLINE bool tb_is_double(triblas_type type) {
    return type == TRIBLAS_DOUBLE || type == TRIBLAS_COMPLEX_DOUBLE;
}

/* Half precision is only a form of storage. */
TB_INLINE triblas_type tb_working_type(triblas_type type) {
    return type == TRIBLAS_HALF ? TRIBLAS_FLOAT : type;
}

TB_INLINE int64_t tb_element_size(triblas_type type) {
    static const int8_t sizes[] = {4, 8, 8, 16, 2};
    return sizes[type];
}

/* The host element at this address. */
TB_INLINE triblas_scalar tb_read_scalar(triblas_type type, const void *address) {
    const double *wide = address;
    const float *narrow = address;
    if (tb_is_double(type))
        return triblas_value(wide[0], tb_is_complex(type) ? wide[1] : 0);
    return triblas_value(narrow[0], tb_is_complex(type) ? narrow[1] : 0);
}

TB_INLINE void tb_write_scalar(triblas_type type, void *address, triblas_scalar value) {
    const double wide[] = {value.re, value.im};
    const float narrow[] = {(float)value.re, (float)value.im};
    memcpy(address, tb_is_double(type) ? (const void *)wide : narrow,
           (size_t)tb_element_size(type));
}

TB_INLINE bool tb_equals(triblas_scalar alpha, double value) {
    return !alpha.data && alpha.re == value && alpha.im == 0;
}

TB_INLINE int64_t tb_pivot(tb_pivots pivots, int64_t i) {
    return pivots.is_64_bit ? ((const int64_t *)pivots.data)[i] : ((const int32_t *)pivots.data)[i];
}

TB_INLINE tb_matrix tb_block(tb_matrix m, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    m.offset += row * m.row_stride + col * m.col_stride;
    m.rows = rows;
    m.cols = cols;
    return m;
}

TB_INLINE tb_matrix tb_rows(tb_matrix m, int64_t first, int64_t count) {
    return tb_block(m, first, 0, count, m.cols);
}

TB_INLINE tb_matrix tb_cols(tb_matrix m, int64_t first, int64_t count) {
    return tb_block(m, 0, first, m.rows, count);
}

TB_INLINE tb_matrix tb_transposed(tb_matrix m) {
    return (tb_matrix){m.base,       m.offset,     m.cols,        m.rows,
                       m.col_stride, m.row_stride, m.item_stride, m.items};
}

TB_INLINE tb_matrix tb_rows_reversed(tb_matrix m) {
    m.offset += (m.rows - 1) * m.row_stride;
    m.row_stride = -m.row_stride;
    return m;
}

TB_INLINE tb_matrix tb_cols_reversed(tb_matrix m) {
    return tb_transposed(tb_rows_reversed(tb_transposed(m)));
}

/* Turns an upper triangle into a lower one. */
TB_INLINE tb_matrix tb_reversed(tb_matrix m) {
    return tb_cols_reversed(tb_rows_reversed(m));
}

/* Contiguous column-major items. */
TB_INLINE tb_matrix tb_dense(const void *base, int64_t offset, int64_t rows, int64_t cols) {
    return (tb_matrix){base, offset, rows, cols, 1, rows, rows * cols, NULL};
}

/* The host address of an element of a matrix that has no table of items. */
TB_INLINE void *tb_address(const tb_matrix *m, int64_t element_size, int64_t row, int64_t col) {
    return (char *)m->base + (m->offset + row * m->row_stride + col * m->col_stride) * element_size;
}

TB_INLINE void tb_point_at_item(tb_matrix *m, const tb_matrix *batch, int64_t item) {
    m->base = batch->items ? ((const void *const *)batch->items)[item] : batch->base;
    m->offset = batch->offset + item * batch->item_stride;
}

/* One item of a batch in host memory. */
TB_INLINE tb_matrix tb_host_item(tb_matrix m, int64_t item) {
    tb_point_at_item(&m, &m, item);
    m.item_stride = 0;
    m.items = NULL;
    return m;
}

TB_INLINE tb_problem tb_items(tb_problem p, int64_t first, int64_t count) {
    p.first_item += first;
    p.batch = count;
    return p;
}

/* Item t of a batch in host memory, as a problem of its own. */
TB_INLINE tb_problem tb_host_problem(const tb_problem *p, int64_t t) {
    tb_problem item = *p;
    item.a = tb_host_item(p->a, p->first_item + t);
    item.b = tb_host_item(p->b, p->first_item + t);
    item.c = tb_host_item(p->c, p->first_item + t);
    item.batch = 1;
    item.first_item = 0;
    return item;
}

TB_INLINE bool tb_is_factored(const tb_problem *p) {
    return p->operation == TB_CHOLESKY_SOLVE || p->operation == TB_LU_SOLVE;
}

TB_INLINE bool tb_is_solve(const tb_problem *p) {
    return p->operation == TB_SOLVE || tb_is_factored(p);
}

TB_INLINE bool tb_is_rank2(const tb_problem *p) {
    return p->operation == TB_SYMMETRIC || p->operation == TB_HERMITIAN;
}

TB_INLINE tb_region tb_region_of_a(const tb_problem *p) {
    if (p->operation == TB_LU_SOLVE || p->operation == TB_UPDATE || tb_is_rank2(p))
        return TB_WHOLE;
    return p->unit ? TB_STRICTLY_LOWER : TB_LOWER;
}

TB_INLINE tb_region tb_region_of_b(const tb_problem *p) {
    if (p->operation != TB_INVERT && !tb_is_rank2(p))
        return TB_WHOLE;
    return p->unit ? TB_STRICTLY_LOWER : TB_LOWER;
}

TB_INLINE double tb_flops(const tb_problem *p) {
    double per_element = (double)p->b.rows;
    if (tb_is_factored(p))
        per_element *= 2;
    else if (p->operation == TB_INVERT || p->operation == TB_INVERT_BLOCK)
        per_element *= 1.0 / 3;
    else if (p->operation == TB_UPDATE)
        per_element = 2.0 * (double)p->a.cols;
    else if (tb_is_rank2(p))
        per_element = 2;
    return per_element * (double)p->b.rows * (double)p->b.cols * (double)p->batch *
           (tb_is_complex(p->type) ? 4 : 1);
}

#endif
