/* A BLAS that forwards to triblas, as libblastrampoline and FlexiBLAS can be told to. */
#include <dlfcn.h>

#define PARAMETERS                                                                                 \
    void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j,      \
        void *k

/* By which triblas knows the width of the integers. */
void dscal_(const int *n, const double *alpha, double *x, const int *increment) {
    for (int i = 0; i < *n; i++)
        x[i * *increment] *= *alpha;
}

void dtrsm_(PARAMETERS) {
    ((void (*)(PARAMETERS))dlsym(RTLD_DEFAULT, "dtrsm_"))(a, b, c, d, e, f, g, h, i, j, k);
}
