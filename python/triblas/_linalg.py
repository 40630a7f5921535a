"""The native API, on arrays. docs/python.md has what these functions share."""

import math
from typing import Any, TypeVar

from . import _native
from ._arrays import Library
from ._failures import INDEFINITE, SINGULAR, check_diagonal, check_info
from ._layout import Shape
from ._native import Routine, call
from ._operands import (
    claim,
    is_by_columns,
    readable,
    solution_for,
    take_matrices,
    take_pivots,
    take_right_sides,
    writable,
)

Array = TypeVar("Array")

_TRANSPOSES = {
    **dict.fromkeys([0, "N", "n"], _native.NO_TRANS),
    **dict.fromkeys([1, "T", "t"], _native.TRANS),
    **dict.fromkeys([2, "C", "c"], _native.CONJ_TRANS),
}


def solve_triangular(
    a: Array,
    b: Array,
    *,
    lower: bool = False,
    trans: int | str = "N",
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check: bool = True,
) -> Array:
    """Solves a @ x = b, reading only one triangle of a: the upper, unless `lower`.

    `trans` is "N", "T" or "C", to solve with a, its transpose or its conjugate transpose.
    """
    library, triangles = take_matrices(a)
    sides, shape = take_right_sides(library, triangles, b)
    flags = lower, _transpose(trans), unit_diagonal, sides.ndim == 1
    if check and not unit_diagonal:
        check_diagonal(triangles)
    x: Array = _solve(library, Routine.TRSM, flags, triangles, None, sides, shape, overwrite_b)
    return x


def cholesky(
    a: Array, *, lower: bool = True, overwrite_a: bool = False, check: bool = True
) -> Array:
    """Returns L with a = L @ Lᴴ, or unless `lower`, U with a = Uᴴ @ U.

    It reads only that triangle of a. The result's other triangle is zero.
    """
    library, matrices = take_matrices(a)
    is_small = library.is_small(matrices)
    by_columns = overwrite_a and not is_small and is_by_columns(library, matrices)
    in_place = overwrite_a and claim(library, matrices, by_columns)
    factor: Array
    if is_small:
        factor, source = matrices if in_place else library.empty_like(matrices), matrices
    else:
        factor, source = library.triangle(matrices, lower, in_place), None
    potrf = call(Routine.POTRF, by_columns and in_place, lower)
    _factor(library, potrf, factor, INDEFINITE if check else None, source=source)
    return factor


def cho_solve(
    factor: Array | tuple[Array, bool],
    b: Array,
    *,
    lower: bool = True,
    overwrite_b: bool = False,
    check: bool = True,
) -> Array:
    """Solves a @ x = b, given `cholesky(a, lower=lower)` or SciPy's pair of factor and `lower`."""
    if isinstance(factor, tuple):
        factor, lower = factor
    library, triangles = take_matrices(factor)
    sides, shape = take_right_sides(library, triangles, b)
    if check:
        check_diagonal(triangles)
    flags = lower, _native.NO_TRANS, False, sides.ndim == 1
    x: Array = _solve(library, Routine.POTRS, flags, triangles, None, sides, shape, overwrite_b)
    return x


def lu_factor(a: Array, *, overwrite_a: bool = False, check: bool = True) -> tuple[Array, Array]:
    """Returns L and U in one array, and the pivots. a need not be square.

    The pivots are int64, and count from 1 as LAPACK's and PyTorch's do. SciPy's count from 0.
    """
    library, matrices = take_matrices(a, must_be_square=False)
    *batch, rows, cols = matrices.shape
    lu, by_columns = _to_be_factored(library, matrices, overwrite_a)
    pivots = library.integers(matrices, (*batch, min(rows, cols)))
    _factor(
        library, call(Routine.GETRF, by_columns), lu, SINGULAR if check else None, pivots=pivots
    )
    return lu, pivots


def lu_solve(
    factors: tuple[Array, Array],
    b: Array,
    *,
    trans: int | str = "N",
    overwrite_b: bool = False,
    check: bool = True,
) -> Array:
    """Solves a @ x = b, given `lu_factor(a)`. `trans` is as for `solve_triangular`."""
    if not isinstance(factors, tuple | list) or len(factors) != 2:
        raise TypeError("factors must be the pair that lu_factor returns")
    library, lu = take_matrices(factors[0])
    pivots = take_pivots(library, lu, factors[1])
    sides, shape = take_right_sides(library, lu, b)
    flags = True, _transpose(trans), False, sides.ndim == 1
    if check:
        check_diagonal(lu)
    x: Array = _solve(library, Routine.GETRS, flags, lu, pivots, sides, shape, overwrite_b)
    return x


def solve(
    a: Array, b: Array, *, overwrite_a: bool = False, overwrite_b: bool = False, check: bool = True
) -> Array:
    """Solves a @ x = b, by LU with partial pivoting."""
    library, matrices = take_matrices(a)
    sides, shape = take_right_sides(library, matrices, b)
    if check and overwrite_b:
        # b must stay as it is if a is singular.
        return lu_solve(lu_factor(a, overwrite_a=overwrite_a), b, overwrite_b=True, check=False)
    keeps_a = not overwrite_a and library.is_small(matrices)
    lu, by_columns = (
        (matrices, False) if keeps_a else _to_be_factored(library, matrices, overwrite_a)
    )
    x: Array
    x, source = solution_for(library, sides, shape, by_columns, overwrite_b)
    gesv = call(
        Routine.GETRS, by_columns, b_is_vector=sides.ndim == 1, factors_first=True, keeps_a=keeps_a
    )
    # An element takes the room of at most two integers.
    order = lu.shape[-1]
    spare = order + 2 * order * order * keeps_a
    _factor(library, gesv, lu, SINGULAR if check else None, b=x, source=source, spare=spare)
    return x


def inv(a: Array, *, overwrite_a: bool = False, check: bool = True) -> Array:
    """Returns the inverse of a, by LU with partial pivoting."""
    library, matrices = take_matrices(a)
    inverse: Array
    inverse, by_columns = _to_be_factored(library, matrices, overwrite_a)
    getri = call(Routine.GETRI, by_columns, factors_first=True)
    _factor(library, getri, inverse, SINGULAR if check else None, spare=matrices.shape[-1])
    return inverse


def _transpose(trans: int | str) -> int:
    if trans not in _TRANSPOSES:
        raise ValueError(f'trans must be "N", "T" or "C", or 0, 1 or 2, not {trans!r}')
    return _TRANSPOSES[trans]


def _to_be_factored(library: Library, a: Any, overwrite: bool) -> tuple[Any, bool]:
    """Returns a or a copy, and whether that lies by columns."""
    by_columns = is_by_columns(library, a)
    return writable(library, a, a.shape, by_columns, overwrite), by_columns


def _factor(
    library: Library,
    routine: bytes,
    a: Any,
    complaint: str | None,
    *,
    b: Any = None,
    pivots: Any = None,
    source: Any = None,
    spare: int = 0,
) -> None:
    """Runs a routine that factors a, and needs `spare` integers of scratch for each item.

    With a complaint, it waits and looks for a failed item.
    """
    batch = tuple(a.shape)[:-2]
    info = library.integers(a, (*batch, 1)) if complaint else None
    library.run(routine, a, b, pivots, info, math.prod(batch) * (spare + (info is None)), source)
    if complaint:
        check_info(info, complaint)


def _solve(
    library: Library,
    routine: Routine,
    flags: tuple[bool, int, bool, bool],
    factors: Any,
    pivots: Any,
    b: Any,
    shape: Shape,
    overwrite: bool,
) -> Any:
    """The solution takes the layout of the factors, since a native call has only one."""
    factors, by_columns = readable(library, factors)
    x, source = solution_for(library, b, shape, by_columns, overwrite)
    library.run(call(routine, by_columns, *flags), factors, x, pivots, None, 0, source)
    return x
