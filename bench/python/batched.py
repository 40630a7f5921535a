"""Times batches of float64 tensors against torch.linalg on a GPU, and checks each result.

usage: batched.py, with the package installed. Both sides copy their inputs. Both look for a failed
item in cholesky and solve, and neither does in solve_triangular, where PyTorch cannot.
"""

import functools
import statistics
import sys
import time
from collections.abc import Callable

import torch
import triblas

BATCHES = {8: 100_000, 16: 50_000, 32: 20_000, 64: 5000, 100: 2000, 128: 2000, 256: 400, 512: 100}
ROUNDS = 5
Function = Callable[..., torch.Tensor]
PAIRS: dict[str, tuple[Function, Function]] = {
    "cholesky": (torch.linalg.cholesky, triblas.cholesky),
    "solve": (torch.linalg.solve, triblas.solve),
    "solve_triangular": (
        functools.partial(torch.linalg.solve_triangular, upper=False),
        functools.partial(triblas.solve_triangular, lower=True, check=False),
    ),
}


def microseconds(function: Function, *arguments: torch.Tensor) -> float:
    times = []
    for _ in range(ROUNDS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        function(*arguments)
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1e6 * min(times)


def inputs(name: str, order: int, columns: int) -> list[torch.Tensor]:
    a = torch.randn(BATCHES[order], order, order, dtype=torch.float64, device="cuda")
    b = torch.randn_like(a[..., :columns].contiguous())
    if name == "solve":
        return [a, b]
    definite = a @ a.mT + order * torch.eye(order, device="cuda")
    return [definite] if name == "cholesky" else [triblas.cholesky(definite), b]


def main() -> int:
    torch.manual_seed(1)
    print(f"{'microseconds':17}{'order':>6}{'batch':>7}{'columns':>8}{'PyTorch':>9}{'triblas':>9}")
    ratios: dict[str, list[float]] = {name: [] for name in PAIRS}
    wrong = 0
    for name, pair in PAIRS.items():
        for order, batch in BATCHES.items():
            for columns in [order] if name == "cholesky" else [1, order]:
                arguments = inputs(name, order, columns)
                expected, found = (function(*arguments) for function in pair)
                errors = (found - expected).norm(dim=(1, 2)) / expected.norm(dim=(1, 2))
                is_right = bool(errors.max() < (1e-6 if name == "solve" else 1e-12))
                wrong += not is_right
                theirs, ours = (microseconds(function, *arguments) for function in pair)
                ratios[name].append(theirs / ours)
                print(
                    f"{name:17}{order:6}{batch:7}{columns:8}{theirs:9.0f}{ours:9.0f}"
                    f"{theirs / ours:7.2f}x{'' if is_right else ' WRONG'}"
                )
    means = {name: statistics.geometric_mean(values) for name, values in ratios.items()}
    for name, mean in means.items():
        print(f"{name}: mean {mean:.2f}x, worst {min(ratios[name]):.2f}x")
    print(f"all three: mean {statistics.geometric_mean(means.values()):.2f}x")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
