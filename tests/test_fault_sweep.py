"""Every allocation and runtime call fails in turn, and the answer is still right."""

import pytest
from support import library
from support.paths import POCL_ALONE
from support.shim import counts, fail_in_turn, shimmed

pytestmark = pytest.mark.release

SOLVES = "trsm trsv trtrs trsm_batch trsm_prepared trtri potrs getrs getrs_transposed syr2 her2"
FACTORISATIONS = (
    "posv gesv potri getri posv_indefinite gesv_singular getrf_wide getrf_tall getrf potrf gecon"
)
ROUTINES = [*SOLVES.split(), *FACTORISATIONS.split()]
# An order and a count of columns. Under the cap, the smaller matrix stays on the device and comes
# back in several slices, and the larger no longer fits.
CAP = {"device_memory": "4M"}
PLACES = {
    "whole": ((150, 3), {}),
    "resident": ((200, 3), CAP),
    "streamed": ((410, 3), CAP),
    # Four panels, which come back while the later ones are factored.
    "overlapped": ((400, 3), {"device_memory": "8M", "num_threads": 4}),
}
FIRST = 80


def in_new_processes(turns, routine, place):
    library.require("opencl")
    sizes, cap = PLACES[place]
    fallbacks, runs = fail_in_turn(turns, routine, *sizes, backend="opencl", **cap, **POCL_ALONE)
    assert fallbacks >= runs / 2 > 0


def once_the_kernels_are_built(routine, place, step=1, **settings):
    library.require("opencl")
    sizes, cap = PLACES[place]
    settings |= {"backend": "opencl", "POCL_DEVICES": "basic", **cap, **POCL_ALONE}
    result = shimmed(routine, *sizes, "each", step, **settings)
    assert result.stderr.count("triblas: ") > counts(result)["failures"] / 2 > 4


@pytest.mark.parametrize("routine", [*SOLVES.split(), "posv", "gesv", "potri", "getri"])
@pytest.mark.parametrize("method", ["auto", "inverse"])
def test_on_the_cpu(routine, method):
    fallbacks, runs = fail_in_turn(
        slice(None), routine, 512, 512, backend="cpu", num_threads=3, method=method
    )
    assert fallbacks == 0 and runs >= 2


@pytest.mark.parametrize("routine", ROUTINES)
def test_the_first_calls_of_a_process(routine):
    """Most of them start the device, whatever the routine. So each routine takes a share."""
    in_new_processes(slice(ROUTINES.index(routine) % 8, FIRST, 8), routine, "streamed")


@pytest.mark.parametrize("place, step", [("whole", 1), ("streamed", 5)])
def test_the_calls_that_build_and_check_kernels(place, step):
    in_new_processes(slice(None, None, step), "trsm", place)


@pytest.mark.slow
@pytest.mark.parametrize("routine", [*SOLVES.split(), "gesv", "getri"])
@pytest.mark.parametrize("place", ["whole", "streamed"])
def test_every_call_of_a_process(routine, place):
    in_new_processes(slice(None), routine, place)


@pytest.mark.parametrize("routine", SOLVES.split())
@pytest.mark.parametrize("place", ["whole", "streamed"])
def test_every_step_of_a_solve(routine, place):
    """Whichever of a slice's launches fails, that slice is untouched. So the first stands for all."""
    once_the_kernels_are_built(routine, place, SHIM_COARSE=1)


@pytest.mark.parametrize("routine", FACTORISATIONS.split()[:7])
def test_every_step_of_a_factorisation(routine):
    once_the_kernels_are_built(routine, "resident", SHIM_COARSE=1)


@pytest.mark.parametrize("routine", ["posv_indefinite", "gesv_singular"])
def test_some_steps_of_a_factorisation_that_overlaps_its_copies(routine):
    once_the_kernels_are_built(routine, "overlapped", 5, SHIM_COARSE=1)


@pytest.mark.parametrize("routine", FACTORISATIONS.split()[:4])
def test_some_steps_of_a_factorisation_that_does_not_fit(routine):
    once_the_kernels_are_built(routine, "streamed", 11, SHIM_COARSE=1)


@pytest.mark.slow
@pytest.mark.parametrize("routine", ROUTINES)
@pytest.mark.parametrize("place", PLACES)
def test_every_call_once_the_kernels_are_built(routine, place):
    once_the_kernels_are_built(routine, place)


@pytest.mark.parametrize("routine, share", [*[("getrs", share) for share in range(8)], ("gesv", 0)])
@pytest.mark.parametrize("name", ["cuda", "opencl"])
def test_every_call_on_a_real_gpu(name, routine, share):
    library.require_backend("cuda")
    sizes, cap = PLACES["streamed"]
    step = 8 if name == "cuda" else 32
    fallbacks, runs = fail_in_turn(slice(share, None, step), routine, *sizes, backend=name, **cap)
    assert fallbacks > runs / 2
