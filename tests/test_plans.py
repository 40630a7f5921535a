"""The plans that an MMA device gets for problems that fill it, and the kernels that they use."""

import contextlib
import re

import numpy as np
import pytest
from support import checks, factors, watcher
from support import matrices as m

EMULATED = "cuda-device-emulated=1"


@pytest.fixture(
    params=[EMULATED, *[f"{gpu}-device-watched=1" for gpu in ("cuda", "hip", "opencl")]]
)
def mma(request, on):
    """wave is the count of columns that fills the device with the thinnest panels."""
    api = on(request.param)
    api.wave = 256 if api.library.is_emulated else 8192
    if not re.search("MMA emulator|H100|H200", api.library.device_name):
        with launching(api, "substitute_8"):
            checks.check_trsv(api, np.random.default_rng(0), np.float32, "LNN", 1, 1)
        pytest.skip(f"{request.param} is not an MMA device")
    return api


@contextlib.contextmanager
def launching(api, *kernels):
    """OpenCL has too little local memory for update_huge."""
    with watcher.launches(api) as launched:
        yield
    assert launched == set(kernels) - ({"update_huge"} if api.backend == "opencl" else set())


@pytest.mark.parametrize("flags", ["LLNN", "LUNU", "LUTN", "RLNN", "RLTU", "RUTN"])
def test_aligned_panels(mma, rng, flags):
    with launching(mma, "sweep", "update_large", "update_huge"):
        checks.check_trsm(mma, rng, np.float64, flags, 758, mma.wave - 2, -0.75, pad=2)


@pytest.mark.parametrize("flags", ["LUCN", "RLCN", "RLNU"])
def test_aligned_complex_panels(mma, rng, flags):
    with launching(mma, "sweep", "update_large", "update_huge"):
        checks.check_trsm(mma, rng, np.complex64, flags, 758, mma.wave - 2, 0.5 - 1j)


@pytest.mark.parametrize("misfit", [{"pad": 1}, {"offset": 1}], ids=str)
def test_panels_that_are_not_aligned(mma, rng, misfit):
    with launching(mma, "sweep", "update_large"):
        checks.check_trsm(mma, rng, np.float64, "LLNN", 758, mma.wave - 2, **misfit)


@pytest.mark.parametrize("order, size", [(8, 8), (9, 32), (32, 32)])
def test_a_batch_of_small_factorisations_takes_one_kernel(mma, dtype, rng, order, size):
    a = checks.batch_of(lambda: m.positive_definite(rng, dtype, order), 20)
    with launching(mma, f"cholesky_{size}"):
        factors.check_potrf(mma, a, "L")
    with launching(mma, f"lu_{size}"):
        factors.check_getrf(mma, a[:, ::-1])


@pytest.mark.parametrize(
    "rows, kernel", [(33, "256"), (256, "256"), (257, "1024"), (1024, "1024"), (2100, "tall")]
)
def test_a_panel_takes_one_kernel(mma, dtype, rng, rows, kernel):
    with launching(mma, f"lu_{kernel}"):
        factors.check_getrf(mma, m.random(rng, dtype, 2, rows, 4), **m.random_storage(mma, rng))


@pytest.mark.parametrize("dtype, uplo", [(np.float64, "U"), (np.complex64, "L")])
def test_large_tiles_keep_to_a_triangle(mma, dtype, rng, uplo):
    with watcher.launches(mma) as launched:
        factors.check_cholesky(mma, rng, dtype, uplo, 256, 1, batch=mma.wave // 64, pad=1)
    assert "update_general_large" in launched


def test_sweeps_of_random_shapes(mma, dtype, rng):
    for flags in rng.choice(m.FLAG_SETS, 6):
        order = int(rng.integers(33, 129 if m.is_complex(dtype) else 257))
        count, alpha = mma.wave - int(rng.integers(64)), checks.some_alpha(dtype)
        with launching(mma, "sweep"):
            checks.check_trsm(mma, rng, dtype, flags, order, count, alpha, pad=int(rng.integers(3)))
