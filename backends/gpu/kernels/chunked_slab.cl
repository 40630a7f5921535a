/* slab.cl's job, for matrices that lie in aligned chunks. Those are copied faster, but cannot be
 * turned on their way, so a slab lies in shared memory as its matrix does in global memory:
 *
 *     along x, a line for each k          along k, a line for each x
 *     [x x][x x][x x][x x] . .            [k k][k k] . .
 *     [x x][x x][x x][x x] . .            [k k][k k] . .
 *                                         [k k][k k] . .
 */
enum { CHUNK = GPU_CHUNK_BYTES / ELEMENT_BYTES, PITCH_ALONG_K = SLAB + STEP };
enum { LOADERS_PER_LINE = THREADS / SLAB, HOP = LOADERS_PER_LINE * CHUNK };

INLINE int skew_of(int k) {
    return 0;
}

typedef struct {
    GLOBAL const scalar *source;
    long hop;
    int k, place, length_left;
    int per_k, per_x; /* the strides in shared memory */
} loader;

INLINE loader loader_of(view m, int cols, int length, int run) {
    bool along_k = has_contiguous_columns(m);
    int k = along_k ? THREAD * CHUNK % SLAB : THREAD / LOADERS_PER_LINE;
    int x = along_k ? THREAD * CHUNK / SLAB : THREAD % LOADERS_PER_LINE * CHUNK;
    int pitch = length + LINE_PADDING;
    loader l = {at(m, k, x), HOP * m.across, k, k * pitch + x, cols - x, pitch, 1};
    if (along_k) {
        l.per_k = 1;
        l.per_x = PITCH_ALONG_K;
        l.place = k + x * PITCH_ALONG_K;
    }
    return l;
}

INLINE void load_slab(LOCAL scalar *slab, int length, loader l, long offset, int depth) {
    GLOBAL const scalar *source = l.source + offset;
    int length_left = l.k < depth ? l.length_left : 0;
    UNROLL
    for (int x = 0; x < length; x += HOP, source += l.hop)
        start_chunk_copy(slab + l.place + x * l.per_x, source, x < length_left);
}
