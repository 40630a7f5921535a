"""Every allocation and runtime call fails in turn, and the answer is still right."""

import pytest
from support import library
from support.paths import POCL_ALONE
from support.shim import counts, fail_in_turn, shimmed

pytestmark = pytest.mark.release

ROUTINES = "trsm trsv trtrs trsm_batch trsm_prepared trtri potrs getrs getrs_transposed syr2 her2"
# An order and a count of columns. Under the cap, a triangle of this order no longer fits.
PLACES = {"resident": ((150, 3), {}), "streamed": ((410, 3), {"device_memory": "4M"})}
FIRST = 80

every_routine = pytest.mark.parametrize("routine", ROUTINES.split())
every_place = pytest.mark.parametrize("place", PLACES)


@every_routine
@pytest.mark.parametrize("method", ["auto", "inverse"])
def test_on_the_cpu(routine, method):
    fallbacks, runs = fail_in_turn(
        slice(None), routine, 512, 512, backend="cpu", num_threads=3, method=method
    )
    assert fallbacks == 0 and runs >= 2


@every_routine
@every_place
def test_the_first_calls_of_a_process(routine, place):
    library.require("opencl")
    sizes, cap = PLACES[place]
    fallbacks, runs = fail_in_turn(
        slice(FIRST), routine, *sizes, backend="opencl", **cap, **POCL_ALONE
    )
    assert fallbacks > runs / 2


@every_routine
@every_place
def test_every_call_once_the_kernels_are_built(routine, place):
    library.require("opencl")
    sizes, cap = PLACES[place]
    result = shimmed(
        routine, *sizes, "each", backend="opencl", POCL_DEVICES="basic", **cap, **POCL_ALONE
    )
    assert result.stderr.count("triblas: ") > counts(result)["failures"] / 2 > 4


@pytest.mark.parametrize(
    "routine", ["trsm", *[pytest.param(r, marks=pytest.mark.slow) for r in ROUTINES.split()[1:]]]
)
@every_place
def test_the_later_calls_of_a_process(routine, place):
    """These build and check the kernels too."""
    library.require("opencl")
    sizes, cap = PLACES[place]
    fallbacks, runs = fail_in_turn(
        slice(FIRST, None), routine, *sizes, backend="opencl", **cap, **POCL_ALONE
    )
    assert fallbacks >= runs / 2


@pytest.mark.parametrize("share", range(8))
@pytest.mark.parametrize("name", ["cuda", "opencl"])
def test_every_call_on_a_real_gpu(name, share):
    library.require_backend("cuda")
    sizes, cap = PLACES["streamed"]
    step = 8 if name == "cuda" else 32
    fallbacks, runs = fail_in_turn(slice(share, None, step), "getrs", *sizes, backend=name, **cap)
    assert fallbacks > runs / 2
