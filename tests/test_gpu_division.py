"""A GPU's substitution divides: exactly where it can, and over the whole range."""

from fractions import Fraction

import numpy as np
import pytest
from conftest import GPUS, fixture_over
from support import matrices as m

substituting = fixture_over(
    [
        *[f"{gpu}-device-method=substitution" for gpu in GPUS],
        "cuda-device-emulated=1-method=substitution",
    ]
)
complex_types = pytest.mark.parametrize("dtype", [np.complex64, np.complex128])


def quotients(api, x, d):
    solved = m.Stored(x[:, None, None])
    api.trsm("LLNN", 1, m.Stored(d[:, None, None]), solved)
    return solved.items().ravel()


def powers_of_two(dtype, count):
    """From the least subnormal number to the largest power."""
    limits = np.finfo(dtype)
    return 2.0 ** np.linspace(limits.minexp - limits.nmant, limits.maxexp - 1, count).round()


def error_in_roundings(found, x, d):
    (a, b), (c, e), (p, q) = [map(Fraction, (z.real.item(), z.imag.item())) for z in (x, d, found)]
    re, im = (a * c + b * e) / (c * c + e * e), (b * c - a * e) / (c * c + e * e)
    return float(((p - re) ** 2 + (q - im) ** 2) / (re**2 + im**2)) ** 0.5 / m.epsilon(found.dtype)


@complex_types
def test_the_ends_of_the_range(substituting, dtype):
    most, least = float(np.finfo(dtype).max), float(np.finfo(dtype).smallest_subnormal)
    cases = [
        (0.375 * most * (1 + 1j), 0.75 * most * (1 + 1j), 0.5),
        (most * (1 + 1j), most * (1 - 1j), 1j),
        (most * (1 + 1j), 1 + 1j, most),
        (least * (-1 + 7j), least * (1 + 3j), 2 + 1j),
        (least * 2j, 1 + 1j, least * (1 + 1j)),
        (1 + 1j, np.inf, 0),
    ]
    x, d, expected = np.array(cases, dtype).T
    assert list(quotients(substituting, x, d)) == list(expected)


def test_a_number_over_itself_is_one(substituting, dtype, rng):
    anywhere = ((m.random(rng, dtype, 500) / 4 + 1) * powers_of_two(dtype, 500)).astype(dtype)
    d = np.concatenate([np.arange(1, 1001, dtype=dtype), m.random(rng, dtype, 500), anywhere])
    assert (quotients(substituting, d, d) == 1).all()


@complex_types
def test_quotients_and_reciprocals_are_rounded_once(substituting, dtype, rng):
    sizes = powers_of_two(dtype, 40)
    pairs = np.array([(a, b) for a in sizes for b in sizes if abs(np.log2(a) - np.log2(b)) < 100])
    x, d = ((m.random(rng, dtype, 2, len(pairs)) / 4 + (1 - 0.6j)) * pairs.T).astype(dtype)
    x = np.concatenate([x, np.ones(500, dtype), m.random(rng, dtype, 500)])
    d = np.concatenate([d, m.random(rng, dtype, 1000)])
    assert max(map(error_in_roundings, quotients(substituting, x, d), x, d)) < 1.01


@pytest.mark.parametrize("order", [2, 30, 60, 140])
def test_integer_systems_are_exact(substituting, dtype, rng, order):
    t = np.tril((m.random(rng, dtype, order, order) * 9).round(), -1)
    t += np.diag((m.random(rng, dtype, order) * 40).round() + 49)
    exact = (m.random(rng, dtype, order, 3) * 9).round()
    x = m.Stored(t @ exact)
    substituting.trsm("LLNN", 1, m.stored_triangle(t, "L"), x)
    assert np.array_equal(x.value(), exact)
