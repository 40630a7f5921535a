"""What differs between NumPy, CuPy, PyTorch and JAX. Each is imported with its first array."""

import functools
import importlib
from collections.abc import Callable

from .base import Library as Library

_MODULES = {
    ("numpy", "ndarray"): "numpy",
    ("cupy", "ndarray"): "cupy",
    ("torch", "Tensor"): "torch",
    ("jaxlib", "ArrayImpl"): "jax",
}


def _library_of(kind: type) -> Library:
    for base in kind.__mro__:
        if module := _MODULES.get((base.__module__.partition(".")[0], base.__name__)):
            library: Library = importlib.import_module(f"{__name__}.{module}").LIBRARY
            return library
    hint = ", and cannot run under jax.jit, vmap or grad" if "Tracer" in kind.__name__ else ""
    raise TypeError(f"triblas takes NumPy, CuPy, PyTorch and JAX arrays{hint}; got {kind.__name__}")


library_of: Callable[[type], Library] = functools.cache(_library_of)
