/* Moves elements between matrices in host memory, whatever their type. */
#ifndef TB_COPY_H
#define TB_COPY_H

#include "tb_problem.h"

/* A contiguous matrix with m's shape and flags that runs through memory as m does, so that copies
 * between the two are plain memcpys. Its leading dimension is rounded up to a multiple of
 * alignment. */
tb_matrix tb_packed_like(const tb_matrix *m, const void *base, int64_t offset, int64_t alignment);

/* A matrix is a set of lines, its rows or its columns, whichever are contiguous. A vector is one
 * line, whatever its stride. */
TB_INLINE bool tb_lines_are_columns(const tb_matrix *m) {
    return m->cols == 1 || (m->rows > 1 && labs(m->row_stride) == 1);
}

TB_INLINE int64_t tb_line_count(const tb_matrix *m) {
    return tb_lines_are_columns(m) ? m->cols : m->rows;
}

/* Where m has the stored part of one of model's lines: a column, perhaps of no rows. */
TB_INLINE tb_matrix tb_line_like(const tb_matrix *m, const tb_matrix *model, int64_t line) {
    bool is_whole = model->region == TB_WHOLE;
    if (tb_lines_are_columns(model)) {
        int64_t top = is_whole ? 0 : line + model->unit;
        return tb_block(*m, top, line, tb_max(model->rows - top, 0), 1);
    }
    int64_t count = is_whole ? model->cols : tb_min(line + !model->unit, model->cols);
    return tb_transposed(tb_block(*m, line, 0, 1, count));
}

/* memcpy, or its like. */
typedef void *tb_mover(void *to, const void *from, size_t bytes);

/* Copies what from stores in some of its lines, and touches nothing else. */
void tb_copy_lines(const tb_matrix *to, const tb_matrix *from, int64_t element_size,
                   int64_t first_line, int64_t lines, tb_mover *move);

TB_INLINE void tb_copy(const tb_matrix *to, const tb_matrix *from, int64_t element_size) {
    tb_copy_lines(to, from, element_size, 0, tb_line_count(from), memcpy);
}

void tb_clear(const tb_matrix *m, int64_t element_size);

/* Applies one item's pivots to its b. */
void tb_swap_rows(const tb_problem *p);

#endif
