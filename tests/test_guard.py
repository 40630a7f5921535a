"""Blocks that a simpler guard lets through, though their inverses lose accuracy."""

import numpy as np
import pytest
import scipy.linalg
from conftest import DEVICE_TARGETS, fixture_over
from support import matrices as m

inverting = fixture_over(["cpu-host-method=inverse", *DEVICE_TARGETS])


def is_single(dtype):
    return m.epsilon(dtype) > 1e-10


def prepared_solution(api, t, b, inverses=None, flags="LLNN"):
    x = m.Stored(b)
    with api.prepared(flags, 64, m.stored_triangle(t, "L"), inverses) as solve:
        solve(1, x)
    return x.value()


def solutions(api, t, b):
    """With MMA, these are the sweep's blocks of 8 and the full blocks of the other kernels."""
    x = m.Stored(b)
    api.trsm("LLNN", 1, m.stored_triangle(t, "L"), x)
    return x.value(), prepared_solution(api, t, b)


def test_a_tree_with_small_row_sums(inverting, dtype):
    """Each unknown hangs from its parent, so the errors of the root add up in one column."""
    rng, t = np.random.default_rng(0), np.eye(64, dtype=dtype)
    for i in range(1, 32):
        parent, weight = (i - 1, 2.5) if i <= 2 else (2 + (i - 3) // 2, 1.05)
        t[i, parent] = -weight * rng.uniform(0.99, 1.01)
    b = t[:, :1] * rng.uniform(1, 2, 64).astype(dtype)
    assert m.solve_ratio(t, m.solved_without_guard(t, b), b) > 30
    for x in solutions(inverting, t, b):
        assert m.solve_ratio(t, x, b) < 30


ROW_SCALINGS = {
    "none": lambda rng, top: np.zeros(64, int),
    "falling": lambda rng, top: top // 2 - np.arange(64) * (top // 64),
    "gently_falling": lambda rng, top: -np.arange(64) // 2,
    "rising": lambda rng, top: np.arange(64) * (top // 64) - top // 2,
    "random": lambda rng, top: rng.integers(-top, top, 64),
    "large": lambda rng, top: np.full(64, top),
}


@pytest.mark.parametrize("scaling", ROW_SCALINGS)
def test_scaled_rows_cost_no_accuracy(inverting, dtype, rng, scaling):
    points, jitter = np.linspace(0, 1, 64), 1e-5 if is_single(dtype) else 1e-12
    kernel = np.exp(-((points[:, None] - points) ** 2) / 0.02) + jitter * np.eye(64)
    t = m.with_phases(rng, np.linalg.cholesky(kernel), dtype)
    exact = m.random(rng, dtype, 64, 16)
    b = t @ exact
    of_substitution = np.abs(scipy.linalg.solve_triangular(t, b, lower=True) - exact).max()
    exponents = ROW_SCALINGS[scaling](rng, 70 if is_single(dtype) else 192)
    scales = (2.0 ** exponents[:, None]).astype(dtype)
    for x in solutions(inverting, scales * t, scales * b):
        assert np.abs(x - exact).max() < 5 * of_substitution


@pytest.mark.parametrize(
    "diagonal, below, first",
    [
        pytest.param((30, 20, 0), (0, 0), 0, id="large_diagonal"),
        pytest.param((25, 25, 25), (0, 0), 12, id="large_diagonal_twice"),
        pytest.param((11, 11, 11), (-25, 11), 10, id="tiny_element"),
        pytest.param((0, 0, 0), (-30, -30), 30, id="tiny_product"),
        pytest.param((12, -35, 0), (-35, 0), 10, id="tiny_row"),
    ],
)
@pytest.mark.parametrize("rows", [(0, 1, 2), (3, 8, 15)], ids=str)
def test_an_inverse_that_underflows(inverting, dtype, diagonal, below, first, rows):
    """A chain of three unknowns. The numbers are powers of 10, or in double precision of 10⁸."""
    base, rows = 10.0 if is_single(dtype) else 1e8, np.array(rows)
    t, b = np.eye(64, dtype=dtype), np.zeros((64, 8), dtype)
    t[rows, rows] = base ** np.array(diagonal)
    t[rows[1:], rows[:-1]] = base ** np.array(below)
    b[rows[0]] = base ** (first + diagonal[0])
    exact = np.zeros(64)
    exact[rows] = [1, -1, 1] * base ** np.cumsum([first, *np.subtract(below, diagonal[1:])])
    for x in solutions(inverting, t, b):
        assert np.allclose(x, exact[:, None], rtol=20 * m.epsilon(dtype), atol=0)


@pytest.mark.parametrize("kind", m.SPARSE_KINDS)
def test_componentwise_backward_error_of_sparse_factors(inverting, dtype, rng, kind):
    """Unknowns of unlike sizes bring out what the inverse fills in."""
    t = m.sparse_factor(kind, dtype)
    b = t @ (m.random(rng, dtype, len(t), 64) * 10 ** rng.uniform(-2, 2, (len(t), 64))).astype(
        dtype
    )
    assert m.backward_error(t, m.solved_without_guard(t, b), b) > 30
    for x in solutions(inverting, t, b):
        assert m.backward_error(t, x, b) < 30


def test_a_callers_inverse_with_its_errors_in_one_column(inverting, dtype):
    """Each row of T·X − I is only 15 roundings."""
    t, b = np.eye(64, dtype=dtype), np.eye(64, 3, dtype=dtype)
    inverses = t[None].copy()
    inverses[0, 1:, 0] = 15 * m.epsilon(dtype)
    assert m.solve_ratio(t, prepared_solution(inverting, t, b, inverses), b) < 30


def test_a_callers_inverse_that_is_wrong_beside_a_small_row(inverting, dtype, rng):
    t = np.tril(m.easy(rng, dtype, 64))
    scales = np.ones((64, 1), dtype)
    scales[1:] = m.epsilon(dtype) ** 0.75
    t, exact = scales * t, m.random(rng, dtype, 64, 3)
    inverses = scipy.linalg.solve_triangular(t, np.eye(64, dtype=dtype), lower=True)[None]
    inverses[0, 1:, 0] += m.epsilon(dtype) ** 0.25
    m.assert_close(prepared_solution(inverting, t, t @ exact, inverses), exact)


def test_a_callers_inverse_that_drops_a_small_element(inverting, dtype):
    t, b = np.eye(64, dtype=dtype), np.eye(64, 1, dtype=dtype)
    inverses = t[None].copy()
    t[1, 0] = m.epsilon(dtype)
    assert prepared_solution(inverting, t, b, inverses)[1, 0] == -t[1, 0]


def test_well_conditioned_blocks_are_multiplied_and_not_refined(inverting, dtype, rng):
    """Only then is the solution for the identity the very inverse that the caller gave."""
    t = np.eye(16, dtype=dtype)
    t[8:, :8] = m.random(rng, dtype, 8, 8) / 16
    given = np.eye(64, dtype=dtype)
    given[8:16, :8] = -t[8:, :8]
    given[9, 0] *= dtype(1 + 2 * m.epsilon(dtype))
    x = prepared_solution(inverting, t, np.eye(16, dtype=dtype), given[None])
    assert np.array_equal(x, given[:16, :16]) and x[9, 0] != -t[9, 0]
