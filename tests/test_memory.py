"""Device memory: staying within what is allowed and what is free, and giving it back."""

import sys

import numpy as np
import pytest
from support import checks, factors, interfaces, library
from support import matrices as m
from support.paths import POCL_ALONE, ROOT, environment, program, routes, run
from support.shim import SHIM, counts, on_opencl, shimmed, simulated_driver, simulating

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


@pytest.mark.parametrize("order", [700, pytest.param(2300, marks=pytest.mark.slow)])
@pytest.mark.parametrize("routine", ["posv", "potri", "gesv", "getri"])
def test_factorisations_under_a_cap(gpu, routine, order):
    result = shimmed(routine, order, 9, backend=gpu, strict=1, device_memory="4M", log="summary")
    assert routes(result.stderr) == {("d" + routine, gpu)}
    if gpu == "opencl":
        assert 0 < counts(result)["peak"] <= 4 << 20 and counts(result)["launches"] > order / 10


@pytest.mark.parametrize("order", [170, 300], ids=["resident", "streamed"])
def test_factorisations_by_rows_under_a_cap(gpu, rng, order):
    api, storage = interfaces.Lapacke(library.require(gpu, device_memory="4M")), {"layout": "C"}
    factors.check_lu(api, rng, np.complex128, order, 3, pad=1, **storage)
    factors.check_cholesky(api, rng, np.complex128, "L", order, 3, **storage)
    factors.check_gesv(api, rng, np.complex128, order, 200, **storage)
    factors.check_posv(api, rng, np.complex128, "U", order, 3, pad=1, **storage)


def test_a_panel_too_tall_for_the_device_is_for_the_cpu(gpu, rng):
    """The first would fit as a whole, but one of its columns is more than a slice."""
    api = interfaces.Fortran(library.require(gpu, device_memory="4M"))
    for shape in [(70_000, 2), (3000, 140)]:
        factors.check_getrf(api, m.random(rng, np.float32, *shape))


@pytest.mark.parametrize(
    "routine, up, down",
    [
        ("gesv", 1, 1),
        ("getri", 1, 1),
        ("posv", 0.7, 0.7),
        ("potri", 0.7, 0.7),
        ("gecon", 1, 0),
    ],
)
def test_a_matrix_that_fits_crosses_the_link_once(routine, up, down):
    """A triangle goes in rectangular panels. The first call checks the kernels too."""
    order = 512
    once, twice = [
        counts(on_opencl(routine, order, 1, repeats, strict=1, device_memory="8M"))
        for repeats in (1, 2)
    ]
    for way, expected in {"up": up, "down": down}.items():
        assert abs((twice[way] - once[way]) / (8 * order**2) - expected) < 0.1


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
            **simulating(request.param) if is_simulated else POCL_ALONE,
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
