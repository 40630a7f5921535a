"""Turns a failed item into a LinAlgError. On a GPU, looking means waiting for the stream."""

from typing import Any, NoReturn

SINGULAR = "is singular: pivot {} is zero"
INDEFINITE = "is not positive definite: pivot {} is not positive"


def check_info(info: Any, complaint: str) -> None:
    """`info` has LAPACK's for each item, in a last dimension of length 1."""
    if info.any():
        *item, _ = _first_true(info)
        _fail(item, complaint.format(info[tuple(item)].tolist()[0]))


def check_diagonal(triangles: Any) -> None:
    diagonals = triangles.diagonal(0, -2, -1)
    if not diagonals.all():
        *item, place = _first_true(diagonals == 0)
        _fail(item, SINGULAR.format(place + 1))


def _first_true(array: Any) -> list[int]:
    import numpy

    return [int(index) for index in numpy.argwhere(array.tolist())[0]]


def _fail(item: list[int], complaint: str) -> NoReturn:
    from numpy.linalg import LinAlgError

    raise LinAlgError(f"item {item} {complaint}" if item else f"the matrix {complaint}")
