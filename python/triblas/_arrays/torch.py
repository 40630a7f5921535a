import functools
from typing import Any

import torch

from .._handles import MOST_STREAMS, SPARE_LENGTH, Handle, gpu, on_host
from .._layout import Layout, Shape, layout_of
from .base import SMALL, Library


@functools.lru_cache(MOST_STREAMS)
def _handle(device: int, stream: int) -> Handle:
    spare = torch.empty(SPARE_LENGTH, dtype=torch.int64, device=device)
    backend = "hip" if torch.version.hip else "cuda"
    return gpu(backend, device).new_handle(stream, PyTorch.export(spare))


class PyTorch(Library):
    precisions = {torch.float32, torch.float64, torch.complex64, torch.complex128}
    int64 = torch.int64
    export = staticmethod(torch.utils.dlpack.to_dlpack)
    broadcast_to = staticmethod(torch.broadcast_to)
    empty_like = staticmethod(torch.empty_like)

    def adopt(self, array: Any) -> Any:
        if not (array.is_cuda or array.is_cpu):
            raise ValueError(f"triblas has no backend for tensors on {array.device}")
        if array.requires_grad and torch.is_grad_enabled():
            raise ValueError("triblas has no gradients: use tensor.detach() or torch.no_grad()")
        # DLPack has no word for these flags.
        return array.resolve_conj().resolve_neg() if array.is_conj() or array.is_neg() else array

    def is_small(self, array: Any) -> bool:
        return bool(array.is_cuda and 0 < array.numel() <= SMALL and array.is_contiguous())

    def device(self, array: Any) -> object:
        return array.device

    def handle(self, array: Any) -> Handle:
        device = array.get_device()
        if device < 0:
            return on_host()
        # As PyTorch's own compiled code asks. torch.cuda.current_stream takes microseconds.
        return _handle(device, torch._C._cuda_getCurrentRawStream(device))

    def layout(self, array: Any, is_vector: bool) -> Layout:
        return layout_of(array.shape, array.stride(), 1, is_vector)

    def claim(self, array: Any) -> bool:
        # Autograd may have saved the tensor for a backward pass, which must then fail.
        torch.autograd.graph.increment_version(array)
        return True

    def copy(self, array: Any) -> Any:
        return array.clone(memory_format=torch.contiguous_format)

    def triangle(self, array: Any, lower: bool, in_place: bool) -> Any:
        if in_place:
            return array.tril_() if lower else array.triu_()
        return array.tril() if lower else array.triu()

    def integers(self, beside: Any, shape: Shape) -> Any:
        return beside.new_empty(shape, dtype=torch.int64)


LIBRARY = PyTorch()
