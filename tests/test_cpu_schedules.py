"""The cpu backend's large operations, whose schedules depend on the thread count."""

import itertools

import numpy as np
import pytest
from conftest import ISAS
from support import checks, factors, library
from support import matrices as m
from support.interfaces import Fortran, Lapacke

pytestmark = pytest.mark.large
# An inverse of this order is a sweep.
FIRST_SWEEP = 301


def on_threads(isa, threads, interface=Fortran):
    settings = {"isa": isa} if isa else {}
    return interface(library.require("cpu", num_threads=threads, **settings))


def assert_same_bits(isa, call, interface=Fortran):
    results = [call(on_threads(isa, threads, interface)) for threads in (1, 2, 7)]
    for found in zip(*results, strict=True):
        assert len({np.asarray(x).tobytes() for x in found}) == 1


@pytest.mark.parametrize("isa", ISAS)
def test_factors_have_the_same_bits_in_a_relay(isa, dtype, rng):
    """Every second matrix is real, since even a zero's sign must not depend on the kernel."""
    first = 161 if m.is_complex(dtype) else 257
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


@pytest.mark.parametrize("letter, order", [*[(letter, 333) for letter in "fdFD"], ("D", 701)])
def test_a_bad_pivot_in_any_leg_or_step(letter, order, rng):
    dtype = np.dtype(letter).type
    api = on_threads(None, 7)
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
    for shape in [
        *squares,
        (9, 2),
        (70, 1),
        (90, 11),
        (200, 20),
        (199, 20),
        (11, 90),
        (400, 40),
        (3001, 30),
    ]:
        a = unimodular(rng, dtype, *shape)
        found, expected = factors.getrf(api, a), factors.getrf(reference, a)
        assert list(found[1]) == list(expected[1]) and found[2] == expected[2]
        assert (found[0] == expected[0]).all()


@pytest.mark.parametrize("isa", ISAS)
def test_tall_factors_have_the_same_bits_in_any_number_of_tiers(isa, dtype, rng):
    """The widths lie around the edges of blocks and chunks. One thread factors the first ones where
    they are, and the last is too much for a tier."""
    shapes = [(9001, 1), (9002, 3), (7003, 8), (5007, 9), (3008, 20), (3001, 31), (2100, 257)]
    for rows, cols in shapes:
        a = m.random(rng, dtype, rows, cols)
        a[rng.integers(cols), 0] = 9
        layout = rng.choice(["F", "C"])

        def factored(api, a=a, layout=layout):
            return factors.getrf(api, a, layout=layout)

        assert_same_bits(isa, factored, Lapacke)


def test_factors_have_the_same_bits_in_a_sweep(dtype, rng):
    """These are just too large for a relay on 7 threads. LU's first panels go in tiers."""
    cols = int((8 * 2**20 / 7 / np.dtype(dtype).itemsize) ** 0.5)
    a = m.random(rng, dtype, 7 * cols, cols)
    order = int(cols * 7**0.5) + int(rng.integers(16))
    positive, uplo = m.positive_definite(rng, dtype, order), rng.choice(["L", "U"])
    assert_same_bits(
        None, lambda api: (*factors.getrf(api, a), *factors.potrf(api, positive, uplo))
    )


@pytest.mark.parametrize("isa", ISAS)
def test_thin_factors_of_every_shape(isa, dtype, rng):
    api = on_threads(isa, 1)
    for cols in range(1, 22):
        for rows in {cols + 1, cols * cols // 2, *rng.integers(cols, 300, 3)} - {0}:
            factors.check_getrf(api, m.random(rng, dtype, 1, rows, cols), 1, pad=1)
