"""Runs each GPU kernel, down each of its paths, on the smallest inputs that reach it.

usage: every_kernel.py BACKEND LETTER UNITS [brief], where UNITS is the device's count of
multiprocessors. brief leaves out the largest tiles of LU and of the general update.
"""

import sys

import numpy as np
from support import checks, factors, library
from support import matrices as m
from support.interfaces import Native

backend, letter, units = sys.argv[1], sys.argv[2], int(sys.argv[3])
dtype, rng = m.TYPES[letter], np.random.default_rng(0)
# At each launch, Oclgrind goes through every byte of the workspace.
cap = {"device_memory": "4M"} if units == 1 else {}
api = Native.on_device(library.require(backend, check_numerics=1, log="off", **cap), backend)

if units > 1:
    api.call("warm_up", dtype)
    checks.check_trsm(api, rng, dtype, "RUCN", 203, 70, batch=3)
for flags, order, count in [("LLNN", 3, 1), ("RUCU", 7, 20), ("LUNN", 15, 3), ("LLTN", 31, 5)]:
    checks.check_trsm(api, rng, dtype, flags, order, count, batch=2)
for count in [3, 13, 30, 60]:
    checks.check_trsm(
        api, rng, dtype, rng.choice(m.FLAG_SETS), 70, count, batch=max(1, units * count // 30)
    )
checks.check_trsm(api, rng, dtype, "LLCN", 35, 18, batch=2 * units)
checks.check_trsm(api, rng, dtype, "RUNN", 131, 3, pad=1)
checks.check_trsm(api, rng, dtype, "LLNN", *((162, 200) if units == 1 else (1030, 31 * units + 8)))
checks.check_trtri(api, rng, dtype, "UN", 131, batch=1 if units == 1 else 9)
api.by_pointers = api.alpha_in_memory = True
checks.check_trsm(api, rng, dtype, "LUNN", 9, 4, 2, batch=2)
checks.check_rank2(api, rng, dtype, "her2", "U", 21, [2, -1], batch=2)
factors.check_lu(api, rng, dtype, 5, 2, batch=2, increment=2)
factors.check_lu(api, rng, dtype, 2, 1, batch=8 * units)
factors.check_cholesky(api, rng, dtype, "U", 5, 2, batch=2)
api.by_pointers = api.alpha_in_memory = False

assert factors.potrf(api, np.ones((35, 35), dtype), "L")[1] == 2
for shape in [(2, 12, 12), (1030, 3)]:
    factors.check_getrf(api, m.random(rng, dtype, *shape))
if "brief" not in sys.argv:
    for shape in [(70, 3), (260, 3)]:
        factors.check_getrf(api, m.random(rng, dtype, *shape))
    factors.check_potrf(api, checks.batch_of(lambda: m.positive_definite(rng, dtype, 66), 2), "U")
if units > 1:
    for shape in [(3, 3), (5, 14, 14), (2, 50, 40), (100, 36), (9, 200, 20), (700, 36), (3100, 36)]:
        factors.check_getrf(api, m.random(rng, dtype, *shape))
    factors.check_getrf(api, np.repeat(m.random(rng, dtype, 300, 20), 10, axis=0)[:2100])
    factors.check_cholesky(api, rng, dtype, "L", 12, 2, batch=3)
    checks.check_trsm(api, rng, dtype, "LUTN", 70, 3, batch=2 * units)
    factors.check_lu(api, rng, dtype, 300, 3)
    factors.check_cholesky(api, rng, dtype, "U", 300, 3, batch=units // 2)

# Blocks that are refined and blocks that are substituted, with good and bad inverses given.
for kind in ["lu_lower", "random", "cholesky"]:
    t = m.hard(kind, dtype, 0)[:70, :70].copy()
    t[40:, 40] *= 1e-9
    a, b = m.stored_triangle(t, "L"), t @ m.random(rng, dtype, len(t), 2)
    inverses = api.invert_blocks("LN", 64, a)
    inverses[0, 1, 0] += 1
    x = m.Stored(b)
    with api.prepared("LLNN", 64, a, inverses) as solve:
        solve(1, x)
    assert m.solve_ratio(t, x.value(), b) < 30
x = m.Stored(np.full((40, 2), np.nan, dtype))
api.trsm("LLNN", 1, m.Stored(m.easy(rng, dtype, 40)), x)
if letter == "s":
    api.invert_blocks("UN", 16, m.Stored(m.easy(rng, dtype, 20).astype(np.float16)))
print("right on", api.library.device_name)
