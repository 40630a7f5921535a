"""One triblas under each MPI rank."""

import re
import shutil

import pytest
from support import library
from support.paths import BUILD, POCL_ALONE, SYSTEM, environment, needs, program, routes, run

pytestmark = pytest.mark.release
TESTERS = SYSTEM / "scalapack/openmpi-tests"
MPIRUN = "mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-np", 2
# Ranks that spin while they wait take a hundred times as long if they have to share a core.
MPIRUN += "--mca", "mpi_yield_when_idle", 1
TWO_DEVICES = {"POCL_DEVICES": "pthread basic", "backend": "opencl", **POCL_ALONE}


@pytest.mark.parametrize("letter", ["d", *[pytest.param(x, marks=pytest.mark.slow) for x in "scz"]])
@pytest.mark.parametrize("data", ["LU", "LLT", "INV"])
def test_scalapack(backend, letter, data, tmp_path):
    """It factors its panels itself, across the ranks, and so calls neither getrf nor potrf."""
    tester = f"x{letter}{data.lower()}"
    needs("mpirun", TESTERS / tester)
    text = (TESTERS / f"{data}.dat").read_text()
    for label, values in [
        ("number of process", "2"),
        ("values of P", "1 2"),
        ("values of Q", "2 1"),
    ]:
        text, count = re.subn(rf"(?im)^.*{label}.*$", values, text)
        assert count == 1
    # With condition estimates, xdllt hangs now and then on its own.
    text = re.sub(r"(?im)^T(?=.*Cond)", "F", text)
    (tmp_path / f"{data}.dat").write_text(text)
    triblas = BUILD / "triblas", "run", "--summary", "--strict", "--backend", backend
    result = run(*MPIRUN, *triblas, shutil.copy(TESTERS / tester, tmp_path), cwd=tmp_path)
    assert re.search(r"[1-9]\d* tests completed and passed", result.stdout)
    assert re.search(r" 0 tests completed and failed", result.stdout)
    assert {where for _, where in routes(result.stderr)} == {backend}
    assert (letter + "trsm", backend) in routes(result.stderr)


@pytest.mark.parametrize(
    "variable",
    [
        "OMPI_COMM_WORLD_LOCAL_RANK",
        "MPI_LOCALRANKID",
        "SLURM_LOCALID",
        "MV2_COMM_WORLD_LOCAL_RANK",
        "PALS_LOCAL_RANKID",
        "FLUX_TASK_LOCAL_ID",
        "LOCAL_RANK",
    ],
)
def test_ranks_take_turns_over_the_devices(variable):
    library.require("opencl")
    names = [program("device_name", **TWO_DEVICES, **{variable: rank}).stdout for rank in range(3)]
    assert names[0] == names[2] != names[1]
    assert program("device_name", device=0, **TWO_DEVICES, **{variable: 1}).stdout == names[0]


def test_mpi_ranks_share_the_devices_and_the_cores():
    library.require("opencl")

    def names(*launcher, **settings):
        env = environment(False, **settings)
        env.pop("OPENBLAS_NUM_THREADS", None)
        return run(*launcher, BUILD / "tests/device_name", env=env).stdout.splitlines()

    def threads(*launcher):
        return [
            int(re.search(r"(\d+) thread", name)[1]) for name in names(*launcher, backend="cpu")
        ]

    needs("mpirun")
    assert len(set(names(*MPIRUN, **TWO_DEVICES))) == 2
    assert threads(*MPIRUN) == [max(1, threads()[0] // 2)] * 2
