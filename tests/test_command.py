"""The `triblas` command, the examples, and the commands that the README shows."""

import csv
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import time

import pytest
from support import library
from support.paths import (
    BUILD,
    POCL_ALONE,
    ROOT,
    SYSTEM,
    VENV_PYTHON,
    environment,
    libraries,
    needs,
    program,
    routes,
    run,
)
from support.shim import SHIM

TRIBLAS = BUILD / "triblas"
BLAS_PROGRAM = BUILD / "examples/blas_program"
OPENBLAS = SYSTEM / "libopenblas.so.0"
pytestmark = pytest.mark.release


def shared_library(directory, source, *flags):
    (directory / "source.c").write_text(source)
    run("cc", "-shared", "-fPIC", "-o", directory / "library.so", directory / "source.c", *flags)
    return directory / "library.so"


def bench(*words):
    """The rows of the table, and the means."""
    result = run(TRIBLAS, "bench", "--csv", "--rounds=1", *words)
    return list(csv.DictReader(result.stdout.splitlines())), result.stderr


def test_help_and_version():
    assert re.fullmatch(r"triblas \d+\.\d+\.\d+\n", run(TRIBLAS, "--version").stdout)
    manual = (ROOT / "tools/triblas.1").read_text().replace("\\-", "-")
    for command in ["", "run", "info", "check", "bench"]:
        text = run(TRIBLAS, *command.split(), "--help").stdout
        assert run(TRIBLAS, *command.split(), "-h").stdout == text
        assert text.startswith(f"usage: triblas {command}")
        assert all(option in manual for option in re.findall(r"--[a-z-]+", text))


@pytest.mark.parametrize(
    "words",
    [
        "",
        "frobnicate",
        "run",
        "run --nope ls",
        "run --backend",
        "run --backend gpu --strict echo started",
        "run --method fast echo started",
        "run --log everything echo started",
        "run --threads 0 echo started",
        "run --device 1st echo started",
        "run --strict echo started",
        "run --backend auto --strict echo started",
        "run --summary --log calls echo started",
        "info cpu",
        "check gpu",
        "bench --nope",
        "bench --only nothing",
        "bench dtrsm:XLNN:4",
        "bench --rounds 0",
    ],
)
def test_bad_usage(words):
    result = run(TRIBLAS, *words.split(), check=False)
    assert result.returncode == (125 if words.startswith("run") else 2)
    assert result.stderr.startswith("triblas: ") and not result.stdout


def test_run_sets_what_its_options_say():
    options = "--device 0 --threads 3 --method Inverse --log calls --strict"
    names = "DEVICE", "NUM_THREADS", "METHOD", "LOG", "STRICT"
    command = "printenv", *[f"TRIBLAS_{name}" for name in names]
    result = run(TRIBLAS, "run", *options.split(), *command, env=environment(False, backend="cpu"))
    assert result.stdout.split() == ["0", "3", "Inverse", "calls", "1"]


@pytest.mark.parametrize("options", [[], ["--summary"]])
def test_run_passes_on_arguments_status_and_signals(options, tmp_path):
    start = TRIBLAS, "run", *options
    words = ["a b", "--summary", "$(false)", ""]
    assert run(*start, "printf", "%s|", *words).stdout == "|".join(words) + "|"
    assert run(*start, "sh", "-c", "exit 42", check=False).returncode == 42
    assert run(*start, "sh", "-c", "kill -SEGV $$", check=False).returncode == -signal.SIGSEGV
    missing = run(*start, "no-such-program", check=False)
    assert missing.returncode == 127 and "no-such-program" in missing.stderr
    script = 'trap "exit 7" TERM; touch ready; while :; do sleep 0.05; done'
    with subprocess.Popen(
        [*start, "sh", "-c", script], cwd=tmp_path, stderr=subprocess.DEVNULL
    ) as process:
        while not (tmp_path / "ready").exists():
            time.sleep(0.01)
        process.terminate()
        assert process.wait(30) == 7


def test_run_tells_what_was_caught(backend):
    result = run(
        TRIBLAS,
        "run",
        "--summary",
        "--backend",
        backend.upper(),
        "--strict",
        "sh",
        "-c",
        '"$0" 50',
        needs(BLAS_PROGRAM),
    )
    assert routes(result.stderr) == {("dtrsm", backend)} and "nothing" not in result.stderr
    assert "nothing was caught" in run(TRIBLAS, "run", "--summary", "true").stderr


def table_in(log):
    """Calls, size, seconds and share, by routine and backend."""
    rows = re.findall(r"(?m)^triblas: (\w+) +([a-z]*) +(\d+)  ([\d x]*?) +(\S+) +(\S+)%$", log)
    return {(r[0], r[1]): (int(r[2]), r[3], float(r[4]), float(r[5])) for r in rows}


def test_one_summary_covers_every_process_however_it_ends():
    script = """if True:
        import os, signal, subprocess, sys, numpy as np
        np.linalg.cholesky(np.eye(3))
        for end in lambda: os._exit(0), lambda: os.kill(os.getpid(), signal.SIGKILL), sys.exit:
            if os.fork() == 0:
                for order in 5, 5, 700, 6:
                    np.linalg.cholesky(np.eye(order))
                end()
            os.wait()
        subprocess.run([sys.argv[1], "trsm", "40", "7", "2"], check=True)
        os.kill(os.getpid(), signal.SIGKILL)
    """
    command = sys.executable, "-c", script, BUILD / "tests/calls"
    result = run(TRIBLAS, "run", "--summary", "--backend", "cpu", *command, check=False)
    table = table_in(result.stderr)
    assert {key: row[:2] for key, row in table.items()} == {
        ("dpotrf", "cpu"): (13, "700 x 700"),
        ("dtrsm", "cpu"): (2, "40 x 7"),
        ("total", ""): (15, ""),
    }
    seconds = float(re.search(r"the run took (\S+) s.* 5 processes", result.stderr)[1])
    for _, _, spent, share in table.values():
        assert share / 100 * seconds == pytest.approx(spent, abs=1e-3 * (1 + seconds))
    assert len(result.stderr.splitlines()) == 5 and result.returncode == -signal.SIGKILL


def test_a_call_inside_a_host_call_is_counted_once():
    """Netlib's posv is a potrf and a potrs, and theirs are trsms, so little is left of it."""
    script = """if True:
        import time, numpy as np, scipy.linalg as la
        a, start = np.eye(600) + 1, time.monotonic()
        la.lapack.dposv(a, a)
        print(time.monotonic() - start)
    """
    command = TRIBLAS, "run", "--summary", "--backend", "host", sys.executable, "-c", script
    result = run(*command, env=environment(False, **libraries("lapack")))
    table = table_in(result.stderr)
    assert {"dposv", "dpotrf", "dpotrs", "dtrsm"} <= {routine for routine, _ in table}
    assert table["total", ""][2] <= float(result.stdout) + 1e-3


def test_a_process_that_cannot_join_the_summary_prints_its_own(tmp_path):
    (other := tmp_path / "other").write_text("not a tally")
    for path in other, tmp_path / "gone":
        log = program("calls", "trsm", 5, 5, log="summary", log_tally=path).stderr
        assert log.startswith("triblas: dtrsm cpu 1 calls")
    assert other.read_text() == "not a tally"


def test_compare_runs_without_and_then_with(tmp_path):
    (tmp_path / "input").write_text("read")
    script = 'cat; echo " $TRIBLAS_BACKEND ${LD_PRELOAD##*/}"; "$0" trsm 9 9'
    options = "--compare", "--summary", "--backend", "cpu"
    with open(tmp_path / "input") as file:
        result = run(
            TRIBLAS, "run", *options, "sh", "-c", script, BUILD / "tests/calls", stdin=file
        )
    assert re.fullmatch(r"read host \nright\nread cpu libtriblas.so.*\nright\n", result.stdout)
    assert table_in(result.stderr)["total", ""][0] == 1
    assert re.search(r"triblas: [\d.]+ s without triblas, and [\d.]+ s with it", result.stderr)


@pytest.mark.parametrize(
    ("script", "status", "runs", "message"),
    [
        ("exit 3", 3, 1, "nothing to compare"),
        ('test -z "$LD_PRELOAD"', 1, 2, "failed, or was stopped, with it"),
        ('trap "exit 0" TERM; kill $PPID; while :; do sleep 0.05; done', 0, 1, "was stopped"),
    ],
)
def test_compare_gives_no_ratio_for_a_failure(script, status, runs, message):
    result = run(TRIBLAS, "run", "--compare", "sh", "-c", f"echo ran; {script}", check=False)
    assert (result.returncode, result.stdout) == (status, "ran\n" * runs)
    assert message in result.stderr and "speed" not in result.stderr


def test_run_from_a_path_with_a_blank(tmp_path):
    directory = tmp_path / "my files"
    directory.mkdir()
    shutil.copy(library.copy_build(directory, "cpu"), directory / "libtriblas.so.0")
    result = run(shutil.copy(TRIBLAS, directory), "run", "--summary", needs(BLAS_PROGRAM), 50)
    assert routes(result.stderr) == {("dtrsm", "cpu")}
    info = run(directory / "triblas", "info").stdout
    assert "opencl  missing: the module was not built. Install ocl-icd-opencl-dev" in info


def test_info_covers_every_backend():
    lines = run(TRIBLAS, "info").stdout.splitlines()[1:]
    assert {line.split()[0] for line in lines} == {"cpu", "opencl", "cuda", "hip"}


@pytest.mark.parametrize(
    ("kind", "vendor", "advised"),
    [
        ("0x030000", "0x1a03", set()),  # a server's console
        ("0x020000", "0x10de", set()),  # NVIDIA's, but no GPU
        ("0x030200", "0x10de", {"cuda", "opencl"}),
        ("0x120000", "0x1002", {"hip", "opencl"}),
    ],
)
def test_info_names_a_driver_only_for_a_gpu_that_is_there(kind, vendor, advised, tmp_path):
    needs(*[BUILD / f"libtriblas-{name}.so" for name in ("opencl", "cuda", "hip")])
    (tmp_path / "class").write_text(kind)
    (tmp_path / "vendor").write_text(vendor)
    one_device_on_the_bus = f"""
        #include <dlfcn.h>
        #include <string.h>
        int glob64(const char *pattern, int flags, void *on_error, void *found) {{
            int (*real)() = dlsym(RTLD_NEXT, "glob64");
            return real(strstr(pattern, "/pci/") ? "{tmp_path}" : pattern, flags, on_error, found);
        }}"""
    no_drivers = environment(
        False,
        LD_PRELOAD=shared_library(tmp_path, one_device_on_the_bus, "-D_GNU_SOURCE"),
        CUDA_VISIBLE_DEVICES="-1",
        HIP_VISIBLE_DEVICES="-1",
        OCL_ICD_VENDORS=tmp_path,
        **POCL_ALONE,
    )
    lines = run(TRIBLAS, "info", env=no_drivers).stdout.splitlines()[2:]
    assert {line.split()[0] for line in lines if "Install" in line} == advised
    assert sum("no GPU for it" in line for line in lines) == 3 - len(advised)


def test_check(backend):
    assert re.match(rf"{backend} +passed: (\d+) of \1 ", run(TRIBLAS, "check", backend).stdout)


def test_check_fails_for_a_broken_or_missing_backend():
    library.require("opencl")
    broken = environment(False, LD_PRELOAD=SHIM, SHIM_DEVICE="idle")
    for env in [broken, environment(False, device=99)]:
        assert run(TRIBLAS, "check", "opencl", env=env, check=False).returncode == 1


def test_bench_as_csv():
    shapes = {
        "dtrsm:rutn:30x9:rows:pad=1": "dtrsm:RUTN:30x9:rows:pad=1",
        "zgetrs:20": "zgetrs:LLNN:20x20",
        "dtrsm:40:lu": "dtrsm:LLNN:40x40:lu",
        "spotrf:rucu:50x3:gp": "spotrf:LUNN:50x50:gp",
        "cgetrf:9x5x20": "cgetrf:LLNN:9x5x20",
        "dgetri:40:lu": "dgetri:LLNN:40x40:lu",
    }
    rows, _ = bench("--peer", f'my "blas"={needs(OPENBLAS)}', *shapes)
    assert [row["shape"] for row in rows] == list(shapes.values())
    for row in rows:
        assert float(row["triblas x"]) == pytest.approx(
            float(row['my "blas" us']) / float(row["triblas us"]), abs=0.01
        )


def test_bench_gives_each_routines_mean_against_the_fastest_peer(tmp_path):
    only_a_slow_potrf = f"""
        #include <dlfcn.h>
        #include <unistd.h>
        void dpotrf_(void *uplo, void *n, void *a, void *lda, void *info) {{
            void (*real)() = dlsym(dlopen("{needs(OPENBLAS)}", RTLD_NOW), "dpotrf_");
            real(uplo, n, a, lda, info, 1L);
            usleep(100);
        }}"""
    peers = f"--peer=slow={shared_library(tmp_path, only_a_slow_potrf)}", f"--peer=whole={OPENBLAS}"
    rows, means = bench(*peers, "--only", "d@(potrf|gesv):LL*:1?x*", "factor-small")
    assert [bool(row["slow us"]) for row in rows] == [True, True, False, False]
    for name, part in [("potrf", rows[:2]), ("gesv", rows[2:])]:
        ratios = [float(row["whole us"]) / float(row["triblas us"]) for row in part]
        found = re.search(rf"  {name}: triblas is (\S+)x the best peer, (\S+)x at worst", means)
        expected = [statistics.geometric_mean(ratios), min(ratios)]
        assert [float(x) for x in found.groups()] == pytest.approx(expected, abs=0.01)


# For each routine, the place of an argument that it overwrites.
OUTPUTS = {
    **{"trsm": 9, "trsv": 6, "trtri": 3, "trtrs": 7, "potrs": 5, "getrs": 6, "syr2": 7},
    **{"potrf": 2, "posv": 5, "potri": 2, "getrf": 2, "gesv": 5, "getri": 1},
    **{"gecon": 5, "pocon": 5, "trcon": 6},
}


def test_bench_notices_one_element_that_is_slightly_wrong(tmp_path):
    source = "#include <dlfcn.h>\n"
    arguments = [f"x{i}" for i in range(15)]
    for name, place in OUTPUTS.items():
        source += f"""
            void d{name}_({", ".join(f"double *{x}" for x in arguments)}) {{
                void (*real)() = dlsym(dlopen("{needs(OPENBLAS)}", RTLD_NOW), __func__);
                real({", ".join(arguments)});
                *x{place} *= 1 + {1e-2 if name.endswith("con") else 1e-9};
            }}"""
    peer = shared_library(tmp_path, source)
    rows, means = bench("--peer", f"off={peer}", *[f"d{name}:20" for name in OUTPUTS])
    assert [row["off us"].endswith("WRONG") for row in rows] == [True] * len(OUTPUTS)
    assert "best peer" not in means


def test_bench_notices_lu_without_pivoting(tmp_path):
    """In a matrix this small, the residual alone would pass."""
    source = """
        void dgetrf_(int *m, int *n, double *a, int *lda, int *pivots, int *info) {
            a[1] /= a[0];
            a[3] -= a[1] * a[2];
            pivots[0] = 1, pivots[1] = 2, *info = 0;
        }"""
    rows, _ = bench("--peer", f"plain={shared_library(tmp_path, source)}", "dgetrf:2x2x20")
    assert rows[0]["plain us"].endswith("WRONG")


@pytest.mark.parametrize(
    ("name", "solutions"), [("host", 2), ("opencl", 1), ("cuda", 1), ("hip", 2)]
)
def test_example(name, solutions):
    library.require("cpu" if name == "host" else name)
    result = run(needs(BUILD / "examples" / name), env=environment(False, log="summary"))
    assert result.stdout.splitlines() == ["x = 1 2", "x = 2 3"][:solutions]
    assert {where for _, where in routes(result.stderr)} == {"cpu" if name == "host" else name}


def test_the_readmes_examples():
    """All but the commands that install and test, which have tests of their own."""
    needs(BLAS_PROGRAM, ROOT / "build/triblas")
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "README.md").read_text())
    lines = [
        line.replace("~/.local/bin/", "").replace("PROGRAM", "build/examples/blas_program")
        for block in blocks
        for line in block.splitlines()
        if not re.match("scripts/test|meson|pip", line)
    ]
    assert len(lines) >= 4
    env = environment(False, PATH=f"{BUILD}:{VENV_PYTHON.parent}:{os.environ['PATH']}")
    for line in lines:
        result = run("bash", "-c", line, cwd=ROOT, env=env)
        assert result.stdout and bool(routes(result.stderr)) == ("--summary" in line)
