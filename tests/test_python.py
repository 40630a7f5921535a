"""The Python package: install(), threadpoolctl, the API's own tests, and pip."""

import json
import os
import re
import shutil
import signal
import sys

import pytest
from support import library, package
from support.paths import BUILD, ROOT, VENV_PYTHON, environment, needs, routes, run

pytestmark = pytest.mark.release
with_frameworks = pytest.mark.slow, pytest.mark.xdist_group("frameworks")


@pytest.fixture
def site(tmp_path):
    return package.lay_out(tmp_path)


@pytest.fixture
def python(site):
    """Runs a script that can import triblas, beside PyPI's NumPy and SciPy."""

    def run_script(script, *launcher, check=True, **settings):
        env = environment(False, PYTHONPATH=site, log="calls", **settings)
        return run(*launcher, needs(VENV_PYTHON), "-c", f"if True:{script}", env=env, check=check)

    return run_script


def run_api_tests(python, site, arrays, **settings):
    tests = ROOT / "tests/python"
    env = environment(False, PYTHONPATH=site, **settings)
    result = run(python, "-m", "pytest", "--confcutdir", tests, tests, "--arrays", arrays, env=env)
    assert " passed" in result.stdout


def test_the_api(site):
    run_api_tests(needs(VENV_PYTHON), site, "numpy")


def test_the_api_with_the_systems_older_numpy(site):
    script = "import threadpoolctl; print(threadpoolctl.__file__, end='')"
    shutil.copy(run(needs(VENV_PYTHON), "-c", script).stdout, site)
    run_api_tests(sys.executable, site, "numpy")


@pytest.mark.parametrize(
    "arrays", [pytest.param(name, marks=with_frameworks) for name in ("torch-cpu", "jax-cpu")]
)
def test_the_api_with_a_framework(site, arrays):
    run_api_tests(package.python_with_frameworks(), site, arrays)


@pytest.mark.parametrize("arrays", ["cupy", "torch-cuda", "jax-cuda"])
def test_the_api_on_a_gpu(site, arrays):
    library.require_backend("cuda")
    pytest.importorskip("threadpoolctl", "3.2")
    if run(sys.executable, "-c", f"import {arrays.split('-')[0]}", check=False).returncode:
        pytest.skip(f"{sys.executable} has no {arrays}")
    run_api_tests(sys.executable, site, arrays)


INSTALLED = """
    import triblas
    triblas.install()
    import numpy as np, scipy.linalg as la
    triblas.install()
    a = np.array([[4.0, 2], [2, 10]])
    print(np.linalg.solve(a, [6, 12]), la.cholesky(a)[1], triblas.solve_triangular(a, a[1]))
"""
CAUGHT = "dgesv", "dpotrf", "dtrsm"
PRINTED = "[1. 1.] [0. 3.] [0. 1.]\n"


def test_install_does_what_the_preload_does(python, backend):
    result = python(INSTALLED, backend=backend, strict=1)
    assert result.stdout == PRINTED
    assert routes(result.stderr) == {(name, backend) for name in CAUGHT}


@pytest.mark.parametrize("folder", ["plain", "my files"])
def test_install_reaches_the_processes_that_start_later(folder, tmp_path):
    (site := tmp_path / folder).mkdir()
    script = """if True:
        import subprocess, sys, triblas
        triblas.install()
        subprocess.run([sys.executable, "-c", "import numpy; numpy.linalg.inv([[2]])"], check=True)
    """
    env = environment(False, PYTHONPATH=package.lay_out(site), log="calls")
    assert routes(run(needs(VENV_PYTHON), "-c", script, env=env).stderr) == {("dgesv", "cpu")}


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_examples(python, page):
    script = "".join(re.findall(r"(?s)```python\n(.*?)```", (ROOT / page).read_text()))
    script += "import numpy; numpy.linalg.slogdet(numpy.eye(2, dtype=complex))"
    assert ("zgetrf", "cpu") in routes(python(f" exec({script!r})").stderr)


def test_importing_alone_changes_nothing(python):
    result = python("""
        import sys
        from triblas import *
        assert "numpy" not in sys.modules
        import numpy as np
        np.linalg.cholesky(inv(np.eye(2)))
    """)
    assert routes(result.stderr) == {("dgetrf", "cpu"), ("dgetri", "cpu")}


def test_install_too_late_says_what_to_do(python):
    script = " import numpy, triblas; triblas.install(); numpy.linalg.inv([[2]])"
    error = python(script, check=False).stderr
    assert "RuntimeError: triblas.install() came too late" in error and "triblas run" in error
    assert routes(python(script, BUILD / "triblas", "run").stderr) == {("dgesv", "cpu")}


@pytest.mark.slow
@pytest.mark.xdist_group("frameworks")
def test_load_ext_and_the_frameworks(site):
    cell = """%load_ext triblas
import jax, numpy, torch
numpy.linalg.inv([[2]]), torch.linalg.cholesky(torch.eye(2)), jax.numpy.linalg.inv(numpy.eye(4))"""
    env = environment(
        False, PYTHONPATH=site, IPYTHONDIR=site / "ipython", JAX_PLATFORMS="cpu", log="summary"
    )
    log = run(package.python_with_frameworks(), "-m", "IPython", "-c", cell, env=env).stderr
    assert {name for name, _ in routes(log)} == {"dgesv", "spotrf", "sgetrf", "strsm"}


def test_threadpoolctl_shows_and_limits_it(python):
    script = """
        import os, triblas
        triblas.install()
        import numpy as np, threadpoolctl
        def ours():
            return [i for i in threadpoolctl.threadpool_info() if i["internal_api"] == "triblas"]
        def threads_after_a_call():
            np.linalg.inv(np.eye(600))
            return len(os.listdir("/proc/self/task"))
        [info] = ours()
        assert (info["user_api"], info["version"]) == ("blas", triblas.__version__)
        with threadpoolctl.threadpool_limits(1):
            print(ours()[0]["num_threads"], threads_after_a_call())
        print(ours()[0]["num_threads"], threads_after_a_call())
    """
    assert python(script, num_threads=3, OPENBLAS_NUM_THREADS=1).stdout == "1 1\n3 3\n"


def test_the_command_leaves_pythons_locale_and_signal_handling_behind(site):
    script = 'echo "$GIVEN,$LC_CTYPE"; kill -PIPE $$'
    command = needs(VENV_PYTHON), "-m", "triblas", "run", "sh", "-c", script
    result = run(*command, env={"PYTHONPATH": site, "GIVEN": "a=b"}, check=False)
    assert (result.stdout, result.returncode) == ("a=b,\n", -signal.SIGPIPE)


def test_the_whole_program_benchmark():
    script = ROOT / "bench/whole_programs.py"
    programs = "solve", "inverse", "cholesky", "stacks", "one_call"
    lines = run(sys.executable, script, "--build", BUILD, "--scale=0.01", *programs).stdout
    assert [line.split()[-1] for line in lines.splitlines()[2:-1]] == ["cpu"] * len(programs)


def pip(prefix, *words, **settings):
    command = needs(VENV_PYTHON), "-m", "pip", "--python", prefix / "bin/python"
    return run(*command, *words, cwd=prefix, env=environment(False, **settings))


@pytest.mark.xdist_group("install")
@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_pip_install(source, tmp_path):
    """With the Meson and the options of the build under test, ccache has the objects already."""
    needs("meson", "git", ROOT / ".git")
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    werror = json.dumps(next(option["value"] for option in options if option["name"] == "werror"))
    (tmp_path / "options.ini").write_text(
        f"[built-in options]\nwerror = {werror}\n[project options]\ncuda = 'disabled'\n"
        "hip = 'disabled'\n"
    )
    setup = f"--config-settings=setup-args=--native-file={tmp_path}/options.ini"
    meson = {"MESON": shutil.which("meson")}
    prefix = tmp_path / "fresh environment"
    run(sys.executable, "-m", "venv", "--without-pip", prefix)
    if source == "wheel":
        run("git", "clone", "--quiet", ROOT.as_uri(), tmp_path / "clone")
        pip(prefix, "wheel", "--no-deps", setup, tmp_path / "clone", **meson)
        shutil.rmtree(tmp_path / "clone")
        [wheel] = prefix.glob(f"triblas-*-py3-none-linux_{os.uname().machine}.whl")
        pip(prefix, "install", "--no-compile", wheel, PATH=prefix / "bin")
    else:
        pip(prefix, "install", "--no-compile", setup, f"git+{ROOT.as_uri()}", **meson)

    alone = {"cwd": prefix, "env": environment(False, PATH=prefix / "bin", log="calls")}
    script = "import triblas; triblas.install(); import numpy as np; a = np.eye(2) * 4\n"
    script += "print(np.linalg.inv(a)[0, 0], triblas.cholesky(a)[0, 0])"
    result = run("python", "-c", script, **alone)
    assert result.stdout == "0.25 2.0\n"
    assert routes(result.stderr) == {("dgesv", "cpu"), ("dpotrf", "cpu")}
    script = "import numpy; numpy.linalg.inv([[2]])"
    summary = run("triblas", "run", "--summary", "python", "-c", script, **alone).stderr
    assert routes(summary) == {("dgesv", "cpu")}
    assert str(prefix) in run("triblas", "info", **alone).stdout
    modules = {path.name for path in prefix.glob("lib/*/*/.triblas*/libtriblas-*.so")}
    wanted = "libtriblas-cpu.so", "libtriblas-opencl.so"
    assert modules == {name for name in wanted if (BUILD / name).exists()}
