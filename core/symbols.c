/* Every routine that triblas exports. exports.h adds the other spellings of each name. */
#include "exports.h"

// clang-format off
BLAS(S, strsm_, strsm, STRSM, TB_TRSM, TRSM, tb_fortran_trsm)
BLAS(D, dtrsm_, dtrsm, DTRSM, TB_TRSM, TRSM, tb_fortran_trsm)
BLAS(C, ctrsm_, ctrsm, CTRSM, TB_TRSM, TRSM, tb_fortran_trsm)
BLAS(Z, ztrsm_, ztrsm, ZTRSM, TB_TRSM, TRSM, tb_fortran_trsm)

BLAS(S, strsv_, strsv, STRSV, TB_TRSV, TRSV, tb_fortran_trsv)
BLAS(D, dtrsv_, dtrsv, DTRSV, TB_TRSV, TRSV, tb_fortran_trsv)
BLAS(C, ctrsv_, ctrsv, CTRSV, TB_TRSV, TRSV, tb_fortran_trsv)
BLAS(Z, ztrsv_, ztrsv, ZTRSV, TB_TRSV, TRSV, tb_fortran_trsv)

BLAS(S, ssyr2_, ssyr2, SSYR2, TB_SYR2, RANK2, tb_fortran_rank2)
BLAS(D, dsyr2_, dsyr2, DSYR2, TB_SYR2, RANK2, tb_fortran_rank2)
BLAS(C, csyr2_, csyr2, CSYR2, TB_SYR2, RANK2, tb_fortran_rank2)
BLAS(Z, zsyr2_, zsyr2, ZSYR2, TB_SYR2, RANK2, tb_fortran_rank2)

BLAS(C, cher2_, cher2, CHER2, TB_HER2, RANK2, tb_fortran_rank2)
BLAS(Z, zher2_, zher2, ZHER2, TB_HER2, RANK2, tb_fortran_rank2)

LAPACK(S, strtri_, strtri, STRTRI, TB_TRTRI, TRTRI, tb_fortran_trtri)
LAPACK(D, dtrtri_, dtrtri, DTRTRI, TB_TRTRI, TRTRI, tb_fortran_trtri)
LAPACK(C, ctrtri_, ctrtri, CTRTRI, TB_TRTRI, TRTRI, tb_fortran_trtri)
LAPACK(Z, ztrtri_, ztrtri, ZTRTRI, TB_TRTRI, TRTRI, tb_fortran_trtri)

LAPACK(S, strtrs_, strtrs, STRTRS, TB_TRTRS, TRTRS, tb_fortran_trtrs)
LAPACK(D, dtrtrs_, dtrtrs, DTRTRS, TB_TRTRS, TRTRS, tb_fortran_trtrs)
LAPACK(C, ctrtrs_, ctrtrs, CTRTRS, TB_TRTRS, TRTRS, tb_fortran_trtrs)
LAPACK(Z, ztrtrs_, ztrtrs, ZTRTRS, TB_TRTRS, TRTRS, tb_fortran_trtrs)

LAPACK(S, spotrs_, spotrs, SPOTRS, TB_POTRS, POTRS, tb_fortran_potrs)
LAPACK(D, dpotrs_, dpotrs, DPOTRS, TB_POTRS, POTRS, tb_fortran_potrs)
LAPACK(C, cpotrs_, cpotrs, CPOTRS, TB_POTRS, POTRS, tb_fortran_potrs)
LAPACK(Z, zpotrs_, zpotrs, ZPOTRS, TB_POTRS, POTRS, tb_fortran_potrs)

LAPACK(S, sgetrs_, sgetrs, SGETRS, TB_GETRS, GETRS, tb_fortran_getrs)
LAPACK(D, dgetrs_, dgetrs, DGETRS, TB_GETRS, GETRS, tb_fortran_getrs)
LAPACK(C, cgetrs_, cgetrs, CGETRS, TB_GETRS, GETRS, tb_fortran_getrs)
LAPACK(Z, zgetrs_, zgetrs, ZGETRS, TB_GETRS, GETRS, tb_fortran_getrs)

CBLAS(S, cblas_strsm, TB_TRSM, CBLAS_TRSM, tb_cblas_trsm)
CBLAS(D, cblas_dtrsm, TB_TRSM, CBLAS_TRSM, tb_cblas_trsm)
CBLAS(C, cblas_ctrsm, TB_TRSM, CBLAS_TRSM, tb_cblas_trsm)
CBLAS(Z, cblas_ztrsm, TB_TRSM, CBLAS_TRSM, tb_cblas_trsm)

CBLAS(S, cblas_strsv, TB_TRSV, CBLAS_TRSV, tb_cblas_trsv)
CBLAS(D, cblas_dtrsv, TB_TRSV, CBLAS_TRSV, tb_cblas_trsv)
CBLAS(C, cblas_ctrsv, TB_TRSV, CBLAS_TRSV, tb_cblas_trsv)
CBLAS(Z, cblas_ztrsv, TB_TRSV, CBLAS_TRSV, tb_cblas_trsv)

CBLAS(S, cblas_strsm_batch, TB_TRSM_BATCH, CBLAS_GROUPS, tb_cblas_groups)
CBLAS(D, cblas_dtrsm_batch, TB_TRSM_BATCH, CBLAS_GROUPS, tb_cblas_groups)
CBLAS(C, cblas_ctrsm_batch, TB_TRSM_BATCH, CBLAS_GROUPS, tb_cblas_groups)
CBLAS(Z, cblas_ztrsm_batch, TB_TRSM_BATCH, CBLAS_GROUPS, tb_cblas_groups)

CBLAS(S, cblas_strsm_batch_strided, TB_TRSM_BATCH, CBLAS_STRIDED, tb_cblas_strided)
CBLAS(D, cblas_dtrsm_batch_strided, TB_TRSM_BATCH, CBLAS_STRIDED, tb_cblas_strided)
CBLAS(C, cblas_ctrsm_batch_strided, TB_TRSM_BATCH, CBLAS_STRIDED, tb_cblas_strided)
CBLAS(Z, cblas_ztrsm_batch_strided, TB_TRSM_BATCH, CBLAS_STRIDED, tb_cblas_strided)

CBLAS(S, cblas_ssyr2, TB_SYR2, CBLAS_RANK2, tb_cblas_rank2)
CBLAS(D, cblas_dsyr2, TB_SYR2, CBLAS_RANK2, tb_cblas_rank2)
CBLAS(C, cblas_cher2, TB_HER2, CBLAS_RANK2, tb_cblas_rank2)
CBLAS(Z, cblas_zher2, TB_HER2, CBLAS_RANK2, tb_cblas_rank2)

LAPACKE(S, LAPACKE_strtri, TB_TRTRI, LAPACKE_TRTRI, tb_lapacke_trtri)
LAPACKE(D, LAPACKE_dtrtri, TB_TRTRI, LAPACKE_TRTRI, tb_lapacke_trtri)
LAPACKE(C, LAPACKE_ctrtri, TB_TRTRI, LAPACKE_TRTRI, tb_lapacke_trtri)
LAPACKE(Z, LAPACKE_ztrtri, TB_TRTRI, LAPACKE_TRTRI, tb_lapacke_trtri)

LAPACKE(S, LAPACKE_strtrs, TB_TRTRS, LAPACKE_TRTRS, tb_lapacke_trtrs)
LAPACKE(D, LAPACKE_dtrtrs, TB_TRTRS, LAPACKE_TRTRS, tb_lapacke_trtrs)
LAPACKE(C, LAPACKE_ctrtrs, TB_TRTRS, LAPACKE_TRTRS, tb_lapacke_trtrs)
LAPACKE(Z, LAPACKE_ztrtrs, TB_TRTRS, LAPACKE_TRTRS, tb_lapacke_trtrs)

LAPACKE(S, LAPACKE_spotrs, TB_POTRS, LAPACKE_POTRS, tb_lapacke_potrs)
LAPACKE(D, LAPACKE_dpotrs, TB_POTRS, LAPACKE_POTRS, tb_lapacke_potrs)
LAPACKE(C, LAPACKE_cpotrs, TB_POTRS, LAPACKE_POTRS, tb_lapacke_potrs)
LAPACKE(Z, LAPACKE_zpotrs, TB_POTRS, LAPACKE_POTRS, tb_lapacke_potrs)

LAPACKE(S, LAPACKE_sgetrs, TB_GETRS, LAPACKE_GETRS, tb_lapacke_getrs)
LAPACKE(D, LAPACKE_dgetrs, TB_GETRS, LAPACKE_GETRS, tb_lapacke_getrs)
LAPACKE(C, LAPACKE_cgetrs, TB_GETRS, LAPACKE_GETRS, tb_lapacke_getrs)
LAPACKE(Z, LAPACKE_zgetrs, TB_GETRS, LAPACKE_GETRS, tb_lapacke_getrs)
// clang-format on
