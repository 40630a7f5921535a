"""Uses SciPy's three solves, and prints sums that depend on all of their results."""

import numpy as np
import scipy.linalg as la

rng = np.random.default_rng(0)
a, b = rng.standard_normal((2, 90, 90))
spd = a @ a.T + 90 * np.eye(90)
for x in (
    la.solve_triangular(spd, b, lower=True),
    la.cho_solve(la.cho_factor(spd), b),
    la.lu_solve(la.lu_factor(a), b),
):
    print(f"{np.abs(x).sum():.8g}")
