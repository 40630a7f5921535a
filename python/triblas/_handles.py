"""The native API's handles: one for host data, and one for each stream in use."""

import contextlib
import ctypes
import functools
import threading
import weakref
from collections.abc import Iterator

from . import _native

# Each holds 64 MiB of device memory.
MOST_STREAMS = 16
# Integers for the pivots, info and factors that nobody reads. They spare a small call allocations.
SPARE_LENGTH = 1 << 14


class Handle:
    spare: object = None  # a DLPack capsule with SPARE_LENGTH integers

    def __init__(
        self, constructor: str, argument: object, lock: contextlib.AbstractContextManager[object]
    ) -> None:
        self.pointer = ctypes.c_void_p()
        self.lock = lock
        if status := getattr(_native.library, constructor)(ctypes.byref(self.pointer), argument):
            raise _native.error(status)
        self.address = self.pointer.value


@functools.cache
def on_host() -> Handle:
    return Handle("triblas_create", None, contextlib.nullcontext())


class Gpu:
    """A device of the cuda or hip backend, whose runtimes differ only in a prefix here."""

    def __init__(self, backend: str, index: int) -> None:
        self.backend = backend
        module = _native.DIRECTORY / f"libtriblas-{backend}.so"
        if not module.exists():
            raise RuntimeError(
                f"this triblas has no {backend} backend: install it again with "
                f"{'nvcc' if backend == 'cuda' else 'hipcc'} on the PATH"
            )
        self._runtime = ctypes.CDLL(str(module))
        self._context = ctypes.c_void_p()
        self._call("DevicePrimaryCtxRetain", ctypes.byref(self._context), index)

    def _call(self, name: str, *arguments: object) -> None:
        name = ("cu" if self.backend == "cuda" else "hip") + name
        if code := getattr(self._runtime, name)(*arguments):
            raise RuntimeError(f"{name} failed with error {code}")

    @contextlib.contextmanager
    def _selected(self) -> Iterator[None]:
        previous = ctypes.c_void_p()
        self._call("CtxGetCurrent", ctypes.byref(previous))
        self._call("CtxSetCurrent", self._context)
        try:
            yield
        finally:
            self._call("CtxSetCurrent", previous)

    def new_handle(self, stream: int, spare: object = None, owner: object = None) -> Handle:
        """The stream has to outlive the handle, so its owner is kept until that is destroyed."""
        with self._selected():
            constructor = f"triblas_{self.backend}_create"
            handle = Handle(constructor, ctypes.c_void_p(stream), threading.Lock())
        handle.spare = spare
        # At exit the runtime may be gone already.
        weakref.finalize(handle, _destroy, handle.pointer, owner).atexit = False  # type: ignore[misc]
        return handle

    def finish_default_stream(self) -> None:
        with self._selected():
            self._call("StreamSynchronize", None)


gpu = functools.cache(Gpu)


def _destroy(pointer: ctypes.c_void_p, stream_owner: object) -> None:
    _native.library.triblas_destroy(pointer)
