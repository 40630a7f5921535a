/* A matrix of any precision, as a caller would store it. All that a routine has no right to touch,
 * the padding and the other triangle too, is NaN, and under ASan it is poisoned. */
#ifndef SWEEP_OPERAND_H
#define SWEEP_OPERAND_H

#include "tb_problem.h"

#include <complex.h>

enum { LAST_ORDER = 270, LARGEST_LD = 1024 };

typedef double complex number;

/* Column-major. uplo is 'L' or 'U' for a triangle or trapezoid, and 0 for a whole matrix. */
typedef struct {
    triblas_type type;
    int rows, cols, ld;
    char uplo;
    bool unit;
    char *data;
} operand;

/* Some rows of a column. */
typedef struct {
    int first, end;
} span;

static inline span rows_in(const operand *m, int col) {
    int end = m->uplo == 'U' && col < m->rows ? col + !m->unit : m->rows;
    return (span){m->uplo == 'L' ? col + m->unit : 0, end};
}

static inline void *address_in(const operand *m, int row, int col) {
    return m->data + (row + (int64_t)col * m->ld) * tb_element_size(m->type);
}

static inline number get(const operand *m, int row, int col) {
    triblas_scalar x = tb_read_scalar(m->type, address_in(m, row, col));
    return __builtin_complex(x.re, x.im);
}

static inline void put(const operand *m, int row, int col, number x) {
    for (int part = 0; part <= tb_is_complex(m->type); part++) {
        double value = part ? cimag(x) : creal(x);
        if (tb_is_double(m->type))
            ((double *)address_in(m, row, col))[part] = value;
        else
            ((float *)address_in(m, row, col))[part] = (float)value;
    }
}

/* Gives m its data. Up to three operands may be open, and the last one opened is closed first. */
void open_operand(operand *m);
/* Whether all around m is as it was. ASan does not see a masked store. */
bool close_operand(const operand *m);

#endif
