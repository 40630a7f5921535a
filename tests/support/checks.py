"""One call of each routine on random data, checked against OpenBLAS (through SciPy)."""

import numpy as np
import scipy.linalg

from . import matrices as m


def some_alpha(dtype):
    return -0.75 + 0.5j if m.is_complex(dtype) else -0.75


def batch_of(make, batch):
    return np.array([make() for _ in range(batch)])


def assert_solves(flags, alpha, a, b, x):
    side, uplo, trans, diag = flags
    options = {
        "side": side == "R",
        "lower": uplo == "L",
        "trans_a": "NTC".index(trans),
        "diag": diag == "U",
    }
    if b.size:
        m.assert_close(x, scipy.linalg.get_blas_funcs("trsm", [a])(alpha, a, b, **options), 200)
    t = m.applied(a, uplo, trans, diag)
    operands = (t, x, alpha * b) if side == "L" else (t.T, x.T, alpha * b.T)
    assert m.solve_ratio(*operands) < 30


def right_hand_sides(rng, dtype, side, order, count):
    return m.random(rng, dtype, *((order, count) if side == "L" else (count, order)))


def check_trsm(api, rng, dtype, flags, order, count, alpha=1, batch=1, **storage):
    a = batch_of(lambda: m.easy(rng, dtype, order), batch)
    b = batch_of(lambda: right_hand_sides(rng, dtype, flags[0], order, count), batch)
    stored_a, stored_b = m.stored_triangle(a, flags[1], flags[3], **storage), m.Stored(b, **storage)
    api.trsm(flags, alpha, stored_a, stored_b)
    assert stored_a.is_unchanged()
    for item in zip(a, b, stored_b.items(), strict=True):
        assert_solves(flags, alpha, *item)


def check_trsv(api, rng, dtype, flags, order, increment, batch=1, **storage):
    a = batch_of(lambda: m.easy(rng, dtype, order), batch)
    b = m.random(rng, dtype, batch, order)
    x = m.Stored(b, pad=increment, vector=True)
    api.trsv(flags, m.stored_triangle(a, flags[0], flags[2], **storage), x)
    for item in zip(a, b[..., None], x.items()[..., None], strict=True):
        assert_solves("L" + flags, 1, *item)


def check_trtri(api, rng, dtype, flags, order, batch=1, **storage):
    a = batch_of(lambda: m.easy(rng, dtype, order), batch)
    stored = m.stored_triangle(a, *flags, **storage)
    assert not np.any(api.trtri(flags, stored))
    trtri = scipy.linalg.get_lapack_funcs("trtri", [a[0]])
    for item, inverse in zip(a, stored.items(), strict=True):
        expected, _ = trtri(item, lower=flags[0] == "L", unitdiag=flags[1] == "U")
        m.assert_close(m.triangle(inverse, *flags), m.triangle(expected, *flags))
        assert m.inverse_ratio(m.triangle(item, *flags), m.triangle(inverse, *flags)) < 3


def check_rank2(api, rng, dtype, routine, uplo, order, increments, batch=1, **storage):
    alpha = some_alpha(dtype)
    a = m.random(rng, dtype, batch, order, order)
    x, y = m.random(rng, dtype, 2, batch, order)
    stored = m.stored_triangle(a, uplo, **storage)
    vectors = [
        m.Stored(v, pad=step, vector=True) for v, step in zip((x, y), increments, strict=True)
    ]
    api.rank2(routine, uplo, alpha, *vectors, stored)
    for t, found in enumerate(stored.items()):
        half = alpha * np.outer(m.widened(x[t]), y[t].conj() if routine == "her2" else y[t])
        expected = a[t] + half + (half.T.conj() if routine == "her2" else half.T)
        if routine == "her2":
            expected[np.diag_indices(order)] = expected.diagonal().real
            assert not found.diagonal().imag.any()
        m.assert_close(m.triangle(found, uplo), m.triangle(expected, uplo), 10, least_scale=1)
