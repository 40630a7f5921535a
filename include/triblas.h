/* The native API of triblas. docs/api.md is its manual. */
#ifndef TRIBLAS_H
#define TRIBLAS_H

#include <stddef.h>
#include <stdint.h>

#define TRIBLAS_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    TRIBLAS_SUCCESS,
    TRIBLAS_BAD_ARGUMENT,
    TRIBLAS_UNAVAILABLE,
    TRIBLAS_UNSUPPORTED,
    TRIBLAS_OUT_OF_MEMORY,
    TRIBLAS_DEVICE_ERROR
} triblas_status;

typedef enum {
    TRIBLAS_FLOAT,
    TRIBLAS_DOUBLE,
    TRIBLAS_COMPLEX_FLOAT,
    TRIBLAS_COMPLEX_DOUBLE,
    TRIBLAS_HALF /* triblas_invert_blocks on device data only */
} triblas_type;

/* The flags have the values of their CBLAS namesakes. */
typedef enum { TRIBLAS_ROW_MAJOR = 101, TRIBLAS_COL_MAJOR } triblas_layout;
typedef enum { TRIBLAS_NO_TRANS = 111, TRIBLAS_TRANS, TRIBLAS_CONJ_TRANS } triblas_transpose;
typedef enum { TRIBLAS_UPPER = 121, TRIBLAS_LOWER } triblas_uplo;
typedef enum { TRIBLAS_NON_UNIT = 131, TRIBLAS_UNIT } triblas_diag;
typedef enum { TRIBLAS_LEFT = 141, TRIBLAS_RIGHT } triblas_side;

/* Where a matrix, a vector or a batch of them lives. All counts are in elements. */
typedef struct {
    const void *data;  /* a pointer, or a cl_mem */
    int64_t offset;    /* from data, or from each entry of items */
    int64_t ld;        /* a matrix's leading dimension, or a vector's increment */
    int64_t stride;    /* from one item of a strided batch to the next */
    const void *items; /* a pointer per item; for OpenCL, a cl_mem with a cl_long offset per item */
} triblas_array;

/* A factor alpha: re + i·im, or the element at data + offset in the memory of the arrays. */
typedef struct {
    double re, im;
    const void *data;
    int64_t offset;
} triblas_scalar;

static inline triblas_array triblas_strided(const void *data, int64_t ld, int64_t stride) {
    triblas_array array = {data, 0, ld, stride, NULL};
    return array;
}

static inline triblas_array triblas_single(const void *data, int64_t ld) {
    return triblas_strided(data, ld, 0);
}

static inline triblas_array triblas_pointers(const void *pointers, int64_t ld) {
    triblas_array array = {NULL, 0, ld, 0, pointers};
    return array;
}

static inline triblas_scalar triblas_value(double re, double im) {
    triblas_scalar scalar = {re, im, NULL, 0};
    return scalar;
}

static inline triblas_scalar triblas_value_at(const void *data, int64_t offset) {
    triblas_scalar scalar = {0, 0, data, offset};
    return scalar;
}

TRIBLAS_API const char *triblas_version(void);
TRIBLAS_API const char *triblas_status_string(triblas_status status);
/* The cause of this thread's latest failed call. */
TRIBLAS_API const char *triblas_last_error(void);

/* The most CPU threads that a call from this thread would use now. */
TRIBLAS_API int triblas_thread_count(void);
/* Caps that count for the whole process. A limit below 1 lifts the cap. */
TRIBLAS_API void triblas_limit_threads(int limit);

/* A handle for host data may serve many threads; one for device data, one thread at a time. */
typedef struct triblas_handle triblas_handle;

/* For host data. backend is "auto", "cpu", "opencl", "hip", "cuda", or NULL for TRIBLAS_BACKEND. */
TRIBLAS_API triblas_status triblas_create(triblas_handle **handle, const char *backend);
TRIBLAS_API void triblas_destroy(triblas_handle *handle);
TRIBLAS_API const char *triblas_device_name(const triblas_handle *handle);
/* Builds and checks every kernel of a type, so that no later call on device data blocks. */
TRIBLAS_API triblas_status triblas_warm_up(triblas_handle *handle, triblas_type type);

/* The bytes of workspace past which no routine on triangles of this order gets faster. */
TRIBLAS_API triblas_status triblas_workspace_size(triblas_handle *handle, triblas_type type,
                                                  int64_t order, int64_t batch, int64_t *bytes);
/* Replaces the handle's own workspace with device memory of any size. */
TRIBLAS_API triblas_status triblas_set_workspace(triblas_handle *handle, void *memory,
                                                 int64_t bytes);

TRIBLAS_API triblas_status triblas_trsm(triblas_handle *handle, triblas_type type,
                                        triblas_layout layout, triblas_side side, triblas_uplo uplo,
                                        triblas_transpose trans, triblas_diag diag, int64_t m,
                                        int64_t n, triblas_scalar alpha, triblas_array a,
                                        triblas_array b, int64_t batch);

TRIBLAS_API triblas_status triblas_trsv(triblas_handle *handle, triblas_type type,
                                        triblas_layout layout, triblas_uplo uplo,
                                        triblas_transpose trans, triblas_diag diag, int64_t n,
                                        triblas_array a, triblas_array x, int64_t batch);

/* info gets an int64_t per item: 0, or the place (from 1) of a zero on the diagonal, with
 * A unchanged. */
TRIBLAS_API triblas_status triblas_trtri(triblas_handle *handle, triblas_type type,
                                         triblas_layout layout, triblas_uplo uplo,
                                         triblas_diag diag, int64_t n, triblas_array a,
                                         triblas_array info, int64_t batch);

TRIBLAS_API triblas_status triblas_syr2(triblas_handle *handle, triblas_type type,
                                        triblas_layout layout, triblas_uplo uplo, int64_t n,
                                        triblas_scalar alpha, triblas_array x, triblas_array y,
                                        triblas_array a, int64_t batch);

TRIBLAS_API triblas_status triblas_her2(triblas_handle *handle, triblas_type type,
                                        triblas_layout layout, triblas_uplo uplo, int64_t n,
                                        triblas_scalar alpha, triblas_array x, triblas_array y,
                                        triblas_array a, int64_t batch);

/* LAPACK's factorisations, and the solves and inverses that use their factors. info is as above:
 * 0, or the place of the first pivot that is not positive (potrf) or is zero (the others). Each
 * item's pivots are a vector of min(m, n) int64_t, counted from 1. */
TRIBLAS_API triblas_status triblas_potrf(triblas_handle *handle, triblas_type type,
                                         triblas_layout layout, triblas_uplo uplo, int64_t n,
                                         triblas_array a, triblas_array info, int64_t batch);

TRIBLAS_API triblas_status triblas_potrs(triblas_handle *handle, triblas_type type,
                                         triblas_layout layout, triblas_uplo uplo, int64_t n,
                                         int64_t nrhs, triblas_array a, triblas_array b,
                                         int64_t batch);

TRIBLAS_API triblas_status triblas_potri(triblas_handle *handle, triblas_type type,
                                         triblas_layout layout, triblas_uplo uplo, int64_t n,
                                         triblas_array a, triblas_array info, int64_t batch);

TRIBLAS_API triblas_status triblas_getrf(triblas_handle *handle, triblas_type type,
                                         triblas_layout layout, int64_t m, int64_t n,
                                         triblas_array a, triblas_array pivots, triblas_array info,
                                         int64_t batch);

TRIBLAS_API triblas_status triblas_getrs(triblas_handle *handle, triblas_type type,
                                         triblas_layout layout, triblas_transpose trans, int64_t n,
                                         int64_t nrhs, triblas_array a, triblas_array pivots,
                                         triblas_array b, int64_t batch);

TRIBLAS_API triblas_status triblas_getri(triblas_handle *handle, triblas_type type,
                                         triblas_layout layout, int64_t n, triblas_array a,
                                         triblas_array pivots, triblas_array info, int64_t batch);

/* Writes the inverses of A's diagonal blocks as ceil(n / nb) contiguous column-major nb × nb
 * blocks: the other triangle zero, the last one padded with the identity. nb is 16, 32, … 256. */
TRIBLAS_API triblas_status triblas_invert_blocks(triblas_handle *handle, triblas_type type,
                                                 triblas_layout layout, triblas_uplo uplo,
                                                 triblas_diag diag, int64_t n, int64_t nb,
                                                 triblas_array a, triblas_array inverses);

/* A triangle made ready for many solves. A and the handle must outlive it, with A unchanged. */
typedef struct triblas_triangle triblas_triangle;

/* inverses is NULL, or has the form that triblas_invert_blocks writes. */
TRIBLAS_API triblas_status triblas_prepare(triblas_handle *handle, triblas_type type,
                                           triblas_layout layout, triblas_side side,
                                           triblas_uplo uplo, triblas_transpose trans,
                                           triblas_diag diag, int64_t n, int64_t nb,
                                           triblas_array a, const triblas_array *inverses,
                                           triblas_triangle **triangle);
/* trsm with count right-hand sides: the columns of B on the left side, its rows on the right. */
TRIBLAS_API triblas_status triblas_solve(const triblas_triangle *triangle, int64_t count,
                                         triblas_scalar alpha, triblas_array b);
TRIBLAS_API void triblas_release(triblas_triangle *triangle);

#ifdef __cplusplus
}
#endif
#endif
