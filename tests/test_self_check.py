"""A kernel that is wrong, in whichever path, never gets a caller's data."""

import re
import shutil

import numpy as np
import pytest
from support import checks, library, watcher
from support import matrices as m
from support.interfaces import Native, TriblasError
from support.paths import KERNELS, POCL_ALONE, ROOT, needs, program, routes, run
from support.shim import shimmed

pytestmark = pytest.mark.release
OUT_OF_MEMORY, DEVICE_ERROR = 4, 5
UNIT, CONJUGATE, LOWER, PAD, HERMITIAN = 1, 2, 4, 8, 64
REVERSED, CONJUGATE_C, UPPER, NEGATED = 256, 512, 1024, 2048
NOT_IN_SM90 = ["lu_256", "lu_1024", "substitute_blocks"]
ONE_UNIT = {"POCL_MAX_PTHREAD_COUNT": 1, "POCL_CPU_MAX_CU_COUNT": 1, **POCL_ALONE}


def on_opencl(*arguments, **settings):
    library.require("opencl")
    return shimmed(*arguments, backend="opencl", log="calls", **settings).stderr


def test_every_kernel_passes(device, dtype, rng):
    device.call("warm_up", dtype)
    checks.check_trsm(device, rng, dtype, "LLNN", 140, 3)


def test_a_device_that_computes_wrongly_steps_aside():
    log = on_opencl("trsm", 40, 40, 2, SHIM_DEVICE="idle")
    assert len(re.findall("giving up on opencl.*got a known problem wrong", log)) == 1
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
        ("multiply", ("trtri", 200, 1)),
        ("update_small", ("trsm", 200, 1)),
        ("update_large", ("trsm", 256, 512)),
        ("copy", ("trtri", 40, 1)),
        ("rank2", ("syr2", 40, 1)),
        ("cholesky_32", ("potrf", 40, 1)),
        ("update_general_small", ("potri", 40, 1)),
        ("lu_256", ("gesv", 40, 1)),
        ("swap", ("getrs", 40, 1)),
    ],
    ids=str,
)
def test_one_wrong_kernel_among_good_ones_is_caught(kernel, call):
    log = on_opencl(*call, SHIM_IDLE=f"triblas_{kernel}", **ONE_UNIT)
    assert f"got a known problem wrong in kernel triblas_{kernel}" in log
    assert routes(log) == {("d" + call[0], "cpu")}


@pytest.mark.parametrize(
    "right, wrong",
    [
        pytest.param("verdict == TB_REFINE ?", "verdict == -1 ?", id="no_refinement"),
        pytest.param("mine : negated(mine)", "mine : mine", id="wrong_refinement"),
        pytest.param("unit ? x : quotient(x,", "true ? x : quotient(x,", id="wrong_substitution"),
        pytest.param("TB_SUBSTITUTE : TB_VERDICT(q", "TB_SUBSTITUTE : TB_VERDICT(1", id="no_guard"),
    ],
)
def test_a_miscompiled_branch_is_caught(tmp_path, right, wrong):
    assert_text_is_checked(tmp_path, right, wrong, "trsm", 70)


@pytest.mark.parametrize(
    "right, wrong, routine",
    [
        pytest.param("one.row < other.row", "one.row > other.row", "getrf", id="last_of_equals"),
        *[
            pytest.param(*case, id=name, marks=pytest.mark.slow)
            for name, case in {
                "divides_by_zero": ("if (is_extreme(pivot))", "if (false)", "getrf"),
                "last_info": ("bad_pivot && *word == 0", "bad_pivot", "getrf"),
                "no_skip": ("(p.origin > 0 && INFO(item))", "false", "potrf"),
                "stray_pivot": ("(pivot <= p.origin + p.rows)", "true", "getrs"),
            }.items()
        ],
    ],
)
def test_a_miscompiled_branch_of_a_factorisation_is_caught(tmp_path, right, wrong, routine):
    assert_text_is_checked(tmp_path, right, wrong, routine, 8)


def assert_text_is_checked(tmp_path, right, wrong, routine, order):
    """The opencl module carries its kernels as text. The call itself takes none of these branches."""
    library.require("opencl")
    core = shutil.copy(library.copy_build(tmp_path), tmp_path / "libtriblas.so.0")
    module = tmp_path / "libtriblas-opencl.so"
    assert right.encode() in module.read_bytes()
    module.write_bytes(
        module.read_bytes().replace(right.encode(), wrong.ljust(len(right)).encode())
    )
    settings = {"backend": "opencl", "log": "calls", "LD_PRELOAD": core, **ONE_UNIT}
    log = program("calls", routine, order, 1, **settings).stderr
    assert "got a known problem wrong" in log and routes(log) == {("d" + routine, "cpu")}


@pytest.fixture(params=["cuda"])
def unchecked(request):
    """A new handle on the emulator, none of whose kernels has been checked."""
    api = Native.on_device(library.require(request.param, emulated=1, log="off"), request.param)
    api.backend = request.param
    yield api
    api.library.triblas_destroy(api.handle)


def assert_is_caught(kernel, call, *arguments):
    with pytest.raises(
        TriblasError, match=rf"known problem wrong in kernel triblas_{kernel}\b"
    ) as caught:
        call(*arguments)
    assert caught.value.args[0] == DEVICE_ERROR


def faults_of(kernel):
    """The arguments of watcher.spoiled, for each fault that this kernel could have."""
    kind = kernel.split("_")[0]
    solves = kind in ("substitute", "solve", "sweep")
    yield {}
    if "huge" not in kernel:
        yield {"is_idle_only_backwards": True}
    if solves or kind in ("invert", "adopt", "multiply"):
        yield {"overlooked_flags": UNIT}
    if solves or kind in ("update", "rank2", "multiply"):
        yield {"overlooked_flags": CONJUGATE}
    if kind == "update":
        yield {"overlooked_flags": CONJUGATE_C}
    if "general" in kernel:
        yield from [{"overlooked_flags": flag} for flag in (LOWER, UPPER, HERMITIAN, NEGATED)]
    for name, flag in [("multiply", NEGATED), ("swap", REVERSED), ("copy", PAD)]:
        if kind == name:
            yield {"overlooked_flags": flag}


def test_each_fault_of_each_kernel_is_caught(unchecked):
    """A kernel that has failed is tried again, and passes once it is sound."""
    for kernel in KERNELS:
        dtype = np.float32 if kernel == "lu_chain_2048" else np.complex64
        for fault in faults_of(kernel) if kernel not in NOT_IN_SM90 else ():
            with watcher.spoiled(unchecked, kernel, **fault):
                assert_is_caught(kernel, unchecked.call, "warm_up", dtype)
    unchecked.call("warm_up", np.complex64)


@pytest.mark.parametrize("unchecked", ["hip"], indirect=True)
def test_each_fault_of_the_kernel_that_only_fma_has_is_caught(unchecked):
    for fault in faults_of("substitute_blocks"):
        with watcher.spoiled(unchecked, "substitute_blocks", **fault):
            assert_is_caught("substitute_blocks", unchecked.call, "warm_up", np.complex64)


@pytest.mark.parametrize("kernel", ["scale", "update_large"])
def test_a_failed_check_leaves_device_data_as_it_was(unchecked, rng, kernel):
    """One is the first kernel of this solve's plan, and the other comes when half is solved."""
    a, b = m.Stored(m.easy(rng, np.float32, 300)), m.Stored(m.random(rng, np.float32, 300, 256))
    unchecked.alpha_in_memory = True
    with watcher.spoiled(unchecked, kernel):
        assert_is_caught(kernel, unchecked.trsm, "LLNN", 2, a, b)
    assert b.is_unchanged()


def test_a_check_without_memory_is_tried_again(unchecked, rng):
    a, b = m.Stored(m.easy(rng, np.float32, 40)), m.Stored(m.random(rng, np.float32, 40, 3))
    with watcher.switched(unchecked, has_no_memory=1), pytest.raises(TriblasError) as caught:
        unchecked.trsm("LLNN", 1, a, b)
    assert caught.value.args[0] == OUT_OF_MEMORY and b.is_unchanged()
    with watcher.spoiled(unchecked, "sweep"):
        assert_is_caught("sweep", unchecked.trsm, "LLNN", 1, a, b)
    checks.check_trsm(unchecked, rng, np.float32, "LLNN", 40, 3)


def test_adopt_and_find_zero_are_checked_before_use(unchecked):
    a = m.Stored(np.eye(40))
    with watcher.spoiled(unchecked, "find_zero"):
        assert_is_caught("find_zero", unchecked.trtri, "LN", a)
    with watcher.spoiled(unchecked, "adopt"):
        assert_is_caught("adopt", unchecked.prepared("LLNN", 64, a, np.eye(64)[None]).__enter__)


def test_a_wrong_search_for_nan_raises_no_alarm(capfd, rng):
    """It would find the NaN that the tests keep in the other triangle."""
    api = Native.on_device(library.require("cuda", emulated=1, log="off", check_numerics=1), "cuda")
    api.backend = "cuda"
    with watcher.spoiled(api, "find_special", overlooked_flags=LOWER):
        checks.check_trsm(api, rng, np.float64, "LLNN", 9, 2)
    said = capfd.readouterr().err
    assert "known problem" in said and "NaN or Inf in" not in said
    api.trsm("LLNN", 1, m.Stored(np.eye(9)), m.Stored(np.full((9, 2), np.nan)))
    assert "NaN or Inf in input B" in capfd.readouterr().err


def test_a_kernel_without_a_known_problem_does_not_compile(tmp_path):
    gpu = shutil.copytree(ROOT / "backends/gpu", tmp_path / "gpu")
    includes = [f"-I{ROOT / folder}" for folder in ("include", "backends/common", gpu)]
    command = needs("cc"), "-fsyntax-only", "-D_GNU_SOURCE", *includes, gpu / "plans/check.c"
    run(*command)
    catalogue = gpu / "kernels/catalogue.h"
    with_twin = re.sub(
        r"(?m)^ +X\(copy, +copy,(.*\n)", r"\g<0>X(novel, novel,\1", catalogue.read_text()
    )
    catalogue.write_text(with_twin)
    result = run(*command, check=False)
    assert result.returncode and re.search("error.*novel", result.stderr)
