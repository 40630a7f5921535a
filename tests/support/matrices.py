"""Inputs, and the measures that results are held to."""

import ctypes
import functools
import mmap

import numpy as np
import scipy.linalg
from numpy.lib.stride_tricks import as_strided

LIBC = ctypes.CDLL(None)
TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
LETTERS = {np.dtype(t): letter for letter, t in {**TYPES, "h": np.float16}.items()}
FLAG_SETS = [s + u + t + d for s in "LR" for u in "LU" for t in "NTC" for d in "NU"]
HARD_KINDS = ["cholesky", "lu_lower", "lu_upper", "vandermonde", "random"]
SPARSE_KINDS = ["network", "flow_lower", "flow_upper", "plant_lower", "plant_upper"]


def epsilon(dtype):
    return float(np.finfo(dtype).eps) / 2


def is_complex(dtype):
    return np.issubdtype(dtype, np.complexfloating)


def widened(x):
    return x.astype(np.complex128 if is_complex(x.dtype) else np.float64, copy=False)


def random(rng, dtype, *shape):
    x = rng.uniform(-1, 1, shape)
    return (x + 1j * rng.uniform(-1, 1, shape) if is_complex(dtype) else x).astype(dtype)


def easy(rng, dtype, n):
    """A square whose triangles are well conditioned, with or without a unit diagonal."""
    a = random(rng, dtype, n, n) / dtype(max(n, 1) ** 0.5 * 2)
    a[np.diag_indices(n)] = random(rng, dtype, n) / 2 + rng.choice([-1.5, 1.5], n)
    return a


def positive_definite(rng, dtype, n):
    """Well conditioned: the eigenvalues of the random part are within ±1.2 or so."""
    half = random(rng, dtype, n, n) / dtype(max(n, 1) ** 0.5 * 2)
    return half + half.T.conj() + np.diag(rng.uniform(2, 3, n).astype(dtype))


def with_condition(rng, dtype, n, condition, is_hermitian=False):
    """Singular values that fall evenly, on a logarithmic scale, from 1 to 1 / condition."""
    u, v = [np.linalg.qr(widened(random(rng, dtype, n, n)))[0] for _ in "uv"]
    a = u * np.geomspace(1, 1 / condition, n) @ (u if is_hermitian else v).T.conj()
    return ((a + a.T.conj()) / 2 if is_hermitian else a).astype(dtype)


def gaussian_kernel(rng, n, jitter):
    x = np.sort(rng.uniform(0, 1, n))
    return np.exp(-((x[:, None] - x) ** 2) / 0.02) + jitter * np.eye(n)


def with_phases(rng, t, dtype):
    """Turning rows and columns in the complex plane changes no magnitude, of t or its inverse."""
    if is_complex(dtype):
        left, right = np.exp(2j * np.pi * rng.uniform(0, 1, (2, len(t))))
        t = left[:, None] * t * right
    return t.astype(dtype)


def lu_factor(a, which):
    """L, or U in reverse, by partial pivoting."""
    _, lower, upper = scipy.linalg.lu(a)
    return lower if which == "lower" else upper[::-1, ::-1]


@functools.cache
def hard(kind, dtype, seed):
    """A lower triangle on which multiplying by inverted blocks is not backward stable.

    Some are many small triangles in a row. One large one would have so large an inverse that any
    answer had a small residual ratio.
    """
    rng = np.random.default_rng(seed)
    single = epsilon(dtype) > 1e-10
    n = 256
    if kind == "cholesky":
        t = np.linalg.cholesky(gaussian_kernel(rng, n, 1e-7 if single else 1e-10))
    elif kind == "lu_lower":
        # Wilkinson's matrix, whose multipliers are all near −1, coupled to others of its kind.
        wilkinson = np.eye(n) - np.tril(rng.uniform(0.9, 1, (n, n)), -1)
        part = np.arange(n) // (14 if single else 28)
        weak = rng.uniform(-1, 1, (n, n)) * (1e-5 if single else 1e-10)
        t = lu_factor(np.where(part[:, None] == part, wilkinson, weak), "lower")
    elif kind == "lu_upper":
        t = lu_factor(gaussian_kernel(rng, n, 1e-7 if single else 1e-10), "upper")
    elif kind == "vandermonde":
        degree = 12 if single else 20
        fits = [np.vander(rng.uniform(0, 1, 50), degree, True) for _ in range(n // degree)]
        t = scipy.linalg.block_diag(*[np.linalg.qr(fit, "r")[::-1, ::-1] for fit in fits])
    else:
        part = np.arange(n) // (12 if single else 32)
        t = np.tril(rng.standard_normal((n, n))) * (part[:, None] == part)
    return with_phases(rng, t, dtype)


@functools.cache
def sparse_factor(kind, dtype):
    """A lower triangle from the LU or Cholesky factors of a sparse matrix."""
    rng = np.random.default_rng(0)
    n = 192
    a = np.zeros((n, n))
    rows = np.arange(1, n)
    if kind == "network":
        # The admittances of a power grid: a tree, nearly singular.
        a[rows, np.maximum(rows - rng.integers(1, 5, n - 1), 0)] = -(10 ** rng.uniform(0, 3, n - 1))
        a += a.T
        return with_phases(rng, np.linalg.cholesky(a + np.diag(0.1 - a.sum(0))), dtype)
    if kind.startswith("flow"):
        # Convection and diffusion along a line.
        a = 2 * np.eye(n) - 0.6 * np.eye(n, k=-1) - 1.4 * np.eye(n, k=1)
    else:
        # A chemical plant: a few neighbours to each unknown, in all kinds of units.
        a = np.diag(10 ** rng.uniform(-2, 2, n))
        for _ in range(2):
            a[rows, np.clip(rows + rng.integers(-6, 7, n - 1), 0, n - 1)] += rng.choice(
                [-1, 1], n - 1
            ) * 10 ** rng.uniform(-3, 3, n - 1)
    return with_phases(rng, lu_factor(a, kind.split("_")[1]), dtype)


def solved_without_guard(t, b, block=32):
    x = b.copy()
    for first in range(0, len(t), block):
        rows = slice(first, first + block)
        identity = np.eye(len(x[rows]), dtype=t.dtype)
        inverse = scipy.linalg.solve_triangular(t[rows, rows], identity, lower=True)
        x[rows] = inverse @ (x[rows] - t[rows, :first] @ x[:first])
    return x


def region(n, uplo, diag="N"):
    lower = np.tri(n, k=-(diag == "U"), dtype=bool)
    return lower if uplo == "L" else lower.T


def triangle(a, uplo, diag="N"):
    """The matrix that a's storage stands for."""
    n = len(a)
    t = np.where(region(n, uplo, diag), a, 0)
    if diag == "U":
        np.fill_diagonal(t, 1)
    return t


def hermitian(a, uplo):
    """The matrix that one triangle of a stands for."""
    return triangle(a, uplo) + np.where(region(len(a), uplo, "U"), a, 0).T.conj()


def transposed(a, trans):
    return a if trans == "N" else a.T if trans == "T" else a.T.conj()


def applied(a, uplo, trans, diag):
    return transposed(triangle(a, uplo, diag), trans)


def solve_ratio(t, x, b):
    """LAPACK's ‖b − t·x‖₁ / (‖t‖₁·‖x‖₁·ε), for the worst column. A NaN counts as infinite."""
    if x.size == 0:
        return 0
    residual = np.abs(widened(b) - widened(t) @ widened(x)).sum(0)
    scale = np.abs(widened(t)).sum(0).max() * np.abs(widened(x)).sum(0) * epsilon(x.dtype)
    return np.nan_to_num(residual / np.maximum(scale, 1e-300), nan=np.inf).max()


def backward_error(t, x, b):
    """Oettli and Prager's largest |b − t·x| / (|t|·|x| + |b|), in units of ε."""
    wide = np.clongdouble if is_complex(x.dtype) else np.longdouble
    residual = b.astype(wide)
    for i, row in enumerate(t):
        used = np.flatnonzero(row)
        residual[i] -= row[used].astype(wide) @ x[used].astype(wide)
    scale = np.abs(widened(t)) @ np.abs(widened(x)) + np.abs(widened(b))
    return np.nan_to_num(np.abs(residual) / scale, nan=np.inf).max() / epsilon(x.dtype)


def inverse_ratio(t, x):
    """LAPACK's ‖x·t − I‖₁ / (n·‖t‖₁·‖x‖₁·ε)."""
    n = len(t)
    norms = [
        np.linalg.norm(m, 1) for m in (widened(x) @ widened(t) - np.eye(n), widened(t), widened(x))
    ]
    return norms[0] / norms[1] / norms[2] / (n * epsilon(t.dtype))


def assert_close(found, expected, roundings=100, least_scale=0):
    scale = np.abs(expected).max(initial=least_scale)
    tolerance = roundings * epsilon(found.dtype) * scale
    assert np.abs(found - expected).max(initial=0) <= tolerance


def random_size(rng, largest):
    return int(np.exp(rng.uniform(0, np.log(largest + 1))))


def random_storage(api, rng):
    return {
        "layout": rng.choice(list(api.layouts)),
        "pad": int(rng.integers(0, 4)),
        "offset": int(rng.integers(0, 3)),
    }


def fenced(count, dtype, at_start):
    """An array that touches a page without access, at its start or its end."""
    size = count * np.dtype(dtype).itemsize
    inner = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
    pages = mmap.mmap(-1, inner + 2 * mmap.PAGESIZE)
    address = np.frombuffer(pages, np.uint8).ctypes.data
    for fence in (address, address + mmap.PAGESIZE + inner):
        assert LIBC.mprotect(ctypes.c_void_p(fence), mmap.PAGESIZE, 0) == 0
    return np.frombuffer(pages, dtype, count, mmap.PAGESIZE + (0 if at_start else inner - size))


def have_same_bits(x, y):
    return np.array_equal(x.view(np.uint8), y.view(np.uint8))


class Stored:
    """A matrix or vector, or a batch of them, as a caller would store it, between guard pages.

    Everything that a routine has no right to read is NaN. For vectors, pad is the increment.
    """

    def __init__(self, values, layout="F", pad=0, mask=True, offset=0, vector=False):
        items = np.asarray(values)
        if vector:
            items = items[..., None]
        items = items if items.ndim == 3 else items[None]
        self.batch, rows, cols = items.shape
        self.shape = rows, cols
        self.dtype, self.layout, self.offset = items.dtype, layout, offset
        if vector:
            self.ld, steps = pad, (pad, 1)
        else:
            self.ld = max(1, rows if layout == "F" else cols) + pad
            steps = (1, self.ld) if layout == "F" else (self.ld, 1)
        span = (rows - 1) * abs(steps[0]) + (cols - 1) * steps[1] + 1 if rows and cols else 0
        self.stride = span + abs(pad)
        first = offset + (span - 1 if steps[0] < 0 and span else 0)
        self.first, self.steps, self.mask = first, (self.stride, *steps), mask
        size = offset + max(self.batch - 1, 0) * self.stride + span
        self.memory = fenced(max(size, 1), self.dtype, at_start=(rows + cols) % 2)
        self.memory[:] = np.nan if self.dtype.kind != "i" else -7
        np.copyto(self.view_of(self.memory), items, where=mask)
        self.original = self.memory.copy()
        self.is_vector = vector

    @property
    def address(self):
        return self.memory.ctypes.data + self.offset * self.dtype.itemsize

    def view_of(self, memory):
        strides = [step * self.dtype.itemsize for step in self.steps]
        return as_strided(memory[self.first :], (self.batch, *self.shape), strides)

    def items(self):
        """The values now, once it is clear that nothing around them has changed."""
        expected, values = self.original.copy(), self.view_of(self.memory).copy("K")
        np.copyto(self.view_of(expected), values, where=self.mask)
        assert have_same_bits(expected, self.memory), "wrote outside the operand"
        return values[..., 0] if self.is_vector else values

    def value(self):
        return self.items()[0]

    def is_unchanged(self):
        return have_same_bits(self.memory, self.original)


def stored_triangle(a, uplo, diag="N", **storage):
    return Stored(a, mask=region(np.shape(a)[-1], uplo, diag), **storage)
