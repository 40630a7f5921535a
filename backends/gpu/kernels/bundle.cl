/* For the kernels that treat each element of b by itself. A thread's bundle is one place in each
 * of COLS neighbouring lines, which are columns or rows, whichever lie contiguous. A run is the
 * threads that share those lines. A thread loads all its elements before it stores any. */
typedef struct {
    long item;
    long row, col;  /* of the first element */
    int count;      /* inside b */
    int first, end; /* of those, the ones inside the region */
    bool by_columns;
} bundle;

#define FOR_MY_REGION(m)                                                                           \
    UNROLL                                                                                         \
    for (int n = 0; n < COLS; n++)                                                                 \
        if (n >= (m).first && n < (m).end)

typedef struct {
    long item, first_line, position;
} place_in_run;

/* The last threads of a launch may be past the last item. */
INLINE place_in_run my_place_in_run(gpu_parameters p) {
    long index = (p.first_group + GROUP) * THREADS + THREAD;
    long run = index / p.run_length;
    long item = p.items > 1 ? run / p.runs : run >= p.runs;
    place_in_run mine = {item, (run - item * p.runs) * COLS, index - run * p.run_length};
    return mine;
}

INLINE int clamped(long n, int most) {
    return (int)LESSER(GREATER(n, 0), most);
}

INLINE bundle bundle_at(place_in_run place, bool by_columns, gpu_parameters p) {
    bundle mine;
    mine.item = place.item;
    mine.by_columns = by_columns;
    mine.row = by_columns ? place.position : place.first_line;
    mine.col = by_columns ? place.first_line : place.position;
    mine.count = clamped((by_columns ? p.cols : p.rows) - place.first_line, COLS);
    long below_diagonal = HAS(LOWER) ? mine.row - mine.col - HAS(UNIT) : COLS;
    mine.first = by_columns ? 0 : clamped(-below_diagonal, COLS);
    mine.end = by_columns ? clamped(below_diagonal + 1, mine.count) : mine.count;
    return mine;
}

INLINE bundle my_bundle(gpu_parameters p) {
    return bundle_at(my_place_in_run(p), GPU_BY_COLUMNS(p), p);
}

/* Padding is work outside the region. */
INLINE bool is_idle(bundle mine, gpu_parameters p) {
    return mine.item >= p.items || (mine.first >= mine.end && !HAS(PAD));
}

/* Column n of the result is element n of the bundle. */
INLINE view along(view v, bundle mine) {
    v = from(v, mine.row, mine.col);
    return mine.by_columns ? v : transposed(v);
}

/* A view counts in elements, which here are 2 bytes. */
INLINE GLOBAL char *half_address(GLOBAL char *buffer, GLOBAL scalar *element) {
    return buffer + 2 * (element - (GLOBAL scalar *)buffer);
}

INLINE scalar read_element(GLOBAL char *buffer, GLOBAL scalar *element, gpu_parameters p) {
    if (ELEMENT_BYTES == 4 && HAS(FROM_HALF))
        return make(LOAD_HALF(half_address(buffer, element)), 0);
    return *element;
}

/* These kernels also take an alpha that is on the device. */
INLINE scalar alpha_from(GLOBAL const char *work, gpu_parameters p) {
    return work ? ((GLOBAL const scalar *)work)[p.alpha_offset] : ALPHA;
}
