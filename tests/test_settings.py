"""The environment variables."""

import os
import re
import shutil

import pytest
from support.paths import BUILD, ROOT, SOURCES, environment, program, routes, run


@pytest.mark.parametrize(
    ("name", "value", "valid"),
    [
        ("BACKEND", "gpu", "auto, cpu, opencl, hip, cuda or host"),
        ("METHOD", "fast\n%n", "auto, inverse or substitution"),
        ("STRICT", "2", "0, 1"),
        ("LOG", "all", "off, summary or calls"),
        ("ISA", "neon", "avx2"),
        ("GPU_KERNELS", "sm70", "best, fma, sm80, sm90 or mfma"),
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
        f"-I{ROOT}/include",
        "-ltriblas",
        "-lm",
    )
    env = environment(False, log="calls")
    assert routes(run(user, "trsm", 5, 5, env=env).stderr)
    shutil.chown(user, group=65534)
    user.chmod(0o2755)
    assert run(user, "trsm", 5, 5, env=env).stderr == ""
