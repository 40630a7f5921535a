"""Runs the `calls` program under programs/shim.c."""

import re

from . import library
from .paths import BUILD, needs, program

SHIM = BUILD / "tests/libshim.so"


def shimmed(*arguments, driver="", **settings):
    return program("calls", *arguments, LD_PRELOAD=f"{SHIM} {driver}", SHIM_COUNT=1, **settings)


def on_opencl(*arguments, **settings):
    library.require("opencl")
    return shimmed(*arguments, **{"backend": "opencl", "log": "calls", **settings})


def simulated_driver(backend):
    return needs(BUILD / f"tests/emulator/libsimulated_{backend}.so")


def simulating(backend, architecture=None):
    """The settings for a simulated device. The usual ones are the quickest to emulate."""
    usual = {"cuda": 75, "hip": "gfx90a"}[backend]
    cap = "best" if architecture else "fma"
    return {"SIMULATED_ARCHITECTURE": architecture or usual, "gpu_kernels": cap}


def counts(result):
    """The "name number" pairs that the shim or the simulated driver printed."""
    return {name: int(number) for name, number in re.findall(r"(\w+) (-?\d+)", result.stdout)}


def fail_in_turn(turns, *arguments, **settings):
    """The program checks its own answer. Returns how many of the runs fell back."""
    total = counts(shimmed(*arguments, strict=1, **settings))["calls"]
    message = (
        "(triblas: using the fma kernels.* from now on: .+\n)?"
        "(triblas: (giving up on \\w+ and using cpu|using cpu while \\w+ is short of memory): .+\n)?"
    )
    fallbacks = 0
    for turn in range(1, total + 1)[turns]:
        result = shimmed(*arguments, SHIM_FAIL=turn, **settings)
        assert result.stdout.startswith("right") and re.fullmatch(message, result.stderr), turn
        fallbacks += result.stderr != ""
    return fallbacks, len(range(total)[turns])
