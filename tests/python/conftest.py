"""The Python API's tests. They need a process of their own, which tests/test_python.py starts."""

import functools
import os
import zlib
from types import SimpleNamespace

import numpy as np
import pytest

os.environ |= {"TRIBLAS_LOG": "calls", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
HOST = os.environ.setdefault("TRIBLAS_BACKEND", "cpu")


def pytest_addoption(parser):
    parser.addoption("--arrays", default="numpy", help="cupy, or torch or jax with -cpu or -cuda")


@functools.cache
def connect(name, device="cpu"):
    """How to put a NumPy array there and get it back, and the backend that must take it."""
    backend = HOST if device == "cpu" else device
    if name == "numpy":
        return np.array, np.asarray, backend
    module = __import__(name)
    if name == "cupy":
        return module.array, module.asnumpy, "cuda"
    if name == "torch":
        return lambda x: module.tensor(x, device=device), lambda x: x.numpy(force=True), backend
    module.config.update("jax_enable_x64", True)
    return lambda x: module.device_put(x.copy(), module.devices(device)[0]), np.asarray, backend


@pytest.fixture
def xp(request, capfd):
    """The array library under test. Every call that is logged must be on its backend."""
    name, *device = request.config.option.arrays.split("-")
    put, get, backend = connect(name, *device)
    yield SimpleNamespace(name=name, put=put, get=get, backend=backend)
    log = [line.split() for line in capfd.readouterr().err.splitlines() if " order=" in line]
    expected = set() if "refuses" in request.node.name else {backend}
    assert {words[2] for words in log} == expected


@pytest.fixture
def only(request):
    """Skips the test for other libraries. It comes before xp."""
    if not request.config.option.arrays.startswith(request.param):
        pytest.skip(f"this is about {request.param}")


@pytest.fixture(params=["float32", "float64", "complex64", "complex128"])
def dtype(request):
    return np.dtype(request.param)


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))
