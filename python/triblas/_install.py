"""Puts triblas ahead of the BLAS from inside Python, as a preload does from outside."""

import ctypes
import os
import sys

from ._native import PATH


def install() -> None:
    """Sends the solves, factorisations and inverses of NumPy and SciPy to triblas.

    It holds for this process, and for those that it starts. A second call does nothing, and nor
    does one under `triblas run`.

    Raises RuntimeError if NumPy is already imported, since its calls are then bound for good.
    """
    if hasattr(ctypes.CDLL(None), "triblas_version"):
        return
    # SciPy, PyTorch and JAX all import NumPy.
    if "numpy" in sys.modules:
        raise RuntimeError(
            "triblas.install() came too late: NumPy is already imported, and bound to its own "
            "LAPACK. Call it before any import of NumPy, or of a package that uses it; in a "
            "notebook, restart the kernel and run `%load_ext triblas` first. Or start Python with "
            "`triblas run python ...`."
        )
    ctypes.CDLL(PATH.name, os.RTLD_GLOBAL)
    # LD_PRELOAD splits at blanks, and LD_LIBRARY_PATH does not.
    if " " in str(PATH):
        _append_to("LD_LIBRARY_PATH", str(PATH.parent))
    _append_to("LD_PRELOAD", PATH.name if " " in str(PATH) else str(PATH))


def _append_to(variable: str, entry: str) -> None:
    os.environ[variable] = ":".join(filter(None, [os.environ.get(variable), entry]))
