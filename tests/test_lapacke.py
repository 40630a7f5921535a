"""LAPACKE's names, in both layouts. MKL's do not go through the Fortran names."""

import itertools

import numpy as np
import pytest
import scipy.linalg
from support import checks, factors, library
from support import matrices as m
from support.interfaces import Lapacke, Real, pivot_vectors

SHAPES = [(1, 1), (2, 1), (3, 5), (4, 19), (9, 1), (45, 2), (140, 33)]
both_layouts = pytest.mark.parametrize("layout", "FC")


@both_layouts
def test_solves(lapack, dtype, rng, layout):
    """Column-major data takes the same way as under the Fortran names."""
    shapes = SHAPES + [(300, 400)] * (layout == "C")
    variants = zip(
        shapes, itertools.cycle("NTC"), itertools.cycle("LU"), itertools.cycle([False, False, True])
    )
    for (order, count), trans, uplo, work in variants:
        api = Lapacke(lapack.library, takes_workspace=work)
        a, b = m.easy(rng, dtype, order), m.random(rng, dtype, order, count)
        triangle = m.stored_triangle(a, uplo, layout=layout, pad=1)
        x, y, z = [m.Stored(b, layout, pad=order % 2) for _ in range(3)]
        assert api.solve("trtrs", uplo + trans + "N", triangle, x) == 0
        checks.assert_solves(f"L{uplo}{trans}N", 1, a, b, x.value())
        assert api.potrs(uplo, triangle, y) == 0
        m.assert_close(y.value(), scipy.linalg.cho_solve((a, uplo == "L"), b), 200)
        a = a[rng.permutation(order)]
        lu, pivots = scipy.linalg.lu_factor(a)
        assert api.getrs(trans, m.Stored(lu, layout, pad=2), pivot_vectors(api, pivots + 1), z) == 0
        assert m.solve_ratio(m.transposed(a, trans), z.value(), b) < 30


# The arguments after the layout. The routines with an uplo are given the lower triangle.
CALLS = {
    "trtrs": "L N N 3 3 a 3 b 3",
    "potrs": "L 3 3 a 3 b 3",
    "getrs": "N 3 3 a 3 pivots b 3",
    "potrf": "L 3 a 3",
    "posv": "L 3 3 a 3 b 3",
    "potri": "L 3 a 3",
    "getrf": "3 3 a 3 pivots",
    "gesv": "3 3 a 3 pivots b 3",
    "getri": "3 a 3 pivots",
    "gecon": "I 3 a 3 norm rcond",
    "pocon": "L 3 a 3 norm rcond",
    "trcon": "I L N 3 a 3 rcond",
}


def call_with_nan(routine, dtype, layout, spoilt, place):
    """Returns info, and whether the matrices are unchanged."""
    api = Lapacke(library.require("cpu"))
    values = {name: 2 * np.eye(3, dtype=dtype) for name in ("a", "b", "norm")}
    values[spoilt][place] = complex(0, np.nan) if m.is_complex(dtype) else np.nan
    named = {name: m.Stored(values[name], layout) for name in "ab"}
    named["pivots"], named["3"] = pivot_vectors(api, [1, 2, 3]), 3
    named["norm"] = Real(np.nan if spoilt == "norm" else 2)
    named["rcond"] = m.Stored(np.zeros((1, 1), np.finfo(dtype).dtype))
    info = api.lapack(routine, *[named.get(word, word) for word in CALLS[routine].split()])
    return info, named["a"].is_unchanged() and named["b"].is_unchanged()


@both_layouts
@pytest.mark.parametrize("routine", CALLS)
def test_nan_is_refused_where_it_would_be_read(routine, dtype, layout, monkeypatch):
    words = CALLS[routine].split()
    for name in {"a", "b", "norm"} & set(words):
        assert call_with_nan(routine, dtype, layout, name, (2, 1)) == (-2 - words.index(name), True)
    info, _ = call_with_nan(routine, dtype, layout, "a", (1, 2))
    assert info == (0 if "L" in words else -2 - words.index("a"))
    monkeypatch.setenv("LAPACKE_NANCHECK", "0")
    assert call_with_nan(routine, dtype, layout, "a", (2, 1))[0] >= 0


@both_layouts
def test_the_work_forms_take_nan(dtype, layout):
    api = Lapacke(library.require("cpu"), takes_workspace=True)
    assert factors.potrf(api, np.diag([1, np.nan]).astype(dtype), "U", layout=layout)[1] == 2


@both_layouts
def test_a_zero_on_the_diagonal(dtype, layout):
    a, b = [m.Stored(np.diag([1, x, 1]).astype(dtype), layout) for x in (0, 1)]
    assert Lapacke(library.require("cpu")).solve("trtrs", "UNN", a, b) == 2


@pytest.mark.parametrize("layout, rows, cols", [("F", 5, 2), ("C", 2, 5)])
def test_a_leading_dimension_is_held_to_its_own_side(dtype, rng, layout, rows, cols):
    api = Lapacke(library.require("cpu"))
    factors.check_getrf(api, m.random(rng, dtype, cols, rows), layout=layout)
    a = m.Stored(m.random(rng, dtype, rows, cols), layout)
    a.ld = 4
    assert api.getrf(a, factors.blank_pivots(api, a)) == -5 and a.is_unchanged()
