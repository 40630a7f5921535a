/* potrf: A = its Cholesky factor. */
#define OPERATION TB_CHOLESKY
#include "names/in_place_hermitian.h"

static tb_routine potrf = {"potrf", .b = "A"};

triblas_status triblas_potrf(triblas_handle *handle, triblas_type type, triblas_layout layout,
                             triblas_uplo uplo, int64_t n, triblas_array a, triblas_array info,
                             int64_t batch) {
    return native(handle, &potrf, type, layout, uplo, n, a, info, batch);
}

// clang-format off
LAPACK(potrf, S, spotrf_, spotrf, SPOTRF)
LAPACK(potrf, D, dpotrf_, dpotrf, DPOTRF)
LAPACK(potrf, C, cpotrf_, cpotrf, CPOTRF)
LAPACK(potrf, Z, zpotrf_, zpotrf, ZPOTRF)

LAPACKE(potrf, S, LAPACKE_spotrf)
LAPACKE(potrf, D, LAPACKE_dpotrf)
LAPACKE(potrf, C, LAPACKE_cpotrf)
LAPACKE(potrf, Z, LAPACKE_zpotrf)
// clang-format on
