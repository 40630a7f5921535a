"""The native API's factorisations on host data: single, in batches, and with bad arguments."""

import functools
import itertools

import numpy as np
import pytest
from conftest import GPUS, ISAS, fixture_over
from support import checks, factors
from support import matrices as m
from support.interfaces import Array, TriblasError, i64, pivot_vectors

BAD_ARGUMENT, UNSUPPORTED = 1, 3
host = fixture_over(
    [f"cpu-host-isa={isa}" for isa in ISAS]
    + ["cpu-host-num_threads=5"]
    + [f"{gpu}-host" for gpu in GPUS]
)
any_memory = fixture_over(["cpu-host", *[f"{gpu}-{d}" for gpu in GPUS for d in ("host", "device")]])


@pytest.mark.parametrize("by_pointers", [False, True], ids=["strided", "pointers"])
def test_batches(host, dtype, rng, by_pointers):
    """Some batches fill the lanes of a vector, and leave a remainder."""
    host.by_pointers = by_pointers
    for order, batch in [(1, 19), (2, 35), (4, 17), (7, 18), (16, 17), (9, 1), (33, 5), (140, 2)]:
        storage, increment = m.random_storage(host, rng), int(rng.choice([1, 1, 3]))
        count, uplo = m.random_size(rng, 9), rng.choice(["L", "U"])
        factors.check_lu(host, rng, dtype, order, count, batch, increment, **storage)
        factors.check_cholesky(host, rng, dtype, uplo, order, count, batch, **storage)
    for shape in [(18, 7, 3), (18, 3, 7), (3, 90, 20), (3, 20, 90)]:
        factors.check_getrf(host, m.random(rng, dtype, *shape), 2, **m.random_storage(host, rng))


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("dtype", m.TYPES.values())
def test_batches_of_every_order_that_may_have_an_item_in_each_lane(on, isa, dtype, rng):
    """In every precision under ASan too, since the sweep has no batches."""
    api = on(f"cpu-host-isa={isa}")
    for order in range(1, 37):
        storage, batch = m.random_storage(api, rng), int(rng.integers(7, 20))
        factors.check_getrf(api, m.random(rng, dtype, batch, order, order), **storage)
        a = checks.batch_of(functools.partial(m.positive_definite, rng, dtype, order), batch)
        factors.check_potrf(api, a, rng.choice(["L", "U"]), **storage)


@pytest.mark.parametrize("order, batch", [(3, 21), (12, 19), (70, 5)])
def test_bad_items_leave_the_others_right(host, dtype, rng, order, batch):
    a = checks.batch_of(lambda: m.positive_definite(rng, dtype, order), batch)
    a[1, 2] = a[1, :, 2] = a[-1] = 0
    a[2] = np.nan
    sound, rest = [0, *range(3, batch - 1)], [0] * (batch - 4)

    stored = m.stored_triangle(a, "U")
    assert host.potrf("U", stored) == [0, 3, 1, *rest, 1]
    assert host.potri("U", stored) == [0, 3, 0, *rest, 1]
    for item, inverse in zip(a[sound], stored.items()[sound], strict=True):
        factors.assert_is_inverse(item, m.hermitian(inverse, "U"))

    stored = m.Stored(a)
    pivots = factors.blank_pivots(host, stored)
    assert host.getrf(stored, pivots) == [0, 3, 0, *rest, 1]
    singular = stored.items()[1].copy()
    factors.assert_is_lu(a[1], singular, pivots.items()[1])
    assert host.getri(stored, pivots) == [0, 3, 0, *rest, 1]
    assert (stored.items()[1] == singular).all()
    for item, inverse in zip(a[sound], stored.items()[sound], strict=True):
        factors.assert_is_inverse(item, inverse)


def test_one_factorisation_serves_a_batch_of_solves(host, dtype, rng):
    a, b = m.positive_definite(rng, dtype, 20), m.random(rng, dtype, 5, 20, 3)
    lu, pivots = factors.check_getrf(host, a[::-1])
    factor, x, y = factors.check_potrf(host, a, "L"), m.Stored(b[:, ::-1]), m.Stored(b)
    lu.stride = pivots.stride = factor.stride = 0
    host.getrs("N", lu, pivots, x)
    host.potrs("L", factor, y)
    for solutions in x.items(), y.items():
        factors.assert_solves(a, np.hstack(solutions), np.hstack(b))


def test_empty_items_get_their_info(any_memory):
    a = m.Stored(np.zeros((3, 0, 0)))
    pivots = factors.blank_pivots(any_memory, a)
    assert any_memory.potrf("L", a) == any_memory.potri("L", a) == [0] * 3
    assert any_memory.getrf(a, pivots) == any_memory.getri(a, pivots) == [0] * 3
    for shape in [(3, 0, 2), (3, 2, 0)]:
        assert any_memory.getrf(m.Stored(np.zeros(shape)), pivots) == [0] * 3
    factors.check_getrf(any_memory, np.ones((1, 1)))


@pytest.mark.parametrize("pivot", [0, 4, -(2**63)])
def test_pivots_out_of_range_are_refused(host, rng, pivot):
    a, b = m.Stored(m.random(rng, np.float64, 2, 3, 3)), m.Stored(np.ones((2, 3, 1)))
    pivots = pivot_vectors(host, [[3, 3, 3], [3, pivot, 3]])
    with pytest.raises(TriblasError, match=f"{BAD_ARGUMENT}, 'triblas_getrs: (ipiv|pivots) "):
        host.getrs("N", a, pivots, b)
    with pytest.raises(TriblasError, match=f"{BAD_ARGUMENT}, 'triblas_getri: (ipiv|pivots) "):
        host.getri(a, pivots)
    assert a.is_unchanged() and b.is_unchanged()
    factors.check_getrf(host, np.ones((1, 1)))


SIGNATURES = {
    "potrf": "layout uplo n a info batch",
    "potrs": "layout uplo n nrhs a b batch",
    "potri": "layout uplo n a info batch",
    "getrf": "layout m n a pivots info batch",
    "getrs": "layout trans n nrhs a pivots b batch",
    "getri": "layout n a pivots info batch",
}


def spoilt(array, **fields):
    return Array(**{name: getattr(array, name) for name, _ in Array._fields_} | fields)


def faults_of(routine, good):
    """The argument, its bad value, and what the message may call it."""
    yield from [(name, 7, name) for name in ["layout", "uplo", "trans"]]
    yield from [(name, i64(-1), name) for name in ["m", "n", "nrhs", "batch"]]
    for name, told in {"a": "a", "b": "b", "pivots": "ipiv|pivots", "info": "info"}.items():
        yield name, spoilt(good[name], data=None), told
        for offset in [2**59, -(2**59), 2**63 - 1]:
            yield name, spoilt(good[name], offset=offset), told
    for name, ld in itertools.product("ab", [2, 2**62]):
        yield name, spoilt(good[name], ld=ld), "ld" + name
    for ld in [0, 2**62]:
        yield "pivots", spoilt(good["pivots"], ld=ld), "ipiv|pivots"
    yield "info", spoilt(good["info"], stride=2), "info"
    yield "info", spoilt(good["info"], items=good["a"].data), "info"
    outputs = ["b"] if routine.endswith("rs") else ["a"] + ["pivots"] * (routine == "getrf")
    for name, stride in itertools.product(outputs, [0, 2**62]):
        yield name, spoilt(good[name], stride=stride), "stride|ipiv|pivots"


@pytest.mark.parametrize("routine", SIGNATURES)
def test_bad_arguments_are_named_and_change_nothing(any_memory, rng, routine):
    api, names = any_memory, SIGNATURES[routine].split()
    stored = [m.Stored(np.array([m.positive_definite(rng, np.float64, 3)] * 2)) for _ in "ab"]
    stored += [pivot_vectors(api, [[3, 3, 3]] * 2), m.Stored([-5, -5], pad=1, vector=True)]
    good = {"layout": 102, "uplo": 122, "trans": 111, "batch": i64(2)}
    good |= {name: i64(3) for name in ["m", "n", "nrhs"]}

    def call(dtype=np.float64, **changes):
        api.call(routine, dtype, *[(good | changes)[name] for name in names])

    def place(arrays):
        arrays[-1].stride = 1
        good.update(zip(["a", "b", "pivots", "info"], arrays, strict=True))

    with api.placed(*stored) as arrays:
        place(arrays)
        for name, value, told in faults_of(routine, good):
            if name in names:
                message = f"{BAD_ARGUMENT}, 'triblas_{routine}: ({told}) "
                with pytest.raises(TriblasError, match=message):
                    call(**{name: value})
        with pytest.raises(TriblasError, match=f"{UNSUPPORTED}, 'half precision"):
            call(np.float16)
        call(batch=i64(0))
    assert all(operand.is_unchanged() for operand in stored)
    with api.placed(*stored) as arrays:
        place(arrays)
        call()
    assert not stored[routine.endswith("rs")].is_unchanged()
