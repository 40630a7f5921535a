/* An operand: a view of a matrix, or of a batch of them, that says how it is to be read. */
#ifndef TB_MATRIX_H
#define TB_MATRIX_H

#include "triblas.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* For the helpers on the path of a small call, and for kernels that must fold their constants. */
#define TB_INLINE static inline __attribute__((always_inline))

typedef enum { TB_WHOLE, TB_LOWER, TB_STRICTLY_LOWER } tb_region;

/* Element (i, j) of item t is at offset + i·row_stride + j·col_stride + t·item_stride, counted in
 * elements from base, or from items[first_item + t]. Strides may be negative. Unless the matrix is
 * one column, its row or column stride is ±1. */
typedef struct {
    const void *base;
    int64_t offset;
    int64_t rows, cols;
    int64_t row_stride, col_stride, item_stride;
    const void *items;
    tb_region region; /* TB_WHOLE or TB_LOWER. Nothing outside it is read or written. */
    bool unit;        /* the lower triangle has ones on its diagonal, which are not stored */
    bool conjugate;   /* it stands for the conjugate of what is stored */
    bool negated;     /* it stands for minus what is stored; only an update's c may */
    bool hermitian;   /* its lower triangle stands for a Hermitian matrix, with a real diagonal */
} tb_matrix;

TB_INLINE int64_t tb_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

TB_INLINE int64_t tb_max(int64_t a, int64_t b) {
    return a > b ? a : b;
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

/* Field by field: a copy of the whole would wait for the stores that made it. */
TB_INLINE void tb_set_matrix(tb_matrix *to, tb_matrix m) {
    *to = (tb_matrix){m.base,       m.offset,      m.rows,     m.cols,   m.row_stride,
                      m.col_stride, m.item_stride, m.items,    m.region, m.unit,
                      m.conjugate,  m.negated,     m.hermitian};
}

/* The elements that are in memory. */
TB_INLINE tb_region tb_stored_region(const tb_matrix *m) {
    return m->region == TB_LOWER && m->unit ? TB_STRICTLY_LOWER : m->region;
}

TB_INLINE tb_matrix tb_lower(tb_matrix m, bool unit) {
    m.region = TB_LOWER;
    m.unit = unit;
    return m;
}

/* For a block of a triangle that is clear of its diagonal. */
TB_INLINE tb_matrix tb_whole(tb_matrix m) {
    m.region = TB_WHOLE;
    m.unit = m.hermitian = false;
    return m;
}

/* These views keep the flags, which then apply to the view. */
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
    tb_matrix t = m;
    t.rows = m.cols;
    t.cols = m.rows;
    t.row_stride = m.col_stride;
    t.col_stride = m.row_stride;
    return t;
}

/* Conjugates whatever the type, so a real operand may have the flag too. */
TB_INLINE tb_matrix tb_adjoint(tb_matrix m) {
    m.conjugate = !m.conjugate;
    return tb_transposed(m);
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
    return (tb_matrix){base, offset, rows, cols, 1, rows, rows * cols, .items = NULL};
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

/* LAPACK's info for a triangle in host memory: the place of the first zero on its diagonal, or 0.
 */
TB_INLINE int64_t tb_first_zero_on_diagonal(triblas_type type, const tb_matrix *t) {
    bool is_reversed = t->row_stride < 0;
    for (int64_t i = 0; !t->unit && i < t->rows; i++) {
        int64_t k = is_reversed ? t->rows - 1 - i : i;
        if (tb_equals(tb_read_scalar(type, tb_address(t, tb_element_size(type), k, k)), 0))
            return i + 1;
    }
    return 0;
}

#endif
