"""What LAPACK's names do with arguments that are wrong or unusual, and with workspace queries."""

import ctypes
import functools
import sys

import numpy as np
import pytest
from support import factors, library
from support import matrices as m
from support.interfaces import Fortran, Lapacke, pivot_vectors
from support.paths import (
    BUILD,
    LIBRARY,
    SOURCES,
    SYSTEM,
    environment,
    libraries,
    needs,
    routes,
    run,
)

HOSTS = {"fortran": SYSTEM / "lapack/liblapack.so.3", "lapacke": SYSTEM / "liblapacke.so.3"}


@functools.cache
def bad_calls(interface, width, *loaded, preload=False):
    """Each call's info, complaint and state of the arrays."""
    command = SOURCES / "bad_arguments.py", interface, width, BUILD / "tests/libxerbla.so", *loaded
    env = environment(preload, backend="cpu", **libraries("lapack", "blas"))
    lines = [line.split() for line in run(sys.executable, *command, env=env).stdout.splitlines()]
    return {tuple(words[1:4]): words[4:] for words in lines if words[0] == "call"}


@pytest.mark.release
@pytest.mark.parametrize("has_host", [True, False], ids=["host", "alone"])
@pytest.mark.parametrize("interface", HOSTS)
def test_errors_are_the_references(interface, has_host):
    host = needs(HOSTS[interface])
    expected = bad_calls(interface, 32, host)
    assert len(expected) > 500
    assert all(int(info) < 0 and state == "unchanged" for info, _, state in expected.values())
    if has_host:
        assert bad_calls(interface, 32, host, preload=True) == expected
    elif interface == "fortran":
        assert bad_calls(interface, 64, LIBRARY) == expected
    else:
        # The reference reaches xerbla only by way of the Fortran names.
        found = bad_calls(interface, 64, LIBRARY)
        assert {k: v[::2] for k, v in found.items()} == {k: v[::2] for k, v in expected.items()}


@pytest.fixture(params=[Fortran, Lapacke])
def alone(request):
    """In spellings for which no host is loaded."""
    loaded = library.require("cpu")
    if request.param is Fortran:
        return Fortran(loaded, "{}_64_", np.int64)
    return Lapacke(loaded, takes_workspace=True)


@pytest.mark.release
def test_the_fortran_names_refuse_a_pivot_out_of_range():
    assert list(bad_calls("pivots", 32, needs(HOSTS["fortran"]), preload=True).values()) == [
        [f"-{place}", f"{letter}{routine}:{place}", "unchanged"]
        for routine, place in [("GETRI", 4), ("GETRS", 6)]
        for letter in "SDCZ"
    ]


@pytest.mark.parametrize("pivot", [0, -1, 4, 2**32 + 1])
def test_lapacke_refuses_a_pivot_out_of_range(dtype, rng, pivot):
    api = Lapacke(library.require("cpu"))
    a, b = m.Stored(m.easy(rng, dtype, 3)), m.Stored(m.random(rng, dtype, 3, 2))
    pivots = pivot_vectors(api, [3, pivot, 3])
    assert (api.getri(a, pivots), api.getrs("N", a, pivots, b)) == (-5, -7)
    assert a.is_unchanged() and b.is_unchanged()


def query(api, dtype, order):
    """Nothing but the first element of work may be touched, so nothing else is there."""
    a, work = m.Stored(np.ones((1, 1), dtype)), m.Stored(np.zeros((1, 1), dtype))
    pivots = pivot_vectors(api, [0])
    assert api.lapack("getri", order, a, max(order, 1), pivots, work, -1) == 0
    assert a.is_unchanged() and work.value().imag == 0
    return int(work.value()[0, 0].real)


def test_getris_workspace_query(alone, dtype, capfd):
    assert [query(alone, dtype, order) for order in [0, 1, 2, 1000]] == [1, 1, 2, 1000]
    is_single = m.epsilon(dtype) > 1e-10
    assert query(alone, dtype, 2**24 + 1) == 2**24 + 1 + is_single
    assert routes(capfd.readouterr().err) == set()


@pytest.mark.parametrize("order", [5, 300])
def test_getri_keeps_within_any_workspace(on, dtype, rng, order):
    api, a = on("cpu-fortran"), m.random(rng, dtype, order, order)
    for size in [order, 3 * order + 1, 64 * order]:
        stored, pivots = factors.check_getrf(api, a)
        work = m.Stored(np.full((size, 1), np.nan, dtype), offset=1)
        assert api.lapack("getri", order, stored, stored.ld, pivots, work, size) == 0
        factors.assert_is_inverse(a, stored.value())
        assert work.value()[0, 0].real >= order


@pytest.mark.parametrize("norm", [np.nan, np.inf])
def test_a_norm_that_is_not_finite_goes_to_the_host(norm, capfd):
    """LAPACK's versions disagree about it."""
    api, a = Fortran(library.require("cpu")), m.Stored(np.eye(3))
    host = Fortran(ctypes.CDLL("liblapack.so.3"))
    for routine, flag in [("gecon", "1"), ("pocon", "L")]:
        np.testing.assert_equal(*[x.rcond(routine, flag, a, norm) for x in (api, host)])
    assert routes(capfd.readouterr().err) <= {("dgecon", "host"), ("dpocon", "host")}
