"""The kernels with which an MMA device factors, at each size and fault that they branch on."""

import numpy as np
import pytest
from support import checks, factors, watcher
from support import matrices as m
from support.interfaces import pivot_vectors
from support.watcher import launching


def test_a_batch_of_small_factorisations_takes_one_kernel(mma, dtype, rng):
    for order in range(1, 33):
        size = max(4, 1 << (order - 1).bit_length())
        a = checks.batch_of(lambda n=order: m.positive_definite(rng, dtype, n), 1 + 80 // order)
        with launching(mma, f"cholesky_{max(size, 8)}"):
            factors.check_potrf(mma, a, rng.choice(["L", "U"]))
        with launching(mma, f"lu_{size}"):
            factors.check_getrf(mma, m.random(rng, dtype, *a.shape), **m.random_storage(mma, rng))


def test_cholesky_of_every_order_over_two_tiles(mma, dtype, rng):
    for order in [*range(33, 98), 127, 128]:
        a, uplo = m.positive_definite(rng, dtype, order), rng.choice(["L", "U"])
        is_large = order * (1 + m.is_complex(dtype)) >= 20 * mma.units
        with launching(mma, "cholesky_large" if is_large else "cholesky_small"):
            factors.check_potrf(mma, a, uplo, **m.random_storage(mma, rng))


@pytest.mark.parametrize("dtype", [np.float64, np.complex64])
def test_cholesky_fails_in_each_column_of_one_item(mma, dtype, rng):
    """The other columns of a failed item stay finite, and the same in every run."""
    order = 70
    a = np.stack([m.positive_definite(rng, dtype, order)] * (order + 1))
    a[range(order), range(order), range(order)] = -1
    stored, again = m.stored_triangle(a, "L"), m.stored_triangle(a, "L")
    assert mma.potrf("L", stored) == mma.potrf("L", again) == [*range(1, order + 1), 0]
    assert stored.memory.tobytes() == again.memory.tobytes()
    found = np.tril(stored.items())
    assert np.isfinite(found).all()
    factors.assert_is_cholesky(a[-1], found[-1], "L")
    for column in range(order):
        assert (found[column, :, :column] == found[-1, :, :column]).all()
        assert found[column, column, column].real < 0


@pytest.mark.large
@pytest.mark.parametrize("dtype, uplo", [(np.float64, "U"), (np.complex64, "L")])
def test_cholesky_by_panels(mma, dtype, rng, uplo):
    order = 65 * mma.units // (1 + m.is_complex(dtype)) + 150
    a = m.random(rng, dtype, order, order)
    a = a + a.conj().T + np.diag(np.full(order, 4 * order**0.5, dtype))
    stored, x = m.stored_triangle(a, uplo), m.random(rng, dtype, order, 2)
    with watcher.launches(mma) as launched:
        assert mma.potrf(uplo, stored) == 0
    assert "cholesky_large" in launched or mma.library.family == "mfma"
    assert any("general" in name for name in launched)
    lower = m.applied(stored.value(), uplo, "N" if uplo == "L" else "C", "N")
    m.assert_close(lower @ (lower.conj().T @ x), a @ x, roundings=100 + 3 * order**0.5)
    a[order // 3, order // 3] = -1
    assert mma.potrf(uplo, m.stored_triangle(a, uplo)) == order // 3 + 1


@pytest.mark.parametrize("dtype, uplo", [(np.float64, "U"), (np.complex64, "L")])
def test_large_tiles_keep_to_a_triangle(mma, dtype, rng, uplo):
    with watcher.launches(mma) as launched:
        factors.check_cholesky(mma, rng, dtype, uplo, 256, 1, batch=mma.wave // 48, pad=1)
    assert "update_general_large" in launched


def chain_for(dtype, rows, batch):
    if rows > 2048 or (rows > 1024 and m.is_complex(dtype)):
        return "lu_chain_1024"
    size = 1 << (rows - 1).bit_length()
    return f"lu_chain_{512 if size == 256 and batch <= 8 else size}"


@pytest.mark.parametrize("batch", [1, 9])
def test_a_panel_takes_one_kernel_and_its_swaps(mma, dtype, rng, batch):
    heights = [edge + more for edge in (64, 128, 256, 512, 1024) for more in (0, 1)]
    for rows in [33, *heights, 2048] + [2049, 9000] * (not mma.library.is_emulated):
        a = m.random(rng, dtype, batch, rows, 33 if batch == 1 else 9 + 8 * (rows < 200))
        with launching(mma, chain_for(dtype, rows, batch), "swap"):
            factors.check_getrf(mma, a, **m.random_storage(mma, rng))


@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
def test_a_panel_of_every_width_over_two_blocks(mma, dtype, rng):
    for cols in range(1, 35):
        factors.check_getrf(mma, m.random(rng, dtype, 40, cols))


def test_panels_that_groups_share(mma, dtype, rng):
    """The emulator has room for two members. Past those, one group walks down the panel."""
    tile = 1024 if m.is_complex(dtype) or mma.library.family == "mfma" else 2048
    most = tile * (2 if mma.library.is_emulated else 32)
    for rows, cols in [(tile + 1, 19), (most, 35)]:
        with watcher.launches(mma) as launched:
            factors.check_getrf(mma, m.random(rng, dtype, rows, cols))
        assert "lu_tall" not in launched
    with launching(mma, "lu_tall"):
        factors.check_getrf(mma, m.random(rng, dtype, 2, most + 1, 4))


def pivots_by_elimination(a):
    """For matrices whose elimination is exact."""
    a, pivots = a.astype(np.complex128), []
    for j in range(a.shape[1]):
        pivots.append(j + int(np.argmax(abs(a[j:, j].real) + abs(a[j:, j].imag))))
        a[[j, pivots[-1]]] = a[[pivots[-1], j]]
        if a[j, j]:
            a[j + 1 :] -= np.outer(a[j + 1 :, j] / a[j, j], a[j])
    return [pivot + 1 for pivot in pivots]


@pytest.mark.parametrize("rows", [20, 100, 500, 1500, 2048, 3000])
def test_near_and_exact_ties_go_as_in_lapack(mma, dtype, rng, rows):
    """Each row has one element, so columns do not mix. The sizes differ in their last bit."""
    a = np.zeros((rows, 20), dtype)
    sizes = 1 + np.finfo(dtype).eps * rng.integers(0, 3, rows)
    a[range(rows), rng.choice(np.delete(range(20), 17), rows)] = sizes * rng.choice([-1, 1], rows)
    _, pivots, info = factors.getrf(mma, a)
    assert list(pivots) == pivots_by_elimination(a)
    assert 0 < info <= 18 and not a[:, info - 1].any()


@pytest.mark.parametrize("rows", [30, 500, 2048, 3000])
def test_nan_is_a_pivot_only_on_the_diagonal(mma, dtype, rng, rows):
    a = m.random(rng, dtype, rows, 5)
    a[1:, 0], a[rows - 2, 0] = np.nan, 9
    assert factors.getrf(mma, a)[1][0] == rows - 1
    a[0, 0] = np.nan
    assert list(factors.getrf(mma, a)[1]) == [1, 2, 3, 4, 5]


@pytest.mark.large
@pytest.mark.parametrize("mma", ["cuda-device-watched=1"], indirect=True)
def test_more_items_than_a_chain_has_counters(mma, rng):
    few = checks.batch_of(lambda: m.positive_definite(rng, np.float32, 65), 5)
    a = np.tile(few, (2500, 1, 1))
    stored = m.stored_triangle(a, "L")
    assert not np.any(mma.potrf("L", stored))
    assert (np.tril(stored.items()).reshape(-1, *few.shape) == np.tril(stored.items()[:5])).all()
    factors.assert_is_cholesky(a[-1], stored.items()[-1], "L")

    a = np.tile(m.random(rng, np.float32, 5, 33, 17), (5000, 1, 1))
    stored = m.Stored(a)
    pivots = factors.blank_pivots(mma, stored)
    assert not np.any(mma.getrf(stored, pivots))
    assert (stored.items().reshape(-1, 5, 33, 17) == stored.items()[:5]).all()
    factors.assert_is_lu(a[-1], stored.items()[-1], pivots.items()[-1])


def seeded_pivots(rng, order):
    """LAPACK's kind, any at all, one row for all, and a chain through every row."""
    yield rng.integers(np.arange(order), order)
    yield rng.integers(0, order, order)
    yield np.full(order, rng.integers(order))
    yield np.minimum(np.arange(order) + 1, order - 1)


def swapped_by_getrs(api, dtype, pivots, trans, layout, cols):
    batch, order = pivots.shape
    rows = np.arange(order * cols).reshape(order, cols).astype(dtype)
    identity = m.Stored(np.stack([np.eye(order, dtype=dtype)] * batch), layout)
    b = m.Stored(np.stack([rows] * batch), layout)
    api.getrs(trans, identity, pivot_vectors(api, pivots + 1), b)
    for item, found in zip(pivots, b.items(), strict=True):
        expected = rows.copy()
        for i in range(order) if trans == "N" else reversed(range(order)):
            expected[[i, item[i]]] = expected[[item[i], i]]
        assert (found == expected).all()


@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
def test_swaps_of_any_pivots(device, dtype, rng):
    for order, layout in zip([1, 2, 33, 129, 300], 3 * list(device.layouts), strict=False):
        for pivots in seeded_pivots(rng, order):
            cols = m.random_size(rng, 40)
            swapped_by_getrs(device, dtype, pivots[None], rng.choice(["N", "T"]), layout, cols)


def test_swaps_of_many_small_items(mma, dtype, rng):
    for trans, layout in zip("NT", mma.layouts, strict=True):
        with watcher.launches(mma) as launched:
            swapped_by_getrs(mma, dtype, rng.integers(0, 7, (8 * mma.units, 7)), trans, layout, 3)
        assert "swap_serial" in launched and "swap" not in launched
