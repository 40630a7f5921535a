#include "fetch.h"

#include "copy.h"
#include "kernels.h"

/* Intel's processors before Broadwell ignore it. */
TB_INLINE void fetch_line_to_write(const char *address) {
#ifdef __x86_64__
    __asm__ volatile("prefetchw %a0" : : "p"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

void cpu_fetch_to_write(triblas_type type, tb_matrix m) {
    int64_t size = tb_element_size(type);
    if (m.rows * m.cols * size > cpu_cache_bytes / 2)
        return;
    for (int64_t i = 0; i < tb_line_count(&m); i++) {
        tb_matrix line = tb_line_like(&m, &m, i);
        const char *first = tb_address(&line, size, line.row_stride < 0 ? line.rows - 1 : 0, 0);
        const char *end = first + line.rows * size;
        for (first -= (uintptr_t)first % 64; first < end; first += 64)
            fetch_line_to_write(first);
    }
}
