/* Runs a native routine on DLPack tensors, over any batch dimensions. The Python package has
 * checked their shapes, types and devices. */
#include "cpython.h"
#include "dlpack.h"
#include "tb_bridge.h"
#include "tb_matrix.h"

/* In the order of Routine in _native.py. */
typedef enum { TRSM, POTRF, POTRS, GETRF, GETRS, GETRI } routine;

enum { A, B, PIVOTS, INFO, OPERAND_COUNT };
enum { MOST_DIMENSIONS = 64 };

/* As _native.py packs it. */
typedef struct {
    routine routine;
    triblas_layout layout;
    triblas_uplo uplo;
    triblas_transpose trans;
    triblas_diag diag;
    int b_is_vector;
    int factors_first; /* getrf comes before getrs or getri */
    int keeps_a;       /* it is contiguous, and a copy is factored */
} call;

typedef struct {
    int64_t count, strides[OPERAND_COUNT];
} dimension;

typedef struct {
    call call;
    triblas_handle *handle;
    triblas_type type;
    int64_t rows, cols, right_sides;
    triblas_array arrays[OPERAND_COUNT];
    int dimension_count;
    dimension dimensions[MOST_DIMENSIONS]; /* of the batch, the innermost first */
} job;

/* Dimensions count from the last, which is 0. Those before the first have a length of 1. */
static int64_t length_of(const dlpack_tensor *t, int dimension) {
    return dimension < t->ndim ? t->shape[t->ndim - 1 - dimension] : 1;
}

/* 0 for a length of 1, which is how a batch is broadcast. */
static int64_t stride_of(const dlpack_tensor *t, int dimension) {
    if (length_of(t, dimension) == 1)
        return 0;
    if (t->strides)
        return t->strides[t->ndim - 1 - dimension];
    int64_t stride = 1;
    for (int inner = 0; inner < dimension; inner++)
        stride *= length_of(t, inner);
    return stride;
}

static int item_dimensions(const call *c, int operand) {
    return operand == A || (operand == B && !c->b_is_vector) ? 2 : 1;
}

/* 0, which every routine refuses, if the matrix is not in the call's layout. */
static int64_t leading_dimension(const call *c, const dlpack_tensor *t, int operand) {
    bool by_rows = c->layout == TRIBLAS_ROW_MAJOR;
    if (operand > B || (item_dimensions(c, operand) == 1 && by_rows))
        return tb_max(stride_of(t, 0), 1);
    if (item_dimensions(c, operand) == 1)
        return tb_max(length_of(t, 0), 1);
    int along = by_rows ? 0 : 1;
    if (length_of(t, along) > 1 && length_of(t, !along) > 0 && stride_of(t, along) != 1)
        return 0;
    return tb_max(stride_of(t, !along), tb_max(length_of(t, along), 1));
}

static void *data_of(const dlpack_tensor *t) {
    return t && t->data ? (char *)t->data + t->byte_offset : NULL;
}

static int64_t size_of(const dlpack_tensor *t) {
    int64_t elements = 1;
    for (int d = 0; d < t->ndim; d++)
        elements *= t->shape[d];
    return elements;
}

static triblas_type type_of(const dlpack_tensor *t) {
    if (t->code == DLPACK_COMPLEX)
        return t->bits == 64 ? TRIBLAS_COMPLEX_FLOAT : TRIBLAS_COMPLEX_DOUBLE;
    return t->bits == 32 ? TRIBLAS_FLOAT : TRIBLAS_DOUBLE;
}

/* A dimension that carries on where the one before it ends joins it, so most batches are one. */
static void add_dimension(job *j, const dimension *next) {
    dimension *last = &j->dimensions[j->dimension_count - 1];
    bool carries_on = true;
    for (int i = 0; i < OPERAND_COUNT; i++)
        carries_on &= next->strides[i] == last->count * last->strides[i];
    if (last->count == 1)
        *last = *next;
    else if (carries_on)
        last->count *= next->count;
    else if (next->count != 1)
        j->dimensions[j->dimension_count++] = *next;
}

static void describe(job *j, const dlpack_tensor *const *tensors) {
    const call *c = &j->call;
    j->type = type_of(tensors[A]);
    j->rows = length_of(tensors[A], 1);
    j->cols = length_of(tensors[A], 0);
    j->right_sides = tensors[B] && !c->b_is_vector ? length_of(tensors[B], 0) : 1;
    for (int i = 0; i < OPERAND_COUNT; i++) {
        const dlpack_tensor *t = tensors[i];
        j->arrays[i] = triblas_single(data_of(t), t ? leading_dimension(c, t, i) : 0);
    }
    j->dimension_count = 1;
    j->dimensions[0] = (dimension){.count = 1};
    int output = tensors[B] ? B : A;
    for (int d = item_dimensions(c, output); d < tensors[output]->ndim; d++) {
        dimension next = {.count = length_of(tensors[output], d)};
        for (int i = 0; i < OPERAND_COUNT; i++)
            if (tensors[i])
                next.strides[i] =
                    stride_of(tensors[i], d - item_dimensions(c, output) + item_dimensions(c, i));
        add_dimension(j, &next);
    }
    for (int i = 0; i < OPERAND_COUNT; i++)
        j->arrays[i].stride = j->dimensions[0].strides[i];
}

static triblas_status run_batch(const job *j) {
    const call *c = &j->call;
    const triblas_array *x = j->arrays;
    int64_t n = j->cols;
    int64_t batch = j->dimensions[0].count;
    switch (c->routine) {
    case TRSM:
        return triblas_trsm(j->handle, j->type, c->layout, TRIBLAS_LEFT, c->uplo, c->trans, c->diag,
                            n, j->right_sides, triblas_value(1, 0), x[A], x[B], batch);
    case POTRF:
        return triblas_potrf(j->handle, j->type, c->layout, c->uplo, n, x[A], x[INFO], batch);
    case POTRS:
        return triblas_potrs(j->handle, j->type, c->layout, c->uplo, n, j->right_sides, x[A], x[B],
                             batch);
    case GETRF:
        return triblas_getrf(j->handle, j->type, c->layout, j->rows, n, x[A], x[PIVOTS], x[INFO],
                             batch);
    case GETRS:
        return triblas_getrs(j->handle, j->type, c->layout, c->trans, n, j->right_sides, x[A],
                             x[PIVOTS], x[B], batch);
    case GETRI:
        return triblas_getri(j->handle, j->type, c->layout, n, x[A], x[PIVOTS], x[INFO], batch);
    }
    return TRIBLAS_BAD_ARGUMENT;
}

static void advance(job *j, const dimension *d, int64_t steps) {
    for (int i = 0; i < OPERAND_COUNT; i++)
        j->arrays[i].offset += steps * d->strides[i];
}

static triblas_status run_dimension(job *j, int level) {
    const dimension *d = &j->dimensions[level];
    if (level == 0 && d->count > 0)
        return run_batch(j);
    for (int64_t i = 0; i < d->count; i++) {
        triblas_status status = run_dimension(j, level - 1);
        if (status)
            return status;
        advance(j, d, 1);
    }
    advance(j, d, -d->count);
    return TRIBLAS_SUCCESS;
}

static triblas_status run(triblas_handle *handle, const call *c, routine which,
                          const dlpack_tensor *const *tensors) {
    job j;
    j.call = *c;
    j.call.routine = which;
    j.handle = handle;
    describe(&j, tensors);
    return run_dimension(&j, j.dimension_count - 1);
}

typedef struct {
    dlpack_tensor tensor;
    int64_t shape[MOST_DIMENSIONS];
} vectors;

/* Cuts a vector of this length for each item of a from the start of room. */
static const dlpack_tensor *take_vectors(vectors *v, dlpack_tensor *room, const dlpack_tensor *a,
                                         int64_t length) {
    v->tensor = (dlpack_tensor){.data = room->data,
                                .byte_offset = room->byte_offset,
                                .ndim = a->ndim - 1,
                                .shape = v->shape};
    v->shape[a->ndim - 2] = length;
    for (int d = 0; d < a->ndim - 2; d++)
        length *= v->shape[d] = a->shape[d];
    room->byte_offset += (uint64_t)length * sizeof(int64_t);
    return &v->tensor;
}

static const dlpack_tensor *tensor_in(void *capsule) {
    return PyCapsule_IsValid(capsule, "dltensor") ? PyCapsule_GetPointer(capsule, "dltensor")
                                                  : NULL;
}

/* Cuts a matrix like a from the start of room. */
static dlpack_tensor take_like(dlpack_tensor *room, const dlpack_tensor *a) {
    dlpack_tensor taken = *a;
    taken.data = room->data;
    taken.byte_offset = room->byte_offset;
    room->byte_offset += (uint64_t)tb_round_up(size_of(a) * a->bits / 8, sizeof(int64_t));
    return taken;
}

/* Both are contiguous. With an order of 1, every element is a triangle of its own. */
static triblas_status copy(triblas_handle *handle, const call *c, int64_t order,
                           const dlpack_tensor *from, const dlpack_tensor *to) {
    return triblas_bridge_copy(handle, type_of(from), c->uplo, order, data_of(from), data_of(to),
                               size_of(from) / (order * order));
}

/* The first are as many as the operands, and in their order. */
enum { SPARE = OPERAND_COUNT, SOURCE, TENSOR_COUNT };

/* Pivots and info that the caller does not want go to the spare tensor, as does a copy of a. The
 * source, if there is one, is first copied to b, or else its triangle to a. */
static triblas_status run_call(triblas_handle *handle, const call *c,
                               const dlpack_tensor *const *given) {
    const dlpack_tensor *t[TENSOR_COUNT];
    memcpy(t, given, sizeof t);
    if (!t[A] || t[t[B] ? B : A]->ndim > MOST_DIMENSIONS)
        return TRIBLAS_BAD_ARGUMENT;
    triblas_status status = TRIBLAS_SUCCESS;
    dlpack_tensor room = t[SPARE] ? *t[SPARE] : (dlpack_tensor){0};
    dlpack_tensor spare_a;
    vectors spare_pivots;
    vectors spare_info;
    if (c->keeps_a) {
        spare_a = take_like(&room, t[A]);
        status = copy(handle, c, 1, t[A], &spare_a);
        t[A] = &spare_a;
    }
    if (t[SPARE] && c->factors_first)
        t[PIVOTS] = take_vectors(&spare_pivots, &room, t[A], length_of(t[A], 0));
    if (t[SPARE] && !t[INFO])
        t[INFO] = take_vectors(&spare_info, &room, t[A], 1);
    if (!status && t[SOURCE])
        status = t[B] ? copy(handle, c, 1, t[SOURCE], t[B])
                      : copy(handle, c, length_of(t[A], 0), t[SOURCE], t[A]);
    if (!status && c->factors_first)
        status = run(handle, c, GETRF, (const dlpack_tensor *[]){t[A], NULL, t[PIVOTS], t[INFO]});
    return status ? status : run(handle, c, c->routine, t);
}

/* Takes a handle's address, a call as bytes, and for each tensor a capsule, which is only borrowed,
 * or None. Returns the status. */
static void *run_for_python(void *self, void *const *arguments, ssize_t count) {
    (void)self;
    if (count != 2 + TENSOR_COUNT)
        return PyLong_FromLong(TRIBLAS_BAD_ARGUMENT);
    triblas_handle *handle = PyLong_AsVoidPtr(arguments[0]);
    call c;
    memcpy(&c, PyBytes_AsString(arguments[1]), sizeof c);
    const dlpack_tensor *tensors[TENSOR_COUNT];
    for (int i = 0; i < TENSOR_COUNT; i++)
        tensors[i] = tensor_in(arguments[2 + i]);
    void *python = PyEval_SaveThread();
    triblas_status status = run_call(handle, &c, tensors);
    PyEval_RestoreThread(python);
    return PyLong_FromLong(status);
}

/* A built-in function, since a call through ctypes takes over a microsecond. */
TRIBLAS_API void *triblas_python_function(void) {
    static python_method method = {"run", run_for_python, PYTHON_FASTCALL, NULL};
    return PyCFunction_NewEx(&method, NULL, NULL);
}
