"""The plans that an MMA device gets for problems that fill it, and the kernels that they use."""

import contextlib
import ctypes as c
import re

import numpy as np
import pytest
from support import checks
from support import matrices as m
from support.paths import KERNELS

EMULATED = "cuda-device-emulated=1"


@pytest.fixture(params=[EMULATED, "cuda-device", "hip-device", "opencl-device"])
def mma(request, on):
    """wave is the count of columns that fills the device with the thinnest panels."""
    api = on(request.param)
    api.wave = 256 if api.library.is_emulated else 8192
    if not re.search("MMA emulator|H100|H200", api.library.device_name):
        checks.check_trsv(api, np.random.default_rng(0), np.float32, "LNN", 1, 1)
        pytest.skip(f"{request.param} is not an MMA device")
    return api


@contextlib.contextmanager
def launching(api, *kernels):
    """Only the emulator tells what it ran."""
    if not api.library.is_emulated:
        yield
        return
    module = c.CDLL(str(api.library.directory / "libtriblas-cuda.so"))
    counts = (c.c_int * len(KERNELS)).in_dll(module, "emulated_launches")
    counts[:] = [0] * len(KERNELS)
    yield
    assert {name for name, count in zip(KERNELS, counts, strict=True) if count} == set(kernels)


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


def test_sweeps_of_random_shapes(mma, dtype, rng):
    for flags in rng.choice(m.FLAG_SETS, 6):
        order = int(rng.integers(33, 129 if m.is_complex(dtype) else 257))
        count, alpha = mma.wave - int(rng.integers(64)), checks.some_alpha(dtype)
        with launching(mma, "sweep"):
            checks.check_trsm(mma, rng, dtype, flags, order, count, alpha, pad=int(rng.integers(3)))


def test_every_kernel_passes_its_own_check(on, dtype, rng):
    api = on(EMULATED)
    api.call("warm_up", dtype)
    checks.check_trsm(api, rng, dtype, "LLNN", 140, 3)
