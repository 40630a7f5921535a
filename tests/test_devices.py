"""Device data: contexts, queues, events and graphs; and the kernels themselves."""

import concurrent.futures
import ctypes as c
import re
import sys

import numpy as np
import pytest
from support import checks, devices, factors, library
from support import matrices as m
from support.interfaces import (
    Array,
    Native,
    Scalar,
    TriblasError,
    enums,
    i64,
    pivot_vectors,
    pointer,
)
from support.paths import (
    BUILD,
    POCL_ALONE,
    PORTABLE_KERNELS,
    ROOT,
    environment,
    needs,
    rebuilt,
    routes,
    run,
)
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


@pytest.mark.parametrize("by_pointers", [False, True], ids=["strided", "pointers"])
def test_batches_of_factorisations(device, dtype, rng, by_pointers):
    """The last group of a launch has idle teams."""
    device.by_pointers = by_pointers
    for order, batch in [(3, 37), (19, 6), (70, 2)]:
        storage, uplo = m.random_storage(device, rng), rng.choice(["L", "U"])
        factors.check_lu(device, rng, dtype, order, 3, batch, 1 + 2 * by_pointers, **storage)
        factors.check_cholesky(device, rng, dtype, uplo, order, 3, batch, **storage)


@pytest.mark.parametrize("order, place", [(5, 2), (20, 19), (70, 10), (150, 140)])
def test_a_bad_item_stops_alone(device, rng, order, place):
    a = checks.batch_of(lambda: m.positive_definite(rng, np.float64, order), 3)
    a[1, place] = a[1, :, place] = a[1, -1] = a[1, :, -1] = 0
    factor, stored = m.stored_triangle(a, "L"), m.Stored(a)
    pivots = factors.blank_pivots(device, stored)
    assert device.potrf("L", factor) == device.getrf(stored, pivots) == [0, place + 1, 0]
    leading, singular = factor.items()[1, :place, :place], stored.items()[1]
    factors.assert_is_cholesky(a[1, :place, :place], leading, "L")
    factors.assert_is_lu(a[1], singular, pivots.items()[1])
    assert device.getri(stored, pivots) == [0, place + 1, 0]
    assert (stored.items()[1] == singular).all()
    for item in 0, 2:
        factors.assert_is_cholesky(a[item], factor.items()[item], "L")
        factors.assert_is_inverse(a[item], stored.items()[item])


@pytest.mark.parametrize("trans", "NT")
def test_pivots_out_of_range_swap_nothing(device, rng, trans):
    """The others name rows above their own too, and many name the same row."""
    order, expected = 150, np.arange(150.0)[:, None]
    pivots = rng.choice(
        [*range(1, order + 1), *[7, 0, -1, order + 1, 2**32 + 1, -(2**63)] * 9], order
    )
    b = m.Stored(expected)
    device.getrs(trans, m.Stored(np.eye(order)), pivot_vectors(device, pivots), b)
    for i, pivot in list(enumerate(pivots))[:: 1 if trans == "N" else -1]:
        if 1 <= pivot <= order:
            expected[[i, pivot - 1]] = expected[[pivot - 1, i]]
    assert (b.value() == expected).all()


@pytest.fixture
def frugal(device):
    """A handle with no workspace of its own."""
    api = Native(device.library, device.backend, device.space)
    api.check(api.library.triblas_set_workspace(api.handle, None, i64(0)))
    yield api
    api.library.triblas_destroy(api.handle)


def test_factorisations_in_the_least_workspace(frugal, rng):
    """The panel of the first inverse is cut to fit, and the batches go a few items at a time."""
    factors.check_lu(frugal, rng, np.complex128, 270, 2)
    factors.check_lu(frugal, rng, np.complex128, 100, 2, batch=4)
    factors.check_cholesky(frugal, rng, np.complex128, "U", 128, 2, batch=4)


def test_an_inverse_without_room_for_a_column_is_refused(on):
    """Before anything is launched: these arrays are far too short."""
    shared, order = on("cuda-device-emulated=1"), 40_000
    api = Native(shared.library, shared.backend, shared.space)
    api.check(api.library.triblas_set_workspace(api.handle, None, i64(0)))
    a, pivots = m.Stored(np.ones((1, 1), np.complex128)), pivot_vectors(api, [1])
    assert api.getri(a, pivots) == 0
    a.shape, a.ld = (order, order), order
    with pytest.raises(TriblasError, match=f"4, '.*workspace of at least {2 * 16 * order} bytes"):
        api.getri(a, pivots)
    assert a.is_unchanged()
    api.library.triblas_destroy(api.handle)


def enqueue_everything(api, arrays, n):
    """Inverts a in place, and solves with the inverse: b becomes 3·A·b. Inverts h twice."""
    a, b, info, h, pivots = arrays
    by_columns, lower, size = enums("layout", "F"), enums("layout uplo", "FL"), i64(n)
    api.call("getrf", np.float64, *by_columns, size, size, h, pivots, info, i64(1))
    api.call("getri", np.float64, *by_columns, size, h, pivots, info, i64(1))
    api.call("potrf", np.float64, *lower, size, h, info, i64(1))
    api.call("potri", np.float64, *lower, size, h, info, i64(1))
    api.call("trtri", np.float64, *enums("layout uplo diag", "FLN"), i64(n), a, info, i64(1))
    flags = enums("layout side uplo trans diag", "FLLNN")
    api.call("trsm", np.float64, *flags, i64(n), i64(5), Scalar(3), a, b, i64(1))


def operands(rng, n):
    a, b = np.tril(m.easy(rng, np.float64, n)), m.random(rng, np.float64, n, 5)
    h, pivots = m.positive_definite(rng, np.float64, n), np.zeros((n, 1), np.int64)
    stored = [m.Stored(x) for x in (a, b, np.array([[-1]]), h, pivots)]
    stored[-1].ld = 1
    return a, b, h, stored


@pytest.mark.parametrize("out_of_order", [False, True])
def test_opencl_calls_wait_for_events_and_not_for_the_host(out_of_order, rng):
    """A call that waited on the host would hang here, as the event is only set afterwards."""
    space = devices.OpenCL(out_of_order)
    api = Native(library.require("opencl"), "opencl", space)
    api.call("warm_up", np.float64)
    a, b, h, stored = operands(rng, 300)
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
    m.assert_close(np.tril(stored[3].value()), np.tril(h))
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


def test_opencl_checks_the_buffer_of_pivots(on):
    api, by_columns = on("opencl-device"), enums("layout", "F")
    a, pivots = m.Stored(np.eye(4, dtype=np.float32)), pivot_vectors(api, [1, 2, 3, 4])
    read_only = Array(api.space.upload(pivots.memory, 4), 0, 1)
    with api.placed(a, pivots, m.Stored(np.array([[-1]]))) as (matrix, vector, info):
        for bad, cause in [
            (Array(vector.data, 1, 1), "pivots reaches outside its buffer"),
            (Array(vector.data, 0, 2), "pivots reaches outside its buffer"),
            (read_only, "CL_MEM_READ_ONLY"),
        ]:
            with pytest.raises(TriblasError, match=cause):
                api.call(
                    "getrf", np.float32, *by_columns, i64(4), i64(4), matrix, bad, info, i64(1)
                )
        api.call("getri", np.float32, *by_columns, i64(4), matrix, read_only, info, i64(1))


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
    a, b, h, stored = operands(rng, 300)
    graph, runnable, space = pointer(), pointer(), api.space
    with api.placed(*stored) as arrays:
        space.call("StreamBeginCapture", space.queue, 0)
        enqueue_everything(api, arrays, 300)
        space.call("StreamEndCapture", space.queue, c.byref(graph))
        space.call("GraphInstantiateWithFlags", c.byref(runnable), graph, i64(0))
        for _ in range(3):
            space.call("GraphLaunch", runnable, space.queue)
    m.assert_close(stored[1].value(), 27 * a @ b, 1000)
    for _ in range(3):
        inverse = np.linalg.inv(h)
        h = np.tril(np.linalg.inv(m.hermitian(inverse, "L"))) + np.triu(inverse, 1)
    m.assert_close(stored[3].value(), h, 1e5)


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


def every_kernel(*launcher, backend, letter, size, extent="full", **settings):
    env = environment(False, PYTHONPATH=ROOT / "tests", **settings)
    return run(
        *launcher,
        sys.executable,
        ROOT / "tests/programs/every_kernel.py",
        backend,
        letter,
        size,
        extent,
        env=env,
    )


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.release
@pytest.mark.parametrize("letter, extent", [("s", "full"), slow("z", "full")])
def test_work_groups_of_32(letter, extent):
    library.require("opencl")
    result = every_kernel(
        backend="opencl",
        letter=letter,
        size=1,
        extent=extent,
        POCL_MAX_WORK_GROUP_SIZE=32,
        **POCL_ALONE,
    )
    assert "right" in result.stdout


@pytest.mark.release
@pytest.mark.parametrize("letter, extent", [slow("s", "brief"), *[slow(x, "full") for x in "sdcz"]])
def test_oclgrind_finds_no_race(letter, extent, tmp_path):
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
    result = every_kernel(*oclgrind, backend="opencl", letter=letter, size=1, extent=extent)
    assert "right on Oclgrind" in result.stdout
    assert (tmp_path / "log").read_text() == ""
    portable = set(PORTABLE_KERNELS)
    if extent == "brief":
        portable -= {"lu_256", "lu_1024", "update_general_large"}
    assert set(re.findall(r"kernel 'triblas_(\w+)'", result.stdout)) == portable


@pytest.mark.release
@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
@pytest.mark.parametrize("letter", "sdcz")
def test_compute_sanitizer(tool, letter):
    library.require("cuda")
    sanitizer = needs("compute-sanitizer"), "--tool", tool, "--error-exitcode", 1
    # racecheck looks within a group, and the self-checks launch every kernel.
    size = 2 if tool == "racecheck" else 132
    result = every_kernel(*sanitizer, backend="cuda", letter=letter, size=size)
    assert "right" in result.stdout and re.search("SUMMARY: 0 (errors|hazards)", result.stdout)


@pytest.mark.release
@pytest.mark.parametrize("image", [*[f"fma_amd_{x}" for x in "sdcz"], "mfma_d", "mfma_z"])
def test_no_hip_kernel_spills(image, tmp_path):
    assert_no_spills(needs(BUILD / f"backends/hip/{image}.bin").read_bytes(), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("letter", "sdcz")
def test_no_hip_kernel_spills_on_a_radeon(letter, tmp_path):
    """It has half the vector registers of gfx90a."""
    flags = r"(--offload-arch=\S+ )+", "--offload-arch=gfx1030 "
    assert_no_spills(rebuilt(f"hip/fma_amd_{letter}", *flags, tmp_path), tmp_path)


def assert_no_spills(bundle, tmp_path):
    readelf = needs("llvm-readelf")
    starts = [found.start() for found in re.finditer(b"\x7fELF", bundle)]
    assert starts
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
