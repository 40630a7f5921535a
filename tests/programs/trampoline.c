/* A BLAS that forwards to triblas, as libblastrampoline and FlexiBLAS can be told to. */
#include <dlfcn.h>

#define PARAMETERS                                                                                 \
    void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j,      \
        void *k

void dtrsm_(PARAMETERS) {
    ((void (*)(PARAMETERS))dlsym(RTLD_DEFAULT, "dtrsm_"))(a, b, c, d, e, f, g, h, i, j, k);
}
