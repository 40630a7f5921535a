"""Cholesky, LU, their drivers and their inverses, on seeded matrices of every shape."""

import itertools

import numpy as np
import pytest
from conftest import GPUS, ISAS, fixture_over
from support import factors
from support import matrices as m
from support.matrices import random_size, random_storage

EDGES = [1, 2, 3, 4, 5, 8, 9, 16, 17, 31, 32, 33, 48, 49, 64, 65, 128, 129, 257]
# The same interface as the reference's, so that one can read what the other wrote.
fortran = fixture_over(["cpu-fortran", *[f"{gpu}-fortran" for gpu in GPUS]])
cpu = fixture_over([f"cpu-lapacke-isa={isa}-num_threads=3" for isa in ISAS])


def test_lu_across_the_block_edges(factoriser, dtype, rng):
    for order in EDGES:
        storage = random_storage(factoriser, rng)
        factors.check_lu(factoriser, rng, dtype, order, random_size(rng, 20), **storage)


def test_cholesky_across_the_block_edges(factoriser, dtype, rng):
    for order in EDGES:
        uplo, storage = rng.choice(["L", "U"]), random_storage(factoriser, rng)
        factors.check_cholesky(factoriser, rng, dtype, uplo, order, random_size(rng, 20), **storage)


def test_drivers(driver, dtype, rng):
    shapes = [(1, 1), (2, 1), (3, 40), (4, 1), (4, 2000), (7, 2), (30, 1), (45, 70), (140, 3)]
    for shape, layout in itertools.product(shapes, driver.layouts):
        factors.check_gesv(driver, rng, dtype, *shape, layout=layout, pad=1)
        factors.check_posv(driver, rng, dtype, rng.choice(["L", "U"]), *shape, layout=layout, pad=2)


def test_getrf_of_any_shape(factoriser, dtype, rng):
    shapes = [(random_size(rng, 300), random_size(rng, 300)) for _ in range(16)]
    for shape in [(1, 9), (9, 1), (2, 3), (4, 3), (300, 70), (70, 300), *shapes]:
        a = m.random(rng, dtype, *shape)
        factors.check_getrf(factoriser, a, **random_storage(factoriser, rng))


@pytest.mark.large
def test_by_panels(cpu, dtype, rng):
    order, uplo = int(rng.integers(520, 640)), rng.choice(["L", "U"])
    factors.check_lu(cpu, rng, dtype, order, 3, **random_storage(cpu, rng))
    factors.check_cholesky(cpu, rng, dtype, uplo, order, 3, **random_storage(cpu, rng))
    for shape in [(900, 530), (530, 900)]:
        factors.check_getrf(cpu, m.random(rng, dtype, *shape), **random_storage(cpu, rng))


@pytest.mark.large
def test_large_drivers(fortran, dtype, rng):
    factors.check_gesv(fortran, rng, dtype, 601, 9, pad=1)
    factors.check_posv(fortran, rng, dtype, rng.choice(["L", "U"]), 601, 9, pad=1)


def check_long_and_thin(api, rng, dtype, shapes):
    for shape in shapes:
        factors.check_getrf(api, m.random(rng, dtype, *shape), **random_storage(api, rng))


@pytest.mark.large
def test_very_tall_and_very_wide(cpu, dtype, rng):
    check_long_and_thin(cpu, rng, dtype, [(3001, 50), (26_003, 19), (410_001, 3), (5, 70_001)])


@pytest.mark.large
@pytest.mark.parametrize("gpu", GPUS)
def test_very_tall_and_very_wide_on_a_gpu(on, gpu, dtype, rng):
    check_long_and_thin(on(f"{gpu}-lapacke"), rng, dtype, [(70_001, 5), (5, 70_001)])


def test_empty_problems(driver, dtype):
    for shape in [(0, 0), (0, 3), (3, 0)]:
        assert factors.getrf(driver, np.zeros(shape, dtype))[2] == 0
    a, b = m.Stored(np.zeros((0, 0), dtype)), m.Stored(np.zeros((0, 2), dtype))
    pivots = factors.blank_pivots(driver, a)
    assert driver.potrf("L", a) == driver.potri("U", a) == driver.getri(a, pivots) == 0
    assert driver.solve("gesv", "", a, b, pivots) == driver.solve("posv", "L", a, b) == 0
    assert a.is_unchanged() and b.is_unchanged() and pivots.is_unchanged()
    factors.check_getrf(driver, np.ones((1, 1), dtype))


def with_clear_pivots(rng, dtype, rows, cols):
    """At every step one candidate is twice as large as the others, so rounding cannot choose."""
    count = min(rows, cols)
    lower = np.eye(rows, count) + np.tril(m.random(rng, dtype, rows, count), -1) / max(4, count / 8)
    upper = np.triu(m.random(rng, dtype, count, cols)) / count + 2 * np.eye(count, cols)
    return (lower @ upper)[rng.permutation(rows)].astype(dtype)


def test_factors_equal_the_references(factoriser, reference, dtype, rng):
    for shape in [(2, 2), (4, 4), (7, 7), (30, 30), (90, 41), (41, 90), (150, 150)]:
        storage = random_storage(factoriser, rng)
        a = with_clear_pivots(rng, dtype, *shape)
        found, expected = factors.getrf(factoriser, a, **storage), factors.getrf(reference, a)
        assert list(found[1]) == list(expected[1])
        m.assert_close(found[0], expected[0])
        a, uplo = m.positive_definite(rng, dtype, shape[0]), rng.choice(["L", "U"])
        found = factors.potrf(factoriser, a, uplo, **storage)
        m.assert_close(found[0], factors.potrf(reference, a, uplo)[0])


def test_factors_are_interchangeable(fortran, reference, dtype, rng):
    for (maker, user), order in itertools.product(
        itertools.permutations([fortran, reference]), [3, 20, 140]
    ):
        factors.check_lu(maker, rng, dtype, order, 4, user=user, pad=1)
        factors.check_cholesky(maker, rng, dtype, rng.choice(["L", "U"]), order, 4, user=user)


def small_integers(rng, dtype, *shape):
    re, im = rng.integers(-2, 3, (2, *shape))
    return (re + 1j * im if m.is_complex(dtype) else re).astype(dtype)


def test_small_integer_matrices_are_factored_exactly(driver, dtype, rng):
    """The pivots have no exact reciprocals. A GPU substitutes only up to order 32."""
    for order in [2, 3, 4, 7, 20, 32] + [70, 300] * (driver.backend == "cpu"):
        if driver.settings.get("method") == "inverse" and order > 4:
            break
        layout, uplo = rng.choice(list(driver.layouts)), rng.choice(["L", "U"])
        strict = np.tril(small_integers(rng, dtype, order, order), -1)
        lower = strict + np.diag(rng.choice([3, 7, 49], order)).astype(dtype)
        x = small_integers(rng, dtype, order, 2)

        a = lower @ lower.T.conj()
        factor, b = m.stored_triangle(a, uplo, layout=layout), m.Stored(a @ x, layout)
        assert driver.solve("posv", uplo, factor, b) == 0
        assert (m.applied(factor.value(), uplo, "N" if uplo == "L" else "C", "N") == lower).all()
        assert (b.value() == x).all()

        a = ((np.eye(order, dtype=dtype) + strict / 8) @ lower.T)[rng.permutation(order)]
        stored, b = m.Stored(a, layout), m.Stored(a @ x, layout)
        assert driver.solve("gesv", "", stored, b, factors.blank_pivots(driver, stored)) == 0
        assert (stored.value() == strict / 8 + lower.T).all() and (b.value() == x).all()


def test_ill_conditioned_matrices(factoriser, dtype, rng):
    for order, uplo in [(12, "L"), (100, "U")]:
        condition = 1e-2 / m.epsilon(dtype)
        a = m.with_condition(rng, dtype, order, condition)
        stored, pivots = factors.check_getrf(factoriser, a)
        assert factoriser.getri(stored, pivots) == 0
        factors.assert_is_inverse(a, stored.value())
        a = m.with_condition(rng, dtype, order, condition, is_hermitian=True)
        stored = factors.check_potrf(factoriser, a, uplo)
        assert factoriser.potri(uplo, stored) == 0
        factors.assert_is_inverse(a, m.hermitian(stored.value(), uplo))


def test_matrices_near_the_ends_of_the_range(factoriser, dtype, rng):
    """The square of an element would overflow, or underflow."""
    limits = np.finfo(dtype)
    for order, scale in itertools.product([3, 40], [limits.max / 2**12, limits.tiny * 2**30]):
        factors.check_getrf(factoriser, m.random(rng, dtype, order, order) * scale)
        factors.check_potrf(factoriser, m.positive_definite(rng, dtype, order) * scale, "L")
