"""Private copies of triblas, so that one process can test many settings."""

import atexit
import ctypes as c
import functools
import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import pytest

from .devices import has_cpu_flag
from .paths import BUILD, SYSTEM, environment, needs, program


def copy_build(directory, modules="*"):
    for file in [BUILD / "libtriblas.so", *BUILD.glob(f"libtriblas-{modules}.so")]:
        shutil.copy(file, directory)
    return Path(directory) / "libtriblas.so"


@functools.cache
def load(backend, emulated=False, watched=False, **settings):
    """A copy that has read these settings, with every call logged and no fallback allowed.

    The emulator is an sm90 device for cuda, and an mfma device for hip.
    """
    settings = {"gpu_kernels": "best", **settings} if emulated else settings
    directory = tempfile.mkdtemp(prefix="triblas")
    atexit.register(shutil.rmtree, directory)
    copy_build(directory, "cpu")
    library = c.CDLL(str(copy_build(directory, backend)))
    library.directory, library.is_emulated = Path(directory), bool(emulated)
    if emulated or watched:
        family = "mfma" if backend == "hip" else "sm90"
        name = f"emulated-{family}" if emulated else f"watched-{backend}"
        stand_in = needs(BUILD / f"tests/emulator/lib{name}.so")
        shutil.copy(stand_in, library.directory / f"libtriblas-{backend}.so")
    library.triblas_last_error.restype = library.triblas_device_name.restype = c.c_char_p
    chosen = environment(False, **{"backend": backend, "strict": 1, "log": "calls", **settings})
    handle = c.c_void_p()
    with mock.patch.dict(os.environ, chosen, clear=True):
        assert library.triblas_create(c.byref(handle), backend.encode()) == 0
    library.device_name = library.triblas_device_name(handle).decode()
    library.triblas_destroy(handle)
    if backend != "cpu":
        library.family = library.device_name.split()[-2]
        cap = chosen.get("TRIBLAS_GPU_KERNELS", "best").lower()
        assert cap != "fma" or library.family == cap
        assert cap != "sm80" or library.family != "sm90"
    return library


@functools.cache
def why_missing(backend):
    result = program("device_name", backend=backend, check=False)
    return (
        result.stderr.strip() or f"{backend}: exit status {result.returncode}"
        if result.returncode
        else None
    )


def require_backend(backend):
    """Skips the test, with the reason, if this machine cannot run that backend."""
    if why_missing(backend):
        required = os.environ.get("TEST_REQUIRE", "").split()
        (pytest.fail if backend in required else pytest.skip)(why_missing(backend))


def require(backend, **settings):
    """A loaded copy, or a skip."""
    isa = settings.get("isa", "baseline")
    if isa != "baseline" and not has_cpu_flag({"avx512": "avx512dq"}.get(isa, isa)):
        pytest.skip(f"this processor has no {isa}")
    if "emulated" not in settings:
        require_backend(backend)
    library = load(backend, **settings)
    assert library.is_emulated == library.device_name.startswith("emulator")
    assert "isa" not in settings or library.device_name.startswith(isa)
    return library


@functools.cache
def netlib():
    """Netlib's LAPACK on Netlib's BLAS, in a namespace where NumPy's BLAS cannot take its place."""
    libc, namespace, namespace_of_handle = c.CDLL("libdl.so.2"), c.c_long(-1), 1
    libc.dlmopen.restype = c.c_void_p
    for name in ["blas/libblas.so.3", "lapack/liblapack.so.3"]:
        handle = libc.dlmopen(namespace, bytes(needs(SYSTEM / name)), os.RTLD_NOW)
        assert handle, name
        libc.dlinfo(c.c_void_p(handle), namespace_of_handle, c.byref(namespace))
    return c.CDLL(name, handle=handle)
