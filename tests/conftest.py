"""Fixtures that run a test on each backend, through each interface, and prove where it ran."""

import collections
import functools
import os
import re
import zlib

import numpy as np
import pytest
from support import interfaces, library, matrices, paths

GPUS = ["opencl", "cuda", "hip"]
ISAS = ["avx512", "avx2", "baseline"]

# backend-interface[-setting=value…]
BLAS_TARGETS = [
    *[f"cpu-fortran-isa={isa}" for isa in ISAS],
    *[f"cpu-cblas-isa={isa}-method=inverse" for isa in ISAS],
    "cpu-cblas-num_threads=5",
    *[f"{gpu}-fortran" for gpu in GPUS],
    *[f"{gpu}-cblas-method={method}" for gpu in GPUS for method in ("inverse", "substitution")],
]
# test_families.py has a quick selection for the second.
EMULATORS = [
    "cuda-device-emulated=1",
    pytest.param("hip-device-emulated=1", marks=pytest.mark.slow),
]
DEVICE_TARGETS = [*[f"{gpu}-device" for gpu in GPUS], *EMULATORS]
NATIVE_TARGETS = [
    "cpu-host",
    "cpu-host-method=inverse",
    *[f"{gpu}-host" for gpu in GPUS],
    *DEVICE_TARGETS,
]
LAPACK_TARGETS = [
    *[f"cpu-fortran-isa={isa}" for isa in ISAS],
    "cpu-fortran-num_threads=5",
    "cpu-fortran-method=inverse",
    *[f"{gpu}-fortran" for gpu in GPUS],
]
# Those with gesv and posv. LAPACKE adds row-major data.
DRIVER_TARGETS = [
    *[f"cpu-lapacke-isa={isa}" for isa in ISAS],
    "cpu-fortran-num_threads=5",
    "cpu-fortran-method=inverse",
    *[f"{gpu}-lapacke" for gpu in GPUS],
]


@functools.cache
def connect(target):
    backend, interface, *rest = target.split("-")
    settings = dict(setting.split("=") for setting in rest)
    loaded = library.require(backend, **settings)
    if interface == "device":
        api = interfaces.Native.on_device(loaded, backend)
    elif interface == "host":
        api = interfaces.Native(loaded, backend)
    else:
        api = getattr(interfaces, interface.capitalize())(loaded)
    api.backend, api.settings = backend, settings
    return api


@pytest.fixture
def on(capfd):
    """Connects to a target. At the end, the log must show calls, all on that backend."""
    used = []

    def use(target):
        used.append(connect(target))
        used[-1].by_pointers = used[-1].alpha_in_memory = False
        return used[-1]

    yield use
    log = capfd.readouterr().err
    if used:
        assert {backend for _, backend in paths.routes(log)} == {api.backend for api in used}, log
        gpus = [api for api in used if api.backend in GPUS]
        # A call with an alpha of 0 may launch nothing.
        assert paths.families(log) <= {api.library.family for api in gpus}, log
        named = {api.settings.get("method") for api in used}
        for method in {"inverse", "substitution"} - named if None not in named else ():
            assert f"method={method}" not in log


def fixture_over(targets):
    return pytest.fixture(params=targets)(lambda request, on: on(request.param))


api = fixture_over(BLAS_TARGETS + ["cpu-host", *DEVICE_TARGETS])
native = fixture_over(NATIVE_TARGETS)
device = fixture_over(DEVICE_TARGETS)
lapack = fixture_over(LAPACK_TARGETS)
driver = fixture_over(DRIVER_TARGETS)
factoriser = fixture_over(DRIVER_TARGETS + DEVICE_TARGETS)


@pytest.fixture(params=[*EMULATORS, *[f"{gpu}-device-watched=1" for gpu in GPUS]])
def mma(request, on):
    """wave is the count of columns that fills the device with the thinnest panels."""
    api = connect(request.param)
    if not re.search("emulator|H100|H200", api.library.device_name):
        pytest.skip(f"{request.param} is not a device whose plans the tests know")
    api.wave, api.units = (256, 4) if api.library.is_emulated else (8192, 132)
    return on(request.param)


@pytest.fixture(params=["cpu", *GPUS])
def backend(request):
    library.require_backend(request.param)
    return request.param


@pytest.fixture(scope="session")
def reference():
    """Its scope puts it, and any skip, before a test connects to a target."""
    return interfaces.Fortran(library.netlib())


@pytest.fixture(params=os.environ.get("TEST_PRECISIONS", "sdcz"))
def dtype(request):
    return matrices.TYPES[request.param]


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


def pytest_configure():
    """Has malloc keep what NumPy frees. Fresh pages for each temporary cost more than its sums."""
    trim_threshold, mmap_threshold = -1, -3
    matrices.LIBC.mallopt(trim_threshold, 256 << 20)
    matrices.LIBC.mallopt(mmap_threshold, 32 << 20)


def pytest_terminal_summary(terminalreporter):
    """Gives each reason for a skip once, and adds the counts to a file for scripts/test."""
    reasons = [report.longrepr[2] for report in terminalreporter.stats.get("skipped", [])]
    for reason, count in collections.Counter(reasons).items():
        terminalreporter.line(f"{count} × {reason}")
    if "TEST_COUNTS" in os.environ and "PYTEST_XDIST_WORKER" not in os.environ:
        kinds = ["passed"], ["failed", "error"], ["skipped"]
        counts = [sum(len(terminalreporter.stats.get(k, [])) for k in kind) for kind in kinds]
        with open(os.environ["TEST_COUNTS"], "a") as file:
            print(*counts, file=file)
