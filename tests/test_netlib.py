"""Netlib's own testers under the preload. They exit 0 on failure, so their reports are read."""

import re

import pytest
from support.paths import SYSTEM, environment, libraries, needs, routes, routes_under, run

ORDERS = "0 1 2 3 9 17 33 65"
slow = pytest.mark.slow

# LAPACK 3.11 compares two solutions of an ill-conditioned system by their absolute difference, and
# one single-precision case fails on rounding alone, with OpenBLAS too. See Reference-LAPACK's pull
# request 1398. This allows that one case, with a ratio under 100.
KNOWN_FLAW = r".*while testing [SC]TFSM.*\n.*M= 50, N = 50, test= +\d\d\.\d+ *\n.* 1 out of +7776 tests failed.*"


def with_line(text, label, values, count_label):
    text = re.sub(rf"(?im)^.*\b{count_label}\s*$", str(len(values.split())), text, count=1)
    return re.sub(rf"(?im)^.*\b{label}.*$", values, text, count=1)


def run_tester(tester, text, directory, backend, **settings):
    env = environment(backend=backend, strict=1, log="summary", **settings)
    result = run(needs(tester), input=text, env=env, cwd=directory, timeout=3000)
    report = result.stdout + "".join(file.read_text() for file in directory.glob("*.out"))
    complaints = re.sub(KNOWN_FLAW, "", report).replace("flag, T to stop on failures", "")
    assert not re.search(r"(?i)fail|fatal|\*\*\*", complaints), report[-3000:]
    return report, routes(result.stderr)


def check_blas(level, routines, letter, cblas, directory, backend, **settings):
    tester = SYSTEM / "blas" / (f"x{letter}cblat{level}" if cblas else f"xblat{level}{letter}")
    text = needs(
        tester.parent / (f"{letter}in{level}" if cblas else f"{letter}blat{level}.in")
    ).read_text()
    text = with_line(text, "(?<!OF )VALUES OF N", ORDERS, "NUMBER OF VALUES OF N")
    wanted = "|".join(routines)
    text = re.sub(rf"(?im)^({'cblas_' * cblas}{letter}(?!{wanted})\w+ +)T ", r"\1F ", text)
    host = libraries("blas") if cblas else {}
    report, ran = run_tester(tester, text, directory, backend, **settings, **host)
    assert re.search(r"FOR N +" + " +".join(ORDERS.split()), report)
    for routine in routines:
        passed = re.findall(
            rf"(?i){letter}{routine} +PASSED THE (.*TESTS)( OF ERROR-EXITS)?", report
        )
        assert len(passed) == (3 if cblas else 2), report
        assert (letter + routine, backend) in ran
    assert {where for _, where in ran} == {backend}


@pytest.mark.parametrize("method", ["inverse", "substitution"])
@pytest.mark.parametrize("letter", "sdcz")
def test_blas_level_3(backend, letter, method, tmp_path):
    """A method sees the same problems from either interface, so each precision has each once."""
    cblas = (method == "inverse") == (letter in "sz")
    check_blas(3, ["trsm"], letter, cblas, tmp_path, backend, method=method)


@pytest.mark.parametrize("cblas", [False, True], ids=["fortran", "cblas"])
@pytest.mark.parametrize("letter", "sdcz")
def test_blas_level_2(backend, letter, cblas, tmp_path):
    check_blas(2, ["trsv", "syr2" if letter in "sd" else "her2"], letter, cblas, tmp_path, backend)


def check_lapack(tester, text, routines, directory, backend, blas="blas"):
    report, ran = run_tester(
        SYSTEM / "lapack" / tester, text, directory, backend, **libraries("lapack", blas)
    )
    assert routes_under(backend, *routines) <= ran
    assert "End of tests" in report
    return report


@pytest.mark.parametrize("orders", ["0 1 5 35", pytest.param("2 16 50 70 132", marks=slow)])
@pytest.mark.parametrize("letter", "sdcz")
def test_lapack_linear_equations(backend, letter, orders, tmp_path):
    text = needs(SYSTEM / f"lapack/{letter}test.in").read_text()
    for size in "MN":
        text = with_line(text, rf"Values of {size} \(", orders, f"Number of values of {size}")
    text = re.sub(r"(?m)^[SDCZ](?!GE|PO|TR)\w\w\b.*\n?", "", text)
    names = "trtri trtrs potrs getrs potrf posv potri getrf gesv getri gecon pocon trcon"
    routines = [letter + name for name in names.split()]
    report = check_lapack(f"xlintst{letter}", text, routines, tmp_path, backend)
    assert re.search(r"N +: +" + " +".join(orders.split()), report)
    for path in ["GE routines", "GE drivers", "PO routines", "PO drivers", "TR routines"]:
        assert re.search(f"All tests for {letter.upper()}{path} +passed the threshold", report)
        assert f"{letter.upper()}{path} passed the tests of the error exits" in report


@slow
@pytest.mark.parametrize("letter", "sdcz")
def test_lapack_rectangular_full_packed(backend, letter, tmp_path):
    text = needs(SYSTEM / f"lapack/{letter}test_rfp.in").read_text()
    report = check_lapack(
        f"xlintstrf{letter}", text, [letter + "trsm", letter + "trtri"], tmp_path, backend
    )
    assert report.count("passed") + len(re.findall(KNOWN_FLAW, report)) == 6


@slow
@pytest.mark.parametrize("letter", "sdcz")
def test_lapack_symmetric_eigenproblems(backend, letter, tmp_path):
    text = needs(SYSTEM / "lapack/sep.in").read_text()
    routine = letter + ("syr2" if letter in "sd" else "her2")
    # Over the reference BLAS, one clustered spectrum fails in single precision if syr2 uses FMA.
    report = check_lapack(
        f"xeigtst{letter}", text, [routine], tmp_path, backend, "openblas-pthread"
    )
    assert report.count("passed the threshold") == 10
