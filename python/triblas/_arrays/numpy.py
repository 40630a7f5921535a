from types import SimpleNamespace
from typing import Any

import numpy

from .._handles import Handle, on_host
from .._layout import Layout, Shape, layout_of
from .base import Library


def _export(array: Any) -> object:
    """Before version 2.1, NumPy exports no read-only array. We only read such a one."""
    if not array.flags.writeable:
        interface = array.__array_interface__
        interface["data"] = interface["data"][0], False
        array = numpy.asarray(SimpleNamespace(__array_interface__=interface, base=array))
    return array.__dlpack__()


class NumPy(Library):
    precisions = {numpy.dtype(letter) for letter in "fdFD"}
    int64 = numpy.dtype(numpy.int64)
    export = staticmethod(_export)
    broadcast_to = staticmethod(numpy.broadcast_to)

    def adopt(self, array: Any) -> Any:
        array = numpy.asarray(array)
        return array if array.flags.aligned else array.copy()

    def device(self, array: Any) -> object:
        return "cpu"

    def handle(self, array: Any) -> Handle:
        return on_host()

    def layout(self, array: Any, is_vector: bool) -> Layout:
        return layout_of(array.shape, array.strides, array.itemsize, is_vector)

    def claim(self, array: Any) -> bool:
        return bool(array.flags.writeable)

    def copy(self, array: Any) -> Any:
        return array.copy()

    def triangle(self, array: Any, lower: bool, in_place: bool) -> Any:
        result = array if in_place else array.copy()
        below = numpy.tri(array.shape[-1], k=-1, dtype=bool)
        numpy.copyto(result, 0, where=below.T if lower else below)
        return result

    def integers(self, beside: Any, shape: Shape) -> Any:
        return numpy.empty(shape, numpy.int64)


LIBRARY = NumPy()
