"""Checks the caller's arrays, and copies those that a routine cannot or may not use in place."""

import functools
from typing import Any

from ._arrays import Library, library_of
from ._layout import Shape


def take_matrices(a: Any, must_be_square: bool = True) -> tuple[Library, Any]:
    library = library_of(type(a))
    if a.dtype not in library.precisions:
        raise TypeError(f"a must be float32, float64, complex64 or complex128, not {a.dtype}")
    shape = a.shape
    if len(shape) < 2 or (must_be_square and shape[-1] != shape[-2]):
        kind = "a square matrix" if must_be_square else "a matrix"
        raise ValueError(f"a must be {kind} or a batch of them, but has shape {tuple(shape)}")
    return library, library.adopt(a)


def _take_beside(library: Library, a: Any, name: str, other: Any, dtype: object) -> Any:
    if library_of(type(other)) is not library:
        raise TypeError(f"a is of type {type(a).__name__}, but {name} of {type(other).__name__}")
    if other.dtype != dtype:
        hint = ". They count from 1, so add 1 to SciPy's" if name == "pivots" else ""
        raise TypeError(f"{name} must have dtype {dtype}, not {other.dtype}{hint}")
    if library.device(other) != library.device(a):
        raise ValueError(f"a is on {library.device(a)}, but {name} on {library.device(other)}")
    return library.adopt(other)


def take_right_sides(library: Library, a: Any, b: Any) -> tuple[Any, Shape]:
    """Returns b, and the shape of the solution."""
    b = _take_beside(library, a, "b", b, a.dtype)
    return b, _solution_shape(a.shape, b.shape)


@functools.lru_cache(maxsize=256)
def _solution_shape(a: Shape, b: Shape) -> Shape:
    import numpy

    item = b[-2:]
    if not item or item[0] != a[-1]:
        raise ValueError(
            f"b must have shape ({a[-1]},) or (..., {a[-1]}, k) to match a of shape {tuple(a)}, "
            f"not {tuple(b)}"
        )
    try:
        return (*numpy.broadcast_shapes(a[:-2], b[:-2]), *item)
    except ValueError:
        raise ValueError(
            f"the batches of a and b do not broadcast: {tuple(a[:-2])} and {tuple(b[:-2])}"
        ) from None


def take_pivots(library: Library, lu: Any, pivots: Any) -> Any:
    pivots = _take_beside(library, lu, "pivots", pivots, library.int64)
    if pivots.shape != lu.shape[:-1]:
        raise ValueError(
            f"pivots must have shape {tuple(lu.shape[:-1])}, not {tuple(pivots.shape)}"
        )
    return pivots if library.layout(pivots, True).by_rows else library.copy(pivots)


def readable(library: Library, a: Any) -> tuple[Any, bool]:
    """Returns a in one of the two layouts, and whether that is by columns."""
    layout = library.layout(a, False)
    if layout.by_rows or layout.by_columns:
        return a, not layout.by_rows
    return library.copy(a), False


def is_by_columns(library: Library, a: Any) -> bool:
    layout = library.layout(a, False)
    return layout.by_columns and not layout.by_rows


def claim(library: Library, array: Any, by_columns: bool) -> bool:
    """Whether the array can take a result in this layout."""
    layout = library.layout(array, array.ndim == 1)
    is_suited = layout.by_columns if by_columns else layout.by_rows
    return is_suited and layout.is_disjoint and library.claim(array)


def writable(library: Library, array: Any, shape: Shape, by_columns: bool, overwrite: bool) -> Any:
    """The array itself if it may be overwritten, or else a copy with this shape and layout."""
    is_vector = array.ndim == 1
    if array.shape != shape:
        array = library.broadcast_to(array, shape)
    elif overwrite and claim(library, array, by_columns):
        return array
    if by_columns and not is_vector:
        return library.copy(array.swapaxes(-1, -2)).swapaxes(-1, -2)
    return library.copy(array)


def solution_for(
    library: Library, b: Any, shape: Shape, by_columns: bool, overwrite: bool
) -> tuple[Any, Any]:
    """As `writable`, and then None; or an empty array, and the source to fill it from."""
    if not (overwrite or by_columns) and library.is_small(b) and b.shape == shape:
        return library.empty_like(b), b
    return writable(library, b, shape, by_columns, overwrite), None
