"""What triblas needs of an array library. Their own kernels make all but small copies."""

import abc
from collections.abc import Callable, Container
from typing import Any

from .. import _native
from .._handles import SPARE_LENGTH, Handle
from .._layout import Layout, Shape

# Up to this many elements, a copy on a GPU takes as long as the host does to queue it.
SMALL = 4096


class Library(abc.ABC):
    precisions: Container[object]
    int64: object
    export: Callable[[Any], object]  # gives a DLPack capsule, and waits for nothing
    broadcast_to: Callable[[Any, Shape], Any]
    empty_like: Callable[[Any], Any]  # needed only if is_small can hold

    def adopt(self, array: Any) -> Any:
        """An array with the same values, and whose memory holds just those."""
        return array

    def is_small(self, array: Any) -> bool:
        """Whether it is small, contiguous and on a GPU. The bridge then copies it, for less."""
        return False

    @abc.abstractmethod
    def device(self, array: Any) -> object: ...

    @abc.abstractmethod
    def handle(self, array: Any) -> Handle:
        """For the array's device, and the stream that is current there."""

    @abc.abstractmethod
    def layout(self, array: Any, is_vector: bool) -> Layout: ...

    @abc.abstractmethod
    def claim(self, array: Any) -> bool:
        """Whether the array may be overwritten, as it then will be."""

    @abc.abstractmethod
    def copy(self, array: Any) -> Any:
        """Contiguous, by rows."""

    @abc.abstractmethod
    def triangle(self, array: Any, lower: bool, in_place: bool) -> Any:
        """With zeros in the other triangle: the array itself, or a copy."""

    @abc.abstractmethod
    def integers(self, beside: Any, shape: Shape) -> Any:
        """A new int64 array on the same device."""

    def finish(self, array: Any) -> None:  # noqa: B027
        """Waits for our work on the array, if the library's own would not come after it."""

    def run(
        self, call: bytes, a: Any, b: Any, pivots: Any, info: Any, spare: int, source: Any
    ) -> None:
        """Runs a native routine in place.

        An operand is None if the routine lacks it, or if it can go to `spare` integers of scratch.
        A small `source` is first copied to b, or without one, its triangle to a.
        """
        handle, export = self.handle(a), self.export
        room = handle.spare if spare else None
        if spare > (SPARE_LENGTH if room else 0):
            room = export(self.integers(a, (spare,)))
        with handle.lock:
            status = _native.run(
                handle.address,
                call,
                export(a),
                None if b is None else export(b),
                None if pivots is None else export(pivots),
                None if info is None else export(info),
                room,
                None if source is None else export(source),
            )
        self.finish(a)
        if status:
            raise _native.error(status)
