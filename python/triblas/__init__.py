"""Fast solves, factorisations and inverses, on the CPU or a GPU.

`install()` speeds up NumPy and SciPy as they are. The other functions take NumPy, CuPy, PyTorch and
JAX arrays. Importing this package imports none of those, since `install()` has to come first.
"""

from typing import TYPE_CHECKING

from . import _native, _threads
from ._install import install
from ._linalg import cho_solve, cholesky, inv, lu_factor, lu_solve, solve, solve_triangular

__all__ = [
    "cho_solve",
    "cholesky",
    "install",
    "inv",
    "lu_factor",
    "lu_solve",
    "solve",
    "solve_triangular",
]
__version__ = _native.version()

_threads.register()


def load_ipython_extension(ipython: object) -> None:
    """What `%load_ext triblas` runs."""
    install()


if TYPE_CHECKING:
    from numpy.linalg import LinAlgError as LinAlgError
else:

    def __getattr__(name: str) -> type:
        if name != "LinAlgError":
            raise AttributeError(f"module 'triblas' has no attribute {name!r}")
        from numpy.linalg import LinAlgError

        return LinAlgError
