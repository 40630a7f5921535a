"""For a library that has emulator/watcher.c in its module: the emulator, or one loaded as watched."""

import contextlib
import ctypes as c

from .paths import KERNELS


def variable(api, kind, name):
    return kind.in_dll(c.CDLL(str(api.library.directory / f"libtriblas-{api.backend}.so")), name)


@contextlib.contextmanager
def launches(api):
    """Yields a set, which at the end has the names of the kernels that were launched."""
    counts, names = variable(api, c.c_int * len(KERNELS), "watched_launches"), set()
    counts[:] = [0] * len(KERNELS)
    yield names
    names.update(name for name, count in zip(KERNELS, counts, strict=True) if count)


@contextlib.contextmanager
def launching(api, *kernels):
    """With sm90, just these are launched. The other families make other plans for the same calls.

    OpenCL has too little local memory for the largest updates.
    """
    with launches(api) as launched:
        yield
    lacking = {"update_huge", "update_wide"} if api.backend == "opencl" else set()
    assert launched == set(kernels) - lacking if api.library.family == "sm90" else launched


@contextlib.contextmanager
def switched(api, **values):
    switches = {name: variable(api, c.c_int, name) for name in values}
    before = {name: switch.value for name, switch in switches.items()}
    try:
        for name, switch in switches.items():
            switch.value = values[name]
        yield
    finally:
        for name, switch in switches.items():
            switch.value = before[name]


def spoiled(api, kernel, **fault):
    return switched(api, spoiled_kernel=KERNELS.index(kernel), **fault)
