"""Factorisations of host data that start while the matrix is still crossing the link.

A cap on device memory makes the slices, and so the panels, 128 columns wide at these orders.
"""

import numpy as np
import pytest
from conftest import GPUS
from support import factors
from support import matrices as m
from support.shim import counts, on_opencl

pytestmark = pytest.mark.large


@pytest.fixture(params=GPUS)
def capped(request, on):
    def connect(rows, dtype, threads=4):
        kib = max(9 * 1024, 16 * 130 * (rows + 16) * np.dtype(dtype).itemsize // 1024)
        return on(f"{request.param}-lapacke-device_memory={kib}K-num_threads={threads}")

    return connect


def test_systems(capped, dtype, rng):
    order = 610 if dtype == np.float32 else 420
    api = capped(order, dtype)
    for layout, uplo in ["FL", "CL"] if m.is_complex(dtype) else ["CU", "FU"]:
        factors.check_gesv(api, rng, dtype, order, 2, layout=layout, pad=1)
        factors.check_posv(api, rng, dtype, uplo, order, 2, layout=layout, pad=1)


def test_the_bits_are_the_same_whoever_makes_the_late_swaps(capped, rng):
    """With few threads the device does. The matrix is tall, and has two zero pivots."""
    a = m.random(rng, np.float64, 700, 385)
    a[:, [200, 384]] = 0
    (lu, pivots, info), other = [factors.getrf(capped(700, a.dtype, n), a) for n in (4, 1)]
    factors.assert_is_lu(a, lu, pivots)
    assert (lu == other[0]).all() and (pivots == other[1]).all() and info == other[2] == 201


@pytest.mark.release
def test_panels_of_several_slices(capped, rng):
    a = m.random(rng, np.float32, 1536, 1536)
    factors.check_getrf(capped(2400, a.dtype), a)


@pytest.mark.parametrize("place", [0, 127, 128, 419])
def test_cholesky_stops_at_a_pivot_that_is_not_positive(capped, rng, place):
    a = m.positive_definite(rng, np.float64, 420)
    a[place, place] = a[-1, -1] = -1
    factor, info = factors.potrf(capped(420, a.dtype), a, "L")
    assert info == place + 1 and np.isfinite(factor).all()
    factors.assert_is_cholesky(a[:place, :place], factor[:place, :place], "L")
    assert place >= 128 or (factor[:, 300:] == np.tril(a)[:, 300:]).all()


@pytest.mark.release
@pytest.mark.parametrize("routine", ["potrf", "getrf"])
def test_columns_come_back_before_the_last_have_gone_up(routine):
    result = on_opencl(routine, 900, 1, strict=1, device_memory="16M", num_threads=4)
    assert counts(result)["turnabouts"] > 0
