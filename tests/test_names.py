"""Every spelling, the width of its integers, and nothing else."""

import ctypes as c

import numpy as np
import pytest
from support import checks, factors, library
from support import matrices as m
from support.interfaces import Cblas, Fortran, Lapacke, enums
from support.paths import (
    BUILD,
    LIBRARY,
    SOURCES,
    SYSTEM,
    environment,
    libraries,
    needs,
    routes,
    run,
)

FORTRAN = {"{}_": 32, "scipy_{}_": 32, "{}_64_": 64, "{}_64": 64, "scipy_{}_64_": 64}
FORTRAN |= {"{}": 32, "{upper}": 32, "{upper}_64": 64}
CBLAS = {"{}": 32, "scipy_{}": 32, "{}64_": 64, "{}_64": 64, "scipy_{}64_": 64}
LAPACK = "trtri trtrs potrs getrs potrf posv potri getrf gesv getri gecon pocon trcon".split()


def exports(path):
    return {
        line.split()[-1] for line in run("nm", "-D", "--defined-only", path).stdout.splitlines()
    }


def test_the_library_exports_these_names_only():
    fortran = [x + r for x in "sdcz" for r in ["trsm", "trsv", "syr2", *LAPACK]]
    cblas = [x + r for x in "sdcz" for r in ["trsm", "trsv", "trsm_batch", "trsm_batch_strided"]]
    c_names = ["cblas_" + name for name in [*cblas, "ssyr2", "dsyr2", "cher2", "zher2"]]
    lapack = [x + r for x in "sdcz" for r in LAPACK]
    c_names += [f"LAPACKE_{name}{work}" for name in lapack for work in ["", "_work"]]
    native = """version status_string last_error create destroy device_name warm_up workspace_size
        set_workspace trsm trsv trtri syr2 her2 invert_blocks prepare solve release opencl_create
        opencl_wait opencl_record cuda_create hip_create potrf potrs potri getrf getrs getri
        thread_count limit_threads bridge_copy"""
    assert exports(LIBRARY) == {
        *[
            s.format(name, upper=name.upper())
            for s in FORTRAN
            for name in [*fortran, "cher2", "zher2"]
        ],
        *[s.format(name) for s in CBLAS for name in c_names],
        *["triblas_" + name for name in native.split()],
    }


def test_each_module_exports_one_name():
    modules = list(BUILD.glob("libtriblas-*.so"))
    assert modules
    for module in modules:
        assert exports(module) == {"triblas_module"}


@pytest.mark.release
def test_the_library_needs_only_the_c_library():
    needed = [
        line.split("[")[1]
        for line in run("readelf", "-d", LIBRARY).stdout.splitlines()
        if "NEEDED" in line
    ]
    assert all(
        name.startswith(("libc.", "libm.", "libdl.", "libpthread.", "ld-linux")) for name in needed
    )


def check_lapack(api, rng, dtype, **storage):
    factors.check_lu(api, rng, dtype, 9, 2, pad=1, **storage)
    factors.check_cholesky(api, rng, dtype, "U", 9, 2, pad=1, **storage)
    factors.check_gesv(api, rng, dtype, 9, 2, **storage)
    factors.check_posv(api, rng, dtype, "L", 9, 2, **storage)
    factors.check_estimators(api, dtype, pad=1, **storage)


@pytest.mark.parametrize("spelling", FORTRAN)
def test_fortran_spellings(spelling, dtype, rng):
    api = Fortran(library.require("cpu"), spelling, np.dtype(f"int{FORTRAN[spelling]}").type)
    checks.check_trsm(api, rng, dtype, "RUTN", 9, 4, pad=1)
    checks.check_trsv(api, rng, dtype, "LNU", 9, -2)
    checks.check_rank2(api, rng, dtype, "syr2", "L", 9, [-1, 2])
    checks.check_trtri(api, rng, dtype, "UN", 9, pad=2)
    check_lapack(api, rng, dtype)


@pytest.mark.parametrize("takes_workspace", [False, True], ids=["plain", "work"])
@pytest.mark.parametrize("spelling", CBLAS)
def test_lapacke_spellings(spelling, takes_workspace, dtype, rng):
    integer = np.dtype(f"int{CBLAS[spelling]}").type
    for layout in "FC":
        api = Lapacke(library.require("cpu"), spelling, integer, takes_workspace)
        check_lapack(api, rng, dtype, layout=layout)


@pytest.mark.parametrize("spelling", CBLAS)
def test_cblas_spellings(spelling, dtype, rng):
    def with_garbage_above(value):
        return c.c_int64(value & 0xFFFFFFFF | 0x5A5A << 32)

    api = Cblas(
        library.require("cpu"), spelling, c.c_int64 if CBLAS[spelling] == 64 else with_garbage_above
    )
    checks.check_trsm(api, rng, dtype, "RUTN", 9, 4, layout="C", batch=3)
    checks.check_trsv(api, rng, dtype, "LNU", 9, -2)
    checks.check_trtri(api, rng, dtype, "LN", 9, layout="C")


@pytest.mark.parametrize("backend_name", ["cpu", "host"])
def test_plain_names_follow_a_64_bit_host(backend_name, tmp_path):
    host = [needs(SYSTEM / "lapack64/liblapack64.so.3"), needs(SYSTEM / "blas64/libblas64.so.3")]
    run(
        needs("gfortran"),
        "-fdefault-integer-8",
        SOURCES / "lapack_user.f90",
        "-o",
        tmp_path / "user",
        *host,
    )
    env = environment(backend=backend_name, log="summary", **libraries("lapack64", "blas64"))
    result = run(tmp_path / "user", env=env)
    assert result.stdout.split() == ["right"]
    assert {(name, backend_name) for name in ["dgetrf", "dgetrs", "dgecon"]} <= routes(
        result.stderr
    )


def test_grouped_batch(backend, dtype, rng, capfd):
    groups = [("LLNN", 5, 3, 2, 2.0), ("RUTU", 40, 7, 3, 1.0), ("LUNN", 3, 3, 0, 1.0)]
    items = [
        (f, alpha, m.easy(rng, dtype, n), checks.right_hand_sides(rng, dtype, f[0], n, r))
        for f, n, r, size, alpha in groups
        for _ in range(size)
    ]
    stored = [(m.Stored(a), m.Stored(b)) for _, _, a, b in items]
    flags = np.array([enums("side uplo trans diag", g[0]) for g in groups]).T
    shapes = np.array([(n, r) if f[0] == "L" else (r, n) for f, n, r, *_ in groups]).T

    def call(sizes):
        integers = [
            np.ascontiguousarray(x, np.int32)
            for x in (*flags, *shapes, [g[1] for g in groups], sizes)
        ]
        *leading, lda, counts = [x.ctypes for x in integers]
        a, b = [np.array([pair[i].address for pair in stored]) for i in (0, 1)]
        alphas = np.array([g[4] for g in groups], dtype)
        function = getattr(
            library.require(backend), f"cblas_{m.LETTERS[np.dtype(dtype)]}trsm_batch"
        )
        function(
            102, *leading, alphas.ctypes, a.ctypes, lda, b.ctypes, leading[4], len(groups), counts
        )

    call([g[3] for g in groups])
    for (f, alpha, a, b), (_, x) in zip(items, stored, strict=True):
        checks.assert_solves(f, alpha, a, b, x.value())
    assert capfd.readouterr().err.count(f"trsm_batch {backend} ") == 2


def test_lapacke_refuses_nan_as_the_reference_does(dtype):
    a = m.Stored(np.array([[1, 0], [np.nan, 1]], dtype))
    api = Cblas(library.require("cpu"), "{}_64", c.c_int64)
    assert api.trtri("LN", a, "LAPACKE_?trtri") == -5
    assert a.is_unchanged()
    assert api.trtri("UN", a, "LAPACKE_?trtri") == 0
    assert api.trtri("XN", a) == -2
