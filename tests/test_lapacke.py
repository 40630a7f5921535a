"""LAPACKE's solves, in both layouts. MKL's do not go through the Fortran names."""

import ctypes as c
import itertools

import numpy as np
import pytest
import scipy.linalg
from support import checks, library
from support import matrices as m
from support.interfaces import enums

SHAPES = [(1, 1), (2, 1), (3, 5), (4, 19), (9, 1), (45, 2), (140, 33), (500, 700)]


def lapacke(loaded, name, flags, a, b, *pivots):
    """In the spelling for 64-bit integers, for which NumPy has loaded no host."""
    function = getattr(loaded, f"LAPACKE_{m.LETTERS[a.dtype]}{name}_64")
    operands = [c.c_void_p(a.address), c.c_int64(a.ld), *[p.ctypes for p in pivots]]
    operands += [c.c_void_p(b.address), c.c_int64(b.ld)]
    return function(
        *enums("layout", a.layout), *map(ord, flags), *map(c.c_int64, b.shape), *operands
    )


@pytest.mark.parametrize("layout", "FC")
def test_solves(lapack, dtype, rng, layout):
    variants = zip(
        SHAPES, itertools.cycle("NTC"), itertools.cycle("LU"), itertools.cycle(["", "", "_work"])
    )
    for (order, count), trans, uplo, work in variants:
        a, b = m.easy(rng, dtype, order), m.random(rng, dtype, order, count)
        triangle = m.stored_triangle(a, uplo, layout=layout, pad=1)
        x, y, z = [m.Stored(b, layout, pad=order % 2) for _ in range(3)]
        assert lapacke(lapack.library, "trtrs" + work, uplo + trans + "N", triangle, x) == 0
        checks.assert_solves(f"L{uplo}{trans}N", 1, a, b, x.value())
        assert lapacke(lapack.library, "potrs" + work, uplo, triangle, y) == 0
        m.assert_close(y.value(), scipy.linalg.cho_solve((a, uplo == "L"), b), 200)
        a = a[rng.permutation(order)]
        factors, pivots = scipy.linalg.lu_factor(a)
        stored = m.Stored(factors, layout, pad=2)
        assert (
            lapacke(lapack.library, "getrs" + work, trans, stored, z, pivots.astype(np.int64) + 1)
            == 0
        )
        assert m.solve_ratio({"N": a, "T": a.T, "C": a.T.conj()}[trans], z.value(), b) < 30


@pytest.mark.parametrize("layout", "FC")
def test_errors_have_lapackes_numbers(dtype, layout):
    loaded, pivots = library.require("cpu"), np.array([1, 2, 3])
    ones = np.ones((3, 3), dtype)
    for name, flags, extra, places in [
        ("trtrs", "LNN", [], (7, 9)),
        ("potrs", "L", [], (5, 7)),
        ("getrs", "N", [pivots], (5, 8)),
    ]:
        for which, place in enumerate(places):
            values = [ones.copy(), ones.copy()]
            values[which][2, 1] = np.nan
            a, b = [m.Stored(v, layout) for v in values]
            assert lapacke(loaded, name, flags, a, b, *extra) == -place and b.is_unchanged()
            assert lapacke(loaded, name, "X" + flags[1:], a, b, *extra) == -2
            [a, b][which].ld = 2
            assert lapacke(loaded, name, flags, a, b, *extra) == -place - 1 and b.is_unchanged()
    ones[1, 1] = 0
    assert lapacke(loaded, "trtrs", "UNN", m.Stored(ones, layout), m.Stored(ones, layout)) == 2
