"""NumPy: a dense system with many right-hand sides, for three shifts of its diagonal."""

import sys

import numpy as np

n = int(sys.argv[1])
rng = np.random.default_rng(1)
a = rng.random((n, n)).T
b = rng.random((n // 2, n)).T
for _ in range(3):
    a[np.diag_indices(n)] += 0.5
    print(*np.linalg.solve(a, b)[:4, -1])
