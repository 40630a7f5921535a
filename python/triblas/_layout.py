"""What an array's strides allow."""

import functools
from typing import NamedTuple

Shape = tuple[int, ...]


class Layout(NamedTuple):
    """A single row or column can be in both layouts."""

    by_rows: bool
    by_columns: bool
    is_disjoint: bool  # no two elements share an address


SCATTERED = Layout(by_rows=False, by_columns=False, is_disjoint=False)


@functools.lru_cache(maxsize=256)
def layout_of(shape: Shape, strides: Shape, element: int, is_vector: bool) -> Layout:
    """For a batch of matrices or vectors. `element` is the stride of one element."""
    if is_vector:
        shape, strides = (*shape, 1), (*strides, element)
    if any(stride % element for stride in strides):
        return SCATTERED
    (rows, cols), (down, across) = shape[-2:], strides[-2:]
    return Layout(
        by_rows=(cols < 2 or across == element) and (rows < 2 or down >= cols * element),
        by_columns=(rows < 2 or down == element) and (cols < 2 or across >= rows * element),
        is_disjoint=_is_disjoint(shape, strides, element),
    )


def _is_disjoint(shape: Shape, strides: Shape, element: int) -> bool:
    span = element
    for stride, length in sorted(zip(map(abs, strides), shape, strict=True)):
        if length > 1 and stride < span:
            return False
        span += stride * (length - 1)
    return True
