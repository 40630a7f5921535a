"""Device memory: staying within what is allowed and what is free, and giving it back."""

import sys

import pytest
from support import checks, interfaces, library
from support import matrices as m
from support.paths import POCL_ALONE, ROOT, environment, program, routes, run
from support.shim import SHIM, counts, on_opencl, shimmed, simulated_driver

pytestmark = pytest.mark.release


@pytest.fixture(params=["opencl", "cuda"])
def gpu(request):
    library.require(request.param)
    return request.param


@pytest.mark.parametrize("routine", ["trsm", "trtri", "getrs", "syr2"])
def test_a_problem_ten_times_the_cap(gpu, routine):
    order, columns = (1700, 1700) if routine in ("trsm", "getrs") else (2300, 1)
    result = shimmed(
        routine, order, columns, backend=gpu, strict=1, device_memory="4 mb", log="summary"
    )
    assert routes(result.stderr) == {("d" + routine, gpu)}
    assert gpu != "opencl" or 0 < counts(result)["peak"] <= 4 << 20


def test_tiles_in_every_precision(gpu, dtype, rng):
    api = interfaces.Cblas(library.require(gpu, device_memory="4M"))
    for flags, layout in [("RUCN", "F"), ("LUNU", "C")]:
        checks.check_trsm(
            api, rng, dtype, flags, 700, 150, checks.some_alpha(dtype), layout=layout, pad=1
        )
        checks.check_trtri(api, rng, dtype, flags[1] + flags[3], 650, layout=layout)
    checks.check_trsm(api, rng, dtype, "LLTN", 30, 30, batch=90)
    a, b = m.easy(rng, dtype, 600), m.random(rng, dtype, 600, 3)
    x = m.Stored(b)
    with interfaces.Native(api.library, gpu).prepared("LUNN", 64, m.Stored(a)) as solve:
        solve(1, x)
    checks.assert_solves("LUNN", 1, a, b, x.value())


def test_a_problem_larger_than_the_largest_buffer():
    assert routes(on_opencl("trsm", 900, 400, strict=1, SHIM_DEVICE="small").stderr) == {
        ("dtrsm", "opencl")
    }


def test_device_memory_stays_flat():
    once, often = [counts(on_opencl("getrs", 600, 40, repeats)) for repeats in (1, 20)]
    assert often["held"] == once["held"] > 0


@pytest.mark.parametrize("routine", ["getrs", "getrs_transposed", "potrs", "trsm", "trtri"])
def test_buffers_over_a_mebibyte_are_refused(routine):
    result = on_opencl(routine, 700, 30, device_memory="4M", SHIM_DEVICE="stingy")
    assert result.stdout.startswith("right") and "short of memory" in result.stderr


@pytest.fixture(params=["opencl", "cuda", "hip"])
def crowded(request):
    """Runs a scenario on a device that has this many KiB free."""

    def run_scenario(scenario, kib):
        library.require("opencl")
        is_simulated = request.param != "opencl"
        result = program(
            "sharing",
            scenario,
            backend=request.param,
            log="calls",
            LD_PRELOAD=f"{SHIM} {simulated_driver(request.param) if is_simulated else ''}",
            SHIM_COUNT=1,
            SIMULATED_ARCHITECTURE="gfx90a",
            **POCL_ALONE,
            **{"SIMULATED_FREE" if is_simulated else "SHIM_FREE": kib},
        )
        lines = [line.split() for line in result.stderr.splitlines() if "order=" in line]
        return [{request.param: "gpu"}.get(words[2], words[2]) for words in lines], result.stderr

    return run_scenario


def test_a_call_streams_within_what_is_free(crowded):
    where, log = crowded("memory_comes_back", 7000)
    assert where == ["gpu", "gpu"] and "short of memory" not in log


def test_a_full_device_is_tried_again_later(crowded):
    where, log = crowded("memory_comes_back", 1500)
    assert where == ["cpu", "gpu"] and log.count("short of memory") == 1


def test_a_failed_start_keeps_no_buffers():
    assert counts(on_opencl("trsm", 700, 300, SHIM_FREE=2000))["held"] <= 1 << 20


def test_buffers_are_freed_when_idle():
    library.require("opencl")
    assert (
        program("sharing", "go_idle", backend="opencl", strict=1, LD_PRELOAD=SHIM).stdout
        == "right\n"
    )


@pytest.mark.parametrize("name", ["cuda", "opencl"])
@pytest.mark.xdist_group("whole_gpu")
@pytest.mark.slow
def test_a_real_gpu_that_another_user_fills(name):
    """Slow in that nothing else may use the GPU meanwhile."""
    library.require_backend("cuda")
    script = f"""if True:
        import ctypes as c, time, numpy as np
        from support import checks, devices, interfaces, library
        other, rng = devices.Streams("libcudart.so", "cuda"), np.random.default_rng(0)
        api = interfaces.Fortran(library.load("{name}"))
        def free_mib():
            free, total = c.c_size_t(), c.c_size_t()
            other.call("MemGetInfo", c.byref(free), c.byref(total))
            return free.value >> 20
        solve = lambda n: checks.check_trsm(api, rng, np.float64, "LLNN", n, 300)
        solve(1500)
        time.sleep(3)
        idle = free_mib()
        solve(1500)
        assert free_mib() < idle - 64
        time.sleep(3)
        assert free_mib() >= idle - 2
        other.call("Malloc", c.byref(c.c_void_p()), c.c_size_t(free_mib() - 400 << 20))
        solve(6000)
        time.sleep(3)
        assert free_mib() > 380
    """
    env = environment(False, PYTHONPATH=ROOT / "tests")
    assert routes(run(sys.executable, "-c", script, env=env).stderr) == {("dtrsm", name)}
