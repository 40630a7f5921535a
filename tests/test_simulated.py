"""The CUDA and HIP adapter on programs/simulated_driver.c. Its images do not run here."""

import sys

import pytest
from support.paths import ROOT, environment, families, routes, run
from support.shim import counts, fail_in_turn, simulated_driver, simulating

pytestmark = pytest.mark.release
GFX90A = "gfx90a:sramecc+:xnack-"


@pytest.fixture(params=["cuda", "hip"])
def runtime(request):
    return request.param


def in_python(runtime, lines, **settings):
    """Runs lines on a copy of triblas. Returns the driver's state at the end, and the log."""
    script = f"""if True:
        import ctypes as c, numpy as np
        from support import checks, factors, interfaces, library
        from support import matrices as m
        triblas, driver = library.load("{runtime}", **{settings}), c.CDLL(None)
        api, rng = interfaces.Fortran(triblas), np.random.default_rng(0)
        {lines}
        driver.print_simulated_state()
    """
    env = environment(
        False,
        LD_PRELOAD=simulated_driver(runtime),
        **simulating(runtime, {"cuda": 90, "hip": GFX90A}[runtime]),
        PYTHONPATH=ROOT / "tests",
    )
    result = run(sys.executable, "-c", script, env=env)
    return counts(result), result.stderr


def test_each_type_runs_on_the_chosen_device_and_leaves_the_thread_as_it_was(runtime):
    lines = """for dtype in m.TYPES.values():
            checks.check_trsm(api, rng, dtype, "RUCN", 140, 9)
            checks.check_trtri(api, rng, dtype, "LN", 70)
            factors.check_gesv(api, rng, dtype, 40, 2)"""
    state, log = in_python(runtime, lines, device=1)
    names = "trsm", "trtri", "gesv"
    assert routes(log) == {(t + name, runtime) for t in "sdcz" for name in names}
    assert families(log) == {"sm90" if runtime == "cuda" else "mfma"}
    assert state["first"] == 0 and state["second"] > 8
    assert (state["current"], state["capture_mode"]) == (-1 if runtime == "cuda" else 0, 0)


def test_a_handle_gives_back_all_that_it_took(runtime):
    lines = f"""handle = c.c_void_p()
        assert triblas.triblas_{runtime}_create(c.byref(handle), None) == 0
        assert triblas.triblas_warm_up(handle, 0) == 0
        triblas.triblas_destroy(handle)"""
    state, _ = in_python(runtime, lines)
    assert state["first"] > 0 and state["buffers"] == state["retains"] == 0


@pytest.mark.parametrize("addresses_are_reused", [0, 1])
def test_the_program_resets_the_device(runtime, addresses_are_reused):
    lines = f"""a, b = m.easy(rng, np.float64, 90), m.random(rng, np.float64, 90, 3)
        native, x = interfaces.Native(triblas, "{runtime}"), m.Stored(b)
        with native.prepared("LUNN", 64, m.Stored(a)) as solve:
            checks.check_trsm(api, rng, np.float64, "LLNN", 90, 9)
            driver.simulate_reset({addresses_are_reused})
            solve(1, x)
        checks.assert_solves("LUNN", 1, a, b, x.value())
        checks.check_trtri(api, rng, np.float64, "LN", 70)"""
    _, log = in_python(runtime, lines, strict=0)
    assert routes(log) == {("dtrsm", runtime), ("dtrsm_prepared", "cpu"), ("dtrtri", "cpu")}
    assert log.count("the device has been reset") == 1


@pytest.mark.parametrize("share", range(2))
def test_each_cuda_call_fails(share):
    fallbacks, runs = fail_in_turn(
        slice(share, None, 2),
        "trsm",
        40,
        40,
        backend="cuda",
        driver=simulated_driver("cuda"),
        **simulating("cuda", 90),
    )
    assert fallbacks > 0.8 * runs
