"""The seven functions, on whichever arrays --arrays names."""

import concurrent.futures
import itertools

import numpy as np
import pytest
import triblas


def only(*libraries):
    return pytest.mark.parametrize("only", [libraries], indirect=True, ids=[""])


def adjoint(a):
    return a.swapaxes(-1, -2).conj()


def general(rng, shape, dtype):
    values = rng.uniform(-1, 1, shape) + 1j * rng.uniform(-1, 1, shape)
    return (values if np.dtype(dtype).kind == "c" else values.real).astype(dtype)


def definite(rng, shape, dtype):
    a = general(rng, shape, dtype)
    return a + adjoint(a) + (3 * shape[-1] * np.eye(shape[-1])).astype(dtype)


def needing_pivots(rng, shape, dtype):
    a = general(rng, shape, dtype) + (2 * shape[-1] * np.eye(shape[-1])).astype(dtype)
    return a[..., rng.permutation(shape[-1]), :]


def assert_close(found, expected):
    assert found.shape == expected.shape
    tolerance = 200 * np.finfo(found.dtype).eps * np.abs(expected).max(initial=0)
    assert np.abs(found - expected).max(initial=0) <= tolerance


def solved(a, b):
    return np.linalg.inv(a.astype(complex)) @ b


def placed(xp, rng, x):
    """x in one of the ways in which it can lie in memory."""
    way = rng.choice(["rows", "columns", "padded", "spread", "batch last", "reversed"])
    if way == "columns" and x.ndim > 1:
        return xp.put(x.swapaxes(-1, -2).copy()).swapaxes(-1, -2)
    if way == "padded":
        return xp.put(np.pad(x, 1, constant_values=np.nan))[(slice(1, -1),) * x.ndim]
    if way == "spread":
        return xp.put(x.repeat(2, axis=-1))[..., ::2]
    if way == "batch last":
        return xp.put(x.swapaxes(0, -1).copy()).swapaxes(0, -1)
    if way == "reversed" and xp.name != "torch":
        return xp.put(x[::-1].copy())[::-1]
    return xp.put(x.copy())


BATCHES = [((), ()), ((5,), (5,)), ((2, 3), (2, 3)), ((), (4,)), ((3,), ()), ((2, 1), (1, 3))]


def cases(xp, rng):
    """Shapes of a and b, and whether to overwrite. CuPy and JAX compile for each new shape."""
    for _ in range(3 if xp.name in ("cupy", "jax") else 40):
        n = int(rng.choice([1, 2, 3, 8, 17, 40, 70]))
        of_a, of_b = BATCHES[rng.integers(len(BATCHES))]
        sides = (n,) if rng.random() < 0.25 else (*of_b, n, int(rng.choice([1, 2, 9])))
        yield (*of_a, n, n), sides, bool(rng.random() < 0.3)


def called(xp, rng, function, *inputs, **options):
    """Checks the result's kind, and that no input has changed unless it was allowed to."""
    arrays = [placed(xp, rng, x) for x in inputs]
    result = function(*arrays, **options)
    for name, array, x in zip("ab", arrays, inputs, strict=False):
        if not options.get(f"overwrite_{name}"):
            np.testing.assert_array_equal(xp.get(array), x)
    assert type(result) is type(arrays[0]) and result.dtype == arrays[0].dtype
    assert getattr(result, "device", None) == getattr(arrays[0], "device", None)
    return xp.get(result)


def with_nan_in_other_triangle(a, lower):
    below = np.tri(a.shape[-1], dtype=bool)
    return np.where(below if lower else below.T, a, a.dtype.type(np.nan))


def test_solve_triangular(xp, rng, dtype):
    for shape, sides, overwrite in cases(xp, rng):
        lower, unit = map(bool, rng.integers(2, size=2))
        trans = ["N", "t", "C", 0, 1, 2][way := rng.integers(6)]
        a, b = definite(rng, shape, dtype) / shape[-1] / 2, general(rng, sides, dtype)
        t = np.tril(a, -unit) if lower else np.triu(a, unit)
        t = t + unit * np.eye(shape[-1])
        options = {"lower": lower, "trans": trans, "unit_diagonal": unit, "overwrite_b": overwrite}
        a = with_nan_in_other_triangle(a, lower)
        x = called(xp, rng, triblas.solve_triangular, a, b, **options)
        assert_close(x, solved([t, t.swapaxes(-1, -2), adjoint(t)][way % 3], b))


def test_cholesky_and_cho_solve(xp, rng, dtype):
    for shape, sides, overwrite in cases(xp, rng):
        lower = bool(rng.integers(2))
        a, b = definite(rng, shape, dtype), general(rng, sides, dtype)
        half = with_nan_in_other_triangle(a, lower)
        factor = called(xp, rng, triblas.cholesky, half, lower=lower, overwrite_a=overwrite)
        assert_close(factor if lower else adjoint(factor), np.linalg.cholesky(a))
        x = called(xp, rng, triblas.cho_solve, factor, b, lower=lower, overwrite_b=overwrite)
        assert_close(x, solved(a, b))


def test_solve_and_inv(xp, rng, dtype):
    for shape, sides, overwrite in cases(xp, rng):
        a, b = needing_pivots(rng, shape, dtype), general(rng, sides, dtype)
        x = called(xp, rng, triblas.solve, a, b, overwrite_a=overwrite, overwrite_b=overwrite)
        assert_close(x, solved(a, b))
        assert_close(called(xp, rng, triblas.inv, a, overwrite_a=overwrite), np.linalg.inv(a))


def test_lu_factor_and_lu_solve(xp, rng, dtype):
    for shape, sides, overwrite in cases(xp, rng):
        a, b = needing_pivots(rng, shape, dtype), general(rng, sides, dtype)
        lu, pivots = triblas.lu_factor(placed(xp, rng, a), overwrite_a=overwrite)
        factors = placed(xp, rng, xp.get(lu)), pivots
        trans = rng.integers(3)
        x = triblas.lu_solve(factors, placed(xp, rng, b), trans=trans, overwrite_b=overwrite)
        assert_close(xp.get(x), solved([a, a.swapaxes(-1, -2), adjoint(a)][trans], b))


@pytest.mark.parametrize("shape", [(7, 3), (3, 7), (4, 1), (1, 4)])
def test_lu_of_a_rectangle(xp, rng, shape):
    a = general(rng, shape, "float64")
    lu, pivots = map(xp.get, triblas.lu_factor(xp.put(a)))
    for row, pivot in enumerate(pivots):
        a[[row, pivot - 1]] = a[[pivot - 1, row]]
    rank = min(shape)
    assert_close((np.tril(lu, -1) + np.eye(*shape))[:, :rank] @ np.triu(lu)[:rank], a)


def test_defaults(xp):
    a, b = xp.put(np.array([[4.0, 2], [2, 10]])), xp.put(np.array([6.0, 12]))
    factor = triblas.cholesky(a)
    assert xp.get(factor).tolist() == [[2, 0], [1, 3]]
    assert xp.get(triblas.cho_solve(factor, b)).tolist() == [1, 1]
    assert xp.get(triblas.cho_solve((factor.T, False), b)).tolist() == [1, 1]
    assert xp.get(triblas.solve_triangular(factor, b)).tolist() == [3, 4]


def test_a_large_matrix(xp, rng):
    a, b = definite(rng, (600, 600), "float64"), general(rng, (600, 3), "float64")
    x = np.linalg.solve(a, b)
    assert_close(xp.get(triblas.solve(xp.put(a), xp.put(b))), x)
    assert_close(xp.get(triblas.cho_solve(triblas.cholesky(xp.put(a)), xp.put(b))), x)
    assert_close(xp.get(triblas.inv(xp.put(a))) @ b, x)


@pytest.mark.parametrize("batch", [4096, 4097])
def test_batches_around_the_size_of_the_handles_scratch(xp, rng, batch):
    a, b = needing_pivots(rng, (batch, 3, 3), "float64"), general(rng, (batch, 3, 1), "float64")
    assert_close(xp.get(triblas.solve(xp.put(a), xp.put(b), check=False)), np.linalg.solve(a, b))


@pytest.mark.parametrize("n", [64, 65])
def test_matrices_around_the_size_that_the_bridge_copies(xp, rng, dtype, n):
    values = definite(rng, (n, n), dtype)
    a = xp.put(values)
    for check in True, False:
        assert_close(xp.get(triblas.solve(a, a, check=check)), np.eye(n))
    assert_close(xp.get(triblas.solve_triangular(a, a)), solved(np.triu(values), values))
    for lower, overwrite in itertools.product([True, False], repeat=2):
        half = xp.put(with_nan_in_other_triangle(values, lower))
        factor = xp.get(triblas.cholesky(half, lower=lower, overwrite_a=overwrite))
        assert_close(factor if lower else adjoint(factor), np.linalg.cholesky(values))
    np.testing.assert_array_equal(xp.get(a), values)


def test_empty_arrays(xp):
    for batch, n, k in [(0, 3, 2), (2, 0, 2), (2, 3, 0)]:
        a, b = xp.put(np.ones((batch, 1, 1)) * np.eye(n)), xp.put(np.ones((batch, n, k)))
        assert triblas.solve(a, b).shape == triblas.solve_triangular(a, b).shape == b.shape
        assert triblas.cholesky(a).shape == triblas.inv(a).shape == a.shape


def test_a_failure_names_its_item(xp):
    values = np.ones((2, 3, 1, 1)) * np.eye(4)
    values[1, 2, 2, 2] = 0
    a, b = xp.put(values), xp.put(np.full((2, 3, 4, 1), 7.0))
    pivots = xp.put(np.tile(np.arange(1, 5), (2, 3, 1)))
    for function, arguments in {
        triblas.cholesky: [a],
        triblas.lu_factor: [a],
        triblas.inv: [a],
        triblas.solve: [a, b],
        triblas.solve_triangular: [a, b],
        triblas.cho_solve: [a, b],
        triblas.lu_solve: [(a, pivots), b],
    }.items():
        for options in [{}, {"overwrite_b": True}][: len(arguments)]:
            with pytest.raises(triblas.LinAlgError, match=r"item \[1, 2\] is .*: pivot 3 "):
                function(*arguments, **options)
        unchecked = function(*arguments, check=False)
        first = xp.get(unchecked[0] if function is triblas.lu_factor else unchecked)[0]
        assert (first == (7 if len(arguments) == 2 else np.eye(4))).all()
    assert (xp.get(b) == 7).all()
    with pytest.raises(np.linalg.LinAlgError, match="the matrix is not positive definite"):
        triblas.cholesky(xp.put(-np.eye(2)))


@only("numpy", "cupy", "torch")
@pytest.mark.parametrize("by_columns", [False, True])
def test_overwriting_is_in_place(only, xp, rng, by_columns):
    def put(x):
        return xp.put(x.T.copy()).T if by_columns and x.ndim > 1 else xp.put(x)

    values = definite(rng, (5, 5), "float64")
    for function in triblas.cholesky, triblas.inv:
        a = put(values)
        assert function(a, overwrite_a=True) is a
    for function in triblas.solve, triblas.solve_triangular, triblas.cho_solve:
        for b in put(values[:, :2]), put(values[0]):
            assert function(put(values), b, overwrite_b=True) is b


def test_refuses_bad_arguments(xp):
    eye, ones = xp.put(2 * np.eye(3)), xp.put(np.ones((3, 2)))
    both = {"overwrite_a": True, "overwrite_b": True}
    for error, message, a, b in [
        (TypeError, "takes NumPy, CuPy, PyTorch and JAX arrays; got list", [[1.0]], ones),
        (TypeError, "got NoneType", eye, None),
        (TypeError, "a must be float32", xp.put(np.eye(3, dtype=int)), ones),
        (TypeError, "a must be float32", xp.put(np.eye(3, dtype="float16")), ones),
        (TypeError, "b must have dtype .*float64", eye, xp.put(np.ones(3, "float32"))),
        (ValueError, r"square .* shape \(3, 2\)", ones, ones),
        (ValueError, r"square .* shape \(3,\)", xp.put(np.ones(3)), ones),
        (ValueError, r"b must have shape .* not \(2, 3\)", eye, xp.put(np.ones((2, 3)))),
        (ValueError, r"b must have shape .* not \(\)", eye, xp.put(np.ones(()))),
        (ValueError, "broadcast", xp.put(np.ones((2, 3, 3))), xp.put(np.ones((3, 3, 1)))),
    ]:
        with pytest.raises(error, match=message):
            triblas.solve(a, b, **both)
    with pytest.raises(ValueError, match="square"):
        triblas.cholesky(ones, overwrite_a=True)
    with pytest.raises(ValueError, match="trans must be"):
        triblas.solve_triangular(eye, ones, trans="X", overwrite_b=True)
    with pytest.raises(TypeError, match="pair"):
        triblas.lu_solve(eye, ones)
    with pytest.raises(TypeError, match="pivots must have dtype .*int64.*count from 1"):
        triblas.lu_solve((eye, xp.put(np.arange(3, dtype="int32"))), ones)
    with pytest.raises(ValueError, match=r"pivots must have shape \(3,\)"):
        triblas.lu_solve((eye, xp.put(np.arange(2))), ones)
    assert (xp.get(eye) == 2 * np.eye(3)).all() and (xp.get(ones) == 1).all()


def test_many_threads_at_once(xp, rng):
    matrices = needing_pivots(rng, (16, 3, 70, 70), "float64")
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        inverses = list(pool.map(lambda a: xp.get(triblas.inv(xp.put(a))), matrices))
    assert_close(np.array(inverses), np.linalg.inv(matrices))


@only("numpy")
def test_refuses_pivots_that_name_no_row(only, xp):
    with pytest.raises(ValueError, match="pivots"):
        triblas.lu_solve((np.eye(3), np.arange(3)), np.ones(3))


@only("numpy")
def test_read_only_repeated_and_unaligned_memory(only, xp, rng):
    a = definite(rng, (4, 4), "complex128")
    read_only = np.frombuffer(a.tobytes(), a.dtype).reshape(4, 4)
    unaligned = np.frombuffer(bytearray(b"." + a.tobytes()), a.dtype, offset=1).reshape(4, 4)
    repeated = np.lib.stride_tricks.as_strided(a.copy(), (3, 4, 4), (0, *a.strides))
    fields = np.zeros(4, [("row", a.dtype, 4), ("other", float)])
    fields["row"] = a
    for each in read_only, unaligned, repeated, fields["row"]:
        same = a * np.ones(each.shape)
        assert_close(triblas.solve_triangular(each, a), solved(np.triu(same), a))
        assert_close(triblas.cholesky(each, overwrite_a=True), np.linalg.cholesky(same))
        assert (each == a).all()


@only("torch")
def test_pytorchs_flags_and_gradients(only, xp, rng):
    import torch

    values = needing_pivots(rng, (3, 3), "complex128")
    a = xp.put(values)
    assert_close(
        xp.get(triblas.solve_triangular(a.mH, a)), solved(np.triu(adjoint(values)), values)
    )
    with pytest.raises(TypeError, match="Tensor, but b of ndarray"):
        triblas.solve(a, values)
    with pytest.raises(ValueError, match="but b on meta"):
        triblas.solve(a, a.to("meta"))
    weights = a.clone().requires_grad_()
    with pytest.raises(ValueError, match="no gradients"):
        triblas.inv(weights)
    with torch.no_grad():
        assert_close(xp.get(triblas.inv(weights)), np.linalg.inv(values))
    loss = (weights * a).real.sum()
    triblas.inv(a, overwrite_a=True)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@only("jax")
def test_jax_without_64_bits_and_under_jit(only, xp):
    import jax

    with jax.enable_x64(False):
        a = xp.put(np.array([[0, 2], [4, 0]], "float32"))
        x = triblas.lu_solve(triblas.lu_factor(a), a)
        assert xp.get(x).tolist() == [[1, 0], [0, 1]]
        with pytest.raises(triblas.LinAlgError, match="pivot 1"):
            triblas.cholesky(a)
    for function in triblas.inv, lambda _: triblas.inv(a):
        with pytest.raises(TypeError, match="jax.jit"):
            jax.jit(function)(a)


@only("torch-cuda")
def test_pytorchs_stream_and_graphs(only, xp):
    import torch

    a, stream = xp.put(np.eye(40)), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        triblas.solve(a, a * 1)
        torch.cuda._sleep(1 << 29)
        x = triblas.solve(a * 4, a, check=False)
        assert not stream.query()
        assert (xp.get(x) == np.eye(40) / 4).all()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), stream=stream):
        x = triblas.solve(a, a * a, check=False)
    a *= 8
    graph.replay()
    assert (xp.get(x) == 8 * np.eye(40)).all()


@only("cupy")
def test_cupys_streams(only, xp):
    """Only work on the current stream is captured. There are more streams than handles."""
    import cupy

    for scale in range(1, 19):
        with cupy.cuda.Stream(non_blocking=True) as stream:
            a = xp.put(np.eye(8))
            triblas.cholesky(a)
            stream.begin_capture()
            factor = triblas.cholesky(a, check=False)
            graph = stream.end_capture()
            a.set(scale**2 * np.eye(8))
            graph.launch()
            assert_close(xp.get(factor), scale * np.eye(8))
