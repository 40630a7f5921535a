"""Evaluates each argument, and prints a sum that depends on every element and on its place."""

import sys

import numpy as np
import scipy.linalg as la

a, b = np.random.default_rng(0).standard_normal((2, 90, 90))
names = {"np": np, "la": la, "a": a, "b": b, "s": a @ a.T + 90 * np.eye(90)}
names["t"] = lambda x: names["torch"].tensor(x)
for statement in sys.argv[1:]:
    if (framework := statement.partition(".")[0]) in ("sklearn", "torch", "jax"):
        names[framework] = __import__(framework)
    x = np.ravel(eval(statement, names))
    print(np.arange(1, x.size + 1) @ np.abs(x))
    print("end of statement", file=sys.stderr, flush=True)
