#include "operand.h"

/* NULL without ASan. NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((weak)) void __asan_poison_memory_region(const volatile void *, size_t);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *, size_t);
/* NOLINTEND(bugprone-reserved-identifier) */

enum { NAN_BYTE = 0xff, VECTOR_BYTES = 64, MARGIN = 1 << 16 };

/* Kept from call to call, since fresh pages would cost more than the routines. */
static _Alignas(VECTOR_BYTES) char arenas[3][LAST_ORDER * LARGEST_LD * sizeof(number) + 2 * MARGIN];
static int open_count;

static void allow(void *memory, size_t bytes) {
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(memory, bytes);
}

static void forbid(void *memory, size_t bytes) {
    allow(memory, bytes);
    memset(memory, NAN_BYTE, bytes);
    /* ASan's unit is 8 bytes. */
    size_t before = (uintptr_t)memory % 8;
    if (__asan_poison_memory_region)
        __asan_poison_memory_region((char *)memory - before, (before + bytes + 7) / 8 * 8);
}

__attribute__((constructor)) static void forbid_arenas(void) {
    forbid(arenas, sizeof arenas);
}

/* Runs the action on each stretch of memory that belongs to m. */
static void for_each_column(const operand *m, void (*action)(void *memory, size_t bytes)) {
    for (int col = 0; col < m->cols; col++) {
        span rows = rows_in(m, col);
        action(address_in(m, rows.first, col),
               (size_t)((rows.end - rows.first) * tb_element_size(m->type)));
    }
}

void open_operand(operand *m) {
    int misalignment = (m->rows + m->cols / 2) % 16;
    m->data = arenas[open_count++] + MARGIN + misalignment * tb_element_size(m->type);
    for_each_column(m, allow);
}

static bool is_blank(const void *memory) {
    uint32_t common = UINT32_MAX;
    for (size_t i = 0; i < VECTOR_BYTES / sizeof common; i++)
        common &= ((const uint32_t *)memory)[i];
    return common == UINT32_MAX;
}

bool close_operand(const operand *m) {
    open_count--;
    for_each_column(m, forbid);
    bool is_intact = true;
    for (int col = 0; col < m->cols; col++) {
        span rows = rows_in(m, col);
        is_intact &= is_blank((char *)address_in(m, rows.first, col) - VECTOR_BYTES) &&
                     is_blank(address_in(m, rows.end, col));
    }
    return is_intact;
}
