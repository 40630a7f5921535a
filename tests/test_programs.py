"""Real programs, unchanged: the same results and the same errors, with their calls caught."""

import re
import sys
from pathlib import Path

import pytest
from support import package
from support.paths import (
    BUILD,
    LIBRARY,
    ROOT,
    SOURCES,
    SYSTEM,
    VENV_PYTHON,
    compiled,
    environment,
    libraries,
    needs,
    routes,
    routes_under,
    run,
)

PYTHONS = {"system": Path(sys.executable), "wheel": VENV_PYTHON}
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


def calls_by_statement(command, backend, statements, preload=True, **settings):
    """Each statement must log its routines, or one of a|b where versions of the program differ. The
    program marks the end of each in the log."""
    env = environment(preload, backend=backend, strict=1, log="calls", **settings)
    result = run(*command, env=env)
    *logs, _ = result.stderr.split("end of statement")
    for (statement, routines), log in zip(statements.items(), logs, strict=True):
        for either in routines.split():
            assert routes_under(backend, *either.split("|")) & routes(log), statement
    expected = run(*command, env=environment(False, **settings)).stdout
    found, expected = [list(map(float, text.split())) for text in (result.stdout, expected)]
    assert len(found) == len(statements) and found == pytest.approx(expected, rel=1e-9)


# a is square, s is positive definite, and b holds right-hand sides.
IN_PYTHON = {
    "np.linalg.solve(a, b)": "dgesv",
    "np.linalg.solve(a + 1j * s, b)": "zgesv",
    "np.linalg.inv(a)": "dgesv",
    "np.linalg.cholesky(s)": "dpotrf",
    "np.array(np.linalg.slogdet(a))": "dgetrf",
    "np.array(np.linalg.det(a / 6))": "dgetrf",
    "la.solve(a, b)": "dgetrf dgetrs dgecon",
    "la.solve(s, b, assume_a='pos')": "dposv|dpotrf dpocon",
    "la.inv(a)": "dgetrf dgetri",
    "np.array(la.det(a / 6))": "dgetrf",
    "la.cholesky(s)": "dpotrf",
    "la.solve_triangular(s, b, lower=True)": "dtrtrs",
    "la.cho_solve(la.cho_factor(s), b)": "dpotrf dpotrs",
    "la.lu_solve(la.lu_factor(a), b)": "dgetrf dgetrs",
}


def test_numpy_and_scipy(python, backend):
    calls_by_statement([python, SOURCES / "scipy_user.py", *IN_PYTHON], backend, IN_PYTHON)


def test_numpy_and_scipy_passed_through_to_their_own_blas(python):
    calls_by_statement([python, SOURCES / "scipy_user.py", *IN_PYTHON], "host", IN_PYTHON)


IN_FRAMEWORKS = {
    "sklearn.gaussian_process.GaussianProcessRegressor(optimizer=None)"
    ".fit(a, b).predict(a + 0.01, return_std=True)[1]": "dpotrf dpotrs dtrtrs",
    "sklearn.gaussian_process.GaussianProcessClassifier(optimizer=None)"
    ".fit(a, b[0] > 0).predict_proba(a)": "dpotrf dpotrs",
    "sklearn.kernel_ridge.KernelRidge().fit(a, b).dual_coef_": "dpotrf dpotrs dpocon",
    "sklearn.linear_model.Ridge().fit(a, b).coef_": "dpotrf dpotrs dpocon",
    "sklearn.mixture.GaussianMixture().fit(a[:, :9]).precisions_": "dpotrf dtrtrs",
    "torch.linalg.solve(t(a), t(b))": "dgetrf dgetrs",
    "torch.linalg.inv(t(a))": "dgetrf dgetrs",
    "torch.linalg.cholesky(t(s))": "dpotrf",
    "torch.linalg.slogdet(t(a))[1]": "dgetrf",
    "torch.linalg.solve_triangular(t(s), t(b), upper=True)": "dtrsm",
    "torch.linalg.lu_solve(*torch.linalg.lu_factor(t(a)), t(b))": "dgetrf dgetrs",
    "torch.cholesky_solve(t(b), t(s))": "dpotrs",
    "torch.cholesky_inverse(t(s))": "dpotri",
    "jax.numpy.linalg.solve(a, b)": "dgetrf dtrsm",
    "jax.numpy.linalg.inv(a)": "dgetrf dtrsm",
    "jax.numpy.linalg.cholesky(s)": "dpotrf",
    "jax.numpy.linalg.slogdet(a)[1]": "dgetrf",
    "jax.scipy.linalg.solve_triangular(s, b)": "dtrsm",
    "jax.scipy.linalg.cho_solve(jax.scipy.linalg.cho_factor(s), b)": "dpotrf dtrsm",
    "jax.scipy.linalg.lu_solve(jax.scipy.linalg.lu_factor(a), b)": "dgetrf dtrsm",
}


@slow
@pytest.mark.xdist_group("frameworks")
def test_scikit_learn_pytorch_and_jax():
    command = package.python_with_frameworks(), SOURCES / "scipy_user.py", *IN_FRAMEWORKS
    calls_by_statement(command, "cpu", IN_FRAMEWORKS, JAX_ENABLE_X64=1, JAX_PLATFORMS="cpu")


@pytest.mark.parametrize("setting", [{"backend": "host"}, {"isa": "baseline"}], ids=str)
def test_a_host_that_will_invert_gets_the_workspace_that_it_wants(python, setting):
    command = python, "-c", "import scipy.linalg.lapack as l; print(l.dgetri_lwork(500)[0])"
    wanted = run(*command).stdout
    assert float(wanted) > 500 and run(*command, env=environment(**setting)).stdout == wanted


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


SCIPY_MODULES = "basic blas lapack decomp decomp_cholesky matfuncs solvers"
OWN_TESTS = {
    "numpy": (["numpy.linalg"], "gesv getrf potrf"),
    "scipy": (
        [f"scipy.linalg.tests.test_{name}" for name in SCIPY_MODULES.split()],
        "trsm trsv trtrs potrs getrs potrf posv potri getrf getri gecon pocon",
    ),
}


@slow
@pytest.mark.parametrize("package", OWN_TESTS)
def test_their_own_linalg_tests(python, backend, package, tmp_path):
    if package == "numpy" and run(python, "-c", "import hypothesis", check=False).returncode:
        pytest.skip(f"NumPy's tests need hypothesis, which {python} lacks")
    modules, names = OWN_TESTS[package]
    options = "-q", "-p", "no:cacheprovider", "-m", "not slow", "--pyargs", *modules
    env = environment(backend=backend, strict=1, log="summary")
    result = run(python, "-m", "pytest", *options, env=env, cwd=tmp_path, timeout=3000)
    assert " passed" in result.stdout
    in_any_precision = {(name[1:], where) for name, where in routes(result.stderr)}
    assert routes_under(backend, *names.split()) <= in_any_precision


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
    statements = {
        r"A \ B": "dgetrf dgecon dgetrs",
        r"S \ B": "dpotrf dpocon dpotrs",
        r"tril(A) \ B": "dtrtrs dtrcon",
        "inv(A)": "dgetrf dgetri",
        "inv(S)": "dpotrf dpotri",
        "inv(tril(A))": "dtrtri",
        "chol(S)": "dpotrf",
        "lu(A)": "dgetrf",
        "det(A / 9)": "dgetrf",
    }
    script = """rand("seed", 1); A = rand(80) + 9 * eye(80); B = rand(80, 7); S = A' * A;"""
    for statement in statements:
        script += f"""x = ({statement})(:); printf("%.17g ", (1:numel(x)) * abs(x));
            fputs(stderr, "end of statement\\n");"""
    command = needs("octave-cli"), "--norc", "--no-history", "--eval", script
    calls_by_statement(command, backend, statements)


def test_octave_with_a_bad_argument(tmp_path):
    """Octave checks its arguments itself, so a MEX file makes the call. Octave's xerbla throws."""
    run("cc", "-shared", "-fPIC", SOURCES / "bad_extension.c", "-o", tmp_path / "bad.mex")
    script = f'addpath("{tmp_path}"); for i = 1:2 try bad(); catch e; disp(e.message); end; end; disp([2 0; 1 4] \\ [2; 9])'
    output = compare(
        [needs("octave-cli"), "--norc", "--no-history", "--eval", script], "cpu", "dtrtrs"
    )
    assert output.count("DTRSM") == 2


def test_r(backend):
    statements = {
        "solve(a, b)": "dgesv dgecon",
        "solve(a)": "dgesv",
        "r <- chol(crossprod(a) + diag(80))": "dpotrf",
        "chol2inv(r)": "dpotri",
        "backsolve(r, b)": "dtrsm",
        "forwardsolve(t(r), b)": "dtrsm",
        "det(a / 6)": "dgetrf",
    }
    script = "set.seed(1); a <- matrix(rnorm(6400), 80); b <- matrix(rnorm(560), 80)"
    for statement in statements:
        script += f"""; x <- {statement}; cat(sprintf("%.17g ", sum(seq_along(x) * abs(x))))
            message("end of statement")"""
    calls_by_statement([needs("Rscript"), "-e", script], backend, statements)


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
    assert "right" in compare(
        [user], backend, "dgetrf", "dgetrs", "dgecon", **libraries("lapack", "blas")
    )


def test_lapacke(backend, tmp_path):
    needs(Path("/usr/include/lapacke.h"))
    user = compiled("lapacke_user.c", tmp_path / "user", "-llapacke")
    assert compare([user], backend, "dtrtrs", "dtrtri") == "0 0: 1 2, 0.5 -0.125 0.25\n"
    assert "-2 -4" in compare([user, "bad"], backend)


def test_blocked_cholesky_survives_as_it_does_without_us(backend):
    """Ours, and the host's recursive one over our trsm."""
    script = """if True:
        import ctypes as c, numpy as np
        c.CDLL("liblapack.so.3", c.RTLD_GLOBAL)
        everything, n, info = c.CDLL(None), c.c_int(512), c.c_int()
        for seed in range(8):
            x = np.sort(np.random.default_rng(seed).uniform(0, 1, 512))
            for potrf in everything.dpotrf_, everything.dpotrf2_:
                a = np.exp(-(x[:, None] - x) ** 2 / 0.02) + 1e-12 * np.eye(512)
                potrf(b"L", c.byref(n), a.ctypes, c.byref(n), c.byref(info), 1)
                print(info.value)
    """
    for method in ["auto", "inverse"]:
        infos = compare(
            [sys.executable, "-c", script],
            backend,
            "dpotrf",
            "dtrsm",
            method=method,
            **libraries("lapack"),
        )
        assert infos.split() == ["0"] * 16


@slow
def test_julia():
    manual = (ROOT / "docs/drop-in.md").read_text()
    script = re.search(r"(?s)```julia\n(.*?)```", manual)[1].replace(
        "libtriblas.so.0", str(LIBRARY)
    )
    statements = {
        r"A \ B": "dgetrf dgetrs",
        r"LowerTriangular(S) \ B": "dtrtrs",
        r"cholesky(S) \ B": "dpotrf dpotrs",
        "lu(A).U": "dgetrf",
        "inv(A)": "dgetrf dgetri",
        "[det(A / 6)]": "dgetrf",
    }
    calls = "using LinearAlgebra, Random; Random.seed!(1); A = randn(80, 80); B = randn(80, 7)"
    calls += "; S = A' * A + I"
    for statement in statements:
        calls += f"""; x = vec({statement}); println(sum(eachindex(x) .* abs.(x)))
            println(stderr, "end of statement")"""
    forwarding = f'haskey(ENV, "TRIBLAS_LOG") && include_string(Main, ARGS[1]); {calls}'
    calls_by_statement([needs("julia"), "-e", forwarding, script], "cpu", statements, preload=False)
