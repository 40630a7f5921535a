/* usage: heap_use ORDER heap|no-heap
 * Factors in both layouts, and prints how much of the heap that took, or how often it was refused.
 */
#include "factoring.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__libc_memalign(size_t alignment, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

static bool is_refusing;
static atomic_size_t peak, refusals;

static size_t bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* These take the C library's place. */
void *aligned_alloc(size_t alignment, size_t size) {
    if (is_refusing) {
        refusals++;
        errno = ENOMEM;
        return NULL;
    }
    void *memory = __libc_memalign(alignment, size);
    size_t now = bytes_in_use();
    if (now > peak)
        peak = now;
    return memory;
}

void *malloc(size_t size) {
    return aligned_alloc(16, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size) {
    *memory = aligned_alloc(alignment, size);
    return *memory ? 0 : ENOMEM;
}

int main(int argc, char **argv) {
    REQUIRE(argc == 3);
    linear_system first = make_system(2);
    factor_every_way(&first, COLUMN_MAJOR); /* loads the backend */
    linear_system s = make_system((int)strtol(argv[1], NULL, 10));
    size_t before = bytes_in_use();
    peak = before;
    is_refusing = strcmp(argv[2], "no-heap") == 0;
    factor_every_way(&s, COLUMN_MAJOR);
    factor_every_way(&s, ROW_MAJOR);
    is_refusing = false;
    printf("peak %zu kept %zu refusals %zu\n", peak - before, bytes_in_use() - before, refusals);
    free_system(&s);
    free_system(&first);
    return 0;
}
