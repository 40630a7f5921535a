"""Every order from 1 to 270 on the cpu backend, by tests/sweep. It is meant for ASan above all."""

import re

import pytest
from conftest import ISAS
from support import library
from support.paths import program

SOLVES = ["trsm", "trsv", "trtrs", "potrs", "getrs"]

# Only solves have a method, and the rank-2 updates never use the heap.
SWEEPS = {
    "substitution": ("heap", [*SOLVES, "trtri", "syr2", "her2"], {}),
    "no_heap": ("no-heap", [*SOLVES, "trtri"], {}),
    "inverse": ("heap", SOLVES, {"method": "inverse"}),
    "inverse_no_heap": ("no-heap", ["potrs"], {"method": "inverse"}),
}


@pytest.mark.parametrize("sweep", SWEEPS)
@pytest.mark.parametrize("letter", "sdcz")
@pytest.mark.parametrize("isa", ISAS)
def test_every_order(isa, letter, sweep):
    library.require("cpu", isa=isa)
    heap, routines, settings = SWEEPS[sweep]
    settings = {"backend": "cpu", "isa": isa, "num_threads": 1, **settings}
    report = program("sweep/sweep", letter, heap, *routines, **settings).stdout
    calls, requests = map(int, re.match(rf"(\d+) calls and (\d+) .* on {isa} ", report).groups())
    assert calls >= 270 * len(routines)
    assert requests == 1 if heap == "heap" else requests > 1
