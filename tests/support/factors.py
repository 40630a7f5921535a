"""Calls of the factorisations and of what uses their factors, held to LAPACK's test ratios.

An `a` is one matrix or a batch. The storage options are those of Stored.
"""

import numpy as np

from . import checks
from . import matrices as m
from .interfaces import pivot_vectors

# LAPACK's testers allow 30. These ratios are divided by the order, so the smallest come closest.
LIMIT = 5


def norm(a):
    return np.abs(a).sum(0).max(initial=0)


def items_of(a):
    return a if a.ndim == 3 else a[None]


def blank_pivots(api, a, increment=1):
    return pivot_vectors(api, np.full((a.batch, min(a.shape)), -5), increment)


def row_order(pivots, rows):
    """The rows of A, as they come in L·U."""
    order = np.arange(rows)
    for i, pivot in enumerate(pivots - 1):
        assert i <= pivot < rows
        order[i], order[pivot] = order[pivot], order[i]
    return order


def assert_is_product(a, left, right):
    """‖A − left·right‖₁ / (n·‖A‖₁·ε)"""
    residual = norm(m.widened(left) @ m.widened(right) - a)
    assert residual <= LIMIT * min(a.shape) * m.epsilon(a.dtype) * norm(a)


def assert_is_lu(a, factors, pivots):
    count = min(a.shape)
    lower = np.tril(factors[:, :count], -1) + np.eye(len(a), count, dtype=a.dtype)
    # A complex pivot is the largest by |re| + |im|, and so may not be the largest in modulus.
    assert np.abs(lower).max(initial=0) <= (1.4143 if m.is_complex(a.dtype) else 1)
    assert_is_product(a[row_order(pivots, len(a))], lower, np.triu(factors[:count]))


def assert_is_cholesky(a, factor, uplo):
    lower = m.applied(factor, uplo, "N" if uplo == "L" else "C", "N")
    assert (lower.diagonal().real > 0).all() and not lower.diagonal().imag.any()
    assert_is_product(a, lower, lower.T.conj())


def assert_is_inverse(a, inverse):
    assert m.inverse_ratio(a, inverse) < LIMIT


def assert_solves(a, x, b):
    """Elimination lets elements grow with the order, and the residual with them."""
    assert m.solve_ratio(a, x, b) < 30 * max(1, len(a) / 200)


def getrf(api, a, **storage):
    """The factors, pivots and info of one matrix."""
    stored = m.Stored(a, **storage)
    pivots = blank_pivots(api, stored)
    info = api.getrf(stored, pivots)
    return stored.value(), pivots.value(), info


def potrf(api, a, uplo, **storage):
    """The factor, with zeros in its other triangle, and info of one matrix."""
    stored = m.stored_triangle(a, uplo, **storage)
    info = api.potrf(uplo, stored)
    return m.triangle(stored.value(), uplo), info


def check_getrf(api, a, increment=1, **storage):
    stored = m.Stored(a, **storage)
    pivots = blank_pivots(api, stored, increment)
    assert not np.any(api.getrf(stored, pivots))
    for item in zip(items_of(a), stored.items(), pivots.items(), strict=True):
        assert_is_lu(*item)
    return stored, pivots


def check_potrf(api, a, uplo, **storage):
    stored = m.stored_triangle(a, uplo, **storage)
    assert not np.any(api.potrf(uplo, stored))
    for item in zip(items_of(a), stored.items(), strict=True):
        assert_is_cholesky(*item, uplo)
    return stored


def check_lu(api, rng, dtype, order, count, batch=1, increment=1, user=None, **storage):
    """getrf, and then getrs and getri on its factors. user may be another library for those."""
    user, trans = user or api, rng.choice(list("NTC"))
    a, b = m.random(rng, dtype, batch, order, order), m.random(rng, dtype, batch, order, count)
    factors, pivots = check_getrf(api, a, increment, **storage)
    x, before = m.Stored(b, **storage), (factors.memory.tobytes(), pivots.memory.tobytes())
    assert not user.getrs(trans, factors, pivots, x)
    assert factors.memory.tobytes() == before[0]
    assert not np.any(user.getri(factors, pivots))
    assert pivots.memory.tobytes() == before[1]
    for item, inverse, *solved in zip(a, factors.items(), x.items(), b, strict=True):
        assert_solves(m.transposed(item, trans), *solved)
        assert_is_inverse(item, inverse)


def check_cholesky(api, rng, dtype, uplo, order, count, batch=1, user=None, **storage):
    """potrf, and then potrs and potri on its factor. user may be another library for those."""
    user = user or api
    a = checks.batch_of(lambda: m.positive_definite(rng, dtype, order), batch)
    b = m.random(rng, dtype, batch, order, count)
    factor, x = check_potrf(api, a, uplo, **storage), m.Stored(b, **storage)
    assert not user.potrs(uplo, factor, x)
    assert not np.any(user.potri(uplo, factor))
    for item, inverse, *solved in zip(a, factor.items(), x.items(), b, strict=True):
        assert_solves(item, *solved)
        assert_is_inverse(item, m.hermitian(inverse, uplo))
        assert not inverse.diagonal().imag.any()


def check_gesv(api, rng, dtype, order, count, **storage):
    a, b = m.random(rng, dtype, order, order), m.random(rng, dtype, order, count)
    factors, x = m.Stored(a, **storage), m.Stored(b, **storage)
    pivots = blank_pivots(api, factors)
    assert api.solve("gesv", "", factors, x, pivots) == 0
    assert_is_lu(a, factors.value(), pivots.value())
    assert_solves(a, x.value(), b)


def check_posv(api, rng, dtype, uplo, order, count, **storage):
    a, b = m.positive_definite(rng, dtype, order), m.random(rng, dtype, order, count)
    factor, x = m.stored_triangle(a, uplo, **storage), m.Stored(b, **storage)
    assert api.solve("posv", uplo, factor, x) == 0
    assert_is_cholesky(a, factor.value(), uplo)
    assert_solves(a, x.value(), b)


def check_estimators(api, dtype, **storage):
    """Each on a matrix of order 2 whose two norms, or two triangles, give different answers."""
    t = np.array([[2, 0], [6, 1]], dtype)
    unit = np.array([[1, 0], [0.5, 4]], dtype)
    found = [
        api.rcond("gecon", "1", m.Stored(unit, **storage), 4),
        api.rcond("gecon", "I", m.Stored(unit, **storage), 4),
        api.rcond("pocon", "L", m.stored_triangle(t, "L", **storage), 49),
        api.rcond("trcon", "OLN", m.stored_triangle(t, "L", **storage)),
        api.rcond("trcon", "IUU", m.stored_triangle(t.T, "U", "U", **storage)),
    ]
    assert np.allclose(found, [1 / 4.5, 1 / 4, 1 / 49 / 12.25, 1 / 28, 1 / 49], rtol=1e-5, atol=0)
