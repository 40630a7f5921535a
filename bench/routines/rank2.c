/* syr2 and her2. a holds x and then y. */
#include "routine.h"

static void make_rank2(trial *t) {
    t->a = random_vectors(t, 2);
    t->b = random_matrix(t, t->m, t->m);
    t->b.used = triangle_size(t->m);
}

/* Element by element, against the size of a typical sum. */
static double rank2_error(const trial *t, const item *x) {
    bool is_hermitian = t->shape.routine == HER2;
    bool is_lower = t->flags.uplo == TRIBLAS_LOWER;
    view row = is_hermitian ? adjoint(x->a) : transposed(x->a);
    int64_t n = t->m;
    double error = 0;
    for (int64_t j = 0; j < n; j++) {
        double complex xj = element(&row, 0, j);
        double complex yj = element(&row, 0, n + j);
        for (int64_t i = is_lower ? j : 0; i < (is_lower ? n : j + 1); i++) {
            double complex sum = element(&x->before, i, j) + element(&x->a, i, 0) * yj +
                                 element(&x->a, n + i, 0) * xj;
            sum = is_hermitian && i == j ? creal(sum) : sum;
            error = worse(error, size_of(element(&x->after, i, j) - sum) / 4);
        }
    }
    return error;
}

static void *y_of(const call *c) {
    return c->a + c->m * tb_element_size(c->type);
}

static void rank2_fortran(const call *c, void *b) {
    UNTYPED(c)(LETTER(c, UPLO), &c->m, c->one, c->a, &c->lda, y_of(c), &c->lda, b, &c->ldb, LENGTH);
}

static void rank2_cblas(const call *c, void *b) {
    tb_flags f = c->trial->flags;
#define CALL_RANK2(scalar, alpha)                                                                  \
    ((void (*)(int, int, int, scalar, void *, int, void *, int, void *, int))c->function)(         \
        f.layout, f.uplo, c->m, alpha, c->a, c->lda, y_of(c), c->lda, b, c->ldb)
    WITH_CBLAS_ALPHA(c, CALL_RANK2);
}

static triblas_status rank2_native(const call *c, void *b) {
    const trial *t = c->trial;
    triblas_array y = native_a(c);
    y.offset = t->m;
    return TYPED_AS(triblas_syr2, c)(c->handle, c->type, t->flags.layout, t->flags.uplo, t->m,
                                     triblas_value(1, 0), native_a(c), y, native_b(c, b),
                                     t->shape.batch);
}

#define RANK2_ROW(its_name)                                                                        \
    {                                                                                              \
        .name = (its_name), .takes = {[UPLO] = true}, .columns = SQUARE, .operation = TB_RANK2,    \
        .make_operands = make_rank2, .error = rank2_error, .fortran = rank2_fortran,               \
        .cblas = rank2_cblas, .native = rank2_native                                               \
    }

const routine_row SYR2_ROW = RANK2_ROW("syr2");
const routine_row HER2_ROW = RANK2_ROW("her2");
