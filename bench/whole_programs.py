"""Times the programs in bench/whole without and with triblas, and compares what they print.

Time inside LAPACK is the log's total, for the routines that triblas has. It includes the GPU's
start, which is also shown by itself. Without triblas it comes from the host backend, which passes
each call on to the program's own LAPACK. Time in all is that of the process, with Python's start.
"""

import argparse
import math
import os
import re
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
# Each program's order, or the length of its stacks, at a scale of 1.
SIZES = {
    "solve": 8000,
    "inverse": 8000,
    "cholesky": 12000,
    "gaussian_process": 8000,
    "kernel_ridge": 12000,
    "stacks": 10000,
    "one_call": 16000,
}
# The random matrices have condition numbers of up to about 10⁷.
TOLERANCE = 1e-6


@dataclass
class Run:
    results: list[float]
    in_all: float
    in_lapack: float
    in_start: float
    backends: set[str]


def run(command: list[str]) -> Run:
    start = time.perf_counter()
    process = subprocess.run(command, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{process.stderr}")
    totals = re.findall(r"(?m)^triblas: (\w+) (\w+) \d+ calls (\S+) s", process.stderr)
    return Run(
        [float(word) for word in process.stdout.split()],
        seconds,
        sum(float(spent) for _, _, spent in totals),
        sum(float(spent) for name, _, spent in totals if name == "start"),
        {backend for name, backend, _ in totals if name != "start"},
    )


def measure(name: str, options: argparse.Namespace) -> list[Run]:
    """The best times without triblas, and with it."""
    size = round(SIZES[name] * options.scale)
    program = [sys.executable, str(BENCH / "whole" / f"{name}.py"), str(size)]
    preload = [str(options.build / "triblas"), "run", "--backend"]
    commands = [[*preload, b, "--log", "summary", *program] for b in ("host", options.backend)]
    if options.unlogged:
        commands += [program, [*preload, options.backend, *program]]
    rounds = [[run(command) for command in commands] for _ in range(options.rounds)]
    best = [min((each[side] for each in rounds), key=lambda r: r.in_lapack) for side in (0, 1)]
    for side, runs in enumerate(best):
        runs.in_all = min(each[side - 2].in_all for each in rounds)
    return best


def agree(expected: list[float], found: list[float]) -> bool:
    return len(expected) == len(found) and all(
        math.isclose(x, y, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        for x, y in zip(expected, found, strict=True)
    )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=str.lower, help=f"of {', '.join(SIZES)}")
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--scale", type=float, default=1, help="of the sizes; 0.4 suits two cores")
    parser.add_argument("--rounds", type=int, default=1, help="take the best of this many")
    parser.add_argument(
        "--unlogged",
        action="store_true",
        help="take the times in all from further runs, with no log and no host backend",
    )
    options = parser.parse_args()
    if unknown := set(options.programs) - set(SIZES):
        parser.error(f"no program is called {min(unknown)}")
    if options.rounds < 1 or options.scale < 0.01:
        parser.error("--rounds is at least 1, and --scale at least 0.01")
    return options


def main() -> int:
    options = parse_options()
    os.environ.pop("TRIBLAS_LOG_FILE", None)
    print(f"{'seconds':23}{'inside LAPACK':>24}{'in all':>24}{'LAPACK but for':>18}")
    print(f"{'program':17}{'size':>6}{' without    with   ratio' * 2} the start   ratio  backends")
    ratios = []
    wrong = 0
    for name in options.programs or SIZES:
        without, with_triblas = measure(name, options)
        pairs = (without.in_lapack, with_triblas.in_lapack), (without.in_all, with_triblas.in_all)
        once_started = without.in_lapack / (with_triblas.in_lapack - with_triblas.in_start)
        is_right = agree(without.results, with_triblas.results)
        wrong += not is_right
        print(
            f"{name:17}{round(SIZES[name] * options.scale):6}"
            + "".join(f"{old:8.2f}{new:8.2f}{old / new:7.2f}x" for old, new in pairs),
            f"{with_triblas.in_start:9.2f}{once_started:7.2f}x ",
            *sorted(with_triblas.backends),
            *[] if is_right else ["WRONG"],
            flush=True,
        )
        ratios.append([*(old / new for old, new in pairs), once_started])
    in_lapack, in_all, once_started = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"{'geometric mean':23}{in_lapack:23.2f}x{in_all:23.2f}x{once_started:17.2f}x")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
