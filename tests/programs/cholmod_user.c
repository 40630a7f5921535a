/* Factors and solves the Laplacian of a cube with CHOLMOD. usage: cholmod_user SIDE */
#include <stdio.h>
#include <stdlib.h>
#include <suitesparse/cholmod.h>

static void add(cholmod_triplet *t, int row, int col, double value) {
    ((int *)t->i)[t->nnz] = row;
    ((int *)t->j)[t->nnz] = col;
    ((double *)t->x)[t->nnz++] = value;
}

int main(int argc, char **argv) {
    int side = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 16;
    size_t n = (size_t)side * (size_t)side * (size_t)side;
    cholmod_common common;
    cholmod_start(&common);
    common.supernodal = CHOLMOD_SUPERNODAL;
    cholmod_triplet *entries = cholmod_allocate_triplet(n, n, 4 * n, -1, CHOLMOD_REAL, &common);
    for (int i = 0; i < (int)n; i++) {
        add(entries, i, i, 6);
        for (int step = 1; step < (int)n; step *= side)
            if (i / step % side)
                add(entries, i, i - step, -1);
    }
    cholmod_sparse *a = cholmod_triplet_to_sparse(entries, 0, &common);
    cholmod_factor *factor = cholmod_analyze(a, &common);
    cholmod_factorize(a, factor, &common);
    cholmod_dense *x =
        cholmod_solve(CHOLMOD_A, factor, cholmod_ones(n, 4, CHOLMOD_REAL, &common), &common);
    return printf("%.8g\n", cholmod_norm_dense(x, 1, &common)) < 0;
}
