"""Singular, special and extreme matrices of the kinds that have broken other factorisations."""

import itertools

import numpy as np
import pytest
from conftest import DEVICE_TARGETS, DRIVER_TARGETS, GPUS, ISAS, fixture_over
from support import factors
from support import matrices as m
from support.interfaces import pivot_vectors

# LAPACKE's plain names would refuse a NaN.
TAKING_NAN = [target.replace("lapacke", "fortran") for target in DRIVER_TARGETS]
fortran = fixture_over(TAKING_NAN)
unchecking = fixture_over([*TAKING_NAN, "cpu-host", *DEVICE_TARGETS])
batched = fixture_over(
    [f"cpu-host-isa={isa}" for isa in ISAS] + [f"{g}-{d}" for g in GPUS for d in ("host", "device")]
)
complex_types = pytest.mark.parametrize("dtype", [np.complex64, np.complex128])


def lu_in_each_layout(api, rows, dtype):
    for layout in api.layouts:
        found, pivots, info = factors.getrf(api, np.array(rows, dtype), layout=layout)
        yield found.tolist(), list(pivots), info


@pytest.mark.parametrize("column", [200, 0])
def test_potrf_stops_at_nan(unchecking, dtype, column):
    a = 4 * np.eye(300, dtype=dtype)
    a[200, column] = a[column, 200] = np.nan
    for uplo in "LU":
        factor, info = factors.potrf(unchecking, a, uplo, layout=unchecking.layouts[-1])
        assert info == 201 and (factor[:200, :200] == 2 * np.eye(200)).all()


@pytest.mark.parametrize("column", [200, 0])
def test_posv_leaves_b_alone_after_nan(fortran, dtype, column):
    a, b = 4 * np.eye(300, dtype=dtype), m.Stored(np.ones((300, 2), dtype))
    a[200, column] = np.nan
    assert fortran.solve("posv", "L", m.stored_triangle(a, "L"), b) == 201 and b.is_unchanged()


def test_potrf_reports_the_first_pivot_that_is_not_positive(factoriser, dtype, rng):
    for order, place in [(1, 0), (3, 1), (4, 3), (20, 0), (20, 13), (70, 69), (150, 97)]:
        a, uplo = m.positive_definite(rng, dtype, order), rng.choice(["L", "U"])
        a[place, place], a[-1, -1] = rng.choice([0, -1], 2)
        factor, info = factors.potrf(factoriser, a, uplo, **m.random_storage(factoriser, rng))
        assert info == place + 1
        factors.assert_is_cholesky(a[:place, :place], factor[:place, :place], uplo)


@complex_types
@pytest.mark.parametrize("imaginary", [7, np.nan])
def test_potrf_ignores_the_imaginary_part_of_the_diagonal(unchecking, dtype, imaginary, rng):
    a = np.array([[complex(4, imaginary), 2j], [-2j, complex(10, -imaginary)]], dtype)
    for uplo, expected in [("L", [[2, 0], [-1j, 3]]), ("U", [[2, 1j], [0, 3]])]:
        factor, info = factors.potrf(unchecking, a, uplo)
        assert (factor.tolist(), info) == (expected, 0)
    for order, uplo in [(20, "U"), (150, "L")]:
        a = m.positive_definite(rng, dtype, order)
        spoilt = a.copy()
        spoilt.imag[np.diag_indices(order)] = imaginary
        factors.assert_is_cholesky(a, factors.potrf(unchecking, spoilt, uplo)[0], uplo)


@pytest.mark.parametrize("uplo", "LU")
def test_potri_leaves_nan_in_the_other_triangle(factoriser, dtype, rng, uplo):
    """Stored puts the NaN there, and sees to it."""
    factor = m.triangle(m.easy(rng, dtype, 300), uplo)
    factor[np.diag_indices(300)] = abs(factor.diagonal())
    stored = m.stored_triangle(factor, uplo)
    assert factoriser.potri(uplo, stored) == 0
    lower = factor if uplo == "L" else factor.T.conj()
    factors.assert_is_inverse(lower @ lower.T.conj(), m.hermitian(stored.value(), uplo))


def test_getrf_of_subnormal_numbers(factoriser, dtype):
    s = 2.0**-1030 if m.epsilon(dtype) < 1e-10 else 2.0**-134
    for found in lu_in_each_layout(factoriser, [[s, 0], [2 * s, s]], dtype):
        assert found == ([[2 * s, s], [0.5, -s / 2]], [2, 2], 0)
    for copies in [3, 40]:
        a, expected = [
            np.kron(np.eye(copies), block).astype(dtype)
            for block in ([[s, 0], [2 * s, s]], [[2 * s, s], [0.5, -s / 2]])
        ]
        found, _, info = factors.getrf(factoriser, a)
        assert (found == expected).all() and info == 0


def test_drivers_factor_without_a_right_hand_side(driver, dtype):
    for layout in driver.layouts:
        a, b = [m.Stored(np.array(x, dtype), layout) for x in ([[1, 2], [4, 4]], [[], []])]
        pivots = factors.blank_pivots(driver, a)
        assert driver.solve("gesv", "", a, b, pivots) == 0
        assert (a.value().tolist(), list(pivots.value())) == ([[4, 4], [0.25, 1]], [2, 2])
        a = m.stored_triangle(np.array([[4, 2], [2, 10]], dtype), "L", layout=layout)
        assert driver.solve("posv", "L", a, b) == 0
        assert np.tril(a.value()).tolist() == [[2, 0], [1, 3]]


def test_getrf_of_nan_keeps_its_pivots_in_range(unchecking, dtype, rng):
    for order in [1, 2, 3, 4, *range(8, 41), 150]:
        a = np.full((order, order), np.nan, dtype)
        for values in a, np.where(rng.uniform(size=a.shape) < 0.1, a, m.random(rng, dtype, order)):
            _, pivots, _ = factors.getrf(unchecking, values)
            assert (np.arange(order) < pivots).all() and (pivots <= order).all()


def test_getrf_finds_exact_singularity(factoriser, dtype):
    """49·(1/49) is not 1."""
    alike = [np.full((n, n), x) for n in [2, 3, 4, 5, 17, 40, 150, 270] for x in (1, 49)]
    for rows in [[[2, 4], [1, 2]], *alike]:
        for layout in factoriser.layouts:
            a = np.array(rows, dtype)
            found, pivots, info = factors.getrf(factoriser, a, layout=layout)
            assert info == 2 and not found[1:, 1:].any()
            assert list(pivots) == list(range(1, len(a) + 1))


@pytest.mark.parametrize("which", ["rows", "columns"])
def test_getrf_with_two_equal_lines(factoriser, on, dtype, rng, which):
    """The estimate is made on the host, whatever has factored."""
    for order in [4, 30, 150]:
        a = m.random(rng, dtype, order, order)
        first, second = rng.choice(order, 2, replace=False)
        a[first] = a[second]
        a = a if which == "rows" else a.T
        found, pivots, info = factors.getrf(factoriser, a)
        factors.assert_is_lu(a, found, pivots)
        assert abs(found.diagonal()).min() < order * factors.norm(a) * m.epsilon(dtype)
        assert (info > 0) == (not found.diagonal().all())
        rcond = on("cpu-fortran").rcond("gecon", "1", m.Stored(found), factors.norm(a))
        assert rcond < np.finfo(dtype).eps


def test_getrf_goes_on_after_a_zero_column(factoriser, dtype, rng):
    for found in lu_in_each_layout(factoriser, [[0, 1, 2], [0, 2, 2], [0, 4, 8]], dtype):
        assert found == ([[0, 1, 2], [0, 4, 8], [0, 0.5, -2]], [1, 3, 3], 1)
    for shape, zeros in [((20, 20), [7, 19]), ((90, 70), [69]), ((150, 200), [0, 100, 170])]:
        a = m.random(rng, dtype, *shape)
        a[:, zeros] = 0
        found, pivots, info = factors.getrf(factoriser, a, **m.random_storage(factoriser, rng))
        assert info == zeros[0] + 1
        factors.assert_is_lu(a, found, pivots)


@pytest.mark.large
def test_failures_far_into_a_large_matrix(driver, rng):
    a, b = m.positive_definite(rng, np.float32, 600), m.Stored(np.ones((600, 1), np.float32))
    a[:, [450, 580]] = a[[450, 580]] = 0
    factor, stored = m.stored_triangle(a, "L"), m.Stored(a)
    pivots = factors.blank_pivots(driver, stored)
    assert (
        driver.solve("posv", "L", factor, b) == driver.solve("gesv", "", stored, b, pivots) == 451
    )
    assert b.is_unchanged()
    factors.assert_is_cholesky(a[:450, :450], factor.value()[:450, :450], "L")
    factors.assert_is_lu(a, stored.value(), pivots.value())


def test_gesv_leaves_b_alone_if_a_is_singular(driver, dtype):
    for order, count in [(2, 1), (4, 30), (9, 1), (70, 5)]:
        a, b = [m.Stored(np.full((order, n), 3, dtype)) for n in (order, count)]
        assert driver.solve("gesv", "", a, b, factors.blank_pivots(driver, a)) == 2
        assert driver.solve("posv", "U", m.Stored(np.ones((order, order), dtype)), b) == 2
        assert b.is_unchanged()


def test_inverses_report_the_first_zero_pivot(factoriser, dtype, rng):
    for order, zeros in [(1, [0]), (4, [2, 3]), (30, [29]), (150, [70, 140])]:
        a = m.easy(rng, dtype, order)
        a[zeros, zeros] = 0
        for uplo in "LU":
            stored = m.stored_triangle(a, uplo)
            assert factoriser.potri(uplo, stored) == zeros[0] + 1 and stored.is_unchanged()
        stored, pivots = m.Stored(a), pivot_vectors(factoriser, [order] * order)
        assert factoriser.getri(stored, pivots) == zeros[0] + 1 and stored.is_unchanged()


@complex_types
def test_a_complex_pivot_is_the_largest_by_its_two_parts(factoriser, dtype):
    for _, pivots, _ in lu_in_each_layout(factoriser, [[5, 1], [3 + 3j, 1]], dtype):
        assert pivots == [2, 2]
    a = np.full((300, 9), 5, dtype)
    a[211, 0] = 3 - 3j
    assert factors.getrf(factoriser, a)[1][0] == 212


def test_a_tie_goes_to_the_first_row(factoriser, dtype, rng):
    equals = [-4, 4, 1 - 3j, 4j] if m.is_complex(dtype) else [-4, 4]
    for rows, _ in itertools.product([2, 4, 7, 33, 70, 1100], range(4)):
        a = m.random(rng, dtype, rows, min(rows, 9))
        tied = rng.choice(rows, max(2, rows // 8), replace=False)
        a[tied, 0] = rng.choice(equals, len(tied))
        pivots = factors.getrf(factoriser, a, **m.random_storage(factoriser, rng))[1]
        assert pivots[0] == tied.min() + 1


@pytest.mark.large
def test_one_singular_item_among_seventy_thousand(batched, dtype, rng):
    """More than a grid's second dimension holds."""
    half = m.random(rng, dtype, 70_000, 3, 3) / 4
    a = half + half.conj().transpose(0, 2, 1) + 2 * np.eye(3, dtype=dtype)
    a[66_000] = 1
    expected, sound = [0] * 66_000 + [2] + [0] * 3999, np.arange(70_000) != 66_000

    stored = m.stored_triangle(a, "L")
    assert batched.potrf("L", stored) == expected
    lower = np.tril(stored.items())[sound]
    m.assert_close(lower @ lower.conj().transpose(0, 2, 1), a[sound], 10)

    stored = m.Stored(a[:, ::-1])
    pivots = factors.blank_pivots(batched, stored)
    assert batched.getrf(stored, pivots) == expected
    assert (pivots.items()[sound] == [3, 2, 3]).all()
    found = stored.items()
    m.assert_close((np.tril(found, -1) + np.eye(3, dtype=dtype)) @ np.triu(found), a, 10)
