#include "copy.h"

tb_matrix tb_packed_like(const tb_matrix *m, const void *base, int64_t offset, int64_t alignment) {
    bool by_columns = tb_lines_are_columns(m);
    int64_t length = by_columns ? m->rows : m->cols;
    int64_t ld = length > alignment ? tb_round_up(length, alignment) : length;
    tb_matrix packed = *m;
    packed.base = base;
    packed.offset = offset;
    packed.row_stride = by_columns ? 1 : ld;
    packed.col_stride = by_columns ? ld : 1;
    packed.item_stride = ld * tb_line_count(m);
    packed.items = NULL;
    if (m->row_stride < 0)
        packed = tb_rows_reversed(packed);
    return m->col_stride < 0 ? tb_cols_reversed(packed) : packed;
}

/* The strides count elements. */
static void copy_run(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                     int64_t count, int64_t size, tb_mover *move) {
    if (to_stride == from_stride && labs(to_stride) == 1) {
        int64_t lowest = to_stride < 0 ? (1 - count) * size : 0;
        move(to + lowest, from + lowest, (size_t)(count * size));
        return;
    }
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_stride * size, from + i * from_stride * size, (size_t)size);
}

void tb_copy_lines(const tb_matrix *to, const tb_matrix *from, int64_t element_size,
                   int64_t first_line, int64_t lines, tb_mover *move) {
    for (int64_t line = first_line; line < first_line + lines; line++) {
        tb_matrix source = tb_line_like(from, from, line);
        tb_matrix target = tb_line_like(to, from, line);
        if (source.rows > 0)
            copy_run(tb_address(&target, element_size, 0, 0), target.row_stride,
                     tb_address(&source, element_size, 0, 0), source.row_stride, source.rows,
                     element_size, move);
    }
}

void tb_clear(const tb_matrix *m, int64_t element_size) {
    tb_matrix lines = labs(m->row_stride) == 1 ? *m : tb_transposed(*m);
    int64_t lowest = lines.row_stride < 0 ? lines.rows - 1 : 0;
    for (int64_t j = 0; j < lines.cols; j++)
        memset(tb_address(&lines, element_size, lowest, j), 0, (size_t)(lines.rows * element_size));
}

TB_INLINE void swap_rows(const tb_matrix *m, size_t size, tb_pivots pivots) {
    int64_t rows = m->rows;
    size_t pitch = (size_t)m->row_stride * size;
    for (int64_t j = 0; j < m->cols; j++) {
        char *column = tb_address(m, (int64_t)size, 0, j);
        for (int64_t step = 0; step < rows; step++) {
            int64_t i = pivots.are_undone ? rows - 1 - step : step;
            char *mine = column + (size_t)i * pitch;
            char *other = column + (size_t)(tb_pivot(pivots, i) - 1) * pitch;
            char held[16];
            memcpy(held, mine, size);
            memmove(mine, other, size);
            memcpy(other, held, size);
        }
    }
}

/* Constant sizes turn the copies into single moves. */
void tb_swap_rows(const tb_matrix *m, int64_t element_size, tb_pivots pivots) {
    if (element_size == 4)
        swap_rows(m, 4, pivots);
    else if (element_size == 8)
        swap_rows(m, 8, pivots);
    else
        swap_rows(m, 16, pivots);
}
