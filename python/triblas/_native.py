"""The C library, and the bridge that hands it DLPack tensors."""

import ctypes
import enum
import functools
import struct
from pathlib import Path

# Where meson-python puts a wheel's libraries.
DIRECTORY = Path(__file__).parents[1] / ".triblas.mesonpy.libs"
PATH = DIRECTORY / "libtriblas.so.0"

# A preloaded copy is the one that the process uses, and that the bridge is bound to.
_bridge = ctypes.PyDLL(str(DIRECTORY / "libtriblas_python.so"))
library = ctypes.CDLL(PATH.name)
library.triblas_version.restype = library.triblas_last_error.restype = ctypes.c_char_p


class Routine(enum.IntEnum):
    TRSM, POTRF, POTRS, GETRF, GETRS, GETRI = range(6)


ROW_MAJOR, COL_MAJOR = 101, 102
NO_TRANS, TRANS, CONJ_TRANS = 111, 112, 113
UPPER, LOWER = 121, 122
NON_UNIT, UNIT = 131, 132
BAD_ARGUMENT, OUT_OF_MEMORY = 1, 4

_bridge.triblas_python_function.restype = ctypes.py_object
run = _bridge.triblas_python_function()


@functools.cache
def call(
    routine: Routine,
    by_columns: bool,
    lower: bool = True,
    trans: int = NO_TRANS,
    unit_diagonal: bool = False,
    b_is_vector: bool = False,
    factors_first: bool = False,
    keeps_a: bool = False,
) -> bytes:
    """The second argument of `run`."""
    layout = COL_MAJOR if by_columns else ROW_MAJOR
    uplo, diag = LOWER if lower else UPPER, UNIT if unit_diagonal else NON_UNIT
    return struct.pack(
        "8i", routine, layout, uplo, trans, diag, b_is_vector, factors_first, keeps_a
    )


def error(status: int) -> Exception:
    """For this thread's latest failed call."""
    kind = {BAD_ARGUMENT: ValueError, OUT_OF_MEMORY: MemoryError}.get(status, RuntimeError)
    return kind(library.triblas_last_error().decode(errors="replace"))


def version() -> str:
    return str(library.triblas_version().decode())
