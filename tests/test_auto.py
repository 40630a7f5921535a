"""When `auto` starts a GPU, and when it leaves it alone."""

import re
import sys

import pytest
from support import library
from support.paths import POCL_ALONE, SYSTEM, environment, needs, program, routes, run
from support.shim import SHIM, simulated_driver, simulating

pytestmark = pytest.mark.release
SLOW_CPU = {"log": "calls", "num_threads": 1, "isa": "baseline"}
WAITING = "cpu", "not yet worth starting a GPU"
NO_GPU = "cpu", "there is no GPU"
FASTER = "the GPU is faster, copies included"
TOO_SMALL = "cpu", "too small or too narrow for a GPU"
DORMANT = "cpu", "the program has not started its GPU runtime"


def reasons(log):
    return re.findall(r"triblas: \w+ (\w+) .*\((.*)\)", log)


def started(log):
    """The libraries that the dynamic linker's own log shows."""
    return " ".join(re.findall(r"calling init: .*/(.*)", log))


@pytest.mark.parametrize(
    "call", [("trsm", 60, 60, 3000), ("trsm", 3000, 4, 20), ("syr2", 3000, 1, 10)], ids=str
)
def test_small_or_narrow_calls_load_no_gpu_runtime(call):
    log = program(
        "calls", *call, LD_DEBUG="files", LD_PRELOAD=SHIM, SHIM_NODE="dxg", **SLOW_CPU
    ).stderr
    assert set(reasons(log)) == {TOO_SMALL}
    assert re.findall(r"libtriblas-(\w+)", started(log)) == ["cpu"]


def work(scenario="work", driver="", **settings):
    preload = f"{SHIM} {driver}"
    return program(
        "sharing", scenario, LD_DEBUG="files", LD_PRELOAD=preload, **SLOW_CPU | settings
    ).stderr


def drivers(root, *names):
    directory = root / "etc/OpenCL/vendors"
    directory.mkdir(parents=True)
    for name in names:
        (directory / f"{name}.icd").write_text(name + "\n")
    return {"SHIM_ROOT": root, "OCL_ICD_VENDORS": "", **POCL_ALONE}


@pytest.mark.parametrize(
    "node, listed, hiding",
    [
        ("none", ["libpocl.so.2", "libamdocl64.so"], {}),
        ("renderD", ["libpocl.so.2", "libintelocl_emu.so"], {}),
        ("dxg", ["libamdocl64.so"], {"CUDA_VISIBLE_DEVICES": ""}),
        ("nvidiactl", ["libnvidia-opencl.so.1"], {"CUDA_VISIBLE_DEVICES": "-1"}),
        ("kfd", ["libamdocl64.so"], {"HIP_VISIBLE_DEVICES": "-1"}),
    ],
    ids=["no_node", "no_gpu_driver", "cuda_empty", "cuda_none", "hip_none"],
)
def test_without_a_gpu_no_runtime_is_loaded(tmp_path, node, listed, hiding):
    log = work(SHIM_NODE=node, **drivers(tmp_path, *listed), **hiding)
    assert (reasons(log)[0], reasons(log)[-1]) == (WAITING, NO_GPU)
    assert not re.search("OpenCL|pocl|cuda|hip", started(log))


@pytest.mark.parametrize(
    "device, hiding, is_tried",
    [
        ("cpu", {}, False),
        ("accelerator", {}, False),
        ("amd", {"HIP_VISIBLE_DEVICES": "1,2"}, False),
        ("amd", {"CUDA_VISIBLE_DEVICES": "1"}, False),
        ("amd", {"HIP_VISIBLE_DEVICES": "1,0", "CUDA_VISIBLE_DEVICES": "1"}, True),
        ("gpu", {"HIP_VISIBLE_DEVICES": "1"}, True),
    ],
    ids=str,
)
def test_opencl_tries_only_a_gpu_that_is_not_hidden(device, hiding, is_tried):
    """The device has no memory, so a try ends at once, and shows."""
    library.require("opencl")
    pocl = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/", **POCL_ALONE}
    log = work(SHIM_NODE="renderD", SHIM_DEVICE=device, SHIM_FREE=0, **pocl, **hiding)
    assert "libOpenCL" in started(log)
    assert reasons(log)[-1] == (("cpu", "the GPU is short of memory") if is_tried else NO_GPU)


def on_simulated_cuda(scenario, speed, driver=None, **settings):
    driver = driver or simulated_driver("cuda")
    settings |= simulating("cuda")
    return work(scenario, driver, SHIM_NODE="nvidiactl", SIMULATED_SPEED=speed, **settings)


@pytest.mark.parametrize(
    "speed, verdict", [(99, ("cuda", FASTER)), (-10000, ("cpu", "the GPU would be slower"))]
)
def test_the_faster_side_is_taken(speed, verdict):
    """For solves; for gesv and posv with one right-hand side, getri and gecon."""
    solving, factoring = on_simulated_cuda("solve_and_then_factor", speed).split("\nfactoring\n")
    assert (reasons(solving)[0], reasons(solving)[-1]) == (WAITING, verdict)
    assert reasons(factoring) == [verdict] * 4
    assert "triblas: start cuda took" in solving


def test_a_summary_shows_the_start():
    log = on_simulated_cuda("work", 99, log="summary")
    assert routes(log) >= {("dtrsm", "cpu"), ("start", "cuda"), ("dtrsm", "cuda")}


@pytest.mark.parametrize("node", ["none", "nvidiactl"])
def test_the_cpu_is_timed_for_a_first_call_that_may_be_worth_a_start(node):
    """The fastest core would take 0.18 s, and these kernels take over 0.35."""
    settings = {"LD_PRELOAD": SHIM, "SHIM_NODE": node, "OCL_ICD_VENDORS": "/none", **POCL_ALONE}
    log = program("calls", "trsm", 2100, 4100, **SLOW_CPU, **settings).stderr
    assert ("start cpu took" in log) == (node != "none") == (reasons(log) != [WAITING])


def test_factorisations_are_measured_only_when_one_is_called():
    """The probe for Cholesky's would meet a wrong kernel."""
    log = on_simulated_cuda("solve_and_then_factor", 99, SIMULATED_IDLE="*cholesky*")
    solving, factoring = log.split("\nfactoring\n")
    assert reasons(solving)[-1] == ("cuda", FASTER) and "known problem" not in solving
    assert "known problem" in factoring and {side for side, _ in reasons(factoring)} == {"cpu"}


def test_cuda_is_left_alone_until_the_program_starts_it(tmp_path):
    """Under its true name, the driver counts as the program's."""
    (tmp_path / "libcuda.so.1").symlink_to(simulated_driver("cuda"))
    log = on_simulated_cuda("start_cuda_late", 99, tmp_path / "libcuda.so.1")
    before, after = log.split("\nstarted\n")
    assert (reasons(before)[0], reasons(before)[-1]) == (WAITING, DORMANT)
    assert "libtriblas-cuda" not in started(before)
    assert reasons(after) == [("cuda", FASTER)]


def test_hip_is_left_alone_until_the_program_starts_it():
    log = work("work", needs(SYSTEM / "libamdhip64.so"), SHIM_NODE="kfd")
    assert reasons(log)[-1] == DORMANT and "libtriblas-hip" not in started(log)


def test_a_real_gpu_is_taken():
    library.require("cuda")
    found = reasons(program("calls", "trsm", 2000, 2000, 8, **SLOW_CPU).stderr)
    assert (found[0], found[-1]) == (WAITING, ("cuda", FASTER))
    found = reasons(program("calls", "gesv", 3000, 1, 3, **SLOW_CPU).stderr)
    assert found[-1] == ("cuda", FASTER)


def test_a_worker_of_pytorch_can_still_start_cuda():
    library.require("cuda")
    if run(sys.executable, "-c", "import torch", check=False).returncode:
        pytest.skip("PyTorch is not installed")
    script = """if True:
        import os, numpy as np, scipy.linalg, torch
        solve = lambda: scipy.linalg.solve_triangular(np.eye(4000), np.ones((4000, 4000)))
        for _ in range(4):
            solve()
        if os.fork() == 0:
            os._exit(int(torch.ones(3, device="cuda").sum()))
        assert os.waitstatus_to_exitcode(os.wait()[1]) == 3
        torch.ones(3, device="cuda")
        for _ in range(4):
            solve()
    """
    found = reasons(
        run(sys.executable, "-c", script, env=environment(log="calls", num_threads=1)).stderr
    )
    assert (found[3], found[-1]) == (DORMANT, ("cuda", FASTER))
