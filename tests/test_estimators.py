"""gecon, pocon and trcon against LAPACK's. They run on the CPU, whatever the backend."""

import itertools

import numpy as np
import pytest
from conftest import GPUS, ISAS, fixture_over
from support import factors, library, paths
from support import matrices as m
from support.confined import Confined
from support.interfaces import Fortran

estimator = fixture_over(
    [f"cpu-lapacke-isa={isa}" for isa in ISAS] + ["cpu-fortran-method=inverse"]
)
TRCON_FLAGS = ["".join(flags) for flags in itertools.product("OI", "LU", "NU")]


@pytest.fixture(params=ISAS)
def flagless(request):
    """No call may raise a floating-point flag other than inexact."""
    confined = Confined(library.require("cpu", isa=request.param, log="off"))
    yield Fortran(confined)
    assert confined.calls and confined.flags == set()


def problems(reference, general, positive):
    """The arguments of each estimator with each of its flags: routine, flags, mask, values, norm."""
    n = len(general)
    lu = factors.getrf(reference, general)[0]
    for norm in "1I":
        yield "gecon", norm, True, lu, factors.norm(general.T if norm == "I" else general)
    for uplo in "LU":
        factor, info = factors.potrf(reference, positive, uplo)
        if info == 0:
            yield "pocon", uplo, m.region(n, uplo), factor, factors.norm(positive)
    for flags in TRCON_FLAGS:
        triangle = lu if (flags[1] == "L") == (flags[2] == "U") else lu.T
        yield "trcon", flags, m.region(n, *flags[1:]), triangle


def estimate(api, routine, flags, mask, values, *norm, **storage):
    return api.rcond(routine, flags, m.Stored(values, mask=mask, **storage), *norm)


@pytest.mark.parametrize("order", [1, 2, 4, 7, 30, 70])
def test_every_conditioning(estimator, reference, dtype, rng, order):
    for condition in np.geomspace(1, 100 / m.epsilon(dtype), 4):
        general, positive = [m.with_condition(rng, dtype, order, condition, x) for x in (0, 1)]
        # Graded rows set the two norms apart.
        general *= np.geomspace(1, 100, order, dtype=dtype)[:, None]
        for problem in problems(reference, general, positive):
            found = estimate(estimator, *problem, **m.random_storage(estimator, rng))
            expected = estimate(reference, *problem)
            assert expected / 3 <= found <= expected * 3, problem[:2]


def test_the_two_norms_are_not_confused(estimator, dtype):
    """A full first column makes one norm of a triangle, and of its inverse, 20 times the other."""
    t = np.eye(40, dtype=dtype)
    t[:, 0] = 1
    for layout, (norm, expected) in itertools.product(estimator.layouts, [("1", 40), ("I", 2)]):
        found = [
            estimate(estimator, "gecon", norm, True, t, expected, layout=layout),
            estimate(estimator, "trcon", norm + "LN", True, t, layout=layout),
        ]
        assert found == pytest.approx([expected**-2] * 2, rel=1e-5)


@pytest.mark.large
def test_large_orders(on, reference, dtype, rng):
    api = on("cpu-lapacke-num_threads=3")
    general, positive = m.random(rng, dtype, 600, 600), m.positive_definite(rng, dtype, 600)
    for problem in itertools.islice(problems(reference, general, positive), 0, None, 4):
        found = estimate(api, *problem, **m.random_storage(api, rng))
        assert 1 / 3 <= found / estimate(reference, *problem) <= 3, problem[:2]


@pytest.mark.parametrize("sign", [1, -1])
def test_matrices_near_the_ends_of_the_range(flagless, reference, dtype, rng, sign):
    scale = dtype(10.0 ** (sign * (300 if m.epsilon(dtype) < 1e-10 else 30)))
    for order in [2, 9, 70]:
        pair = m.random(rng, dtype, order, order), m.positive_definite(rng, dtype, order)
        scaled = problems(reference, *[a * scale for a in pair])
        for plain, problem in zip(problems(reference, *pair), scaled, strict=True):
            ratio = estimate(flagless, *problem) / estimate(reference, *plain)
            assert 1 / 3 <= ratio <= 3, problem[:2]


def on_triangle(api, upper):
    """Each estimate, with this upper triangle for U or the Cholesky factor."""
    for norm in "1I":
        yield estimate(api, "gecon", norm, True, upper, 1)
        yield estimate(api, "trcon", norm + "UN", True, upper)
        yield estimate(api, "trcon", norm + "LN", True, upper.T)
    yield estimate(api, "pocon", "U", True, upper, 1)
    yield estimate(api, "pocon", "L", True, upper.T, 1)


@pytest.mark.parametrize("order", [3, 40, 300])
def test_an_inverse_that_overflows(flagless, dtype, order):
    """Its largest element is 1 / small to the power of the order."""
    small = float(np.finfo(dtype).max) ** (-1.5 / order)
    for upper in [
        np.eye(order) * small - np.eye(order, k=1),
        np.eye(order) * small + np.triu(np.ones((order, order)), 1) * (-1) ** np.arange(order),
    ][: 1 + (order < 300)]:
        for rcond in on_triangle(flagless, upper.astype(dtype)):
            assert 0 <= rcond < 1e6 * np.finfo(dtype).tiny


@pytest.mark.parametrize("place, value", [((2, 2), 0), ((2, 2), np.nan), ((0, 3), np.nan)], ids=str)
def test_singular_factors_and_nan_give_zero(flagless, dtype, rng, place, value):
    for order in [4, 70]:
        upper = np.triu(m.easy(rng, dtype, order))
        upper[np.diag_indices(order)] = 1
        upper[place] = value
        assert set(on_triangle(flagless, upper)) == {0}


def test_an_empty_matrix_and_a_norm_of_zero(estimator, dtype):
    assert set(on_triangle(estimator, np.zeros((0, 0), dtype))) == {1}
    assert set(on_triangle(estimator, np.ones((1, 1), dtype))) == {1}
    for routine, flags in [("gecon", "1"), ("pocon", "L")]:
        assert estimate(estimator, routine, flags, True, np.eye(3, dtype=dtype), 0) == 0


@pytest.mark.parametrize("gpu", GPUS)
def test_under_a_gpu_backend(gpu, dtype, capfd):
    factors.check_estimators(Fortran(library.require(gpu)), dtype)
    letter = m.LETTERS[np.dtype(dtype)]
    expected = {(letter + name, gpu) for name in ["gecon", "pocon", "trcon"]}
    assert paths.routes(capfd.readouterr().err) == expected
