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

/* Where this thread finds its factors for the STEP from k. */
INLINE LOCAL const scalar *my_line(LOCAL const scalar *slabs, int k, int length) {
    return slabs + place(k, 0, length) + my_depth() * PITCH(length);
}

/* A thread's share in copying a slab. Neighbouring threads take neighbouring addresses. */
typedef struct {
    GLOBAL const scalar *source;
    long hop;
    int k, place, length_left, run;
    int per_k, per_x; /* the strides in shared memory, but for the skew */
} loader;

enum { HOP = THREADS / SLAB };

INLINE loader loader_of(view m, int cols, int length, int run) {
    bool along_k = has_contiguous_columns(m);
    int k = choose(along_k, THREAD % SLAB, THREAD / HOP);
    int x = choose(along_k, THREAD / SLAB, THREAD % HOP);
    /* Where it comes to the same, the product shows a compiler that the place is aligned. */
    int first = place(k, HOP * run <= length ? x * run : dealt(x, length, run), length);
    loader l = {at(m, k, x), HOP * m.across, k, first, cols - x, run, PITCH(length), 1};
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
        start_copy(slab + l.place + dealt(x, length, l.run), source, x >= first && x < length_left);
}

INLINE void load_slab(LOCAL scalar *slab, int length, loader l, long offset, int depth) {
    load_slab_from(slab, length, l, offset, depth, 0);
}

/* The same copy in two halves, by way of registers, so that other work can hide its wait. A slab
 * that is_whole has nothing to leave out. With has_one, the element just before first is 1. */
INLINE void fetch_slab(scalar *held, int length, loader l, long offset, int depth, int first,
                       bool has_one, bool is_whole) {
    GLOBAL scalar *source = (GLOBAL scalar *)l.source + offset;
    int length_left = l.k < depth ? l.length_left : 0;
    UNROLL
    for (int x = 0; x < LONGEST; x += HOP, source = stepped(source, l.hop))
        if (x < length)
            held[x / HOP] = is_whole || (x >= first && x < length_left)
                                ? *source
                                : make(has_one & (x == first - 1), 0);
}

/* In the order of the addresses, so that a compiler joins the stores of a run. */
INLINE void put_slab(LOCAL scalar *my_place, int length, int run, const scalar *held) {
    int count = length / HOP, joined = LESSER(run, count);
    UNROLL
    for (int n = 0; n < LONGEST / HOP; n++) {
        int e = n / joined + n % joined * (count / joined);
        if (n < count)
            my_place[dealt(e * HOP, length, run)] = held[e];
    }
}
