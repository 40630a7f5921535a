"""The host's time to queue a call of order 8 on an NVIDIA GPU, from C, PyTorch and CuPy.

usage: overhead.py, with the package installed and a C compiler at hand.
"""

import ctypes
import functools
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy
import numpy as np
import torch
import triblas
from triblas import _native

HERE = Path(__file__).resolve().parent
ORDER, CALLS, ROUNDS = 8, 100, 15
STATEMENTS: dict[str, Callable[[Any, Any, bool], object]] = {
    "solve_triangular": lambda a, b, o: triblas.solve_triangular(a, b, overwrite_b=o, check=False),
    "cholesky": lambda a, b, o: triblas.cholesky(a, overwrite_a=o, check=False),
    "solve": lambda a, b, o: triblas.solve(a, b, overwrite_a=o, overwrite_b=o, check=False),
}


def microseconds(make_calls: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        make_calls()
        times.append(time.perf_counter() - start)
    return 1e6 * min(times) / CALLS


def from_python(name: str, a: Any, b: Any, in_place: bool) -> None:
    statement = STATEMENTS[name]
    for _ in range(CALLS):
        statement(a, b, in_place)


def from_c(directory: str) -> Callable[[str, bool], None]:
    path = f"{directory}/calls.so"
    flags = "-O2", "-shared", "-fPIC", f"-I{HERE.parents[1]}/include", "-l:libcuda.so.1"
    subprocess.run(["cc", HERE / "calls.c", "-o", path, _native.PATH, *flags], check=True)
    repeat = ctypes.CDLL(path).repeat
    matrices = cupy.array([np.eye(ORDER)] * 3)
    integers = cupy.empty(ORDER + 1, cupy.int64)
    handle = ctypes.c_void_p()
    if status := _native.library.triblas_cuda_create(ctypes.byref(handle), None):
        raise _native.error(status)

    def make_calls(name: str, in_place: bool) -> None:
        table = (ctypes.c_void_p * 3)(*[matrices.data.ptr + i * 8 * ORDER**2 for i in range(3)])
        room = ctypes.c_void_p(integers.data.ptr)
        if status := repeat(handle, name.encode(), CALLS, ORDER, table, room, in_place):
            raise _native.error(status)

    return make_calls


def main(directory: str) -> None:
    in_c = from_c(directory)
    tensors = [torch.tensor(np.eye(ORDER), device="cuda") for _ in range(2)]
    arrays = [cupy.array(np.eye(ORDER)) for _ in range(2)]
    print(f"{'microseconds':28}{'C':>6}{'PyTorch':>9}{'more':>6}{'CuPy':>9}{'more':>6}")
    for name in STATEMENTS:
        for in_place in True, False:
            c = microseconds(functools.partial(in_c, name, in_place))
            row = f"{name + ', in place' * in_place:28}{c:6.1f}"
            for a, b in tensors, arrays:
                python = microseconds(functools.partial(from_python, name, a, b, in_place))
                row += f"{python:9.1f}{python - c:6.1f}"
            print(row)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
