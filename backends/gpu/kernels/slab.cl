/* Factors in shared memory. A slab is SLAB lines of a depth × length matrix, one for each k of the
 * depth, however the matrix lies in global memory. The kernel sets SLAB.
 *
 *     k = 0   x x x x x x x x . .        The padding keeps the multiply's reads off each other's
 *       …                                banks. The skew of each four lines does the same for
 *     k = 4   . x x x x x x x x .        the copies from a matrix that lies along k.
 */
enum { SKEW = SLAB_SKEW / SLAB };

INLINE int skew_of(int k) {
    return k % SLAB / 4 * SKEW;
}

#define PITCH(length) ((length) + LINE_PADDING)

INLINE int place(int k, int x, int length) {
    return k * PITCH(length) + skew_of(k) + x;
}

INLINE void read_right(right_factors *right, LOCAL const scalar *slabs, int k) {
    slabs += place(k, 0, COLS) + my_depth() * PITCH(COLS) + my_factor(0);
    UNROLL
    for (int j = 0; j < MY_FACTORS; j++)
        right->at[j] = slabs[my_factor(j) - my_factor(0)];
}

/* A thread's share in copying a slab. Neighbouring threads take neighbouring addresses. */
typedef struct {
    GLOBAL const scalar *source;
    long hop;
    int k, place, length_left;
    int per_k, per_x; /* the strides in shared memory, but for the skew */
} loader;

enum { HOP = THREADS / SLAB };

INLINE loader loader_of(view m, int cols, int length) {
    bool along_k = has_contiguous_columns(m);
    int k = choose(along_k, THREAD % SLAB, THREAD / HOP);
    int x = choose(along_k, THREAD / SLAB, THREAD % HOP);
    loader l = {at(m, k, x), HOP * m.across, k, place(k, x, length), cols - x, PITCH(length), 1};
    return l;
}

/* What is past the depth or the matrix's columns is zero, as are the thread's elements before
 * first. */
INLINE void load_slab_from(LOCAL scalar *slab, int length, loader l, long offset, int depth,
                           int first) {
    GLOBAL const scalar *source = l.source + offset;
    int length_left = l.k < depth ? l.length_left : 0;
    UNROLL
    for (int x = 0; x < length; x += HOP, source += l.hop)
        start_copy(slab + l.place + x, source, x >= first && x < length_left);
}

INLINE void load_slab(LOCAL scalar *slab, int length, loader l, long offset, int depth) {
    load_slab_from(slab, length, l, offset, depth, 0);
}
