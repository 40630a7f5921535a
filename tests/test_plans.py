"""The plans that an MMA device gets for problems that fill it, and the kernels that they use."""

import numpy as np
import pytest
from support import checks
from support import matrices as m
from support.watcher import launches, launching


@pytest.mark.parametrize("flags", ["LLNN", "LUNU", "LUTN", "RLNN", "RLTU", "RUTN"])
def test_aligned_panels(mma, rng, flags):
    with launching(mma, "sweep", "update_large", "update_huge"):
        checks.check_trsm(mma, rng, np.float64, flags, 758, mma.wave - 2, -0.75, pad=2)


@pytest.mark.parametrize("flags", ["LUCN", "RLCN", "RLNU"])
def test_aligned_complex_panels(mma, rng, flags):
    with launching(mma, "sweep", "update_large", "update_huge"):
        checks.check_trsm(mma, rng, np.complex64, flags, 758, mma.wave - 2, 0.5 - 1j)


@pytest.mark.parametrize("misfit", [{"pad": 1}, {"offset": 1}], ids=str)
def test_panels_that_are_not_aligned(mma, rng, misfit):
    with launching(mma, "sweep", "update_large", "update_wide"):
        checks.check_trsm(mma, rng, np.float64, "LLNN", 758, mma.wave - 2, **misfit)


@pytest.mark.parametrize("flags, alpha", [("LLNN", 1), ("RUTU", -0.5)])
def test_columns_past_a_whole_wave_are_solved_apart(mma, rng, flags, alpha):
    with launches(mma) as launched:
        order = max(32 * mma.units, 384)
        checks.check_trsm(mma, rng, np.float64, flags, order, 64 * mma.units + 3, alpha)
    assert "solve_8" in launched


def test_narrow_batches_of_every_order(mma, dtype, rng):
    """Each lane of each square is the last row once."""
    longest = 128 if m.is_complex(dtype) else 256
    for order in [*range(17, 66), 96, 97, longest - 1, longest]:
        flags, count = rng.choice(m.FLAG_SETS), int(rng.integers(1, 5))
        a = m.easy(rng, dtype, order)
        b = checks.right_hand_sides(rng, dtype, flags[0], order, count)
        x, alpha = m.Stored(np.stack([b] * 2 * mma.units), pad=1), checks.some_alpha(dtype)
        stored = m.stored_triangle(np.stack([a] * 2 * mma.units), flags[1], flags[3])
        with launching(mma, "substitute_narrow"):
            mma.trsm(flags, alpha, stored, x)
        assert (x.items() == x.items()[0]).all()
        checks.assert_solves(flags, alpha, a, b, x.items()[0])


def test_narrow_batches_divide_exactly_over_the_whole_range(mma, dtype, rng):
    limits = np.finfo(dtype)
    for scale in [1, limits.smallest_subnormal, limits.tiny, 2.0 ** (limits.maxexp - 20)]:
        a = np.tril(rng.integers(-2, 3, (40, 40)), -1) + np.diag(rng.choice([3, 7, 49], 40))
        x = rng.integers(1, 9, (2 * mma.units, 40, 2))
        b = m.Stored((a @ x * float(scale)).astype(dtype))
        with launching(mma, "substitute_narrow"):
            a = np.stack([a * float(scale)] * len(x)).astype(dtype)
            mma.trsm("LLNN", 1, m.stored_triangle(a, "L"), b)
        assert (b.items() == x).all()


def test_sweeps_of_random_shapes(mma, dtype, rng):
    for flags in rng.choice(m.FLAG_SETS, 6):
        order = int(rng.integers(33, 129 if m.is_complex(dtype) else 257))
        count, alpha = mma.wave - int(rng.integers(64)), checks.some_alpha(dtype)
        with launching(mma, "sweep"):
            checks.check_trsm(mma, rng, dtype, flags, order, count, alpha, pad=int(rng.integers(3)))
