/* AMD's instructions for each capability. ptx.cl says what those of a chain do. */

#if CAN(MFMA)
/* tile_mfma.cl shows which lane holds what. */
INLINE void multiply_in_wavefront(double *sums, double left, double right) {
    typedef double four __attribute__((ext_vector_type(4)));
    four d = {sums[0], sums[1], sums[2], sums[3]};
    d = __builtin_amdgcn_mfma_f64_16x16x4f64(right, left, d, 0, 0, 0);
    UNROLL
    for (int r = 0; r < 4; r++)
        sums[r] = d[r];
}
#endif

#if CAN(CHAIN)
/* One thread publishes what its whole group has stored, but a release waits only for its own
 * wavefront's stores. The other processors wait for theirs at every barrier. */
#if defined(__GFX9__) || defined(__gfx90a__)
INLINE void finish_stores(void) {
    asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
}
#undef BARRIER
#define BARRIER() (finish_stores(), __syncthreads())
#endif

INLINE int take_ticket(int *counter, int groups) {
    return __builtin_amdgcn_atomic_inc32((unsigned *)counter, groups - 1, __ATOMIC_RELAXED,
                                         "agent");
}

INLINE int take_last_ticket(int *counter, int groups) {
    return __builtin_amdgcn_atomic_inc32((unsigned *)counter, groups - 1, __ATOMIC_ACQ_REL,
                                         "agent");
}

INLINE void send(long *box, int word, int stamp) {
    __hip_atomic_store(box, (long)stamp << 32 | (unsigned)word, __ATOMIC_RELAXED,
                       __HIP_MEMORY_SCOPE_AGENT);
}

INLINE int receive(const long *box, int stamp) {
    long both;
    do
        both = __hip_atomic_load(box, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    while ((int)(both >> 32) != stamp);
    return (int)both;
}

INLINE int read_progress(const int *counter) {
    return __hip_atomic_load(counter, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
}

INLINE void publish_progress(int *counter, int blocks) {
    __hip_atomic_store(counter, blocks, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}
#endif
