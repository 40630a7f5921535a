"""Every order from 1 to 270 on the cpu backend, by tests/sweep. It is meant for ASan above all."""

import re

import pytest
from conftest import ISAS
from support import library
from support.paths import program

OTHERS = "trsv trtrs potrs getrs trtri"

# Memory, method, and the rest of the program's arguments. Up to order 128, substitution needs only
# the stack, where the scratch is tightest. Above that, two runs share the sets of flags.
SWEEPS = {
    "trsm": ("heap", "auto", "128 0 2 trsm"),
    "trsm_no_heap": ("no-heap", "auto", "0 1 2 trsm"),
    "others": ("heap", "auto", f"32 0 2 {OTHERS}"),
    "others_no_heap": ("no-heap", "auto", f"0 1 2 {OTHERS}"),
    "rank2": ("heap", "auto", "32 0 1 syr2 her2"),
    "inverse": ("heap", "inverse", "8 0 8 trsm trsv trtrs"),
    "inverse_factored": ("heap", "inverse", "8 0 2 potrs getrs"),
    "inverse_no_heap": ("no-heap", "inverse", "8 0 16 trsm"),
    "factors": ("heap", "auto", "64 0 2 potrf potri getrf getri"),
    "factors_no_heap": ("no-heap", "auto", "0 0 12 potrf potri getrf getri"),
    "drivers": ("heap", "auto", "32 0 12 posv gesv"),
    "estimators": ("heap", "auto", "16 0 2 gecon pocon trcon"),
}
# These take only some of the larger orders, where they run the same kernels as "factors".
SAMPLED = {"factors_no_heap", "drivers"}


@pytest.mark.parametrize("sweep", SWEEPS)
@pytest.mark.parametrize("letter", "sdcz")
@pytest.mark.parametrize("isa", ISAS)
def test_every_order(isa, letter, sweep):
    library.require("cpu", isa=isa)
    memory, method, rest = SWEEPS[sweep]
    settings = {"backend": "cpu", "isa": isa, "method": method, "num_threads": 1}
    report = program("sweep/sweep", letter, memory, *rest.split(), **settings).stdout
    calls, requests = map(int, re.match(rf"(\d+) calls and (\d+) .* on {isa} ", report).groups())
    assert calls >= 270 * len(rest.split()[3:]) / (8 if sweep in SAMPLED else 1)
    assert (requests > 1) == (memory == "no-heap")
