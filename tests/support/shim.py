"""Runs the `calls` program under programs/shim.c."""

import re

from .paths import BUILD, program

SHIM = BUILD / "tests/libshim.so"


def shimmed(*arguments, driver="", **settings):
    return program("calls", *arguments, LD_PRELOAD=f"{SHIM} {driver}", SHIM_COUNT=1, **settings)


def counts(result):
    """The "name number" pairs that the shim or the simulated driver printed."""
    return {name: int(number) for name, number in re.findall(r"(\w+) (-?\d+)", result.stdout)}


def fail_in_turn(turns, *arguments, **settings):
    """The program checks its own answer. Returns how many of the runs gave the backend up."""
    total = counts(shimmed(*arguments, strict=1, **settings))["calls"]
    given_up = 0
    for turn in range(1, total + 1)[turns]:
        result = shimmed(*arguments, SHIM_FAIL=turn, **settings)
        assert result.stdout.startswith("right")
        assert re.fullmatch(r"(triblas: giving up on \w+ and using cpu: .+\n)?", result.stderr), (
            turn
        )
        given_up += result.stderr != ""
    return given_up, len(range(total)[turns])
