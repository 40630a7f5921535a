/* The smallest diagonal blocks, which are inverted by substitution. */
enum { BASE = 8 };

/* Each kernel says where it keeps a lower triangle T, and its inverse X, in shared memory. */
INLINE LOCAL scalar *triangle_at(LOCAL scalar *square, int i, int j);
INLINE LOCAL scalar *inverse_at(LOCAL scalar *square, int i, int j);

#define T(i, j) (*triangle_at(square, i, j))
#define X(i, j) (*inverse_at(square, i, j))

/* A thread for each column. */
INLINE void invert_base_blocks(LOCAL scalar *square, int order) {
    int corner = THREAD / BASE * BASE;
    if (THREAD < order)
        X(THREAD, THREAD) = quotient(make(1, 0), T(THREAD, THREAD));
    BARRIER();
    if (THREAD < order) {
        scalar x[BASE];
        UNROLL
        for (int i = 0; i < BASE; i++) {
            x[i] = make(corner + i == THREAD, 0);
            UNROLL
            for (int k = 0; k < BASE; k++)
                if (k < i)
                    x[i] = minus_product(x[i], T(corner + i, corner + k), x[k]);
            x[i] = product(x[i], X(corner + i, corner + i));
        }
        UNROLL
        for (int i = 0; i < BASE; i++)
            if (corner + i > THREAD)
                X(corner + i, THREAD) = x[i];
    }
    BARRIER();
}
