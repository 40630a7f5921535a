"""How many threads triblas takes, where they run, and what they share with the caller."""

import os
import re
import sys
from pathlib import Path

import pytest
from support.paths import (
    BUILD,
    ROOT,
    SYSTEM,
    compiled,
    environment,
    libraries,
    needs,
    program,
    routes,
    run,
)
from support.shim import SHIM, counts

CORES = sorted(os.sched_getaffinity(0))
several_cores = pytest.mark.skipif(len(CORES) < 2, reason="this process has only one core")
pytestmark = pytest.mark.release


def without_limits(preload=True, **settings):
    env = environment(preload, backend="cpu", OPENBLAS_THREAD_TIMEOUT=4)
    return {k: v for k, v in env.items() if not k.endswith("_NUM_THREADS")} | {
        k if k.isupper() else "TRIBLAS_" + k.upper(): str(v) for k, v in settings.items()
    }


def named_threads(*launcher, **settings):
    env = without_limits(False, **settings)
    output = run(*launcher, BUILD / "tests/device_name", env=env).stdout
    return [int(count) for count in re.findall(r"(\d+) thread", output)]


def used(user, *arguments, **settings):
    return counts(run(user, *arguments, env=without_limits(**settings)))


@several_cores
def test_variables_without_a_blas():
    (cores,) = named_threads()
    assert 2 <= cores <= len(CORES)
    assert named_threads(num_threads=7, OPENBLAS_NUM_THREADS=1) == [7]
    assert named_threads(OPENBLAS_NUM_THREADS=2, OMP_NUM_THREADS=1) == [2]
    assert named_threads(OMP_NUM_THREADS="1,4") == [1]
    assert named_threads(needs("taskset"), "-c", CORES[0]) == [1]
    assert named_threads(OMP_THREAD_LIMIT=1) == [1]
    for library in ["MKL", "BLIS", "GOTO"]:
        assert named_threads(**{f"{library}_NUM_THREADS": 1}) == [1]


@several_cores
def test_openblas_is_asked_and_lends_its_threads(tmp_path):
    user = compiled("thread_user.c", tmp_path / "user", needs(SYSTEM / "libopenblas.so.0"), "-lm")
    assert used(user)["borrowed"]
    assert used(user, "openblas_set_num_threads", 2, OPENBLAS_NUM_THREADS=1)["borrowed"]
    for alone in [used(user, "openblas_set_num_threads", 1), used(user, GOTO_NUM_THREADS=1)]:
        assert alone["threads"] == 1 and not alone["borrowed"]
    assert used(user, num_threads=2)["threads"] == 2


@several_cores
def test_a_blas_on_openmp_lends_its_team(tmp_path):
    """But not in a forked child, where GNU's OpenMP would hang."""
    flags = ["-shared", "-fPIC", "-DQUERY=MKL_Get_Max_Threads", "-Wl,--no-as-needed", "-lgomp"]
    blas = compiled("threaded_blas.c", tmp_path / "blas.so", *flags)
    user = compiled("thread_user.c", tmp_path / "user", blas, "-lm")
    assert used(user, "set_threads", 2)["borrowed"]
    assert used(user, "set_threads", 2, "fork")["threads"] == 2


@several_cores
@pytest.mark.parametrize("query", ["MKL_Get_Max_Threads", "bli_thread_get_num_threads"])
def test_other_libraries_are_asked(tmp_path, query):
    blas = compiled("threaded_blas.c", tmp_path / "blas.so", "-shared", "-fPIC", f"-DQUERY={query}")
    user = compiled("thread_user.c", tmp_path / "user", blas, "-lm")
    assert [used(user, "set_threads", count)["threads"] for count in (1, 2)] == [1, 2]


@several_cores
def test_openmp_is_asked_where_the_blas_does_not_tell(tmp_path):
    blas = needs(SYSTEM / "blas/libblas.so.3")
    user = compiled("thread_user.c", tmp_path / "user", blas, "-fopenmp", "-lm")
    for count in (1, 2):
        assert used(user, "omp_set_num_threads", count, **libraries("blas"))["threads"] == count


def has_help(python, setup, solve):
    script = f"""if True:
        import os, pathlib, re, time
        def sleeps_of_others():
            tasks = [t for t in pathlib.Path("/proc/self/task").iterdir() if int(t.name) != os.getpid()]
            while "(running)" in (text := "".join((t / "status").read_text() for t in tasks)):
                time.sleep(0.001)
            return re.findall(r"\\nvoluntary.*", text)
        {setup}
        before = sleeps_of_others()
        {solve}
        print(int(sleeps_of_others() != before))
    """
    result = run(python, "-c", script, env=without_limits(log="summary"))
    assert {where for _, where in routes(result.stderr)} == {"cpu"}
    return int(result.stdout)


@several_cores
def test_threadpool_limits():
    python = needs(Path(os.environ.get("TEST_VENV", ROOT / "build-venv")) / "bin/python")
    setup = (
        "import numpy as np, scipy.linalg as la, threadpoolctl; threadpoolctl.threadpool_limits({})"
    )
    solve = "la.solve_triangular(np.eye(600), np.eye(600))"
    assert [has_help(python, setup.format(count), solve) for count in (1, 2)] == [0, 1]


@several_cores
def test_torch_set_num_threads():
    if run(sys.executable, "-c", "import torch", check=False).returncode:
        pytest.skip("PyTorch is not installed")
    setup = "import torch; torch.set_num_threads({})"
    solve = "torch.linalg.solve_triangular(torch.eye(600), torch.eye(600), upper=False)"
    assert [has_help(sys.executable, setup.format(count), solve) for count in (1, 2)] == [0, 1]


@several_cores
@pytest.mark.parametrize("binding", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}], ids=str)
@pytest.mark.parametrize("order", [1, -1], ids=["openmp_starts_first", "openblas_starts_first"])
def test_openmp_binds_the_main_thread(tmp_path, binding, order):
    linked = [needs(SYSTEM / "libopenblas.so.0"), "-lgomp"][::order]
    user = compiled("thread_user.c", tmp_path / "user", *linked, "-lm")
    found = used(user, **binding)
    assert found["borrowed"] or found == used(user, num_threads=named_threads()[0])


@several_cores
@pytest.mark.parametrize(
    "groups, files",
    [
        ("0::/", {"cpu.max": "100000 100000"}),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "50000 100000"}),
        ("0::/a/b", {"a/b/cpu.max": "1000 1000", "a/cpu.max": "900000 100000"}),
        (
            "3:cpuset:/x\n2:cpu,cpuacct:/a/b\n0::/",
            {"cpu/a/cpu.cfs_quota_us": "100000", "cpu/a/cpu.cfs_period_us": "100000"}
            | {"cpu/a/b/cpu.cfs_quota_us": "-1", "cpu/a/b/cpu.cfs_period_us": "100000"},
        ),
        ("1:cpu:/docker/1f", {"cpu/cpu.cfs_quota_us": "9000", "cpu/cpu.cfs_period_us": "10000"}),
    ],
    ids=["root", "parent", "child", "version_1", "version_1_container"],
)
def test_cpu_quotas(tmp_path, groups, files):
    settings = {"LD_PRELOAD": SHIM, "SHIM_ROOT": tmp_path}
    assert named_threads(**settings) == [len(CORES)]
    for name, text in {"../../../proc/self/cgroup": groups, **files}.items():
        path = (tmp_path / "sys/fs/cgroup" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    assert named_threads(**settings) == [1]


@several_cores
@pytest.mark.parametrize(
    "variable",
    [
        "OMPI_COMM_WORLD_LOCAL_SIZE",
        "MPI_LOCALNRANKS",
        "MV2_COMM_WORLD_LOCAL_SIZE",
        "PALS_LOCAL_SIZE",
        "LOCAL_WORLD_SIZE",
        "SLURM_STEP_TASKS_PER_NODE",
    ],
)
def test_ranks_share_the_cores(variable):
    assert named_threads(**{variable: 2}) == [named_threads()[0] // 2]


@several_cores
def test_ranks_on_nodes_of_a_larger_job():
    (cores,) = named_threads()
    assert named_threads(FLUX_JOB_SIZE=6, FLUX_JOB_NNODES=3) == [cores // 2]
    for tasks, shares in [("2(x3),1", [2, 2, 2, 1]), ("1,2(x2),1(x2)", [1, 2, 2, 1, 1])]:
        for node, share in enumerate(shares):
            found = named_threads(SLURM_STEP_TASKS_PER_NODE=tasks, SLURM_NODEID=node)
            assert found == [cores // share]


def launch_ranks(masks):
    """Each rank stays until all have told their count, on a node that claims 128 cores."""
    script = f"""if True:
        import os, subprocess
        ranks = [
            subprocess.Popen(
                ["sh", "-c", 'read go; "$0"; read end', "{BUILD}/tests/device_name"],
                env=os.environ | {{"PALS_LOCAL_RANKID": str(index), "PALS_LOCAL_SIZE": "{len(masks)}"}},
                preexec_fn=lambda: os.sched_setaffinity(0, mask),
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
            )
            for index, mask in enumerate({masks})
        ]
        for rank in ranks:
            print("go", file=rank.stdin, flush=True)
            print(rank.stdout.readline())
    """
    return named_threads(sys.executable, "-c", script, LD_PRELOAD=SHIM, SHIM_CORES=128)


@several_cores
def test_ranks_that_share_one_mask():
    assert launch_ranks([CORES[:2]] * 2) == [1, 1]


@pytest.mark.skipif(len(CORES) < 4, reason="this process has fewer than four cores")
def test_ranks_with_masks_of_their_own():
    assert launch_ranks([CORES[:2], CORES[2:4]]) == [2, 2]
    assert launch_ranks([CORES[:2], CORES[2:4]] * 2) == [1] * 4


@pytest.mark.parametrize("scenario", [("modes", 0), ("modes", 1), ("flags",)], ids=str)
def test_workers_share_the_floating_point_state(scenario):
    assert program("workers", *scenario, backend="cpu", num_threads=3).stdout == "right\n"


def test_a_handler_opens_protected_pages(backend):
    result = program("workers", "protected_pages", backend=backend, strict=1, num_threads=3)
    assert result.stdout == "right\n"


@pytest.mark.parametrize("kib", [4000, 4096, 20000])
def test_much_thread_local_data(tmp_path, kib):
    blas = needs(SYSTEM / "blas/libblas.so.3")
    user = compiled("workers.c", tmp_path / "user", f"-DTHREAD_LOCAL_KIB={kib}", blas, "-lm")
    env = environment(backend="cpu", num_threads=2, **libraries("blas"))
    assert run(user, "thread_local_data_is_large", env=env).stdout == "right\n"
