/* A kernel's arguments, views of its operands, and copies of them to shared memory. */
enum { BLOCK = GPU_BLOCK };

#define GEOMETRY(name, source, exists, threads, rows, cols, resident)                              \
    name##_threads = LESSER((threads), GROUP_LIMIT), name##_rows = (rows), name##_cols = (cols),   \
    name##_resident = (resident),
enum { GPU_KERNELS(GEOMETRY) };

typedef struct {
    GLOBAL scalar *data;
    long down, across;
} view;

INLINE GLOBAL scalar *at(view v, long row, long col) {
    return v.data + row * v.down + col * v.across;
}

/* In bytes, since a compiler would otherwise multiply an index out again for each element. */
INLINE GLOBAL scalar *stepped(GLOBAL scalar *element, long stride) {
    return (GLOBAL scalar *)((GLOBAL char *)element + stride * ELEMENT_BYTES);
}

INLINE view from(view v, long row, long col) {
    v.data = at(v, row, col);
    return v;
}

INLINE view transposed(view v) {
    view t = {v.data, v.across, v.down};
    return t;
}

INLINE bool has_contiguous_columns(view v) {
    return v.down == 1 || v.down == -1;
}

INLINE view view_of(GLOBAL char *buffer, GLOBAL const long *table, gpu_operand operand, long item) {
    GLOBAL char *base = table ? ITEM_BASE(buffer, table[item], ELEMENT_BYTES) : buffer;
    view v = {(GLOBAL scalar *)base + operand.offset + item * operand.item_stride, operand.down,
              operand.across};
    return v;
}

INLINE GLOBAL long *pivots_of(GLOBAL char *buffer, GLOBAL const long *table, gpu_operand operand,
                              long item) {
    GLOBAL char *base = table ? ITEM_BASE(buffer, table[item], (long)sizeof(long)) : buffer;
    return (GLOBAL long *)base + operand.offset + item * operand.item_stride;
}

#define PARAMETERS                                                                                 \
    GLOBAL char *a_buffer, GLOBAL char *b_buffer, GLOBAL char *c_buffer,                           \
        GLOBAL const long *a_table, GLOBAL const long *b_table, GLOBAL const long *c_table,        \
        GLOBAL char *work, GLOBAL long *info, GLOBAL int *counters, const gpu_parameters p

#define ARGUMENTS a_buffer, b_buffer, c_buffer, a_table, b_table, c_table, work, info, counters, p

#if CAN(EARLY_LAUNCH)
/* These are launched before the kernel ahead of them has finished. */
#define KERNEL                                                                                     \
    INLINE void body(PARAMETERS);                                                                  \
    ENTRY PASTE(triblas_, NAME)(PARAMETERS) {                                                      \
        await_earlier_kernels();                                                                   \
        body(ARGUMENTS);                                                                           \
    }                                                                                              \
    INLINE void body(PARAMETERS)
#else
#define KERNEL ENTRY PASTE(triblas_, NAME)(PARAMETERS)
#endif

/* For use inside a KERNEL. Items count from the launch's first. */
#define OPERAND(name, item) view_of(name##_buffer, name##_table, p.name, p.first_item + (item))
#define PIVOTS(item) pivots_of(c_buffer, c_table, p.c, p.first_item + (item))
#define INFO(item) info[p.info_offset + (p.first_item + (item)) * p.info_stride]
#define IS_SKIPPED(item) (info && INFO(item))
#define HAS(flag) ((p.flags & GPU_##flag) != 0)
#define ALPHA make(p.alpha.parts[0], p.alpha.parts[1])

/* For values that depend on THREAD. ?: would be a branch, and PoCL 6 now and then takes its
 * result to be the same in all threads. */
INLINE int choose(bool condition, int if_true, int if_false) {
    return condition ? if_true : if_false;
}

INLINE long choose_long(bool condition, long if_true, long if_false) {
    return condition ? if_true : if_false;
}

INLINE long ceil_div(long a, long b) {
    return (a + b - 1) / b;
}

/* The first row of a diagonal block. The first and the last block may be short. */
INLINE int block_start(gpu_parameters p, int block) {
    return LESSER(GREATER(block * (int)p.block_size - (int)p.position, 0), (int)p.rows);
}

/* Whether a ring is filled in the background. For fma, which wants its factors in runs, the way
 * through registers is faster. */
#define COPIES_SLABS (CAN(ASYNC_COPY) && CAN(MMA))

/* Without ptx.cl's copies in the background, a copy to shared memory is made at once. */
#if !CAN(ASYNC_COPY)
INLINE void start_copy(LOCAL scalar *to, GLOBAL const scalar *source, bool is_inside) {
    *to = is_inside ? *source : make(0, 0);
}

INLINE void prefetch(GLOBAL const void *address) {
}

#define END_BATCH_OF_COPIES()
#define AWAIT_COPIES(pending)
#endif

/* For copies that are not all wanted, each of which would otherwise wait for the one before. A loop
 * of them is run twice: to start them all, and to end those that pass through registers. */
INLINE void copy_in_halves(bool half_done, scalar *held, LOCAL scalar *to,
                           GLOBAL const scalar *source, bool is_wanted, bool is_inside) {
    if (CAN(ASYNC_COPY) && !half_done && is_wanted)
        start_copy(to, source, is_inside);
    if (!CAN(ASYNC_COPY) && !half_done)
        *held = (is_wanted & is_inside) ? *source : make(0, 0);
    if (!CAN(ASYNC_COPY) && half_done && is_wanted)
        *to = *held;
}

INLINE void finish_copies(void) {
    END_BATCH_OF_COPIES();
    AWAIT_COPIES(0);
    BARRIER();
}
