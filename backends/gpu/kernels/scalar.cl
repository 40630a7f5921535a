/* Elements, real or complex, and views of the kernels' operands. */
typedef REAL_IN_KERNEL real;

enum { IS_COMPLEX = PARTS == 2, IM = PARTS - 1, ELEMENT_BYTES = PARTS * REAL_BYTES };
enum { BLOCK = GPU_BLOCK };

typedef struct ALIGNED(ELEMENT_BYTES) {
    real part[PARTS];
} scalar;

#define GEOMETRY(name, source, threads, rows, cols, resident)                                      \
    name##_threads = LESSER((threads), GROUP_LIMIT), name##_rows = (rows), name##_cols = (cols),   \
    name##_resident = (resident),
enum { GPU_KERNELS(GEOMETRY) };

INLINE scalar make(real re, real im) {
    scalar x;
    x.part[IM] = im;
    x.part[0] = re;
    return x;
}

INLINE real re(scalar x) {
    return x.part[0];
}

INLINE real im(scalar x) {
    return IS_COMPLEX ? x.part[IM] : 0;
}

INLINE scalar negated(scalar x) {
    return make(-re(x), -im(x));
}

INLINE scalar conjugate_if(bool condition, scalar x) {
    return make(re(x), condition ? -im(x) : im(x));
}

INLINE bool equals(scalar x, real value) {
    return re(x) == value && im(x) == 0;
}

INLINE bool is_special(scalar x) {
    return !isfinite(re(x)) || !isfinite(im(x));
}

INLINE real magnitude(scalar x) {
    return IS_COMPLEX ? fabs(re(x)) + fabs(im(x)) : fabs(re(x));
}

INLINE scalar plus(scalar a, scalar b) {
    return make(re(a) + re(b), im(a) + im(b));
}

INLINE scalar product(scalar a, scalar b) {
    if (!IS_COMPLEX)
        return make(re(a) * re(b), 0);
    return make(re(a) * re(b) - im(a) * im(b), re(a) * im(b) + im(a) * re(b));
}

/* y − a·x */
INLINE scalar minus_product(scalar y, scalar a, scalar x) {
    if (!IS_COMPLEX)
        return make(fma(-re(a), re(x), re(y)), 0);
    return make(fma(im(a), im(x), fma(-re(a), re(x), re(y))),
                fma(-im(a), re(x), fma(-re(a), im(x), im(y))));
}

/* A number in twice the precision. */
typedef struct {
    real high, low;
} wide_real;

/* a·b + c·d. Each product is an fma, which a compiler cannot fuse with the sum that follows. */
INLINE wide_real wide_dot(real a, real b, real c, real d) {
    real first = fma(a, b, (real)0), second = fma(c, d, (real)0);
    real high = first + second;
    real second_in_high = high - first;
    real lost_in_sum = (first - (high - second_in_high)) + (second - second_in_high);
    wide_real sum = {high, lost_in_sum + (fma(a, b, -first) + fma(c, d, -second))};
    return sum;
}

INLINE real wide_quotient(wide_real x, wide_real d, real reciprocal) {
    real estimate = x.high * reciprocal;
    real remainder = fma(-estimate, d.high, x.high) + fma(-estimate, d.low, x.low);
    return fma(remainder, reciprocal, estimate);
}

/* Numbers from 1 / MODERATE to MODERATE can be multiplied in twice the precision. A factor of
 * RESCALE, or its reciprocal, brings any other number near enough to those. */
#if REAL_BYTES == 8
#define MODERATE 0x1p400
#define RESCALE 0x1p700
#else
#define MODERATE 0x1p45F
#define RESCALE 0x1p96F
#endif

INLINE real factor_for(scalar x, real if_small, real if_large) {
    real size = magnitude(x);
    return size < 1 / MODERATE ? if_small : size > MODERATE ? if_large : 1;
}

INLINE scalar times(scalar x, real factor) {
    return make(re(x) * factor, im(x) * factor);
}

/* True division. A complex quotient, x·conj(d) / |d|², is rounded about once, so it is exact if it
 * can be. */
INLINE scalar quotient(scalar x, scalar d) {
    if (!IS_COMPLEX)
        return make(re(x) / re(d), 0);
    real d_factor = factor_for(d, RESCALE, 1 / RESCALE);
    real x_factor = factor_for(x, RESCALE, 1 / RESCALE);
    real x_restorer = factor_for(x, 1 / RESCALE, RESCALE);
    d = times(d, d_factor);
    x = times(x, x_factor);
    wide_real square = wide_dot(re(d), re(d), im(d), im(d));
    real reciprocal = 1 / square.high;
    scalar q = make(wide_quotient(wide_dot(re(x), re(d), im(x), im(d)), square, reciprocal),
                    wide_quotient(wide_dot(im(x), re(d), -re(x), im(d)), square, reciprocal));
    /* Factors that cancel are left out, since the first alone could leave the range. */
    if (x_factor != d_factor)
        q = times(times(q, d_factor), x_restorer);
    bool is_over_infinity = reciprocal == 0;
    return is_over_infinity ? times(x, 0) : q;
}

/* Multiplying by 1 + 0i would turn an Inf into NaN. */
INLINE scalar scaled(scalar alpha, scalar x) {
    return IS_COMPLEX && equals(alpha, 1) ? x : product(alpha, x);
}

typedef struct {
    GLOBAL scalar *data;
    long down, across;
} view;

INLINE GLOBAL scalar *at(view v, long row, long col) {
    return v.data + row * v.down + col * v.across;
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

#define PARAMETERS                                                                                 \
    GLOBAL char *a_buffer, GLOBAL char *b_buffer, GLOBAL char *c_buffer,                           \
        GLOBAL const long *a_table, GLOBAL const long *b_table, GLOBAL const long *c_table,        \
        GLOBAL char *work, GLOBAL long *gate, GLOBAL int *counters, const gpu_parameters p

#if ROOMY
/* These are launched before the kernel ahead of them has finished. */
#define KERNEL                                                                                     \
    INLINE void body(PARAMETERS);                                                                  \
    ENTRY PASTE(triblas_, NAME)(PARAMETERS) {                                                      \
        await_earlier_kernels();                                                                   \
        body(a_buffer, b_buffer, c_buffer, a_table, b_table, c_table, work, gate, counters, p);    \
    }                                                                                              \
    INLINE void body(PARAMETERS)
#else
#define KERNEL ENTRY PASTE(triblas_, NAME)(PARAMETERS)
#endif

/* For use inside a KERNEL. Items count from the launch's first. */
#define OPERAND(name, item) view_of(name##_buffer, name##_table, p.name, p.first_item + (item))
#define GATE(item) gate[p.gate_offset + (p.first_item + (item)) * p.gate_stride]
#define IS_SKIPPED(item) (gate && GATE(item))
#define HAS(flag) ((p.flags & GPU_##flag) != 0)
#define ALPHA make(p.alpha.parts[0], p.alpha.parts[1])

/* For values that depend on THREAD. ?: would be a branch, and PoCL 6 now and then takes its
 * result to be the same in all threads. */
INLINE int choose(bool condition, int if_true, int if_false) {
    return condition ? if_true : if_false;
}

INLINE long ceil_div(long a, long b) {
    return (a + b - 1) / b;
}

/* The first row of a diagonal block. The first and the last block may be short. */
INLINE int block_start(gpu_parameters p, int block) {
    return LESSER(GREATER(block * (int)p.block_size - (int)p.position, 0), (int)p.rows);
}

/* Without ptx.cl's copies in the background, a copy to shared memory is made at once. */
#if !MMA
INLINE void start_copy(LOCAL scalar *to, GLOBAL const scalar *source, bool is_inside) {
    *to = is_inside ? *source : make(0, 0);
}

#define END_BATCH_OF_COPIES()
#define AWAIT_COPIES(pending)
#endif

#if !ROOMY
#define start_chunk_copy start_copy
#define roomy_shared 0
#endif

INLINE void finish_copies(void) {
    END_BATCH_OF_COPIES();
    AWAIT_COPIES(0);
    BARRIER();
}
