"""scikit-learn: kernel ridge regression."""

import sys

import numpy as np
from sklearn.kernel_ridge import KernelRidge

n = int(sys.argv[1])
points = np.random.default_rng(5).random((n, 8))
model = KernelRidge(alpha=0.1, kernel="rbf").fit(points, np.sin(6 * points).sum(axis=1))
print(*model.predict(points[:8]))
