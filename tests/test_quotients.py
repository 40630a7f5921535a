"""Division by a pivot: exact where it can be, and accurate over the whole range."""

import ctypes as c
import itertools
import platform
from fractions import Fraction

import numpy as np
import pytest
from conftest import GPUS, ISAS, fixture_over
from support import matrices as m

# Orders and counts that reach the one-column, narrow, tiny and panel kernels at each vector width.
SHAPES = [(1, 1), (1, 2), (2, 2), (3, 7), (4, 40), (7, 1), (8, 3), (13, 1), (20, 50), (32, 2)]
LARGE_SHAPES = [(45, 1), (100, 4), (140, 20), (300, 1), (300, 30)]


CPU_HOSTS = [f"cpu-host-isa={isa}" for isa in ISAS]
cpu = fixture_over(CPU_HOSTS)
host = fixture_over(CPU_HOSTS + [f"{gpu}-host" for gpu in GPUS])
fortran = fixture_over(
    [f"cpu-fortran-isa={isa}" for isa in ISAS]
    + ["cpu-fortran-num_threads=5"]
    + [f"{gpu}-fortran" for gpu in GPUS]
)


def exact_shapes(api):
    """A GPU substitutes only up to order 32."""
    return SHAPES + LARGE_SHAPES * (api.backend == "cpu")


def quotients(api, x, d, shapes=SHAPES):
    """x / d by each kernel, from batches of diagonal systems."""
    for order, count in shapes:
        size = -(-len(d) // order) * order
        a = np.zeros((size // order, order, order), d.dtype)
        a[:, range(order), range(order)] = np.resize(d, size).reshape(-1, order)
        b = m.Stored(np.resize(x, size).reshape(-1, order, 1).repeat(count, 2))
        api.trsm("LLNN", 1, m.stored_triangle(a, "L"), b)
        yield b.items().reshape(size, count)[: len(d)].T


def assert_exact(api, x, d, expected, shapes=SHAPES):
    for found in quotients(api, x, d, shapes):
        assert (found == expected).all()


def integers(rng, dtype, most, *shape):
    re, im = rng.integers(-most, most + 1, (2, *shape))
    return (re + 1j * im if m.is_complex(dtype) else re).astype(dtype)


def nonzero_integers(rng, dtype, most, count):
    d = integers(rng, dtype, most, count)
    return np.where(d == 0, dtype(49), d)


def scaled(x, exponents):
    """x·2^exponents, part by part."""
    parts = x.view(x.real.dtype).reshape(len(x), -1)
    return np.ldexp(parts, np.reshape(exponents, (-1, 1))).view(x.dtype)[:, 0]


def test_forty_nine(fortran, dtype):
    a, x = m.stored_triangle(np.array([[49, 1], [0, 49]], dtype), "U"), np.array([50, 49], dtype)
    x = m.Stored(x, pad=1, vector=True)
    fortran.trsv("UNN", a, x)
    assert list(x.value()) == [1, 1]


def test_integer_over_itself(host, dtype):
    k = np.arange(1, 1001).astype(dtype)
    assert_exact(host, k, k, 1)


def test_any_number_over_itself(cpu, dtype, rng):
    limits = np.finfo(dtype)
    d = scaled(m.random(rng, dtype, 1000), rng.integers(limits.minexp - 8, limits.maxexp, 1000))
    d = np.concatenate([d[d != 0], nonzero_integers(rng, dtype, 1000, 1000)])
    assert_exact(cpu, d, d, 1)


def test_integer_quotients_at_every_scale(cpu, dtype, rng):
    limits = np.finfo(dtype)
    exponents = np.arange(limits.minexp - limits.nmant, limits.maxexp - 14)
    d, q = (
        nonzero_integers(rng, dtype, 60, len(exponents)),
        integers(rng, dtype, 60, len(exponents)),
    )
    assert_exact(cpu, scaled(q * d, exponents), scaled(d, exponents), q)
    normal = exponents >= limits.minexp
    d, q, exponents = d[normal], q[normal], exponents[normal]
    assert_exact(cpu, scaled(q * d, exponents), d, scaled(q, exponents))


def test_quotients_at_the_top_of_the_range(cpu, dtype):
    most = np.finfo(dtype).max
    unit = dtype(1 + 1j if m.is_complex(dtype) else 1)
    x = np.array([unit * (0.375 * most), most, most, unit * (most / 4)], dtype)
    d = np.array([unit * (0.75 * most), 1, most, 0.25], dtype)
    assert_exact(cpu, x, d, np.array([0.5, most, 1, unit * most], dtype))


def exact_quotient(x, d):
    a, b, re, im = (Fraction(float(part)) for part in (x.real, x.imag, d.real, d.imag))
    return (a * re + b * im) / (re * re + im * im), (b * re - a * im) / (re * re + im * im)


def test_quotients_are_accurate_over_the_whole_range(cpu, dtype, rng):
    """A real one is correctly rounded, but for a near tie. Subnormal ones may be a few units off."""
    limits = np.finfo(dtype)
    exponents = rng.integers(limits.minexp - limits.nmant + 4, limits.maxexp, (2, 600))
    x, d = (scaled(m.random(rng, dtype, 600), e) for e in exponents)
    is_finite = (d != 0) & (exponents[0] - exponents[1] < limits.maxexp - 20)
    x, d = x[is_finite], d[is_finite]
    roundings, units = (6, 6) if m.is_complex(dtype) else (Fraction(1001, 1000), 1)
    results = zip(*(found[-1] for found in quotients(cpu, x, d)), strict=True)
    for (re, im), found in zip(map(exact_quotient, x, d), results, strict=True):
        allowed = roundings * Fraction(m.epsilon(dtype)) * (abs(re) + abs(im))
        allowed += units * Fraction(float(limits.smallest_subnormal))
        for q in set(found):
            assert abs(Fraction(float(q.real)) - re) <= allowed
            assert abs(Fraction(float(q.imag)) - im) <= allowed


@pytest.mark.parametrize("real", [np.float32, np.float64])
def test_infinity_and_zero_keep_their_signs(cpu, real):
    d = np.array([*range(-50, 0), *range(1, 50), 1e-38, 1e38], real)
    for special in [np.inf, -np.inf, 0.0, -0.0]:
        x = np.full_like(d, special)
        for found in quotients(cpu, x, d, [(1, 1), (1, 2), (1, 40)]):
            assert found.tobytes() == np.broadcast_to(x / d, found.shape).tobytes()


def test_overflow_gives_infinity(cpu, dtype):
    d = (np.arange(1, 50) / 256).astype(dtype)
    x = np.full_like(d, np.finfo(dtype).max)
    assert_exact(cpu, x, d, np.inf, [(1, 1), (1, 2), (1, 40)])


@pytest.mark.skipif(platform.machine() != "x86_64", reason="sets x86's MXCSR")
def test_flush_to_zero_loses_no_normal_quotient(cpu, dtype, rng):
    limits, libm = np.finfo(dtype), c.CDLL("libm.so.6")
    exponents = np.arange(limits.minexp, limits.maxexp - 14)
    d, q = (
        nonzero_integers(rng, dtype, 60, len(exponents)),
        integers(rng, dtype, 60, len(exponents)),
    )
    x = np.append(scaled(q * d, exponents), dtype(2 * limits.tiny))
    d, q = np.append(scaled(d, exponents), dtype(2)), np.append(q, dtype(limits.tiny))
    before = (c.c_uint32 * 8)()
    libm.fegetenv(before)
    libm.fesetenv((c.c_uint32 * 8)(*before[:7], before[7] | 0x8040))
    try:
        assert limits.tiny / limits.dtype.type(2) == 0
        results = list(quotients(cpu, x, d))
    finally:
        libm.fesetenv(before)
    assert all((found == q).all() for found in results)


def integer_triangle(api, rng, dtype, order, uplo):
    """A GPU's division by a complex pivot has tests of its own."""
    a = m.triangle(integers(rng, dtype, 2, order, order), uplo)
    pivot_type = dtype if api.backend == "cpu" else np.float32
    a[np.diag_indices(order)] = nonzero_integers(rng, pivot_type, 60, order)
    return a


def test_integer_triangular_systems(fortran, dtype, rng):
    for order, count in exact_shapes(fortran):
        side, uplo, trans = flags = rng.choice(m.FLAG_SETS)[:3]
        a, x = (
            integer_triangle(fortran, rng, dtype, order, uplo),
            integers(rng, dtype, 9, order, count),
        )
        t, stored = m.applied(a, uplo, trans, "N"), m.stored_triangle(a, uplo)
        b = m.Stored(t @ x if side == "L" else x.T @ t)
        fortran.trsm(flags + "N", 1, stored, b)
        assert np.array_equal(b.value(), x if side == "L" else x.T)
        b = m.Stored(t @ x[:, 0], pad=-2, vector=True)
        fortran.trsv(uplo + trans + "N", stored, b)
        assert np.array_equal(b.value(), x[:, 0])
        b = m.Stored(t @ x)
        assert fortran.solve("trtrs", uplo + trans + "N", stored, b) == 0
        assert np.array_equal(b.value(), x)


def test_integer_cholesky_systems(fortran, dtype, rng):
    for (order, count), uplo in zip(exact_shapes(fortran), itertools.cycle("LU")):
        a, x = (
            integer_triangle(fortran, rng, dtype, order, uplo),
            integers(rng, dtype, 9, order, count),
        )
        lower = a if uplo == "L" else a.T.conj()
        b = m.Stored(lower @ (lower.T.conj() @ x))
        assert fortran.solve("potrs", uplo, m.stored_triangle(a, uplo), b) == 0
        assert np.array_equal(b.value(), x)


def test_integer_lu_systems(fortran, dtype, rng):
    for (order, count), trans in zip(exact_shapes(fortran), itertools.cycle("NTC")):
        factors = integer_triangle(fortran, rng, dtype, order, "U")
        factors += np.tril(integers(rng, dtype, 2, order, order), -1)
        a = m.triangle(factors, "L", "U") @ np.triu(factors)
        pivots = rng.integers(range(order), order)
        for i in reversed(range(order)):
            a[[i, pivots[i]]] = a[[pivots[i], i]]
        x = integers(rng, dtype, 9, order, count)
        b = m.Stored({"N": a, "T": a.T, "C": a.T.conj()}[trans] @ x)
        assert fortran.solve("getrs", trans, m.Stored(factors), b, pivots + 1) == 0
        assert np.array_equal(b.value(), x)


def worst_inverse_ratio(api, a):
    """LAPACK's ratio over a batch of lower triangles, in more precision than theirs."""
    stored = m.stored_triangle(a, "L")
    assert not np.any(api.trtri("LN", stored))
    t, x = (np.tril(z).astype(np.clongdouble) for z in (a, stored.items()))
    order = a.shape[-1]
    residual, size, inverse_size = (abs(z).sum(1).max(1) for z in (x @ t - np.eye(order), t, x))
    return (residual / (order * size * inverse_size * m.epsilon(a.dtype))).max()


def test_reciprocals_are_rounded_once(cpu, dtype, rng):
    assert worst_inverse_ratio(cpu, m.random(rng, dtype, 20000, 1, 1)) < 1.01


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_small_inverses_keep_the_documented_bound(host, dtype, rng, order):
    """LAPACK's ratio is divided by the order, so the smallest orders come closest."""
    a = m.random(rng, dtype, 5000, order, order)
    a *= 2.0 ** rng.integers(-3, 4, a.shape)
    assert worst_inverse_ratio(host, a) < 3
