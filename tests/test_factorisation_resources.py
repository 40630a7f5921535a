"""What the factorisations take from the process: stack, heap, threads and floating-point flags."""

import itertools

import numpy as np
import pytest
from conftest import GPUS, ISAS
from support import factors, library
from support import matrices as m
from support.confined import Confined
from support.interfaces import Lapacke, Native
from support.paths import program, routes
from support.shim import counts

MIB = 1 << 20


@pytest.mark.parametrize(
    "target", [f"cpu-lapacke-isa={isa}" for isa in ISAS] + [f"{gpu}-lapacke" for gpu in GPUS]
)
def test_small_stacks_and_no_spurious_flags(on, target, dtype, rng):
    confined = Confined(on(target).library)
    api = Lapacke(confined)
    for order, layout in [*itertools.product([1, 3, 5, 17, 64, 127], "FC"), (300, "F")]:
        uplo = rng.choice(["L", "U"])
        factors.check_lu(api, rng, dtype, order, 2, layout=layout, pad=1)
        factors.check_cholesky(api, rng, dtype, uplo, order, 2, layout=layout, pad=1)
        if order < 300:
            factors.check_gesv(api, rng, dtype, order, 1, layout=layout)
            factors.check_posv(api, rng, dtype, uplo, order, 30, layout=layout)
    for shape, layout in itertools.product([(2000, 7), (7, 2000)], "FC"):
        factors.check_getrf(api, m.random(rng, dtype, *shape), layout=layout)
    assert confined.calls and confined.flags == set()


@pytest.mark.parametrize("isa", ISAS)
def test_no_flags_from_singular_matrices_or_idle_lanes(on, isa, dtype, rng):
    """LAPACK tests a pivot before it divides by it, or takes its root."""
    confined = Confined(on(f"cpu-host-isa={isa}").library)
    api = Native(confined, "cpu")
    for order, batch in [(2, 1), (3, 19), (9, 19), (40, 1)]:
        a = np.array([m.positive_definite(rng, dtype, order)] * batch)
        a[-1, 1] = a[-1, :, 1] = 0
        stored = m.Stored(a)
        assert np.max(api.getrf(stored, factors.blank_pivots(api, stored))) == 2
        for pivot in [0, -1]:
            a[-1, 1, 1] = pivot
            assert np.max(api.potrf("L", m.stored_triangle(a, "L"))) == 2
    assert confined.calls and confined.flags == set()


def outputs(loaded, general, positive, shift):
    """The bytes of each routine's results, at sizes that are shared among threads."""
    api, native, n = Lapacke(loaded, takes_workspace=True), Native(loaded, "cpu"), len(general)
    storage = {"pad": shift, "offset": shift}
    lu, x = m.Stored(general, **storage), m.Stored(general[:, :5], **storage)
    pivots = factors.blank_pivots(api, lu)
    assert api.solve("gesv", "", lu, x, pivots) == 0
    yield from [lu.value(), x.value(), np.array(api.rcond("gecon", "1", lu, 1))]
    assert api.getri(lu, pivots) == 0
    yield lu.value()
    for uplo in "LU":
        factor = m.Stored(positive, **storage)
        assert api.potrf(uplo, factor) == 0
        yield factor.value()
    assert api.potri("U", factor) == 0
    yield factor.value()
    yield factors.getrf(api, general, layout="C", **storage)[0]
    yield factors.getrf(api, general.reshape(-1)[: n * n // 12 * 12].reshape(-1, 12), **storage)[0]
    for order in [4, 11]:
        items = m.Stored(general.flat[: 1001 * order**2].reshape(-1, order, order), **storage)
        assert not any(native.getrf(items, factors.blank_pivots(native, items)))
        yield items.items()


@pytest.mark.large
@pytest.mark.parametrize(
    "isa, letter, order",
    [
        *[("avx512", letter, 601) for letter in "cz"],
        *[("avx512", letter, 1100) for letter in "sd"],
        ("avx2", "d", 700),
        ("baseline", "s", 530),
        *[pytest.param(i, x, 1111, marks=pytest.mark.slow) for i in ISAS for x in "sdcz"],
    ],
)
def test_same_bits_for_any_thread_count_and_alignment(isa, letter, order, rng):
    dtype = m.TYPES[letter]
    matrices = m.random(rng, dtype, order, order), m.positive_definite(rng, dtype, order)
    runs = [
        outputs(library.require("cpu", isa=isa, num_threads=threads), *matrices, shift)
        for threads, shift in [(1, 0), (2, 1), (7, 3)]
    ]
    for step, results in enumerate(zip(*runs, strict=True)):
        assert len({result.tobytes() for result in results}) == 1, step


def heap_use(order, memory, threads, **settings):
    settings |= {"backend": "cpu", "log": "summary", "num_threads": threads}
    result = program("heap_use", order, memory, **settings)
    assert {where for _, where in routes(result.stderr)} == {"cpu"}
    return counts(result)


@pytest.mark.release
@pytest.mark.parametrize("threads", [1, 3])
def test_workspace_is_a_few_mebibytes_a_thread_and_a_panel(threads):
    """The matrix has 24 MiB, so a transposed copy would show."""
    use, panel = heap_use(1800, "heap", threads), 1800 * 256 * 8
    assert MIB < use["kept"] <= threads * 4 * MIB and use["peak"] <= threads * 4 * MIB + panel


@pytest.mark.release
@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("order, threads", [(300, 1), (700, 3)])
def test_without_a_heap(isa, order, threads):
    library.require("cpu", isa=isa)
    assert heap_use(order, "no-heap", threads, isa=isa)["refusals"] > 0
