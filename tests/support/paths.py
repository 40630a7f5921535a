"""Where the things under test are."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEST_BUILD", ROOT / "build")).resolve()
LIBRARY = BUILD / "libtriblas.so"
SOURCES = ROOT / "tests/programs"
VENV_PYTHON = Path(os.environ.get("TEST_VENV", ROOT / "build-venv")) / "bin/python"
SYSTEM = Path("/usr/lib") / f"{platform.machine()}-linux-gnu"
CATALOGUE = (ROOT / "backends/gpu/kernels/catalogue.h").read_text()
KERNELS = re.findall(r"(?m)^ +X\((\w+),", CATALOGUE)
# Those that need no capability.
PORTABLE_KERNELS = re.findall(r"(?m)^ +X\((\w+), +\w+, +[1!]", CATALOGUE)
# NVIDIA's OpenCL driver is named in this variable, and PoCL is not.
POCL_ALONE = {"OCL_ICD_FILENAMES": ""}


def environment(preload=True, **settings):
    """This process's environment with only the TRIBLAS_ settings given, by their short names.

    TRIBLAS_GPU_KERNELS is kept, so that the tests can be run on a lesser family.
    """
    result = {k: v for k, v in os.environ.items() if not re.match("TRIBLAS_(?!GPU_KERNELS)", k)}
    for name, value in settings.items():
        result[name if name.isupper() else "TRIBLAS_" + name.upper()] = str(value)
    if preload:
        result["LD_PRELOAD"] = f"{result.get('LD_PRELOAD', '')} {LIBRARY}".strip()
    return result


def run(*command, env=None, check=True, **options):
    result = subprocess.run(
        [str(word) for word in command],
        env=env or environment(preload=False),
        capture_output=True,
        text=True,
        timeout=options.pop("timeout", 900),
        check=False,
        **options,
    )
    assert not check or result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result


def routes(log):
    """The (routine, backend) pairs in a summary or a log of calls."""
    return set(re.findall(r"(?m)^triblas: (\w+) +(cpu|opencl|hip|cuda|host) +(?:\d|order=)", log))


def families(log):
    """Those of GPU kernels, in a log of calls."""
    return set(re.findall(r"(?m)^triblas: .* kernels=(\w+) ", log))


def routes_under(backend, *routines):
    return {(name, backend) for name in routines}


def needs(*things):
    """Skips the test unless each of these files or commands exists. Returns the first."""
    for thing in things:
        if not (thing.exists() if isinstance(thing, Path) else shutil.which(thing)):
            pytest.skip(f"{thing} is not installed")
    return things[0]


def libraries(*directories):
    """A setting that puts some of Debian's alternative BLAS and LAPACK libraries first."""
    for directory in directories:
        if not any((SYSTEM / directory).glob("lib*.so.*")):
            pytest.skip(f"no library is installed in {SYSTEM / directory}")
    return {"LD_LIBRARY_PATH": ":".join(str(SYSTEM / d) for d in directories)}


def program(name, *arguments, check=True, **settings):
    """Runs one of tests/programs with these settings."""
    return run(BUILD / "tests" / name, *arguments, env=environment(False, **settings), check=check)


def compiled(source, output, *flags):
    """Builds one of tests/programs, for a test that needs it linked in a certain way."""
    compiler = needs("gfortran" if source.endswith("f90") else "cc")
    run(compiler, "-D_GNU_SOURCE", SOURCES / source, "-o", output, "-Wl,--no-as-needed", *flags)
    return output


def rebuilt(image, flags, replacement, directory):
    """One of the build's images of kernels, as it comes out with other flags."""
    target = needs(BUILD / f"backends/{image}.bin").relative_to(BUILD)
    command = run("ninja", "-C", BUILD, "-t", "commands", target).stdout.splitlines()[-1]
    command, changes = re.subn(flags, replacement, command)
    assert changes and command.endswith(str(target))
    run("sh", "-c", command.removesuffix(str(target)) + str(directory / "image"), cwd=BUILD)
    return (directory / "image").read_bytes()
