/* cuBLAS and cuSOLVER, as one peer. Their workspace and pointer arrays are made off the clock. */
#include "contender.h"
#include "nvidia_status.h"

#include <cublas_v2.h>
#include <cusolverDn.h>

static const device_runtime *cuda;
static cublasHandle_t blas;
static cusolverDnHandle_t solver;

static bool open_handles(void) {
    if (!cuda && (cuda = cuda_runtime())) {
        MUST(cublasCreate(&blas));
        MUST(cublasSetStream(blas, cuda->queue));
        MUST(cusolverDnCreate(&solver));
        MUST(cusolverDnSetStream(solver, cuda->queue));
    }
    return cuda;
}

/* A trial as these libraries take it. */
typedef struct {
    triblas_type type;
    cublasSideMode_t side;
    cublasFillMode_t uplo;
    cublasOperation_t trans;
    cublasDiagType_t diag;
    int m, n, lda, ldb, batch, lwork;
    const void *one;
    void *a; /* for a batch, an array of pointers, as b is then */
    int *pivots, *info;
    void *work, *host_work;
    size_t work_bytes, host_work_bytes;
} arguments;

/* The four precisions differ only in their pointer types. */
#define IN_TYPE(x, s, d, c, z, ...)                                                                \
    must((int)((x)->type == TRIBLAS_FLOAT           ? s(__VA_ARGS__)                               \
               : (x)->type == TRIBLAS_DOUBLE        ? d(__VA_ARGS__)                               \
               : (x)->type == TRIBLAS_COMPLEX_FLOAT ? c(__VA_ARGS__)                               \
                                                    : z(__VA_ARGS__)),                             \
         __func__)
#define TYPED(x, library, name, ...)                                                               \
    IN_TYPE(x, library##S##name, library##D##name, library##C##name, library##Z##name, __VA_ARGS__)

static void trsm(const arguments *x, void *b) {
    TYPED(x, cublas, trsm, blas, x->side, x->uplo, x->trans, x->diag, x->m, x->n, x->one, x->a,
          x->lda, b, x->ldb);
}

static void trsm_batch(const arguments *x, void *b) {
    TYPED(x, cublas, trsmBatched, blas, x->side, x->uplo, x->trans, x->diag, x->m, x->n, x->one,
          x->a, x->lda, b, x->ldb, x->batch);
}

static void trsv(const arguments *x, void *b) {
    TYPED(x, cublas, trsv, blas, x->uplo, x->trans, x->diag, x->m, x->a, x->lda, b, 1);
}

static void *y_of(const arguments *x) {
    return (char *)x->a + x->m * tb_element_size(x->type);
}

static void syr2(const arguments *x, void *b) {
    TYPED(x, cublas, syr2, blas, x->uplo, x->m, x->one, x->a, 1, y_of(x), 1, b, x->ldb);
}

static void her2(const arguments *x, void *b) {
    IN_TYPE(x, cublasSsyr2, cublasDsyr2, cublasCher2, cublasZher2, blas, x->uplo, x->m, x->one,
            x->a, 1, y_of(x), 1, b, x->ldb);
}

static const cudaDataType data_types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};

static void size_trtri(arguments *x, void *b) {
    MUST(cusolverDnXtrtri_bufferSize(solver, x->uplo, x->diag, x->m, data_types[x->type], b, x->ldb,
                                     &x->work_bytes, &x->host_work_bytes));
}

static void trtri(const arguments *x, void *b) {
    MUST(cusolverDnXtrtri(solver, x->uplo, x->diag, x->m, data_types[x->type], b, x->ldb, x->work,
                          x->work_bytes, x->host_work, x->host_work_bytes, x->info));
}

static void size_potrf(arguments *x, void *b) {
    TYPED(x, cusolverDn, potrf_bufferSize, solver, x->uplo, x->m, b, x->ldb, &x->lwork);
}

static void potrf(const arguments *x, void *b) {
    TYPED(x, cusolverDn, potrf, solver, x->uplo, x->m, b, x->ldb, x->work, x->lwork, x->info);
}

static void potrf_batch(const arguments *x, void *b) {
    TYPED(x, cusolverDn, potrfBatched, solver, x->uplo, x->m, b, x->ldb, x->info, x->batch);
}

static void potrs(const arguments *x, void *b) {
    TYPED(x, cusolverDn, potrs, solver, x->uplo, x->m, x->n, x->a, x->lda, b, x->ldb, x->info);
}

static void size_potri(arguments *x, void *b) {
    TYPED(x, cusolverDn, potri_bufferSize, solver, x->uplo, x->m, b, x->ldb, &x->lwork);
}

static void potri(const arguments *x, void *b) {
    TYPED(x, cusolverDn, potri, solver, x->uplo, x->m, b, x->ldb, x->work, x->lwork, x->info);
}

static void size_getrf(arguments *x, void *b) {
    TYPED(x, cusolverDn, getrf_bufferSize, solver, x->m, x->n, b, x->ldb, &x->lwork);
}

static void getrf(const arguments *x, void *b) {
    TYPED(x, cusolverDn, getrf, solver, x->m, x->n, b, x->ldb, x->work, x->pivots, x->info);
}

static void getrf_batch(const arguments *x, void *b) {
    TYPED(x, cublas, getrfBatched, blas, x->m, b, x->ldb, x->pivots, x->info, x->batch);
}

static void getrs(const arguments *x, void *b) {
    TYPED(x, cusolverDn, getrs, solver, x->trans, x->m, x->n, x->a, x->lda, x->pivots, b, x->ldb,
          x->info);
}

static void getri_batch(const arguments *x, void *b) {
    TYPED(x, cublas, getriBatched, blas, x->m, x->a, x->lda, x->pivots, b, x->ldb, x->info,
          x->batch);
}

static const struct {
    void (*single)(const arguments *x, void *b);
    void (*batch)(const arguments *x, void *b);
    void (*size_workspace)(arguments *x, void *b);
} peers[ROUTINE_COUNT] = {
    [TRSM] = {trsm, trsm_batch, NULL},
    [PREPARED] = {trsm, NULL, NULL},
    [TRSV] = {trsv, NULL, NULL},
    [SYR2] = {syr2, NULL, NULL},
    [HER2] = {her2, NULL, NULL},
    [TRTRI] = {trtri, NULL, size_trtri},
    [POTRF] = {potrf, potrf_batch, size_potrf},
    [POTRS] = {potrs, NULL, NULL},
    [POTRI] = {potri, NULL, size_potri},
    [GETRF] = {getrf, getrf_batch, size_getrf},
    [GETRS] = {getrs, NULL, NULL},
    [GETRI] = {getrs, getri_batch, NULL}, /* on the identity, and out of place */
};

static void give_workspace(arguments *x) {
    x->work_bytes += (size_t)(x->lwork * tb_element_size(x->type));
    x->work = cuda->allocate((int64_t)x->work_bytes + 1);
    x->host_work = allocate_or_exit((int64_t)x->host_work_bytes);
}

static void release_workspace(const arguments *x) {
    cuda->release(x->work);
    free(x->host_work);
}

static void *uploaded(const void *host, int64_t bytes) {
    void *buffer = cuda->allocate(bytes);
    cuda->write(buffer, host, bytes);
    return buffer;
}

void factorise_on_device(triblas_type type, int64_t order, void *a, int64_t lda) {
    open_handles();
    int64_t bytes = lda * order * tb_element_size(type);
    void *square = uploaded(a, bytes);
    arguments x = {type, .m = (int)order, .n = (int)order, .ldb = (int)lda};
    x.pivots = cuda->allocate((order + 1) * (int64_t)sizeof *x.pivots);
    x.info = x.pivots + order;
    size_getrf(&x, square);
    give_workspace(&x);
    getrf(&x, square);
    cuda->read(a, square, bytes);
    release_workspace(&x);
    cuda->release(x.pivots);
    cuda->release(square);
}

static void *pointer_array(const trial *t, const operand *o, char *first) {
    int64_t bytes = t->shape.batch * (int64_t)sizeof(char *);
    char **pointers = allocate_or_exit(bytes);
    for (int64_t i = 0; i < t->shape.batch; i++)
        pointers[i] = first + i * o->stride * tb_element_size(t->shape.type);
    void *buffer = uploaded(pointers, bytes);
    free(pointers);
    return buffer;
}

static void *identity(const trial *t) {
    char *host = memset(allocate_or_exit(t->b.bytes), 0, (size_t)t->b.bytes);
    for (int64_t i = 0; i < t->m; i++)
        tb_write_scalar(t->shape.type, host + i * (t->b.ld + 1) * tb_element_size(t->shape.type),
                        triblas_value(1, 0));
    void *buffer = uploaded(host, t->b.bytes);
    free(host);
    return buffer;
}

static arguments arguments_of(const placed_trial *p, const operand *a) {
    static const double double_one[2] = {1};
    static const float single_one[2] = {1};
    const trial *t = p->trial;
    tb_flags f = t->flags;
    return (arguments){
        .type = t->shape.type,
        .side = f.side == TRIBLAS_LEFT ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT,
        .uplo = f.uplo == TRIBLAS_UPPER ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
        .trans = (cublasOperation_t)(f.trans - TRIBLAS_NO_TRANS),
        .diag = f.diag == TRIBLAS_UNIT ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT,
        .m = (int)t->m,
        .n = (int)t->n,
        .lda = (int)a->ld,
        .ldb = (int)t->b.ld,
        .batch = (int)t->shape.batch,
        .one = tb_is_double(t->shape.type) ? (const void *)double_one : single_one,
        .a = a == &t->a ? p->a : p->original_b,
        .pivots = p->integers,
        .info = (int *)p->integers + first_info(t),
    };
}

typedef struct {
    void (*make)(const arguments *x, void *b);
    arguments arguments;
    void *b[MOST_COPIES];
} bound_call;

static bool begin(const contender *self, placed_trial *p) {
    (void)self;
    static bound_call c;
    const trial *t = p->trial;
    routine r = t->shape.routine;
    bool is_batch = t->shape.batch > 1;
    const operand *a = r == GETRI ? &t->b : &t->a;
    c = (bound_call){is_batch ? peers[r].batch : peers[r].single, .arguments = arguments_of(p, a)};
    if (!c.make || t->shape.by_rows || (c.make == getrf_batch && t->m != t->n))
        return false;
    for (int i = 0; i < p->copies; i++)
        c.b[i] = is_batch ? pointer_array(t, &t->b, p->b[i]) : p->b[i];
    if (is_batch)
        c.arguments.a = pointer_array(t, a, c.arguments.a);
    else if (r == GETRI)
        p->input = identity(t);
    else if (peers[r].size_workspace)
        peers[r].size_workspace(&c.arguments, p->b[0]);
    give_workspace(&c.arguments);
    p->state = &c;
    return true;
}

static void make_call(const contender *self, const placed_trial *p, int which) {
    (void)self;
    const bound_call *c = p->state;
    c->make(&c->arguments, c->b[which]);
}

static void end(const contender *self, placed_trial *p) {
    (void)self;
    const bound_call *c = p->state;
    release_workspace(&c->arguments);
    if (p->input != p->original_b)
        cuda->release(p->input);
    if (c->arguments.batch == 1)
        return;
    cuda->release(c->arguments.a);
    for (int i = 0; i < p->copies; i++)
        cuda->release(c->b[i]);
}

bool open_nvidia_libraries(contender *c) {
    if (!open_handles())
        return false;
    *c = (contender){"cublas", cuda, NULL, sizeof(int), begin, make_call, end};
    return true;
}
