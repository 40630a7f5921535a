"""Whatever fails, a caller with host data gets the right answer."""

import re
import shutil
import signal
import sys

import numpy as np
import pytest
from support import checks, interfaces, library
from support import matrices as m
from support.paths import (
    BUILD,
    POCL_ALONE,
    SYSTEM,
    environment,
    libraries,
    needs,
    program,
    routes,
    run,
)
from support.shim import counts, fail_in_turn, shimmed

pytestmark = pytest.mark.release


@pytest.mark.parametrize("routine", ["trsm", "trtri", "getrs"])
@pytest.mark.parametrize("method", ["auto", "inverse"])
def test_each_allocation_fails_on_the_cpu(routine, method):
    given_up, runs = fail_in_turn(
        slice(None), routine, 512, 512, backend="cpu", num_threads=3, method=method
    )
    assert given_up == 0 and runs >= 3


@pytest.fixture(params=["opencl", "cuda"])
def gpu(request):
    library.require(request.param)
    return request.param


@pytest.mark.parametrize("share", range(4))
def test_each_runtime_call_fails(gpu, share):
    given_up, runs = fail_in_turn(
        slice(share, None, 4), "trsm", 512, 512, backend=gpu, num_threads=2
    )
    assert given_up > 0.8 * runs


@pytest.mark.parametrize("routine", ["trsm", "trtri", "getrs", "syr2"])
def test_the_device_fails_between_tiles(gpu, routine):
    arguments, settings = (routine, 700, 300), {"backend": gpu, "device_memory": "4M"}
    total = counts(shimmed(*arguments, **settings))["calls"]
    given_up, runs = fail_in_turn(slice(None, 80, -total // 9), *arguments, **settings)
    assert given_up >= runs - 1 >= 3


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


def on_opencl(*arguments, **settings):
    library.require("opencl")
    return shimmed(*arguments, **{"backend": "opencl", "log": "calls", **settings})


def test_a_problem_larger_than_the_largest_buffer():
    assert routes(on_opencl("trsm", 900, 400, strict=1, SHIM_DEVICE="small").stderr) == {
        ("dtrsm", "opencl")
    }


def test_device_memory_stays_flat():
    once, often = [counts(on_opencl("getrs", 600, 40, repeats)) for repeats in (1, 20)]
    assert often["held"] == once["held"] > 0


def test_a_device_that_computes_wrongly_steps_aside():
    log = on_opencl("trsm", 40, 40, 2, SHIM_DEVICE="idle").stderr
    assert log.count("got a known problem wrong") == 1
    assert routes(log) == {("dtrsm", "cpu")}


@pytest.mark.parametrize(
    "kernel, call",
    [
        ("substitute_8", ("trsm", 5, 9)),
        ("substitute_16", ("trsm", 15, 9)),
        ("substitute_32", ("trsm", 25, 9)),
        ("invert", ("trsm", 70, 1)),
        ("solve_8", ("trsm", 70, 1)),
        ("solve_16", ("trsm", 70, 16)),
        ("solve_32", ("trsm", 70, 32)),
        ("solve_64", ("trsm", 70, 512)),
        ("multiply", ("trtri", 200, 1)),
        ("update_small", ("trsm", 200, 1)),
        ("update_large", ("trsm", 256, 512)),
        ("copy", ("trtri", 40, 1)),
        ("rank2", ("syr2", 40, 1)),
    ],
    ids=str,
)
def test_one_wrong_kernel_among_good_ones_is_caught(kernel, call):
    one_unit = {"POCL_MAX_PTHREAD_COUNT": 1, "POCL_CPU_MAX_CU_COUNT": 1, **POCL_ALONE}
    log = on_opencl(*call, SHIM_IDLE=f"triblas_{kernel}", **one_unit).stderr
    assert "got a known problem wrong" in log and routes(log) == {("d" + call[0], "cpu")}


@pytest.mark.parametrize("routine", ["trsm", "trtri"])
def test_a_kernel_that_fails_unseen_among_good_ones(routine):
    launches = counts(on_opencl(routine, 300, 40))["launches"]
    for dropped in range(max(1, launches - 6), launches + 1):
        log = on_opencl(routine, 300, 40, SHIM_DROP=dropped).stderr
        assert re.search("(clWaitForEvents|a queued command) failed", log)
        assert routes(log) == {("d" + routine, "cpu")}


def test_more_commands_in_a_row_than_a_queue_keeps_events_for():
    result = on_opencl("trtri", 2700, 1, strict=1, **POCL_ALONE)
    assert counts(result)["launches"] > 300


@pytest.mark.parametrize("call", [("trsm", 5, 70), ("trtri", 300, 1), ("syr2", 90, 1)])
def test_kernels_that_get_smaller_groups_than_the_device(call):
    log = on_opencl(*call, strict=1, SHIM_DEVICE="cramped", **POCL_ALONE).stderr
    assert routes(log) == {("d" + call[0], "opencl")}


def test_a_device_older_than_opencl_1_2_is_passed_over():
    log = on_opencl("trsm", 9, 9, SHIM_DEVICE="old").stderr
    assert "no device was found" in log and routes(log) == {("dtrsm", "cpu")}


def test_a_device_without_fp64_leaves_it_to_the_cpu():
    log = on_opencl("trsm", 40, 40, SHIM_DEVICE="single", strict=1).stderr
    assert routes(log) == {("dtrsm", "cpu")} and "no FP64" in log


def test_no_opencl_driver(tmp_path):
    log = on_opencl("trsm", 9, 9, 2, OCL_ICD_VENDORS=tmp_path, OCL_ICD_FILENAMES="").stderr
    assert log.count("giving up on opencl and using cpu: no device was found") == 1


@pytest.mark.parametrize("name", ["cuda", "hip"])
def test_a_gpu_backend_without_its_gpu_steps_aside(name):
    hidden = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
    result = program("calls", "trsm", 9, 9, 2, backend=name, **hidden)
    assert re.fullmatch(f"triblas: giving up on {name} and using cpu: .+\n", result.stderr)
    result = program("calls", "trsm", 9, 9, backend=name, strict=1, check=False, **hidden)
    assert result.returncode == -signal.SIGABRT and "TRIBLAS_STRICT" in result.stderr


def with_modules(directory, modules, host=None, **settings):
    shutil.copy(library.copy_build(directory, modules), directory / "libtriblas.so.0")
    preload = f"{directory}/libtriblas.so.0 {host or ''}"
    return program(
        "calls", "trsm", 9, 9, 2, check=False, log="summary", LD_PRELOAD=preload, **settings
    )


def test_a_module_of_another_version(tmp_path):
    shutil.copy(BUILD / "tests/libold_module.so", tmp_path / "libtriblas-opencl.so")
    log = with_modules(tmp_path, "cpu", backend="opencl").stderr
    assert "interface version" in log and routes(log) == {("dtrsm", "cpu")}


def test_without_modules_the_host_blas_answers(tmp_path):
    result = with_modules(tmp_path, "none", needs(SYSTEM / "libblas.so.3"))
    assert result.stdout == "right\n" and routes(result.stderr) == {("dtrsm", "host")}
    assert result.stderr.count("giving up on cpu and using the host BLAS") == 1


def test_with_neither_it_says_why_and_aborts(tmp_path):
    result = with_modules(tmp_path, "none")
    assert (
        result.returncode == -signal.SIGABRT and "no cpu module, and no host BLAS" in result.stderr
    )


def test_host_uses_the_cpu_for_what_the_host_lacks():
    assert routes(program("calls", "trtri", 9, 9, backend="host", log="summary").stderr) == {
        ("dtrtri", "cpu")
    }


def test_passing_through_cannot_loop():
    preload = f"{BUILD}/libtriblas.so.0 {BUILD}/tests/libtrampoline.so"
    log = program(
        "calls", "trsm", 9, 9, 2, backend="host", log="summary", LD_PRELOAD=preload
    ).stderr
    assert "dtrsm host 2 calls" in log and "dtrsm cpu 2 calls" in log


def test_passing_through_a_host_that_calls_back():
    preload = f"{BUILD}/libtriblas.so.0 {needs(SYSTEM / 'lapack/liblapack.so.3')}"
    log = program(
        "calls",
        "getrs",
        9,
        9,
        backend="host",
        log="summary",
        LD_PRELOAD=preload,
        **libraries("blas"),
    ).stderr
    assert routes(log) == {("dgetrs", "host"), ("dtrsm", "host")}


@pytest.mark.parametrize("host", [None, "blas/libblas.so.3", "libopenblas.so.0"])
def test_a_bad_argument_gets_one_report(host):
    env = environment()
    env["LD_PRELOAD"] += f" {needs(SYSTEM / host)}" if host else ""
    own = run(BUILD / "tests/bad_call_own_xerbla", env=env)
    assert (own.stdout, own.stderr) == ("xerbla of DTRSM: 5\n" * 2 + "x = 2\n", "")
    result = run(BUILD / "tests/bad_call", env=env, check=False)
    assert len(re.findall(r"(?i)parameter (number )? ?5 ", result.stdout + result.stderr)) == 1


def test_sizes_that_overflow_and_wild_pivots_are_refused():
    """In a process without NumPy, whose xerbla would raise."""
    script = """if True:
        import ctypes as c, sys
        triblas, a, info = c.CDLL(sys.argv[1]), (c.c_double * 4)(1, 0, 0, 1), c.c_int64()
        one, two, huge, pivots = [(c.c_int64 * 2)(n, 3) for n in (1, 2, 2**40, 1)]
        triblas.dgetrs_64_(b"N", two, one, a, two, pivots, None, two, c.byref(info))
        print(info.value)
        triblas.dtrtri_64_(b"L", b"N", huge, None, huge, c.byref(info))
        print(info.value)
    """
    result = run(sys.executable, "-c", script, BUILD / "libtriblas.so")
    assert result.stdout.split() == ["-6", "-5"]
    assert re.findall(r"parameter number \d \((\w+)\)", result.stderr) == ["ipiv", "lda"]


@pytest.mark.slow
def test_a_matrix_past_two_to_the_31_elements(backend):
    order = 46400
    a = np.zeros((order, order), np.float32, order="F")
    a[np.diag_indices(order)], a[-1, :-1] = 2, 1
    stored, x = m.Stored(np.ones((1, 1), np.float32)), m.Stored(np.ones((order, 20), np.float32))
    stored.memory, stored.ld = a, order
    interfaces.Fortran(library.require(backend)).trsm("LLNN", 1, stored, x)
    assert (x.value()[:-1] == 0.5).all() and (x.value()[-1] == (1 - (order - 1) / 2) / 2).all()
