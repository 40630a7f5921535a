"""The `triblas` command, the examples, and the commands that the README shows."""

import csv
import re
import shutil
import signal
import subprocess
import time

import pytest
from support import library
from support.paths import BUILD, ROOT, SYSTEM, environment, needs, routes, run
from support.shim import SHIM

TRIBLAS = BUILD / "triblas"
BLAS_PROGRAM = BUILD / "examples/blas_program"
pytestmark = pytest.mark.release


def test_help_and_version():
    assert re.fullmatch(r"triblas \d+\.\d+\.\d+\n", run(TRIBLAS, "--version").stdout)
    manual = (ROOT / "tools/triblas.1").read_text().replace("\\-", "-")
    for command in ["", "run", "info", "check", "bench"]:
        text = run(TRIBLAS, *command.split(), "--help").stdout
        assert text.startswith(f"usage: triblas {command}")
        assert all(option in manual for option in re.findall(r"--[a-z-]+", text))


@pytest.mark.parametrize(
    "words",
    [
        "",
        "frobnicate",
        "run",
        "run --nope ls",
        "check gpu",
        "bench dtrsm:XLNN:4",
        "bench --rounds 0",
    ],
)
def test_bad_usage(words):
    result = run(TRIBLAS, *words.split(), check=False)
    assert result.returncode in (2, 125) and result.stderr and not result.stdout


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
    assert all("Install" in line for line in lines if "missing" in line)


def test_check(backend):
    assert re.match(rf"{backend} +passed: (\d+) of \1 ", run(TRIBLAS, "check", backend).stdout)


def test_check_fails_for_a_broken_or_missing_backend():
    library.require("opencl")
    broken = environment(False, LD_PRELOAD=SHIM, SHIM_DEVICE="idle")
    for env in [broken, environment(False, device=99)]:
        assert run(TRIBLAS, "check", "opencl", env=env, check=False).returncode == 1


def test_bench_as_csv():
    peer = f'my "blas"={needs(SYSTEM / "libopenblas.so.0")}'
    result = run(
        TRIBLAS,
        "bench",
        "--csv",
        "--rounds=1",
        "--peer",
        peer,
        "dtrsm:rutn:30x9:rows:pad=1",
        "zgetrs:20",
        "dtrsm:40:lu",
    )
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert [row["shape"] for row in rows] == [
        "dtrsm:RUTN:30x9:rows:pad=1",
        "zgetrs:LLNN:20x20",
        "dtrsm:LLNN:40x40:lu",
    ]
    for row in rows:
        assert float(row["triblas x"]) == pytest.approx(
            float(row['my "blas" us']) / float(row["triblas us"]), abs=0.01
        )


def test_bench_notices_a_wrong_result(tmp_path):
    (tmp_path / "lazy.c").write_text(
        "void dtrsm_(void) {} void dtrtri_(void) {} void dsyr2_(void) {} void dpotrs_(void) {}"
    )
    run("cc", "-shared", "-o", tmp_path / "lazy.so", tmp_path / "lazy.c")
    table = run(
        TRIBLAS,
        "bench",
        "--rounds=1",
        "--peer",
        tmp_path / "lazy.so",
        "dtrsm:9",
        "dtrtri:9",
        "dsyr2:9",
        "dpotrs:9",
    ).stdout
    assert table.count("WRONG") == 4 and "best peer" not in table


@pytest.mark.parametrize(
    ("name", "solutions"), [("host", 2), ("opencl", 1), ("cuda", 1), ("hip", 2)]
)
def test_example(name, solutions):
    library.require("cpu" if name == "host" else name)
    result = run(needs(BUILD / "examples" / name), env=environment(False, log="summary"))
    assert result.stdout.splitlines() == ["x = 1 2", "x = 2 3"][:solutions]
    assert {where for _, where in routes(result.stderr)} == {"cpu" if name == "host" else name}


def test_the_readmes_examples():
    """All but the commands that build and test, which are running this."""
    needs(BLAS_PROGRAM, ROOT / "build/triblas")
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "README.md").read_text())
    lines = [
        line
        for block in blocks
        for line in block.splitlines()
        if not re.match("scripts/test|meson", line)
    ]
    assert len(lines) >= 3
    for line in lines:
        output = run("bash", "-c", line, cwd=ROOT).stdout
        assert "info" in line or "residual ratio" in output
