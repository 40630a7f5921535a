"""triblas as a guest in someone else's process: threads, forks, exits, and the caller's state."""

import itertools
import os
import shutil
import sys

import numpy as np
import pytest
from support import checks, interfaces, library
from support import matrices as m
from support.paths import BUILD, LIBRARY, ROOT, environment, program, routes, run


@pytest.mark.parametrize(
    "scenario",
    ["threads_with_small_stacks", "openmp", "callers_state", "handlers_set_meanwhile", "idle"],
)
@pytest.mark.parametrize("method", ["auto", "inverse"])
def test_scenario(backend, scenario, method):
    result = program(
        "guest", scenario, backend=backend, strict=1, log="summary", num_threads=3, method=method
    )
    assert result.stdout == "right\n"
    assert routes(result.stderr) == {("dtrsm", backend)}


def test_threads_factor_at_once(backend):
    settings = {"backend": backend, "strict": 1, "log": "summary", "num_threads": 3}
    result = program("guest", "factoring_threads", **settings)
    assert result.stdout == "right\n"
    names = ["dgesv", "dgetrf", "dgetri", "dgecon", "dposv", "dpotri", "dpocon"]
    assert routes(result.stderr) == {(name, backend) for name in names}


def test_default_settings_under_threads():
    assert program("guest", "threads_with_small_stacks").stderr == ""


def test_exit_with_a_call_in_flight(backend):
    for _ in range(3):
        assert (
            program("guest", "exit_in_flight", backend=backend, num_threads=3).stdout == "right\n"
        )


@pytest.mark.release
@pytest.mark.parametrize("scenario", ["jump_out", "cancel"])
def test_a_call_is_interrupted(backend, scenario):
    result = program(
        "interrupted", scenario, backend=backend, strict=1, log="summary", num_threads=3
    )
    assert result.stdout == "right\n" and routes(result.stderr) == {("dtrsm", backend)}


@pytest.mark.release
def test_a_factorisation_is_interrupted():
    result = program("interrupted", "jump_out_of_factoring", backend="cpu", num_threads=3)
    assert result.stdout == "right\n"


@pytest.mark.release
@pytest.mark.parametrize(
    "scenario", ["return_during_first_call", "exit_elsewhere_during_first_call"]
)
def test_exit_during_the_first_call(backend, scenario):
    for microseconds in [300, 3000, 10000, 30000, 60000, 100000, 200000]:
        assert program("interrupted", scenario, microseconds, backend=backend).stdout == "right\n"


def backends_in_turn(log):
    return [line.split()[2] for line in log.splitlines() if "order=" in line]


@pytest.mark.release
def test_fork_before_and_after_first_use(backend):
    result = program("guest", "forks", backend=backend, log="calls", num_threads=3)
    assert backends_in_turn(result.stderr) == [backend, backend, "cpu", backend]
    assert result.stderr.count("a forked child cannot use") == (backend != "cpu")


@pytest.mark.release
def test_fork_after_the_program_started_opencl_itself():
    library.require("opencl")
    log = program("guest", "forks_with_own_opencl", backend="opencl", log="calls").stderr
    assert backends_in_turn(log) == ["opencl", "cpu", "opencl"]
    assert log.count("a forked child cannot use") == 1


@pytest.mark.release
def test_triblas_is_loaded_only_in_the_child_of_an_opencl_program():
    library.require("opencl")
    script = """if True:
        import ctypes, os, signal, numpy as np
        from support import checks, devices, interfaces, paths
        devices.OpenCL()
        if os.fork() == 0:
            signal.alarm(30)
            api = interfaces.Fortran(ctypes.CDLL(str(paths.LIBRARY)))
            checks.check_trsm(api, np.random.default_rng(0), np.float64, "LLNN", 40, 40)
            os._exit(0)
        assert os.wait()[1] == 0
    """
    env = environment(False, backend="opencl", log="calls", PYTHONPATH=ROOT / "tests")
    log = run(sys.executable, "-c", script, env=env).stderr
    assert routes(log) == {("dtrsm", "cpu")} and "a forked child cannot use" in log


@pytest.mark.release
def test_a_call_from_a_constructor(backend):
    log = program("guest", "constructor", backend=backend, log="calls", num_threads=3).stderr
    assert backends_in_turn(log) == ["cpu", backend, backend]
    assert log.count("called from inside dlopen") == (backend != "cpu")


@pytest.mark.release
def test_fork_with_a_call_in_flight(backend):
    assert program("guest", "fork_in_flight", backend=backend, num_threads=3).stdout.endswith(
        "right\n"
    )


@pytest.mark.release
def test_fork_while_an_exit_handler_is_registered():
    library.require("opencl")
    assert (
        program("fork_in_atexit", "fork_meanwhile", backend="opencl", strict=1).stdout == "right\n"
    )


def test_dlclose(backend):
    env = environment(False, backend=backend, strict=1, log="summary", num_threads=3)
    result = run(BUILD / "tests/unload", "./libtriblas.so", env=env, cwd=BUILD)
    assert f"dtrsm {backend} 3 calls" in result.stderr


@pytest.mark.release
@pytest.mark.parametrize("on_gpus", [20_000, pytest.param(1_000_000, marks=pytest.mark.slow)])
def test_memory_stays_flat(backend, on_gpus):
    calls = 1_000_000 if backend == "cpu" else on_gpus
    program("guest", "flat_memory", backend=backend, strict=1, TEST_CALLS=calls)


@pytest.mark.release
def test_a_preload_starts_nothing():
    maps = run("cat", "/proc/self/maps", "/proc/self/status", env=environment(backend="nonsense"))
    assert "libtriblas.so" in maps.stdout and "libtriblas-" not in maps.stdout
    assert "Threads:\t1\n" in maps.stdout and maps.stderr == ""


@pytest.mark.release
def test_workers_keep_off_the_callers_core_and_within_its_mask():
    cores = set(sorted(os.sched_getaffinity(0))[:2])
    if len(cores) < 2:
        pytest.skip("this process has only one core")
    script = f"""if True:
        import os, pathlib, numpy as np, scipy.linalg
        os.sched_setaffinity(0, {cores})
        scipy.linalg.solve_triangular(np.eye(400), np.eye(400))
        assert os.sched_getaffinity(0) == {cores}
        for name in pathlib.Path("/proc/self/task").glob("*/comm"):
            if name.read_text() == "triblas\\n":
                print(*os.sched_getaffinity(int(name.parent.name)))
    """
    env = environment(backend="cpu", num_threads=2)
    assert int(run(sys.executable, "-c", script, env=env).stdout) in cores


def test_modules_are_not_sought_in_the_current_directory(tmp_path):
    (tmp_path / "lib").mkdir()
    shutil.copy(LIBRARY, tmp_path / "lib")
    shutil.copy(BUILD / "libtriblas-cpu.so", tmp_path)
    result = run(BUILD / "tests/unload", tmp_path / "lib/libtriblas.so", cwd=tmp_path, check=False)
    assert "giving up on cpu" in result.stderr


def results(api, dtype, offset):
    """The bits of a call of each kind, at sizes that are shared among threads."""
    rng = np.random.default_rng(0)
    outputs = []
    for flags, order, count in [
        ("LLNN", 600, 70),
        ("RUTN", 90, 900),
        ("LUTN", 1100, 3),
        ("LLNU", 1100, 1),
        ("LUNN", 3, 50000),
    ]:
        a, b = (
            m.easy(rng, dtype, order),
            checks.right_hand_sides(rng, dtype, flags[0], order, count),
        )
        outputs.append(m.Stored(b, pad=offset, offset=offset))
        api.trsm(flags, checks.some_alpha(dtype), m.Stored(a, pad=offset), outputs[-1])
    outputs += [m.Stored(m.easy(rng, dtype, 601), pad=offset) for _ in range(2)]
    api.trtri("LN", outputs[-1])
    x, y = [m.Stored(m.random(rng, dtype, 601), pad=1, offset=offset, vector=True) for _ in "xy"]
    api.rank2("syr2", "U", checks.some_alpha(dtype), x, y, outputs[-2])
    return [output.value().tobytes() for output in outputs]


@pytest.mark.large
@pytest.mark.parametrize("isa", ["avx512", "avx2", "baseline"])
def test_same_bits_for_any_thread_count_and_alignment(isa, dtype):
    runs = [
        results(
            interfaces.Fortran(library.require("cpu", isa=isa, num_threads=threads)), dtype, offset
        )
        for threads, offset in [(1, 0), (2, 1), (7, 3), (16, 0)]
    ]
    for one, other in itertools.pairwise(runs):
        assert [x == y for x, y in zip(one, other, strict=True)] == [True] * len(one)


@pytest.mark.large
def test_a_repeated_call_gives_the_same_bits(backend):
    api = interfaces.Fortran(library.require(backend))
    assert len({tuple(results(api, np.float64, 0)) for _ in range(2)}) == 1
