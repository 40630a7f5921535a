"""What only the native API has: batches, inverted blocks, prepared triangles and workspaces."""

import contextlib
import ctypes as c
import itertools

import numpy as np
import pytest
from support import checks, library
from support import matrices as m
from support.interfaces import Array, Native, Scalar, TriblasError, i64

BLOCK_SIZES = range(16, 257, 16)
BAD_ARGUMENT, UNAVAILABLE, UNSUPPORTED = 1, 2, 3


@pytest.mark.parametrize("by_pointers", [False, True], ids=["strided", "pointers"])
def test_batches(native, dtype, rng, by_pointers):
    native.by_pointers = by_pointers
    for order, batch in [(2, 70), (8, 21), (13, 9), (32, 5), (70, 4), (270, 2)]:
        storage = {"batch": batch, "layout": rng.choice(["F", "C"]), "pad": 1, "offset": 1}
        flags = rng.choice(m.FLAG_SETS)
        count = int(rng.integers(1, 40))
        checks.check_trsm(
            native, rng, dtype, flags, order, count, checks.some_alpha(dtype), **storage
        )
        checks.check_trsv(native, rng, dtype, flags[1:], order, -2, **storage)
        checks.check_trtri(native, rng, dtype, flags[1] + flags[3], order, **storage)
        for routine in ["syr2", "her2"]:
            checks.check_rank2(native, rng, dtype, routine, flags[1], order, [2, -1], **storage)


@pytest.mark.parametrize("order", [5, 100])
def test_singular_items_are_left_alone(native, dtype, rng, order):
    a = checks.batch_of(lambda: m.easy(rng, dtype, order), 5)
    a[1, 3, 3] = a[4, 0, 0] = 0
    stored = m.stored_triangle(a, "L")
    assert native.trtri("LN", stored) == [0, 4, 0, 0, 1]
    for t, x in enumerate(np.tril(stored.items())):
        assert (
            np.array_equal(x, np.tril(a[t]))
            if t in (1, 4)
            else m.inverse_ratio(np.tril(a[t]), x) < 3
        )


def test_alpha_in_memory(native, dtype, rng):
    native.alpha_in_memory = True
    for order, alpha in itertools.product([7, 150], [1, checks.some_alpha(dtype)]):
        checks.check_trsm(native, rng, dtype, "RUNN", order, 9, alpha, batch=2)
    checks.check_rank2(native, rng, dtype, "her2", "U", 40, [1, 1], layout="C")
    spoilt = np.full((70, 70), np.nan, dtype)
    b = m.Stored(spoilt)
    native.trsm("LLNN", 0, m.Stored(spoilt), b)
    assert not b.value().any()
    checks.check_trsm(native, rng, dtype, "LLNN", 70, 9, 2)


def assert_inverts_blocks(blocks, a, flags, nb, roundings=100):
    padded = np.eye(len(blocks) * nb, dtype=m.widened(a).dtype)
    padded[: len(a), : len(a)] = m.triangle(a, *flags)
    assert len(blocks) == -(-len(a) // nb)
    for t, found in enumerate(blocks):
        m.assert_close(found, np.linalg.inv(padded[t * nb :, t * nb :][:nb, :nb]), roundings)
        assert not found[~m.region(nb, flags[0])].any()


def test_invert_blocks(native, dtype, rng):
    for nb, flags in zip(BLOCK_SIZES, itertools.cycle(["LN", "UN", "LU", "UU", "LN"])):
        a = m.easy(rng, dtype, int(rng.choice([nb, nb - 3, 2 * nb + 5 if nb < 140 else nb + 1])))
        stored = m.stored_triangle(a, *flags, layout=rng.choice(["F", "C"]), pad=1, offset=1)
        assert_inverts_blocks(native.invert_blocks(flags, nb, stored), a, flags, nb)
        assert stored.is_unchanged()


def test_invert_blocks_in_half_precision(device, rng):
    for nb, flags, order in [(16, "LN", 70), (48, "UU", 100), (256, "UN", 300)]:
        a = m.easy(rng, np.float32, order).astype(np.float16)
        blocks = device.invert_blocks(flags, nb, m.stored_triangle(a, *flags, pad=1, offset=1))
        assert_inverts_blocks(blocks, a, flags, nb, roundings=1.1)


def solve_twice(solve, rng, flags, a, layout="F"):
    for alpha, count in [(1, 2), (checks.some_alpha(a.dtype), 21)]:
        b = checks.right_hand_sides(rng, a.dtype.type, flags[0], len(a), count)
        x = m.Stored(b, layout, pad=1)
        solve(alpha, x)
        checks.assert_solves(flags, alpha, a, b, x.value())


def test_prepared_at_each_block_size(native, dtype, rng):
    for nb in BLOCK_SIZES:
        flags, layout = "RUNN" if nb == 192 else rng.choice(m.FLAG_SETS), rng.choice(["F", "C"])
        a = m.easy(rng, dtype, 401 if nb == 192 else int(rng.integers(1, 300)))
        stored = m.stored_triangle(a, flags[1], flags[3], layout=layout, pad=2)
        with native.prepared(flags, nb, stored) as solve:
            solve_twice(solve, rng, flags, a, layout)


@pytest.mark.parametrize("fault", [0, 1e-3, np.nan, "one"])
def test_prepared_from_the_callers_inverses(native, dtype, rng, fault):
    for flags, nb in [("LLNN", 32), ("LUNU", 48), ("RLCN", 128), ("RLNN", 192)]:
        a = m.easy(rng, dtype, 201)
        stored = m.stored_triangle(a, flags[1], flags[3])
        inverses = native.invert_blocks(flags[1] + flags[3], nb, stored)
        if fault == "one":
            inverses[0, 2, 1] = inverses[0, 1, 2] = 0.3
        else:
            inverses[1] *= dtype(1 + fault)
        with native.prepared(flags, nb, stored, inverses) as solve:
            solve_twice(solve, rng, flags, a)


@pytest.mark.parametrize(
    "target",
    [
        "cpu-host-method=inverse",
        "opencl-host",
        "cuda-host",
        "opencl-device",
        "cuda-device",
        "hip-device",
    ],
)
@pytest.mark.parametrize("uplo", "LU")
def test_good_inverses_are_really_used(on, target, uplo):
    native, a = on(target), m.stored_triangle(2 * np.eye(70), uplo)
    inverses = native.invert_blocks(uplo + "N", 32, a)
    inverses[1, 5, 5] = np.nextafter(0.5, 1)
    x = m.Stored(np.ones((70, 1)))
    with native.prepared(f"L{uplo}NN", 32, a, inverses) as solve:
        solve(1, x)
    assert list(np.flatnonzero(x.value() != 0.5)) == [37]


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_callers_workspace(device, rng, share):
    own = Native(device.library, device.backend, device.space)
    needed = i64()
    own.call("workspace_size", np.complex128, i64(450), i64(8), c.byref(needed))
    assert needed.value > 0
    fence = np.full(int(needed.value * share) + 64, 0xA5, np.uint8)
    buffer = own.space.upload(fence)
    own.check(
        own.library.triblas_set_workspace(own.handle, c.c_void_p(buffer), i64(fence.size - 64))
    )
    checks.check_trsm(own, rng, np.complex128, "LUNN", 450, 9, batch=8)
    checks.check_trtri(own, rng, np.complex128, "LN", 450)
    own.space.download(buffer, fence)
    assert (fence[-64:] == 0xA5).all()
    assert share < 1 or (fence != 0xA5).any()
    own.library.triblas_destroy(own.handle)
    own.space.free(buffer)


def test_bad_arguments_are_named_and_change_nothing(native, rng):
    a, b = m.Stored(m.easy(rng, np.float64, 4)), m.Stored(m.random(rng, np.float64, 4, 3))
    with native.placed(a, b) as (at, bt):
        good = {
            "layout": 102,
            "side": 141,
            "uplo": 122,
            "trans": 111,
            "diag": 131,
            "m": i64(4),
            "n": i64(3),
        }
        good |= {"alpha": Scalar(1), "a": at, "b": bt, "batch": i64(1)}
        faults = [
            *[(name, {name: 7}) for name in ["layout", "side", "uplo", "trans", "diag"]],
            *[(name, {name: i64(-1)}) for name in ["m", "n", "batch"]],
            ("lda", {"a": Array(at.data, 0, 3)}),
            ("ldb", {"b": Array(bt.data, 0, 3)}),
            ("ldb", {"b": Array(bt.data, 0, 2**62)}),
            ("a", {"a": Array(None, 0, 4)}),
            ("b", {"b": Array(None, 0, 4)}),
            ("stride", {"b": Array(bt.data, 0, 4), "batch": i64(2)}),
            ("stride", {"b": Array(bt.data, 0, 4, 2**55), "batch": i64(2**20)}),
        ]
        for name, change in faults:
            with pytest.raises(TriblasError, match=f"{BAD_ARGUMENT}, 'triblas_trsm: {name} has"):
                native.call("trsm", np.float64, *(good | change).values())
        with pytest.raises(TriblasError, match=f"{UNSUPPORTED}, 'half precision"):
            native.call("trsm", np.float16, *good.values())
    for nb in [0, 24, 272]:
        with pytest.raises(TriblasError, match="nb has"), native.prepared("LLNN", nb, a):
            pass
    assert b.is_unchanged()
    checks.check_trsm(native, rng, np.float64, "LLNN", 4, 3)


def native_calls(native, arrays, triangle):
    """Each routine's arguments, by name, for a good call of order 4."""
    a, b, x, y, inverses, info = arrays
    alpha, n, nb, one = Scalar(0, 0, x.data, 0), i64(4), i64(16), i64(1)
    start = {"handle": native.handle, "type": 1, "layout": 102}
    solving = {"uplo": 122, "trans": 111, "diag": 131}
    inverting = start | {"uplo": 122, "diag": 131, "n": n}
    rank2 = start | {"uplo": 122, "n": n, "alpha": alpha, "x": x, "y": y, "a": a, "batch": one}
    on_left = start | {"side": 141} | solving
    return {
        "trsm": on_left | {"m": n, "n": n, "alpha": alpha, "a": a, "b": b, "batch": one},
        "trsv": start | solving | {"n": n, "a": a, "x": x, "batch": one},
        "trtri": inverting | {"a": a, "info": info, "batch": one},
        "syr2": rank2,
        "her2": rank2,
        "invert_blocks": inverting | {"nb": nb, "a": a, "inverses": inverses},
        "prepare": on_left
        | {"n": n, "nb": nb, "a": a, "inverses": inverses, "triangle": c.byref(triangle)},
        "solve": {"triangle": triangle, "count": n, "alpha": alpha, "b": b},
    }


def call_by_name(native, routine, arguments):
    if routine == "prepare":
        arguments = arguments | {"inverses": c.byref(arguments["inverses"])}
    native.check(getattr(native.library, "triblas_" + routine)(*arguments.values()))


@contextlib.contextmanager
def refusing(native, rng):
    """Yields the good calls, and a function that spoils one argument and expects its name back."""
    stored = [m.Stored(m.easy(rng, np.float64, 4)) for _ in "ab"]
    stored += [m.Stored(m.random(rng, np.float64, 4), pad=1, vector=True) for _ in "xy"]
    stored += [m.Stored(np.eye(16)), m.Stored([-5], pad=1, vector=True)]
    triangle, refused_triangle = c.c_void_p(), c.c_void_p()
    with native.placed(*stored) as arrays:
        arrays[-1].stride = 1
        calls = native_calls(native, arrays, triangle)
        call_by_name(native, "prepare", calls["prepare"])
        calls["prepare"]["triangle"] = c.byref(refused_triangle)

        def assert_refused(routine, name, **fields):
            spoilt = type(calls[routine][name]).from_buffer_copy(calls[routine][name])
            for field, value in fields.items():
                setattr(spoilt, field, value)
            with pytest.raises(TriblasError, match=f"{BAD_ARGUMENT}, 'triblas_{routine}: {name} "):
                call_by_name(native, routine, calls[routine] | {name: spoilt})

        yield calls, assert_refused
        native.library.triblas_release(triangle)
    assert not refused_triangle
    assert all(operand.is_unchanged() for operand in stored)
    checks.check_trtri(native, rng, np.float64, "LN", 4)


def test_offsets_that_overflow_are_refused(native, rng):
    with refusing(native, rng) as (calls, assert_refused):
        for offset, routine in itertools.product([2**59, -(2**59), 2**63 - 1, -(2**63)], calls):
            for name, argument in calls[routine].items():
                if isinstance(argument, Array | Scalar):
                    assert_refused(routine, name, offset=offset)


def test_layouts_that_would_be_ignored_are_refused(native, rng):
    with refusing(native, rng) as (calls, assert_refused):
        table = calls["trsm"]["b"].data
        for change in [{"stride": 2}, {"stride": -1}, {"items": table}]:
            assert_refused("trtri", "info", **change)
        for change in [{"ld": 17}, {"stride": 257}, {"items": table}]:
            assert_refused("invert_blocks", "inverses", **change)
            assert_refused("prepare", "inverses", **change)


def test_backend_names():
    loaded = library.require("cpu")
    assert Native(loaded, " CpU").handle
    with pytest.raises(TriblasError, match='no backend is called "gpu": use auto'):
        Native(loaded, "gpu")
    with pytest.raises(TriblasError, match=f"{UNAVAILABLE}, 'hip: .*libtriblas-hip.so"):
        Native(loaded, "hip")


@pytest.mark.parametrize("interface", ["host", "device"])
def test_check_numerics(backend, interface, rng, capfd):
    loaded = library.require(backend, check_numerics="ON", log="off")
    on_device = interface == "device" and backend != "cpu"
    native = Native.on_device(loaded, backend) if on_device else Native(loaded, backend)

    def reported():
        return [line.removeprefix("triblas: ") for line in capfd.readouterr().err.splitlines()]

    checks.check_trsm(native, rng, np.float64, "LUNU", 40, 3, pad=2)
    assert reported() == []
    a, b = np.eye(40), np.ones((40, 3))
    b[5, 1] = np.inf
    native.trsm("LLNN", 1, m.Stored(a), m.Stored(b))
    assert reported() == ["dtrsm: NaN or Inf in input B", "dtrsm: NaN or Inf in output B"]
    x, y = m.Stored(b[:, 0], pad=1, vector=True), m.Stored(b[:, 1], pad=2, vector=True)
    native.rank2("syr2", "U", 1, x, y, m.Stored(a))
    assert reported() == ["dsyr2: NaN or Inf in input y", "dsyr2: NaN or Inf in output A"]
    a[39, 39] = 0
    native.trsv("LNN", m.Stored(a), x)
    assert reported() == ["dtrsv: NaN or Inf in output x"]
