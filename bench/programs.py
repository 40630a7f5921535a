"""Times whole programs whose calls alternate between triblas and the host BLAS, with all cores.

usage: programs.py, after scripts/test has installed Debian's SciPy, LAPACK and CHOLMOD.
"""

import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
REFERENCE_LAPACK = {"LD_LIBRARY_PATH": f"/usr/lib/{platform.machine()}-linux-gnu/lapack"}
MATRIX = "import numpy as np, scipy.linalg as la; a = np.random.rand({0}, {0}) + {0} * np.eye({0})"
ROUNDS = 5


def python(order: int, statement: str, repeats: int) -> list[str]:
    return [sys.executable, "-c", f"{MATRIX.format(order)}\nfor _ in range({repeats}): {statement}"]


def seconds(command: list[str], settings: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | settings, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main(directory: str) -> None:
    cholmod = f"{directory}/cholmod"
    source = ROOT / "tests/programs/cholmod_user.c"
    subprocess.run(["cc", "-O2", source, "-o", cholmod, "-lcholmod"], check=True)
    programs = {
        "dpotrf, order 2000": (
            python(2000, "la.lapack.dpotrf(a.T, lower=1)", 15),
            REFERENCE_LAPACK,
        ),
        "dgetrf, order 2000": (python(2000, "la.lapack.dgetrf(a.T)", 8), REFERENCE_LAPACK),
        "eigh of a pair, order 1000": (python(1000, "la.eigh(a.T @ a, a)", 3), {}),
        "dgemm and dtrsm in turn, order 1000": (
            python(1000, "la.blas.dtrsm(1, a.T, la.blas.dgemm(1, a.T, a.T), overwrite_b=1)", 20),
            {},
        ),
        "CHOLMOD, a 44³ grid": ([cholmod, "44"], {}),
    }
    preload = {"LD_PRELOAD": str(ROOT / "build/libtriblas.so"), "TRIBLAS_BACKEND": "cpu"}
    for name, (command, settings) in programs.items():
        runs = [
            (seconds(command, settings), seconds(command, settings | preload))
            for _ in range(ROUNDS)
        ]
        without, with_triblas = map(min, zip(*runs, strict=True))
        print(f"{name}: {without:.2f} s without triblas, {with_triblas:.2f} s with it")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
