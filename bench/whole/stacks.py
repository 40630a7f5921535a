"""NumPy: solves, inverts and factors stacks of small matrices."""

import sys

import numpy as np

count = int(sys.argv[1])
rng = np.random.default_rng(6)
for n in 8, 16, 32:
    roots = rng.random((count, n, n))
    a = roots + roots.swapaxes(1, 2) + n * np.eye(n)
    b = rng.random((count, n, 1))
    for _ in range(3):
        print(np.linalg.solve(a, b).sum(), np.linalg.inv(a).sum(), np.linalg.cholesky(a).sum())
