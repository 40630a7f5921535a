"""Backward stability on triangles that defeat plain blocked inversion."""

import numpy as np
import pytest
from support import matrices as m


def known_solutions(rng, dtype, n):
    """Dense columns, and columns with a single entry. Random right-hand sides hide the fault."""
    return np.hstack([m.random(rng, dtype, n, 5), np.eye(n, dtype=dtype)[:, :: n // 23]])


def stored_for(t, flags):
    """The A for which these flags apply t, or t in reverse, and the triangle that is applied."""
    side, uplo, trans, _ = flags
    transposed = (trans != "N") != (side == "R")
    t = t if (uplo == "L") != transposed else t[::-1, ::-1]
    a = t.T if transposed else t
    return (a.conj() if trans == "C" else a), t


@pytest.mark.parametrize("kind", m.HARD_KINDS)
def test_residual_ratio(api, dtype, rng, kind):
    for seed, flags in enumerate(["LLNN", "LUNN", "RLCN", "RLNN"]):
        a, t = stored_for(m.hard(kind, dtype, seed), flags)
        b = t @ known_solutions(rng, dtype, len(t))
        b = b[:, :1] if seed == 3 else b
        x = m.Stored(b if flags[0] == "L" else b.T)
        api.trsm(flags, 1, m.stored_triangle(a, flags[1]), x)
        assert m.solve_ratio(t, x.value() if flags[0] == "L" else x.value().T, b) < 30


def ratio_of_a_solve(api, rng, t):
    b = t @ known_solutions(rng, t.dtype.type, len(t))
    x = m.Stored(b)
    api.trsm("LLNN", 1, m.stored_triangle(t, "L"), x)
    return m.solve_ratio(t, x.value(), b)


@pytest.mark.parametrize("kind", m.HARD_KINDS)
def test_residual_ratio_of_small_orders(device, dtype, rng, kind):
    """One launch does these, with its own blocks of 8 and its own guard."""
    for seed, first in enumerate([0, 1, 3, 100]):
        t = m.hard(kind, dtype, seed)
        t = t[first % len(t) :, first % len(t) :][:61, :61]
        assert ratio_of_a_solve(device, rng, t) < 30


@pytest.mark.parametrize("steepness", [3, 30, 1000])
def test_residual_ratio_of_steep_blocks_of_eight(device, dtype, rng, steepness):
    t = np.eye(56, dtype=dtype)
    for first in range(0, 56, 8):
        t[first : first + 8, first : first + 8] += steepness * np.tril(
            m.random(rng, dtype, 8, 8), -1
        )
    assert ratio_of_a_solve(device, rng, t) < 30


@pytest.mark.parametrize("which", ["lower", "upper"])
def test_residual_ratio_of_dense_lu_factors(device, dtype, rng, which):
    """These do not defeat inversion, but are what most programs bring, and are refined."""
    t = m.lu_factor(m.random(rng, dtype, 256, 256), which)
    assert ratio_of_a_solve(device, rng, t) < 30


@pytest.mark.parametrize("kind", m.HARD_KINDS)
def test_the_hard_matrices_do_defeat_plain_inversion(dtype, rng, kind):
    for seed in range(3):
        t = m.hard(kind, dtype, seed)
        b = t @ known_solutions(rng, dtype, len(t))
        assert m.solve_ratio(t, m.solved_without_guard(t, b), b) > 30


@pytest.mark.parametrize("kind", ["cholesky", "lu_lower", "lu_upper", "random"])
def test_trtri_keeps_the_left_residual_small(api, dtype, kind):
    for uplo in "LU":
        t = m.hard(kind, dtype, 0)
        t = t if uplo == "L" else t.T
        stored = m.stored_triangle(t, uplo)
        assert api.trtri(uplo + "N", stored) == 0
        assert m.inverse_ratio(t, m.triangle(stored.value(), uplo)) < 1


@pytest.mark.parametrize("kind", m.HARD_KINDS)
@pytest.mark.parametrize("nb", [16, 192])
def test_prepared_residual_ratio(native, dtype, rng, kind, nb):
    t = m.hard(kind, dtype, 1)
    b = t @ known_solutions(rng, dtype, len(t))
    a = m.stored_triangle(t, "L")
    for inverses in (None, native.invert_blocks("LN", nb, a)):
        x = m.Stored(b)
        with native.prepared("LLNN", nb, a, inverses) as solve:
            solve(1, x)
        assert m.solve_ratio(t, x.value(), b) < 30
