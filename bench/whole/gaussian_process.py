"""scikit-learn: fits a Gaussian process, and predicts as many points with their errors."""

import sys

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

n = int(sys.argv[1])
train, test = np.random.default_rng(4).random((2, n, 3))
model = GaussianProcessRegressor(RBF(0.3), alpha=1e-2, optimizer=None)
model.fit(train, np.sin(6 * train).sum(axis=1))
means, errors = model.predict(test, return_std=True)
print(*means[:4], *errors[:4])
