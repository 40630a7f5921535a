"""The cpu backend's large operations, which go in sweeps whose steps depend on the thread count."""

import itertools

import numpy as np
import pytest
from conftest import ISAS
from support import checks, factors, library
from support import matrices as m
from support.interfaces import Fortran, Lapacke

pytestmark = pytest.mark.large
# One thread factors these orders in one kernel, and more threads in a sweep.
FIRST_SWEEP, FIRST_COMPLEX_SWEEP = 301, 201


def on_threads(isa, threads, interface=Fortran):
    settings = {"isa": isa} if isa else {}
    return interface(library.require("cpu", num_threads=threads, **settings))


def assert_same_bits(isa, call, interface=Fortran):
    results = [call(on_threads(isa, threads, interface)) for threads in (1, 2, 7)]
    for found in zip(*results, strict=True):
        assert len({np.asarray(x).tobytes() for x in found}) == 1


@pytest.mark.parametrize("isa", ISAS)
def test_factors_have_the_same_bits_at_any_depth(isa, dtype, rng):
    """Every second matrix is real, since even a zero's sign must not depend on the kernel."""
    first = FIRST_COMPLEX_SWEEP if m.is_complex(dtype) else FIRST_SWEEP
    for order in range(first, first + 16, 1 if isa == "avx512" else 5):
        kind = dtype if order % 2 else np.finfo(dtype).dtype.type
        a = m.random(rng, kind, order + order % 3 * 70, order + order % 4 * 50).astype(dtype)
        positive = m.positive_definite(rng, kind, order).astype(dtype)
        layout, uplo = rng.choice(["F", "C"]), rng.choice(["L", "U"])

        def both(api, a=a, positive=positive, layout=layout, uplo=uplo):
            return *factors.getrf(api, a, layout=layout), *factors.potrf(api, positive, uplo)

        assert_same_bits(isa, both, Lapacke)


@pytest.mark.parametrize("isa", ISAS)
def test_solves_and_inverses_have_the_same_bits(isa, dtype, rng):
    a, b = m.easy(rng, dtype, 530), m.random(rng, dtype, 530, 270)

    def both(api):
        x, inverse = m.Stored(b), m.stored_triangle(a, "U")
        api.trsm("LUCN", checks.some_alpha(dtype), inverse, x)
        assert api.trtri("UN", inverse) == 0
        return x.value(), inverse.value()

    assert_same_bits(isa, both)


def test_solves_with_any_flags(dtype, rng):
    """With few columns, the triangle is split in halves instead."""
    api = on_threads(None, 3)
    for flags in itertools.product("LR", "LU", "NC"):
        flags = "".join(flags) + rng.choice(["N", "U"])
        for count in (19, 257):
            order = int(rng.integers(513, 560))
            checks.check_trsm(api, rng, dtype, flags, order, count, checks.some_alpha(dtype), pad=1)


def test_inverses_around_the_edges_of_the_steps(dtype, rng):
    api = on_threads(None, 7)
    for order, flags in zip([FIRST_SWEEP, 383, 384, 385], ["LN", "UN", "LU", "UU"], strict=True):
        checks.check_trtri(api, rng, dtype, flags, order, pad=1)
        factors.check_cholesky(api, rng, dtype, flags[0], order, 1)


def test_a_bad_pivot_in_any_step(dtype, rng):
    api, order = on_threads(None, 7), 333
    a = m.positive_definite(rng, dtype, order)
    sound = factors.potrf(api, a, "L")[0]
    for place in [0, 28, 29, 170, order - 1]:
        bad = a.copy()
        bad[place, place] = -1
        factor, info = factors.potrf(api, bad, "L")
        assert info == place + 1 and factor[place, place].real < 0
        assert (factor[: place + 1, :place] == sound[: place + 1, :place]).all()


def unimodular(rng, dtype, rows, cols):
    """Each column is a run of ones, so elimination meets only 0 and ±1: it is exact, and all ties."""
    ends = np.sort(rng.integers(0, rows + 1, (2, cols)), 0)
    runs = (ends[0] <= np.arange(rows)[:, None]) & (np.arange(rows)[:, None] < ends[1])
    return (runs * rng.choice([-1, 1], (rows, 1)))[rng.permutation(rows)].astype(dtype)


@pytest.mark.parametrize("isa", ISAS)
def test_ties_go_to_the_first_row_after_the_swaps(isa, reference, dtype, rng):
    api = on_threads(isa, 3)
    squares = [(order, order) for order in [*range(2, 40), 64, 130, 270, 333]]
    for shape in [*squares, (9, 2), (70, 1), (90, 11), (11, 90), (400, 40)]:
        a = unimodular(rng, dtype, *shape)
        found, expected = factors.getrf(api, a), factors.getrf(reference, a)
        assert list(found[1]) == list(expected[1]) and found[2] == expected[2]
        assert (found[0] == expected[0]).all()
