"""Gaussian-process prediction in plain SciPy. Run it without and with `triblas run`."""

import argparse
import time

import numpy as np
import numpy.typing as npt
import scipy.linalg

Array = npt.NDArray[np.float64]


def kernel(x: Array, y: Array) -> Array:
    """The squared-exponential covariance, column-major as LAPACK wants it."""
    distances: Array = np.subtract.outer(y, x).T
    distances **= 2
    distances *= -50
    np.exp(distances, out=distances)
    return distances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=int, default=2000, help="observed points")
    parser.add_argument("--test", type=int, default=2000, help="points in each prediction")
    parser.add_argument("--rounds", type=int, default=10, help="predictions")
    sizes = parser.parse_args()

    started = time.perf_counter()
    rng = np.random.default_rng(0)
    x = np.sort(rng.uniform(0, 1, sizes.train))
    y = np.sin(12 * x) + 0.1 * rng.standard_normal(sizes.train)
    factor = scipy.linalg.cholesky(kernel(x, x) + 0.01 * np.eye(sizes.train), lower=True)
    weights = scipy.linalg.cho_solve((factor, True), y)

    solving = error = spread = 0.0
    for _ in range(sizes.rounds):
        points = rng.uniform(0, 1, sizes.test)
        cross = kernel(x, points)
        mean = np.einsum("ij,i->j", cross, weights)
        before = time.perf_counter()
        v = scipy.linalg.solve_triangular(
            factor, cross, lower=True, overwrite_b=True, check_finite=False
        )
        solving += time.perf_counter() - before
        error += np.abs(mean - np.sin(12 * points)).mean() / sizes.rounds
        spread += np.sqrt(1 - np.einsum("ij,ij->j", v, v)).mean() / sizes.rounds

    print(f"mean error {error:.7f}, mean standard deviation {spread:.7f}")
    print(f"{time.perf_counter() - started:.2f} s in all, {solving:.2f} s in triangular solves")


if __name__ == "__main__":
    main()
