"""The environment variables, and the routes that `auto` takes."""

import os
import re
import shutil

import pytest
from support import library
from support.paths import BUILD, SOURCES, environment, needs, program, routes, run
from support.shim import SHIM


@pytest.mark.parametrize(
    ("name", "value", "valid"),
    [
        ("BACKEND", "gpu", "auto, cpu, opencl, hip, cuda or host"),
        ("METHOD", "fast\n%n", "auto, inverse or substitution"),
        ("STRICT", "2", "0, 1"),
        ("LOG", "all", "off, summary or calls"),
        ("ISA", "neon", "avx2"),
        ("NUM_THREADS", "0", "a whole number from 1"),
        ("NUM_THREADS", "4x", "a whole number from 1"),
        ("DEVICE", "-1", "a device index"),
        ("DEVICE_MEMORY", "12 parsecs", "such as 512M"),
        ("DEVICE_MEMORY", "1K", "4M or more"),
        ("BACKEN", "cpu", "TRIBLAS_BACKEND, "),
    ],
)
def test_a_bad_setting_gets_one_line(name, value, valid):
    (line,) = program("calls", "trsm", 5, 5, 3, **{"TRIBLAS_" + name: value}).stderr.splitlines()
    assert line.startswith(f"triblas: ignoring TRIBLAS_{name}=") and valid in line


def test_settings_as_people_type_them():
    typed = {
        "backend": " CPU ",
        "method": "Inverse",
        "log": "CALLS",
        "strict": "Yes",
        "device_memory": "1.5 GiB",
        "isa": "",
    }
    log = program("calls", "trsm", 5, 6, **typed).stderr
    assert re.fullmatch(
        r"triblas: dtrsm cpu order=5 columns=6 batch=1 method=inverse [\d.]+ us \(named\)\n", log
    )


def test_silent_by_default():
    assert program("calls", "trsm", 1, 1).stderr == ""


def test_summary_and_log_file(tmp_path):
    file = tmp_path / "a %s log"
    for _ in range(2):
        assert program("calls", "trsm", 50, 50, 3, log="summary", log_file=file).stderr == ""
    assert re.fullmatch(
        r"(triblas: dtrsm cpu 3 calls [\d.]+ s [\d.]+ GFLOP/s\n){2}", file.read_text()
    )
    log = program("calls", "trsm", 5, 5, log="calls", log_file=tmp_path / "no/such").stderr
    assert "ignoring TRIBLAS_LOG_FILE: No such file" in log and routes(log)


def test_fuzzed_settings():
    result = run(BUILD / "tests/fuzz_settings", errors="replace")
    assert result.stdout == "right\n"
    assert all(line.startswith("triblas: ignoring ") for line in result.stderr.split("\n")[:-1])


@pytest.mark.release
def test_settings_are_ignored_in_a_setuid_program(tmp_path):
    if os.geteuid() != 0 or os.statvfs(tmp_path).f_flag & os.ST_NOSUID:
        pytest.skip("making a setuid program needs root, and a file system that allows it")
    user = tmp_path / "user"
    run(
        "cc",
        SOURCES / "calls.c",
        "-o",
        user,
        f"-L{BUILD}",
        f"-Wl,-rpath,{BUILD}",
        "-ltriblas",
        "-lm",
    )
    env = environment(False, log="calls")
    assert routes(run(user, "trsm", 5, 5, env=env).stderr)
    shutil.chown(user, group=65534)
    user.chmod(0o2755)
    assert run(user, "trsm", 5, 5, env=env).stderr == ""


def threads(*launcher, **settings):
    env = environment(False, **settings)
    for name in {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"} - settings.keys():
        env.pop(name, None)
    return int(
        re.search(r"(\d+) threads?\n", run(*launcher, BUILD / "triblas", "info", env=env).stdout)[1]
    )


@pytest.mark.release
def test_thread_count():
    cores = threads()
    assert 1 <= cores <= len(os.sched_getaffinity(0))
    assert threads(num_threads=7, OPENBLAS_NUM_THREADS=1) == 7
    assert threads(OPENBLAS_NUM_THREADS=2, OMP_NUM_THREADS=1) == min(2, cores)
    assert threads(OMP_NUM_THREADS="1,4") == 1
    assert threads(needs("taskset"), "-c", min(os.sched_getaffinity(0))) == 1
    for ranks in ["OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"]:
        assert threads(**{ranks: os.cpu_count()}) == 1


def reasons(*arguments, **settings):
    result = program("calls", *arguments, log="calls", num_threads=1, isa="baseline", **settings)
    return re.findall(r"triblas: \w+ (\w+) .*\((.*)\)", result.stderr), result


@pytest.mark.release
@pytest.mark.parametrize(
    "call", [("trsm", 60, 60, 3000), ("trsm", 3000, 4, 40), ("syr2", 3000, 1, 20)], ids=str
)
def test_auto_loads_no_gpu_runtime_for_small_or_narrow_calls(call):
    found, result = reasons(*call, LD_DEBUG="files")
    assert set(found) == {("cpu", "too small or too narrow for a GPU")}
    assert re.findall(r"calling init: .*libtriblas-(\w+)", result.stderr) == ["cpu"]


def without_gpus():
    return {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1", "OCL_ICD_FILENAMES": ""}


@pytest.mark.release
@pytest.mark.parametrize(
    ("device", "verdict"), [("cpu", "there is no GPU"), ("gpu", "the GPU would be slower")]
)
def test_auto_waits_and_then_passes_over_a_cpu_or_a_slow_gpu(device, verdict):
    library.require("opencl")
    slow_device = {"LD_PRELOAD": SHIM, "SHIM_DEVICE": device, "POCL_MAX_PTHREAD_COUNT": 1}
    found, _ = reasons("trsm", 1000, 1000, 40, **slow_device, **without_gpus())
    assert found[0] == ("cpu", "not yet worth starting a GPU")
    assert found[-1] == ("cpu", verdict)


@pytest.mark.release
def test_auto_takes_a_fast_gpu():
    library.require("cuda")
    found, _ = reasons("trsm", 2000, 2000, 8)
    assert found[0][0] == "cpu" and found[-1] == ("cuda", "the GPU is faster, copies included")
