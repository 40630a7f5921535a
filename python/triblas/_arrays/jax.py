"""JAX tells no stream, so a call waits for its inputs and its result. It writes only to new
buffers, which nothing else has seen."""

import functools
from typing import Any

import jax
import jax.numpy as jnp

from .._handles import Gpu, Handle, gpu, on_host
from .._layout import Layout, Shape
from .base import Library

_BACKENDS_BY_DLPACK_DEVICE = {2: "cuda", 10: "hip"}


def _concrete(result: Any) -> Any:
    """Under jit, even the copy of a real array is only traced."""
    if isinstance(result, jax.core.Tracer):
        raise TypeError("triblas cannot run under jax.jit, vmap or grad")
    return result


def _gpu_of(array: Any) -> Gpu | None:
    kind, index = array.__dlpack_device__()
    backend = _BACKENDS_BY_DLPACK_DEVICE.get(kind)
    return gpu(backend, index) if backend else None


@functools.cache
def _handle(device: Gpu | None) -> Handle:
    return device.new_handle(stream=0) if device else on_host()


class Jax(Library):
    precisions = {jnp.dtype(letter) for letter in "fdFD"}
    int64 = jnp.dtype("int64")
    export = staticmethod(lambda array: array.block_until_ready().__dlpack__())
    broadcast_to = staticmethod(jnp.broadcast_to)

    def adopt(self, array: Any) -> Any:
        if len(array.devices()) != 1:
            raise ValueError("triblas takes no array that is spread over several devices")
        return array

    def device(self, array: Any) -> object:
        return array.devices()

    def handle(self, array: Any) -> Handle:
        return _handle(_gpu_of(array))

    def layout(self, array: Any, is_vector: bool) -> Layout:
        return Layout(by_rows=True, by_columns=False, is_disjoint=True)

    def claim(self, array: Any) -> bool:
        return False

    def copy(self, array: Any) -> Any:
        return _concrete(array.copy())

    def triangle(self, array: Any, lower: bool, in_place: bool) -> Any:
        return _concrete(jnp.tril(array) if lower else jnp.triu(array))

    def integers(self, beside: Any, shape: Shape) -> Any:
        with jax.enable_x64(True):
            return jnp.zeros(shape, self.int64, device=beside.device)

    def finish(self, array: Any) -> None:
        if device := _gpu_of(array):
            device.finish_default_stream()


LIBRARY = Jax()
