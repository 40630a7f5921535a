"""Calls on a coroutine's 24 KiB stack."""

import itertools

import pytest
from conftest import ISAS
from support.paths import program

pytestmark = [pytest.mark.release, pytest.mark.parametrize("isa", ISAS)]


def outcomes(isa, orders):
    return {
        program("sweep/small_stack", routine, order, count, backend="cpu", isa=isa).stdout.strip()
        for routine, order in itertools.product(["dtrsm", "dpotrs"], orders)
        for count in {1, order}
    }


def test_small_orders_are_solved(isa):
    assert outcomes(isa, [1, 4, 5, 16, 32]) == {"solved, 0 bytes changed"}


def test_larger_orders_never_pass_the_guard_page(isa):
    allowed = {"solved, 0 bytes changed", "guard page, 0 bytes changed"}
    assert outcomes(isa, [48, 64, 65, 128, 129, 300]) <= allowed
