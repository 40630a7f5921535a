"""SciPy: the inverse of a dense matrix, for two shifts of its diagonal."""

import sys

import numpy as np
import scipy.linalg

n = int(sys.argv[1])
a = np.random.default_rng(2).random((n, n)).T
for _ in range(2):
    a[np.diag_indices(n)] += 0.5
    print(*scipy.linalg.inv(a)[:4, -1])
