"""potrf on Gaussian-process kernels so close to singular that rounding decides whether it succeeds.

No order of summation is best for every kernel: the reference's own two triangles differ by a factor
of 3 in the jitter that they need. So the totals are compared, over both and over three kinds.
"""

import functools
import itertools

import numpy as np
import pytest
from conftest import GPUS
from support import library
from support import matrices as m
from support.interfaces import Fortran

pytestmark = pytest.mark.large
KINDS = list(itertools.product(["sorted", "unsorted", "plane"], "LU"))
# The largest jitter over the least.
SPAN = 300


def successes(api, dtype, order, count):
    rng, total = np.random.default_rng(order), 0
    for index, (kind, uplo) in enumerate(KINDS):
        x = rng.uniform(0, 1, (order, 2 if kind == "plane" else 1))
        x = np.sort(x, 0) if kind == "sorted" else x
        kernel = np.exp(-((x[:, None] - x) ** 2).sum(2) / (8 if kind == "plane" else 0.02))
        if m.is_complex(dtype):
            phases = np.exp(2j * np.pi * rng.uniform(0, 1, order))
            kernel = phases[:, None] * kernel * phases.conj()
        kernel = kernel.astype(dtype, "F")
        for step in np.arange(count) + index / len(KINDS):
            jitter = SPAN ** (step / count) * order / 100 * m.epsilon(dtype)
            np.fill_diagonal(kernel, 1 + jitter)
            total += api.potrf(uplo, m.Stored(kernel)) == 0
    return total


@functools.cache
def successes_of_the_reference(*arguments):
    return successes(Fortran(library.netlib()), *arguments)


def check(api, dtype, order, count):
    """The totals may differ by what a quarter more jitter is worth."""
    tries, expected = len(KINDS) * count, successes_of_the_reference(dtype, order, count)
    allowance = tries * np.log(1.25) / np.log(SPAN)
    assert 0.2 < expected / tries < 0.8
    assert successes(api, dtype, order, count) >= expected - allowance


def test_a_small_order(factoriser, dtype):
    check(factoriser, dtype, 100, 20)


@pytest.mark.parametrize("target", ["cpu-fortran", *[f"{gpu}-fortran" for gpu in GPUS]])
@pytest.mark.parametrize("letter", ["s", *[pytest.param(x, marks=pytest.mark.slow) for x in "dcz"]])
def test_an_order_that_goes_by_panels(on, target, letter):
    check(on(target), m.TYPES[letter], 520, 12)
