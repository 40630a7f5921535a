/* A plug-in that calls LAPACK with integers of the type INTEGER. */
#include <stdio.h>
#include <stdlib.h>

void dgetrs_(const char *, const INTEGER *, const INTEGER *, const double *, const INTEGER *,
             const INTEGER *, double *, const INTEGER *, INTEGER *, size_t);
void dtrtri_(const char *, const char *, const INTEGER *, double *, const INTEGER *, INTEGER *);

/* Each integer has a neighbour that must be neither read nor written. */
static const INTEGER two[] = {2, -7};
static INTEGER info[2];
static double a[4];

static void reset(void) {
    info[0] = info[1] = -7;
    a[0] = 4, a[1] = 0.5, a[2] = 2, a[3] = 1;
}

static void require(int holds) {
    if (!holds || info[0] != 0 || info[1] != -7)
        exit(puts("wrong") + 1);
}

void run(void) {
    double b[] = {4, 6};
    reset();
    dgetrs_("N", two, (INTEGER[]){1, -7}, a, two, (INTEGER[]){2, 2, -7}, b, two, info, 1);
    require(b[0] == 1 && b[1] == 1);
    reset();
    dtrtri_("U", "N", two, a, two, info);
    require(a[0] == 0.25 && a[2] == -0.5);
}

/* The call returns straight to the host. */
void run_by_tail_call(void) {
    reset();
    dtrtri_("U", "N", two, a, two, info);
}

void check_tail_call(void) {
    require(a[0] == 0.25 && a[2] == -0.5);
}
