"""Real programs, unchanged: the same results and the same errors, with their calls caught."""

import os
import re
import sys
from pathlib import Path

import pytest
from support.paths import (
    BUILD,
    LIBRARY,
    ROOT,
    SOURCES,
    SYSTEM,
    compiled,
    environment,
    libraries,
    needs,
    routes,
    routes_under,
    run,
)

PYTHONS = {
    "system": Path(sys.executable),
    "wheel": Path(os.environ.get("TEST_VENV", ROOT / "build-venv")) / "bin/python",
}
slow = pytest.mark.slow


def compare(command, backend, *routines, **settings):
    """Runs a command without and with triblas. Returns what it printed."""
    plain = run(*command, env=environment(False, **settings), check=False)
    env = environment(backend=backend, strict=1, log="summary", **settings)
    preloaded = run(*command, env=env, check=False)
    messages = [line for line in preloaded.stderr.splitlines() if not line.startswith("triblas: ")]
    assert (preloaded.returncode, preloaded.stdout) == (plain.returncode, plain.stdout)
    assert messages == plain.stderr.splitlines()
    assert routes_under(backend, *routines) <= routes(preloaded.stderr)
    return plain.stdout + plain.stderr


@pytest.fixture(params=PYTHONS)
def python(request):
    return needs(PYTHONS[request.param])


def test_scipy(python, backend):
    assert (
        len(
            compare(
                [python, SOURCES / "scipy_user.py"], backend, "dtrtrs", "dpotrs", "dgetrs"
            ).split()
        )
        == 3
    )


def test_scipy_passed_through_to_its_own_blas(python):
    compare([python, SOURCES / "scipy_user.py"], "host", "dtrtrs", "dpotrs", "dgetrs")


def test_scipy_with_a_bad_argument(python):
    script = (
        "import numpy as n, scipy.linalg.lapack as l; print(l.dtrtrs(n.eye(3), n.ones((2, 1)))[1])"
    )
    assert "illegal value" in compare([python, "-c", script], "cpu")


def test_multiprocessing(backend):
    script = """if True:
        import multiprocessing, numpy as np, scipy.linalg as la
        def solve(n):
            return la.solve_triangular(2 * np.eye(n), np.ones((n, n))).sum() / n**2
        solve(300)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(set(pool.map(solve, [300, 400, 500])))
    """
    result = run(sys.executable, "-c", script, env=environment(backend=backend, log="calls"))
    assert "0.5" in result.stdout and "," not in result.stdout
    assert result.stderr.count("dtrtrs cpu") == (4 if backend == "cpu" else 3)


@pytest.mark.parametrize(
    "python", [pytest.param(name, marks=slow) for name in PYTHONS], indirect=True
)
def test_scipys_own_tests(python, backend, tmp_path):
    modules = [
        f"scipy.linalg.tests.test_{name}"
        for name in ["basic", "blas", "lapack", "decomp_cholesky", "decomp"]
    ]
    wanted = "trsm or trsv or trtr or syr2 or her2 or syr_her or solve or inv or chol or Cho or LU"
    env = environment(backend=backend, strict=1, log="summary")
    result = run(
        python,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "--pyargs",
        *modules,
        "-k",
        wanted,
        env=env,
        cwd=tmp_path,
    )
    assert " passed" in result.stdout
    assert {
        (x + r, backend) for x in "dz" for r in ["trsm", "trsv", "trtrs", "potrs", "getrs"]
    } <= routes(result.stderr)


def test_gaussian_process_example(backend):
    command = (
        sys.executable,
        ROOT / "examples/gaussian_process.py",
        "--train=300",
        "--test=200",
        "--rounds=2",
    )
    preloaded = run(BUILD / "triblas", "run", "--summary", "--backend", backend, *command)
    assert preloaded.stdout.splitlines()[0] == run(*command).stdout.splitlines()[0]
    assert ("dtrtrs", backend) in routes(preloaded.stderr)


def test_octave(backend):
    script = """rand("seed", 1); A = rand(80) + 9 * eye(80); B = rand(80, 7); T = tril(A);
        printf("%.8g\\n", sum(abs([T \\ B, A \\ B, (A' * A) \\ B, inv(T)])(:)))"""
    command = [needs("octave-cli"), "--norc", "--no-history", "--eval"]
    assert (
        float(
            compare([*command, script], backend, "dtrtrs", "dgetrs", "dpotrs", "dtrtri").split()[0]
        )
        > 0
    )


def test_octave_with_a_bad_argument(tmp_path):
    """Octave checks its arguments itself, so a MEX file makes the call. Octave's xerbla throws."""
    run("cc", "-shared", "-fPIC", SOURCES / "bad_extension.c", "-o", tmp_path / "bad.mex")
    script = f'addpath("{tmp_path}"); for i = 1:2 try bad(); catch e; disp(e.message); end; end; disp([2 0; 1 4] \\ [2; 9])'
    output = compare(
        [needs("octave-cli"), "--norc", "--no-history", "--eval", script], "cpu", "dtrtrs"
    )
    assert output.count("DTRSM") == 2


def test_r(backend):
    script = """set.seed(1); a <- matrix(rnorm(6400), 80); r <- chol(crossprod(a) + diag(80))
        cat(sprintf("%.8g", sum(abs(c(backsolve(r, a), chol2inv(r))))))"""
    assert (
        float(
            compare(
                [needs("Rscript"), "-e", script],
                backend,
                "dtrsm",
                "dtrtri",
                **libraries("lapack", "blas"),
            )
        )
        > 0
    )


def test_r_with_a_bad_argument(tmp_path):
    """R's xerbla leaves by longjmp."""
    run("cc", "-shared", "-fPIC", SOURCES / "bad_extension.c", "-o", tmp_path / "bad.so")
    script = f'dyn.load("{tmp_path}/bad.so"); for (i in 1:2) try(.C("mexFunction")); backsolve(diag(2), 1:2)'
    assert compare([needs("Rscript"), "-e", script], "cpu", "dtrsm").count("DTRSM") == 2


def test_cholmod(backend, tmp_path):
    needs(Path("/usr/include/suitesparse/cholmod.h"))
    assert (
        float(
            compare([compiled("cholmod_user.c", tmp_path / "user", "-lcholmod")], backend, "dtrsm")
        )
        > 0
    )


def test_fortran(backend, tmp_path):
    user = compiled("lapack_user.f90", tmp_path / "user", needs(SYSTEM / "liblapack.so.3"))
    assert "right" in compare([user], backend, "dgetrf", "dgetrs", "dgecon", **libraries("lapack", "blas"))


def test_lapacke(backend, tmp_path):
    needs(Path("/usr/include/lapacke.h"))
    user = compiled("lapacke_user.c", tmp_path / "user", "-llapacke")
    assert compare([user], backend, "dtrtrs", "dtrtri") == "0 0: 1 2, 0.5 -0.125 0.25\n"
    assert "-2 -4" in compare([user, "bad"], backend)


def test_blocked_cholesky_survives_as_it_does_without_us(backend):
    script = """if True:
        import ctypes as c, numpy as np
        n, info = c.c_int(512), c.c_int()
        for seed in range(8):
            x = np.sort(np.random.default_rng(seed).uniform(0, 1, 512))
            a = np.exp(-(x[:, None] - x) ** 2 / 0.02) + 1e-12 * np.eye(512)
            c.CDLL("liblapack.so.3").dpotrf_(b"L", c.byref(n), a.ctypes, c.byref(n), c.byref(info), 1)
            print(info.value)
    """
    for method in ["auto", "inverse"]:
        infos = compare(
            [sys.executable, "-c", script], backend, "dtrsm", method=method, **libraries("lapack")
        )
        assert infos.split() == ["0"] * 8


@slow
def test_julia():
    manual = (ROOT / "docs/drop-in.md").read_text()
    script = re.search(r"(?s)```julia\n(.*?)```", manual)[1].replace(
        "libtriblas.so.0", str(LIBRARY)
    )
    script += "println(LowerTriangular([2.0 0; 1 4]) \\ [2.0, 9], [2.0 1; 1 4.5] \\ [4.0, 10])"
    result = run(needs("julia"), "-e", script, env=environment(False, log="summary"))
    assert result.stdout == "[1.0, 2.0][1.0, 2.0]\n"
    assert routes(result.stderr) == {("dtrtrs", "cpu"), ("dgetrs", "cpu")}
