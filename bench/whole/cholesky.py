"""SciPy: the likelihood of Brownian paths, for three levels of noise."""

import sys

import numpy as np
import scipy.linalg

n = int(sys.argv[1])
times = np.linspace(1, 2, n)
paths = np.random.default_rng(3).random((n // 8, n)).T
for noise in 0.1, 0.2, 0.4:
    covariance = np.minimum.outer(times, times).T
    covariance[np.diag_indices(n)] += noise
    factor = scipy.linalg.cholesky(covariance, lower=True, overwrite_a=True)
    whitened = scipy.linalg.solve_triangular(factor, paths, lower=True)
    print(np.log(factor.diagonal()).sum(), np.linalg.norm(whitened))
