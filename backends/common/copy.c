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

TB_INLINE void swap_bytes(char *mine, char *other, size_t size) {
    char held[64];
    memcpy(held, mine, size);
    memmove(mine, other, size);
    memcpy(other, held, size);
}

static void swap_runs(char *mine, char *other, size_t bytes) {
    size_t done = 0;
    for (; done + 64 <= bytes; done += 64)
        swap_bytes(mine + done, other + done, 64);
    for (; done < bytes; done += 4)
        swap_bytes(mine + done, other + done, 4);
}

enum { SWAPPED_COLUMNS = 4 };

/* Several columns at a time, so that their cache misses overlap. The loads come first, since one
 * would wait for a store that is a multiple of 4096 bytes away. */
TB_INLINE void swap_in_columns(const tb_problem *p, size_t size, int64_t first, int columns) {
    char *column = tb_address(&p->b, (int64_t)size, 0, first);
    int64_t down = p->b.row_stride * (int64_t)size;
    int64_t across = p->b.col_stride * (int64_t)size;
    for (int64_t step = 0; step < p->pivots.count; step++) {
        int64_t i = p->pivots.are_undone ? p->pivots.count - 1 - step : step;
        char *mine = column + i * down;
        char *other = column + tb_pivot_row(p, i) * down;
        if (columns == 0 && mine != other)
            swap_runs(mine, other, (size_t)p->b.cols * size);
        char held[2][SWAPPED_COLUMNS][16];
        _Pragma("GCC unroll 4") for (int j = 0; j < columns; j++) {
            __builtin_prefetch(other + (j + columns) * across, 1);
            memcpy(held[0][j], mine + j * across, size);
            memcpy(held[1][j], other + j * across, size);
        }
        _Pragma("GCC unroll 4") for (int j = 0; j < columns; j++) {
            memcpy(mine + j * across, held[1][j], size);
            memcpy(other + j * across, held[0][j], size);
        }
    }
}

/* Swaps that reach most of a long column find it in the cache, having fetched it in order during
 * those of the column before. */
TB_INLINE void swap_in_long_column(const tb_problem *restrict p, size_t size, int64_t j) {
    char *column = tb_address(&p->b, (int64_t)size, 0, j);
    const char *next = column + p->b.col_stride * (int64_t)size;
    for (int64_t i = 0; i < p->pivots.count; i++) {
        if ((size_t)i * size % 64 == 0)
            __builtin_prefetch(next + (size_t)i * size, 1, 2);
        swap_bytes(column + (size_t)i * size, column + (size_t)tb_pivot_row(p, i) * size, size);
    }
}

TB_INLINE void swap_rows(const tb_problem *restrict p, size_t size) {
    enum { LONG_COLUMN = 512 };
    bool is_long = p->pivots.count >= tb_max(LONG_COLUMN, p->b.rows / 2) && p->b.row_stride == 1 &&
                   !p->pivots.are_undone;
    int64_t j = 0;
    for (; is_long && j < p->b.cols; j++)
        swap_in_long_column(p, size, j);
    for (; j + SWAPPED_COLUMNS <= p->b.cols; j += SWAPPED_COLUMNS)
        swap_in_columns(p, size, j, SWAPPED_COLUMNS);
    for (; j < p->b.cols; j++)
        swap_in_columns(p, size, j, 1);
}

/* Constant sizes turn the copies into single moves. */
void tb_swap_rows(const tb_problem *restrict p) {
    size_t size = (size_t)tb_element_size(p->type);
    if (p->b.col_stride == 1 && p->b.cols > 1)
        swap_in_columns(p, size, 0, 0);
    else if (size == 4)
        swap_rows(p, 4);
    else if (size == 8)
        swap_rows(p, 8);
    else
        swap_rows(p, 16);
}
