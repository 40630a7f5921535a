"""Values and shapes of the kinds that have broken other libraries."""

import mmap

import numpy as np
import pytest
from support import checks
from support import matrices as m


def solved(api, flags, a, b, alpha=1):
    x = m.Stored(b)
    api.trsm(flags, alpha, m.Stored(a), x)
    return x.value()


@pytest.mark.parametrize("order", [4, 50, 70, 140])
def test_pivot_whose_reciprocal_overflows(api, dtype, order):
    a = np.eye(order, dtype=dtype) * dtype(1e-40 if m.epsilon(dtype) > 1e-10 else 1e-310)
    assert np.array_equal(solved(api, "LLNN", a, a), np.eye(order))
    assert np.array_equal(solved(api, "LUTN", a, a[:, :1]), np.eye(order, 1))


def test_pivot_whose_square_overflows(api, dtype, rng):
    a = m.easy(rng, dtype, 40) * (np.finfo(dtype).max / 16)
    m.assert_close(solved(api, "LLNN", a, np.tril(a)), np.eye(40))


def singular(dtype, order, *zeros):
    a = np.eye(order, dtype=dtype)
    a[zeros, zeros] = 0
    return a


@pytest.mark.parametrize("order, row, count", [(256, 100, 1), (256, 100, 20), (60, 21, 20)])
def test_zero_pivot_spoils_only_later_rows(api, dtype, order, row, count):
    x = solved(api, "LLNN", singular(dtype, order, row), np.ones((order, count), dtype))
    assert (x[:row] == 1).all()
    assert not np.isfinite(x[row]).any()


@pytest.mark.parametrize("uplo", "LU")
def test_trtri_reports_the_first_zero_pivot(api, dtype, uplo):
    for zeros in [(100, 200), (0,), (255,)]:
        a = m.stored_triangle(singular(dtype, 256, *zeros), uplo)
        assert api.trtri(uplo + "N", a) == zeros[0] + 1
        assert a.is_unchanged()
    assert api.trtri(uplo + "U", a) == 0


def test_trtrs_reports_the_first_zero_pivot(lapack, dtype):
    a, b = m.Stored(singular(dtype, 256, 100, 200)), m.Stored(np.ones((256, 1), dtype))
    for flags in ["LNN", "UNN", "LTN"]:
        assert lapack.solve("trtrs", flags, a, b) == 101
        assert b.is_unchanged()
    assert lapack.solve("trtrs", "LNU", a, b) == 0


@pytest.mark.parametrize("trans", "NT")
def test_zero_over_zero_is_nan(api, dtype, trans):
    for order, count in [(1, 1), (3, 20), (70, 2)]:
        x = solved(api, f"LL{trans}N", singular(dtype, order, 0), np.zeros((order, count), dtype))
        assert np.isnan(x[0]).all()


@pytest.mark.parametrize("special", [np.nan, np.inf])
@pytest.mark.parametrize("order, row, count", [(256, 100, 3), (256, 100, 40), (60, 21, 40)])
def test_special_value_spreads_only_down_its_column(api, dtype, rng, special, order, row, count):
    a, b = m.easy(rng, dtype, order), m.random(rng, dtype, order, count)
    clean = solved(api, "LLNN", a, b)
    b[row, 1] = special
    x = solved(api, "LLNN", a, b)
    assert not np.isfinite(x[row:, 1]).any()
    x[row:, 1] = clean[row:, 1]
    m.assert_close(x, clean)


def test_zero_alpha_reads_nothing(api, dtype):
    for flags, shape in [("LLNN", (70, 5)), ("RUTU", (70, 5)), ("LUNN", (3, 1))]:
        order = shape[flags[0] == "R"]
        x = solved(
            api, flags, np.full((order, order), np.nan, dtype), np.full(shape, np.nan, dtype), 0
        )
        assert not x.any()


def test_nothing_stale_after_nan(api, dtype):
    api.trtri("LN", m.Stored(np.full((200, 200), np.nan, dtype)))
    a = m.stored_triangle(2 * np.eye(130, dtype=dtype), "L")
    assert api.trtri("LN", a) == 0
    assert np.array_equal(np.tril(a.value()), np.eye(130) / 2)


def test_empty_problems_change_nothing(api, dtype, rng):
    for side, shape in [("L", (0, 4)), ("L", (4, 0)), ("R", (0, 4)), ("R", (4, 0))]:
        order = shape[side == "R"]
        b = m.Stored(np.zeros(shape, dtype))
        api.trsm(side + "LNN", 0, m.Stored(m.easy(rng, dtype, order)), b)
        assert b.is_unchanged()
    assert api.trtri("UN", m.Stored(np.zeros((0, 0), dtype))) == 0
    a, x = m.Stored(m.easy(rng, dtype, 4)), m.Stored(np.full(4, np.nan, dtype), pad=1, vector=True)
    api.rank2("her2" if m.is_complex(dtype) else "syr2", "L", 0, x, x, a)
    assert a.is_unchanged()
    checks.check_trsm(api, rng, dtype, "LLNN", 1, 1)


def test_leading_dimension_past_32_bits_of_offset(lapack, rng):
    ld = 2**30
    pages = mmap.mmap(
        -1, 4 * (3 * ld + 5), mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | 0x4000
    )  # no reserve
    memory = np.frombuffer(pages, np.float32)
    columns = np.lib.stride_tricks.as_strided(memory, (5, 4), (4, 4 * ld))
    a, b = m.easy(rng, np.float32, 4), m.random(rng, np.float32, 4, 4)
    columns[:4], columns[4] = b, 7
    sparse = m.Stored(b)
    sparse.memory, sparse.ld = memory, ld
    lapack.trsm("LLNN", 1, m.Stored(a), sparse)
    checks.assert_solves("LLNN", 1, a, b, columns[:4])
    assert (columns[4] == 7).all()


@pytest.mark.large
@pytest.mark.parametrize(
    "target",
    [
        "cpu-fortran",
        "opencl-fortran",
        "cuda-fortran",
        "hip-fortran",
        "opencl-device",
        "cuda-device",
        "hip-device",
    ],
)
def test_more_columns_than_a_grid_dimension(on, target, rng):
    a, b = m.easy(rng, np.float32, 2), m.random(rng, np.float32, 2, 4_200_000)
    checks.assert_solves("LLNN", 1, a, b, solved(on(target), "LLNN", a, b))


def test_syr2_with_an_increment(api):
    a = m.stored_triangle(np.zeros((2, 2)), "U")
    x, y = m.Stored([1.0, 2.0], pad=1, vector=True), m.Stored([3.0, 4.0], pad=2, vector=True)
    api.rank2("syr2", "U", 1, x, y, a)
    assert np.array_equal(np.triu(a.value()), [[6, 10], [0, 16]])


def test_complex_syr2_does_not_conjugate(lapack):
    a = m.stored_triangle(np.zeros((2, 2), complex), "U")
    x, y = m.Stored([1j, 2], pad=-1, vector=True), m.Stored([1, 1j], pad=1, vector=True)
    assert list(x.memory) == [2, 1j]
    lapack.rank2("syr2", "U", 1, x, y, a)
    assert np.array_equal(np.triu(a.value()), [[2j, 1], [0, 4j]])
