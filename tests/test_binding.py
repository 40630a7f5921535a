"""A call is taken only in the integer width of the library that its caller would have reached."""

import signal

import pytest
from support.paths import BUILD, SYSTEM, compiled, environment, libraries, needs, routes, run

pytestmark = pytest.mark.release
SHARED = "-shared", "-fPIC", "-O2"
HOST = BUILD / "tests/plugin_host"


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    directory = tmp_path_factory.mktemp("plugins")
    lapacks = {"int": "lapack/liblapack.so.3", "long": "lapack64/liblapack64.so.3"}
    return [
        compiled(
            "lapack_plugin.c",
            directory / f"{integer}.so",
            *SHARED,
            f"-DINTEGER={integer}",
            needs(SYSTEM / lapack),
        )
        for integer, lapack in lapacks.items()
    ]


def host(*arguments, check=True, **settings):
    paths = libraries("lapack", "blas", "lapack64", "blas64")
    return run(HOST, *arguments, env=environment(log="summary", **paths, **settings), check=check)


@pytest.mark.parametrize("backend_name", ["cpu", "host"])
@pytest.mark.parametrize("afterwards", ["keep", "close"])
@pytest.mark.parametrize("first", [0, 1])
def test_plugins_of_both_widths(plugins, first, afterwards, backend_name):
    result = host(afterwards, *[plugins[first], plugins[1 - first]] * 3, backend=backend_name)
    assert result.stdout == "right\n"
    assert f"dgetrs {backend_name} 6 calls" in result.stderr
    assert f"dtrtri {backend_name} 6 calls" in result.stderr


@pytest.mark.parametrize("which", [0, 1])
def test_a_tail_call_is_followed_while_there_is_one_width(plugins, which):
    steps = [f"{plugins[which]}:{name}" for name in ("run_by_tail_call", "check_tail_call")]
    assert routes(host("keep", *steps).stderr) == {("dtrtri", "cpu")}


def test_a_tail_call_among_both_widths_is_refused_and_not_guessed(plugins):
    result = host("keep", *[f"{plugin}:run_by_tail_call" for plugin in plugins], check=False)
    assert result.returncode == -signal.SIGABRT
    assert "cannot tell whose dtrtri_ was meant" in result.stderr


@pytest.mark.parametrize("neighbour", [[], ["lapack/liblapack.so.3"]], ids=["alone", "with_lapack"])
@pytest.mark.parametrize("is_known", [False, True])
def test_a_library_with_routines_of_its_own(tmp_path, plugins, neighbour, is_known):
    flags = ["-DWITH_DSCAL"] * is_known + [needs(SYSTEM / name) for name in neighbour]
    own = compiled("own_routines.c", tmp_path / "own.so", *SHARED, *flags)
    result = host("keep", own)
    assert result.stdout == "right\n"
    where = "cpu" if is_known else "host"
    assert routes(result.stderr) == {("dtrtri", "host"), ("dtrsm", "host"), ("dtrsv", where)}
    assert host("keep", plugins[0], own).stdout == "right\n"


@pytest.mark.parametrize("name", ["DTRSM", "dtrsm"])
def test_mkls_names_without_an_underscore(tmp_path, name):
    mkl = compiled("threaded_blas.c", tmp_path / "mkl.so", *SHARED, "-DQUERY=MKL_Get_Max_Threads")
    user = compiled("thread_user.c", tmp_path / "user", f"-Ddtrsm_={name}", mkl, "-lm")
    assert routes(run(user, env=environment(backend="cpu", log="summary")).stderr) == {
        ("dtrsm", "cpu")
    }


def test_a_call_from_the_constructor_of_a_linked_library(backend, tmp_path):
    blas = needs(SYSTEM / "libblas.so.3")
    early = compiled("early_solver.c", tmp_path / "early.so", *SHARED, blas)
    user = compiled("thread_user.c", tmp_path / "user", early, blas, "-lm")
    log = run(user, env=environment(backend=backend, strict=1, log="summary")).stderr
    assert f"dtrsm {backend} 3 calls" in log


@pytest.mark.parametrize(
    "blas, settings, large",
    [
        ("openblas-pthread", {}, "host"),
        ("blas", {}, "cpu"),
        ("openblas-pthread", {"backend": "cpu"}, "cpu"),
        ("openblas-pthread", {"method": "substitution"}, "cpu"),
    ],
    ids=str,
)
def test_auto_passes_on_what_the_baseline_kernels_would_lose(tmp_path, blas, settings, large):
    user = compiled("thread_user.c", tmp_path / "user", needs(SYSTEM / "libblas.so.3"), "-lm")
    env = environment(isa="baseline", log="calls", **libraries(blas), **settings)
    assert [line.split()[2] for line in run(user, env=env).stderr.splitlines()] == ["cpu", large]
