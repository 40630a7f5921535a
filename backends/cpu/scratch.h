/* The memory that a kernel may work in. Every piece of it is handed out by cpu_take. */
#ifndef CPU_SCRATCH_H
#define CPU_SCRATCH_H

#include "tb_problem.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

enum { CPU_SCRATCH_ALIGNMENT = 64 };

/* The address and the size are both multiples of the alignment. */
typedef struct {
    char *memory;
    int64_t bytes;
} cpu_scratch;

/* Moves on to the next cache line, for which a block from malloc needs room. */
TB_INLINE char *cpu_aligned(char *memory) {
    return memory + -(uintptr_t)memory % CPU_SCRATCH_ALIGNMENT;
}

/* A piece lasts as long as this copy of the scratch. Asking for too much is a bug in a kernel,
 * which must not go on to overwrite its caller's stack. */
TB_INLINE void *cpu_take(cpu_scratch *scratch, int64_t bytes) {
    char *piece = scratch->memory;
    if (bytes > scratch->bytes)
        __builtin_trap();
#ifdef __SANITIZE_ADDRESS__
    /* To ASan the scratch is one object, so it has to be told where the piece ends. */
    ASAN_UNPOISON_MEMORY_REGION(piece, (size_t)bytes);
    ASAN_POISON_MEMORY_REGION(piece + bytes, (size_t)tb_min(scratch->bytes - bytes, 1 << 14));
#endif
    bytes = (bytes + CPU_SCRATCH_ALIGNMENT - 1) & -CPU_SCRATCH_ALIGNMENT;
    scratch->memory += bytes;
    scratch->bytes -= bytes;
    return piece;
}

#endif
