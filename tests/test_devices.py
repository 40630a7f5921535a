"""Device data: contexts, queues, events and graphs; and the kernels themselves."""

import concurrent.futures
import ctypes as c
import re
import sys

import numpy as np
import pytest
from support import checks, devices, library
from support import matrices as m
from support.interfaces import Array, Native, Scalar, TriblasError, enums, i64, pointer
from support.paths import BUILD, KERNELS, POCL_ALONE, ROOT, environment, needs, routes, run
from support.shim import SHIM


def test_two_contexts_in_turn_and_from_two_threads(device):
    both = [device, Native.on_device(device.library, device.backend)]

    def solve(api):
        for seed in range(6):
            checks.check_trsm(api, np.random.default_rng(seed), np.float64, "LUNN", 140, 9)

    for api in both:
        solve(api)
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        list(pool.map(solve, both))
    device.library.triblas_destroy(both[1].handle)


def enqueue_everything(api, arrays, n):
    """Inverts a in place, and solves with the inverse: b becomes 3·A·b."""
    a, b, info = arrays
    api.call("trtri", np.float64, *enums("layout uplo diag", "FLN"), i64(n), a, info, i64(1))
    flags = enums("layout side uplo trans diag", "FLLNN")
    api.call("trsm", np.float64, *flags, i64(n), i64(5), Scalar(3), a, b, i64(1))


def operands(rng, n):
    a, b = np.tril(m.easy(rng, np.float64, n)), m.random(rng, np.float64, n, 5)
    return a, b, (m.Stored(a), m.Stored(b), m.Stored(np.array([[-1]])))


@pytest.mark.parametrize("out_of_order", [False, True])
def test_opencl_calls_wait_for_events_and_not_for_the_host(out_of_order, rng):
    """A call that waited on the host would hang here, as the event is only set afterwards."""
    space = devices.OpenCL(out_of_order)
    api = Native(library.require("opencl"), "opencl", space)
    api.call("warm_up", np.float64)
    a, b, stored = operands(rng, 300)
    gate, done, state = space.create("clCreateUserEvent", space.context), pointer(), c.c_int()
    with api.placed(*stored) as arrays:
        api.check(api.library.triblas_opencl_wait(api.handle, 1, c.byref(gate)))
        enqueue_everything(api, arrays, 300)
        api.check(api.library.triblas_opencl_record(api.handle, c.byref(done)))
        execution_status = 0x11D3
        space.call("clGetEventInfo", done, execution_status, c.c_size_t(4), c.byref(state), None)
        space.call("clSetUserEventStatus", gate, 0)
        space.call("clWaitForEvents", 1, c.byref(done))
    assert state.value > 0
    m.assert_close(stored[1].value(), 3 * a @ b)
    assert stored[2].value() == 0


def test_opencl_refuses_an_array_that_kernels_cannot_use(on, rng):
    api = on("opencl-device")
    checks.check_trsv(api, rng, np.float32, "LNN", 4, 1)
    a, x = (
        m.Stored(np.eye(4, dtype=np.float32)),
        m.Stored(np.ones(4, np.float32), pad=1, vector=True),
    )
    foreign = devices.OpenCL().upload(x.memory)
    write_only, read_only = [api.space.upload(x.memory, access) for access in (2, 4)]
    with api.placed(a, x) as (triangle, vector):
        for bad, cause in [
            (Array(vector.data, 1, 1), "outside its buffer"),
            (Array(foreign, 0, 1), "another OpenCL context"),
            (Array(write_only, 0, 1), "CL_MEM_WRITE_ONLY"),
            (Array(read_only, 0, 1), "CL_MEM_READ_ONLY"),
        ]:
            with pytest.raises(TriblasError, match=cause):
                api.call(
                    "trsv",
                    np.float32,
                    *enums("layout uplo trans diag", "FLNN"),
                    i64(4),
                    triangle,
                    bad,
                    i64(1),
                )
    assert x.is_unchanged()


def test_opencl_takes_read_only_inputs(on):
    api = on("opencl-device-check_numerics=1")
    read_only = Array(api.space.upload(2 * np.eye(4, dtype=np.float32), 4), 0, 4)
    flags, x = enums("layout uplo trans diag", "FLNN"), m.Stored(np.ones((4, 1), np.float32))
    with api.placed(x) as (b,):
        api.call("trsv", np.float32, *flags, i64(4), read_only, Array(b.data, b.offset, 1), i64(1))
    assert (x.value() == 0.5).all()


@pytest.mark.parametrize("target", ["cuda-device", "hip-device"])
def test_calls_can_be_captured_in_a_graph(on, target, rng):
    api = on(target)
    api.call("warm_up", np.float64)
    a, b, stored = operands(rng, 300)
    graph, runnable, space = pointer(), pointer(), api.space
    with api.placed(*stored) as arrays:
        space.call("StreamBeginCapture", space.queue, 0)
        enqueue_everything(api, arrays, 300)
        space.call("StreamEndCapture", space.queue, c.byref(graph))
        space.call("GraphInstantiateWithFlags", c.byref(runnable), graph, i64(0))
        for _ in range(3):
            space.call("GraphLaunch", runnable, space.queue)
    m.assert_close(stored[1].value(), 27 * a @ b, 1000)


def test_the_current_cuda_context_is_left_alone(on, rng):
    api, driver = on("cuda-fortran"), c.CDLL("libcuda.so.1")
    own, current = pointer(), pointer()
    assert driver.cuCtxCreate_v2(c.byref(own), 0, 0) == 0
    checks.check_trsm(api, rng, np.float64, "LLNN", 70, 9)
    driver.cuCtxGetCurrent(c.byref(current))
    assert driver.cuCtxDestroy_v2(own) == 0 and current.value == own.value


def beside_cudas_runtime(lines):
    """Runs lines in a new process, where solve() makes a BLAS call. Returns the log."""
    library.require_backend("cuda")
    script = f"""if True:
        import ctypes as c, numpy as np
        from support import checks, devices, interfaces, library
        program, rng = devices.Streams("libcudart.so", "cuda"), np.random.default_rng(0)
        api = interfaces.Fortran(library.load("cuda", strict=0))
        solve = lambda dtype: checks.check_trsm(api, rng, dtype, "LLNN", 700, 600)
        {lines}
    """
    return run(
        sys.executable, "-c", script, env=environment(False, PYTHONPATH=ROOT / "tests")
    ).stderr


def test_a_blas_call_does_not_spoil_the_programs_capture():
    log = beside_cudas_runtime("""program.call("StreamBeginCapture", program.queue, 0)
        solve(np.float64)
        program.call("StreamEndCapture", program.queue, c.byref(c.c_void_p()))""")
    assert routes(log) == {("dtrsm", "cuda")}


def test_the_program_destroys_its_cuda_context():
    log = beside_cudas_runtime("""solve(np.float64)
        program.call("DeviceReset")
        devices.Streams("libcudart.so", "cuda").upload(np.ones(1 << 22))
        solve(np.float32)""")
    assert routes(log) == {("dtrsm", "cuda"), ("strsm", "cpu")}
    assert log.count("the device has been reset") == 1


@pytest.mark.release
def test_a_batch_takes_a_few_launches():
    library.require("opencl")
    script = """if True:
        import numpy as np
        from support import checks, interfaces, library
        api = interfaces.Native(library.require("opencl"), "opencl")
        checks.check_trsm(api, np.random.default_rng(0), np.float32, "LLNN", 40, 4, batch=200)
    """
    env = environment(False, LD_PRELOAD=SHIM, SHIM_COUNT=1, PYTHONPATH=ROOT / "tests")
    assert (
        0
        < int(re.search(r"launches (\d+)", run(sys.executable, "-c", script, env=env).stdout)[1])
        <= 8
    )


def every_kernel(*launcher, backend, letter, size, **settings):
    env = environment(False, PYTHONPATH=ROOT / "tests", **settings)
    return run(
        *launcher,
        sys.executable,
        ROOT / "tests/programs/every_kernel.py",
        backend,
        letter,
        size,
        env=env,
    )


@pytest.mark.release
@pytest.mark.parametrize("letter", "sz")
def test_work_groups_of_32(letter):
    library.require("opencl")
    result = every_kernel(
        backend="opencl", letter=letter, size=1, POCL_MAX_WORK_GROUP_SIZE=32, **POCL_ALONE
    )
    assert "right" in result.stdout


@pytest.mark.release
@pytest.mark.parametrize("letter", ["s", *[pytest.param(x, marks=pytest.mark.slow) for x in "dcz"]])
def test_oclgrind_finds_no_race(letter, tmp_path):
    library.require("opencl")
    oclgrind = (
        needs("oclgrind"),
        "--data-races",
        "--uniform-writes",
        "--check-api",
        "--inst-counts",
        "--log",
        tmp_path / "log",
    )
    result = every_kernel(*oclgrind, backend="opencl", letter=letter, size=1)
    assert "right on Oclgrind" in result.stdout
    assert (tmp_path / "log").read_text() == ""
    portable = set(KERNELS) - {"sweep", "update_huge"}
    assert set(re.findall(r"kernel 'triblas_(\w+)'", result.stdout)) == portable


@pytest.mark.release
@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
@pytest.mark.parametrize("letter", "sdcz")
def test_compute_sanitizer(tool, letter):
    library.require("cuda")
    sanitizer = needs("compute-sanitizer"), "--tool", tool, "--error-exitcode", 1
    result = every_kernel(*sanitizer, backend="cuda", letter=letter, size=132)
    assert "right" in result.stdout and re.search("SUMMARY: 0 (errors|hazards)", result.stdout)


@pytest.mark.release
@pytest.mark.parametrize("letter", "sdcz")
def test_no_hip_kernel_spills(letter, tmp_path):
    bundle = needs(BUILD / f"backends/hip/portable_{letter}.bin").read_bytes()
    readelf = needs("llvm-readelf")
    starts = [found.start() for found in re.finditer(b"\x7fELF", bundle)]
    assert len(starts) >= 2
    for start in starts:
        (tmp_path / "code").write_bytes(bundle[start:])
        notes = run(readelf, "--notes", tmp_path / "code").stdout
        names = re.findall(r"\.name: +triblas_(\w+)", notes)
        # Later compilers park a few scalars in the lanes of a vector register, not in memory.
        is_hip_5_2 = "HIP version: 5.2." in run(needs("hipcc"), "--version", check=False).stdout
        limits = {"vgpr_spill_count": 0, "private_segment_fixed_size": 0}
        for field, limit in {**limits, "sgpr_spill_count": 0 if is_hip_5_2 else 32}.items():
            values = dict(
                zip(names, map(int, re.findall(rf"\.{field}: +(\d+)", notes)), strict=True)
            )
            assert len(values) > 10 and {k: v for k, v in values.items() if v > limit} == {}, field
