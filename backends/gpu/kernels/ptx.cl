/* NVIDIA's instructions for each capability, where neither language names them. */
#ifndef GPU_PTX
#define GPU_PTX

#if CAN(ASYNC_COPY)
/* Copies an element, or a zero, in the background, until AWAIT_COPIES has let all but the latest
 * few batches of copies finish. */
INLINE void start_copy(LOCAL void *to, GLOBAL const void *source, bool is_inside) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(SHARED_ADDRESS(to)),
                 "l"(source), "n"(GPU_ELEMENT), "r"(is_inside ? GPU_ELEMENT : 0)
                 : "memory");
}

/* The same for an aligned chunk, which need not pass through the L1 cache. */
INLINE void start_chunk_copy(void *to, const void *source, bool is_inside) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(SHARED_ADDRESS(to)),
                 "l"(source), "r"(is_inside ? 16 : 0)
                 : "memory");
}

#define END_BATCH_OF_COPIES() asm volatile("cp.async.commit_group;" ::: "memory")
#define AWAIT_COPIES(pending) asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory")

INLINE void prefetch(GLOBAL const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}
#endif

#if CAN(LARGE_SHARED)
/* The shared memory that the launch asked for. */
extern __shared__ __align__(16) char large_shared[];
#endif

#if CAN(EARLY_LAUNCH)
/* Returns once the kernels ahead in the stream have finished, and their writes can be seen. */
INLINE void await_earlier_kernels(void) {
    asm volatile("griddepcontrol.wait;" ::: "memory");
}
#endif

#if CAN(MMA)
/* tile_mma.cl shows which lane holds what. */
INLINE void multiply_in_warp(double *upper, double *lower, const double *left, double right) {
#if CAN(TALL_MMA)
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
        : "d"(left[0]), "d"(left[1]), "d"(right));
#else
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(upper[0]), "+d"(upper[1])
        : "d"(left[0]), "d"(right));
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(lower[0]), "+d"(lower[1])
        : "d"(left[1]), "d"(right));
#endif
}
#endif

#if CAN(WARPS)
INLINE void warp_barrier(void) {
    asm volatile("bar.warp.sync -1;" ::: "memory");
}

INLINE int most_in_warp(int mine) {
    asm volatile("redux.sync.max.s32 %0, %0, -1;" : "+r"(mine));
    return mine;
}

/* These two have 20 bits. */
INLINE double rough_reciprocal(double x) {
    asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
}

INLINE double rough_reciprocal_root(double x) {
    asm("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
}

INLINE bool any_in_warp(bool mine) {
    int any;
    asm volatile("{.reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.any.pred p, p, -1;"
                 "selp.s32 %0, 1, 0, p;}"
                 : "=r"(any)
                 : "r"((int)mine));
    return any;
}

/* The value that another lane of the warp gives. */
INLINE int int_from_lane(int mine, int lane) {
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(mine) : "r"(lane));
    return mine;
}

INLINE double from_lane(double mine, int lane) {
    asm volatile("{.reg .b32 low, high; mov.b64 {low, high}, %0;"
                 "shfl.sync.idx.b32 low, low, %1, 31, -1; shfl.sync.idx.b32 high, high, %1, 31, -1;"
                 "mov.b64 %0, {low, high};}"
                 : "+d"(mine)
                 : "r"(lane));
    return mine;
}
#endif

#if CAN(CHAIN)
/* The last ticket leaves the counter at zero. */
INLINE int take_ticket(GLOBAL int *counter, int groups) {
    int ticket;
    asm volatile("atom.global.inc.u32 %0, [%1], %2;"
                 : "=r"(ticket)
                 : "l"(counter), "r"(groups - 1)
                 : "memory");
    return ticket;
}

/* The same, in order with what the groups have written before. */
INLINE int take_last_ticket(GLOBAL int *counter, int groups) {
    int ticket;
    asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                 : "=r"(ticket)
                 : "l"(counter), "r"(groups - 1)
                 : "memory");
    return ticket;
}

/* A word and its stamp travel as one. */
INLINE void send(GLOBAL long *box, int word, int stamp) {
    asm volatile(
        "{.reg .b64 both; mov.b64 both, {%1, %2}; st.relaxed.gpu.global.b64 [%0], both;}" ::"l"(
            box),
        "r"(word), "r"(stamp)
        : "memory");
}

INLINE int receive(GLOBAL const long *box, int stamp) {
    int word, found;
    do
        asm volatile(
            "{.reg .b64 both; ld.relaxed.gpu.global.b64 both, [%2]; mov.b64 {%0, %1}, both;}"
            : "=r"(word), "=r"(found)
            : "l"(box)
            : "memory");
    while (found != stamp);
    return word;
}

INLINE int read_progress(GLOBAL const int *counter) {
    int blocks;
    asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(blocks) : "l"(counter) : "memory");
    return blocks;
}

INLINE void publish_progress(GLOBAL int *counter, int blocks) {
    asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(counter), "r"(blocks) : "memory");
}
#endif

#endif
