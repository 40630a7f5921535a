"""Whatever fails, a caller with host data gets the right answer."""

import re
import shutil
import signal
import sys

import numpy as np
import pytest
from support import interfaces, library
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
from support.shim import counts, on_opencl

pytestmark = pytest.mark.release


@pytest.mark.parametrize("routine", ["trsm", "trtri"])
def test_a_kernel_that_fails_unseen_among_good_ones(routine):
    launches = counts(on_opencl(routine, 300, 40))["launches"]
    for dropped in range(max(1, launches - 6), launches + 1):
        log = on_opencl(routine, 300, 40, SHIM_DROP=dropped).stderr
        assert re.search("(clWaitForEvents|a queued command) failed", log)
        gave_way_in_a_check = "using the fma kernels" in log
        assert routes(log) == {("d" + routine, "opencl" if gave_way_in_a_check else "cpu")}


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
