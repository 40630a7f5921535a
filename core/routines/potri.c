/* potri: A = A⁻¹, from its Cholesky factor. */
#define OPERATION TB_CHOLESKY_INVERT
#include "names/in_place_hermitian.h"

static tb_routine potri = {"potri", .b = "A"};

triblas_status triblas_potri(triblas_handle *handle, triblas_type type, triblas_layout layout,
                             triblas_uplo uplo, int64_t n, triblas_array a, triblas_array info,
                             int64_t batch) {
    return native(handle, &potri, type, layout, uplo, n, a, info, batch);
}

// clang-format off
LAPACK(potri, S, spotri_, spotri, SPOTRI)
LAPACK(potri, D, dpotri_, dpotri, DPOTRI)
LAPACK(potri, C, cpotri_, cpotri, CPOTRI)
LAPACK(potri, Z, zpotri_, zpotri, ZPOTRI)

LAPACKE(potri, S, LAPACKE_spotri)
LAPACKE(potri, D, LAPACKE_dpotri)
LAPACKE(potri, C, LAPACKE_cpotri)
LAPACKE(potri, Z, LAPACKE_zpotri)
// clang-format on
