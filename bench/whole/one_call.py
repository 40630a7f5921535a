"""SciPy: makes one dgesv call and exits, so that the call has to pay for starting a GPU."""

import sys

import numpy as np
from scipy.linalg.lapack import dgesv

n = int(sys.argv[1])
rng = np.random.default_rng(7)
_, _, x, info = dgesv(rng.random((n, n)).T, rng.random(n), overwrite_a=True)
print(info, *x[:8])
