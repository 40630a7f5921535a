/* Moves elements between matrices in host memory, whatever their type. */
#ifndef TB_COPY_H
#define TB_COPY_H

#include "tb_problem.h"

#include <string.h>

/* A contiguous matrix of m's shape that runs through memory as m does, so that copies between the
 * two are plain memcpys. Its leading dimension is rounded up to a multiple of alignment. */
tb_matrix tb_packed_like(const tb_matrix *m, const void *base, int64_t offset, int64_t alignment);

/* A matrix is a set of lines, its rows or its columns, whichever are contiguous. A vector is one
 * line, whatever its stride. */
TB_INLINE bool tb_lines_are_columns(const tb_matrix *m) {
    return m->cols == 1 || (m->rows > 1 && tb_abs(m->row_stride) == 1);
}

TB_INLINE int64_t tb_line_count(const tb_matrix *m) {
    return tb_lines_are_columns(m) ? m->cols : m->rows;
}

/* Where m has the part of one of model's lines that is in a region: a column, perhaps of no rows.
 */
TB_INLINE tb_matrix tb_line_like(const tb_matrix *m, const tb_matrix *model, tb_region region,
                                 int64_t line) {
    int64_t gap = region == TB_STRICTLY_LOWER;
    if (tb_lines_are_columns(model)) {
        int64_t top = region == TB_WHOLE ? 0 : line + gap;
        return tb_block(*m, top, line, tb_max(model->rows - top, 0), 1);
    }
    int64_t count = region == TB_WHOLE ? model->cols : tb_min(line + 1 - gap, model->cols);
    return tb_transposed(tb_block(*m, line, 0, 1, count));
}

/* memcpy, or its like. */
typedef void *tb_mover(void *to, const void *from, size_t bytes);

/* Copies a region within some of the lines of from. Touches nothing outside the region. */
void tb_copy_lines(const tb_matrix *to, const tb_matrix *from, int64_t element_size,
                   tb_region region, int64_t first_line, int64_t lines, tb_mover *move);

TB_INLINE void tb_copy(const tb_matrix *to, const tb_matrix *from, int64_t element_size,
                       tb_region region) {
    tb_copy_lines(to, from, element_size, region, 0, tb_line_count(from), memcpy);
}

void tb_clear(const tb_matrix *m, int64_t element_size);

/* Applies LAPACK's row interchanges to a matrix, first to last or last to first. */
void tb_swap_rows(const tb_matrix *m, int64_t element_size, tb_pivots pivots, bool forward);

/* P·L·U·X = B has its swaps before the two solves, and the transposed system has them after. */
TB_INLINE bool tb_swaps_first(const tb_problem *p) {
    return p->operation == TB_LU_SOLVE && p->pivots.data && p->unit;
}

TB_INLINE bool tb_swaps_last(const tb_problem *p) {
    return p->operation == TB_LU_SOLVE && p->pivots.data && !p->unit;
}

TB_INLINE void tb_swap_rows_before(const tb_problem *p) {
    if (tb_swaps_first(p))
        tb_swap_rows(&p->b, tb_element_size(p->type), p->pivots, true);
}

TB_INLINE void tb_swap_rows_after(const tb_problem *p) {
    if (tb_swaps_last(p))
        tb_swap_rows(&p->b, tb_element_size(p->type), p->pivots, false);
}

#endif
