import functools
import threading
from typing import Any

import cupy

from .._handles import MOST_STREAMS, SPARE_LENGTH, Handle, gpu
from .._layout import SCATTERED, Layout, Shape, layout_of
from .base import SMALL, Library

_NO_WAIT = -1
_PER_THREAD_STREAM = 2

# cupy.tril builds a mask first, and cannot work in place.
_keep_triangle = cupy.ElementwiseKernel(
    "T a, int64 n, bool lower",
    "T kept",
    "long long below = i / n % n - i % n; kept = (lower ? below >= 0 : below <= 0) ? a : T(0)",
    "triblas_keep_triangle",
)


@functools.lru_cache(MOST_STREAMS)
def _handle(device: int, stream: Any, thread: int) -> Handle:
    backend = "hip" if cupy.cuda.runtime.is_hip else "cuda"
    spare = cupy.empty(SPARE_LENGTH, cupy.int64)
    return gpu(backend, device).new_handle(stream.ptr, CuPy.export(spare), owner=stream)


@functools.lru_cache(maxsize=256)
def _layout(shape: Shape, strides: Shape, element: int, is_vector: bool) -> Layout:
    """CuPy 14 exports a negative stride as a huge one, so such an array has to be copied."""
    return SCATTERED if min(strides) < 0 else layout_of(shape, strides, element, is_vector)


class CuPy(Library):
    precisions = {cupy.dtype(letter) for letter in "fdFD"}
    int64 = cupy.dtype(cupy.int64)
    export = staticmethod(lambda array: array.__dlpack__(stream=_NO_WAIT))
    broadcast_to = staticmethod(cupy.broadcast_to)
    empty_like = staticmethod(lambda array: cupy.ndarray(array.shape, array.dtype))

    def adopt(self, array: Any) -> Any:
        if array.data.device_id != cupy.cuda.runtime.getDevice():
            raise ValueError(f"the array is on {array.device}, which is not CuPy's current device")
        return array

    def is_small(self, array: Any) -> bool:
        return bool(0 < array.size <= SMALL and array.flags.c_contiguous)

    def device(self, array: Any) -> object:
        return array.data.device_id

    def handle(self, array: Any) -> Handle:
        device = array.data.device_id
        stream = cupy.cuda.get_current_stream(device)
        thread = threading.get_ident() if stream.ptr == _PER_THREAD_STREAM else 0
        return _handle(device, stream, thread)

    def layout(self, array: Any, is_vector: bool) -> Layout:
        return _layout(array.shape, array.strides, array.itemsize, is_vector)

    def claim(self, array: Any) -> bool:
        return True

    def copy(self, array: Any) -> Any:
        if not array.flags.c_contiguous:
            return array.copy()
        # This spares the host half the time of copy().
        result = self.empty_like(array)
        result.data.copy_from_device_async(array.data, array.nbytes)
        return result

    def triangle(self, array: Any, lower: bool, in_place: bool) -> Any:
        result = array if in_place else self.empty_like(array)
        return _keep_triangle(array, array.shape[-1], bool(lower), result)

    def integers(self, beside: Any, shape: Shape) -> Any:
        return cupy.ndarray(shape, self.int64)


LIBRARY = CuPy()
