"""Building, installing, moving and linking, outside the checkout and without GPU packages."""

import json
import shutil

import pytest
from support.paths import BUILD, ROOT, SOURCES, SYSTEM, environment, libraries, needs, routes, run

pytestmark = [pytest.mark.release, pytest.mark.xdist_group("install")]
CPU_ONLY = "-Dopencl=disabled", "-Dcuda=disabled", "-Dhip=disabled", "-Dtests=false"


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    needs("meson", "git", ROOT / ".git")
    directory = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", ROOT.as_uri(), directory)
    return directory


def install(source, directory):
    """Returns the install after it has been moved and its build removed.

    With the same compiler commands as in the build under test, ccache has the objects already.
    """
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    werror = next(option["value"] for option in options if option["name"] == "werror")
    places = "--prefix", directory / "first", "--libdir=lib/arch"
    run("meson", "setup", "build", *places, f"-Dwerror={werror}", *CPU_ONLY, cwd=source)
    run("meson", "install", "-C", source / "build")
    shutil.rmtree(source / "build")
    return (directory / "first").rename(directory / "moved")


@pytest.fixture(scope="module")
def prefix(clone, tmp_path_factory):
    return install(clone, tmp_path_factory.mktemp("install"))


def test_the_installed_files(prefix):
    files = {str(path.relative_to(prefix)) for path in prefix.rglob("*") if not path.is_dir()}
    version = run(prefix / "bin/triblas", "--version").stdout.split()[1]
    assert files == {
        "bin/triblas",
        "share/man/man1/triblas.1",
        *[f"include/triblas{name}.h" for name in ["", "_cuda", "_hip", "_opencl"]],
        *[f"lib/arch/libtriblas{name}" for name in [".so", ".so.0", f".so.{version}", "-cpu.so"]],
        "lib/arch/pkgconfig/triblas.pc",
        *[f"lib/arch/cmake/triblas/triblasConfig{name}.cmake" for name in ["", "Version"]],
    }
    assert "[libtriblas.so.0]" in run("readelf", "-d", prefix / "lib/arch/libtriblas.so").stdout


def caught(executable, *directories):
    env = environment(False, log="summary", **libraries("lapack", "blas"))
    env["LD_LIBRARY_PATH"] += "".join(f":{directory}" for directory in directories)
    return {routine for routine, _ in routes(run(executable, env=env).stderr)}


@pytest.mark.parametrize(
    ("compiler", "source", "others", "routine"),
    [
        ("cc", "lapacke_user.c", "-llapacke", "dtrtrs"),
        ("c++ -xc++", "lapacke_user.c", "-llapacke", "dtrtrs"),
        ("gfortran", "lapack_user.f90", "-llapack", "dgetrs"),
        ("cc -std=c99 -pedantic-errors", "../../examples/host.c", "", "dtrsm_prepared"),
        ("c++ -xc++ -pedantic-errors", "../../examples/host.c", "", "dtrsm_prepared"),
    ],
)
def test_linking_with_pkg_config(prefix, compiler, source, others, routine, tmp_path):
    needs(compiler.split()[0], "pkg-config", SYSTEM / "liblapacke.so")
    env = environment(False, PKG_CONFIG_PATH=prefix / "lib/arch/pkgconfig")
    flags = run("pkg-config", "--cflags", "--libs", "triblas", env=env).stdout.split()
    run(
        *compiler.split(),
        SOURCES / source,
        "-o",
        tmp_path / "user",
        "-Wl,--as-needed",
        *flags,
        *others.split(),
    )
    assert routine in caught(tmp_path / "user", prefix / "lib/arch")


def test_the_cmake_package(prefix, tmp_path):
    needs("cmake", "gfortran", SYSTEM / "liblapack.so")
    shutil.copy(SOURCES / "lapack_user.f90", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.13)
        project(user Fortran)
        find_package(triblas 0.1 REQUIRED)
        add_executable(user lapack_user.f90)
        target_link_libraries(user triblas::triblas lapack)
    """)
    run(
        "cmake",
        ".",
        f"-Dtriblas_DIR={prefix}/lib/arch/cmake/triblas",
        "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed",
        cwd=tmp_path,
    )
    run("cmake", "--build", tmp_path)
    assert "dgetrs" in caught(tmp_path / "user")


def test_installing_from_a_tarball(clone, tmp_path):
    run("meson", "setup", tmp_path / "dist", clone, *CPU_ONLY)
    run("meson", "dist", "-C", tmp_path / "dist", "--no-tests")
    (tmp_path / "source").mkdir()
    run("tar", "xf", next(tmp_path.glob("dist/meson-dist/*.tar.xz")), "-C", tmp_path / "source")
    prefix = install(next((tmp_path / "source").iterdir()), tmp_path)
    run(
        "cc",
        ROOT / "examples/blas_program.c",
        "-o",
        tmp_path / "user",
        needs(SYSTEM / "libblas.so.3"),
        "-lm",
    )
    assert routes(
        run(prefix / "bin/triblas", "run", "--summary", tmp_path / "user", 30).stderr
    ) == {("dtrsm", "cpu")}


@pytest.mark.parametrize("module", ["borrowed", pytest.param("built", marks=pytest.mark.slow)])
def test_as_a_meson_subproject(clone, module, tmp_path):
    """Here the paths differ, so ccache is no help with the kernels."""
    shutil.copytree(clone, tmp_path / "subprojects/triblas")
    shutil.copy(ROOT / "examples/host.c", tmp_path)
    (tmp_path / "meson.build").write_text("""project('user', 'c')
executable('user', 'host.c', dependencies: dependency('triblas', fallback: 'triblas'))
""")
    options = [option.replace("-D", "-Dtriblas:") for option in CPU_ONLY]
    options.append("--optimization=0")
    run("meson", "setup", tmp_path / "build", tmp_path, "--force-fallback-for=triblas", *options)
    ninja = "ninja", "-C", tmp_path / "build"
    if module == "borrowed":
        assert "subprojects/triblas/libtriblas-cpu.so" in run(*ninja, "-n").stdout
        shutil.copy(BUILD / "libtriblas-cpu.so", tmp_path / "build/subprojects/triblas")
    run(*ninja, "user" if module == "borrowed" else "all")
    assert caught(tmp_path / "build/user") == {"dtrsm_prepared"}
