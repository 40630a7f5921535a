"""Each routine against OpenBLAS: every flag set, across the block edges, and on random shapes."""

import itertools

import numpy as np
import pytest
import scipy.linalg
from support import checks
from support import matrices as m
from support.interfaces import Cblas
from support.matrices import random_size, random_storage

EDGES = [1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 383]


def test_trsm_flag_sets(api, dtype, rng):
    for flags, layout in itertools.product(m.FLAG_SETS, api.layouts):
        for order, count in [(5, 3), (70, 19), (37, 2)]:
            alpha = checks.some_alpha(dtype)
            checks.check_trsm(api, rng, dtype, flags, order, count, alpha, layout=layout, pad=2)


def test_trsm_block_edges_rising_then_falling(api, dtype, rng):
    for order in EDGES + EDGES[::-1]:
        checks.check_trsm(api, rng, dtype, "RLNU", order, 13)


def test_trsm_random_shapes(api, dtype, rng):
    for _ in range(40):
        shape = random_size(rng, 300), random_size(rng, 200)
        alpha = [1, checks.some_alpha(dtype)][rng.integers(2)]
        checks.check_trsm(
            api, rng, dtype, rng.choice(m.FLAG_SETS), *shape, alpha, **random_storage(api, rng)
        )


@pytest.mark.large
@pytest.mark.parametrize("shape", [(1025, 3), (1000, 70), (520, 530)], ids=str)
def test_trsm_large(api, dtype, rng, shape):
    flags = rng.choice(m.FLAG_SETS)
    checks.check_trsm(
        api, rng, dtype, flags, *shape, checks.some_alpha(dtype), **random_storage(api, rng)
    )


def test_trsv(api, dtype, rng):
    for flags, layout in itertools.product(m.FLAG_SETS[:12], api.layouts):
        for order in (random_size(rng, 40), int(rng.integers(40, 330))):
            increment = int(rng.choice([1, 1, -1, 3, -2]))
            checks.check_trsv(api, rng, dtype, flags[1:], order, increment, layout=layout, pad=1)


def test_trtri_block_edges_rising_then_falling(api, dtype, rng):
    for order in EDGES + EDGES[::-3]:
        flags = rng.choice(["LN", "LU", "UN", "UU"])
        checks.check_trtri(api, rng, dtype, flags, order, **random_storage(api, rng))


@pytest.mark.large
def test_trtri_large(lapack, dtype, rng):
    checks.check_trtri(lapack, rng, dtype, rng.choice(["LN", "LU", "UN", "UU"]), 1091, pad=1)


def test_rank2(api, dtype, rng):
    routines = ["syr2"]
    if m.is_complex(dtype):
        routines = ["her2"] if isinstance(api, Cblas) else ["syr2", "her2"]
    for routine, uplo, layout in itertools.product(routines, "LU", api.layouts):
        for order in (1, random_size(rng, 20), random_size(rng, 70), int(rng.integers(70, 400))):
            increments = [int(step) for step in rng.choice([1, 1, -1, 2, -3], 2)]
            checks.check_rank2(
                api, rng, dtype, routine, uplo, order, increments, layout=layout, pad=3
            )


@pytest.mark.large
def test_rank2_past_one_chunk(lapack, rng):
    checks.check_rank2(lapack, rng, np.complex128, "her2", rng.choice(["L", "U"]), 1100, [-2, 1])


SHAPES = [
    (1, 1),
    (1, 5),
    (2, 1),
    (2, 19),
    (3, 2),
    (3, 9000),
    (4, 1),
    (4, 7),
    (6, 4),
    (45, 1),
    (140, 33),
    (300, 5),
]


def test_trtrs(lapack, dtype, rng):
    for flags, shape in zip(m.FLAG_SETS[:12], itertools.cycle(SHAPES)):
        a, b = m.easy(rng, dtype, shape[0]), m.random(rng, dtype, *shape)
        x = m.Stored(b, pad=1)
        assert lapack.solve("trtrs", flags[1:], m.stored_triangle(a, flags[1], flags[3]), x) == 0
        checks.assert_solves(flags, 1, a, b, x.value())


def test_potrs(lapack, dtype, rng):
    for uplo, shape in itertools.product("LU", SHAPES):
        factor, b = m.triangle(m.easy(rng, dtype, shape[0]), uplo), m.random(rng, dtype, *shape)
        x = m.Stored(b, pad=2)
        assert lapack.solve("potrs", uplo, m.stored_triangle(factor, uplo, pad=1), x) == 0
        m.assert_close(x.value(), scipy.linalg.cho_solve((factor, uplo == "L"), b), 200)


def test_getrs(lapack, dtype, rng):
    for trans, shape in itertools.product("NTC", SHAPES):
        a, b = m.random(rng, dtype, shape[0], shape[0]), m.random(rng, dtype, *shape)
        factors, pivots = scipy.linalg.lu_factor(a)
        x = m.Stored(b, pad=2)
        assert lapack.solve("getrs", trans, m.Stored(factors, pad=1), x, pivots + 1) == 0
        assert m.solve_ratio(m.transposed(a, trans), x.value(), b) < 30
