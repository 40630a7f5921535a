"""What docs/architecture.md promises of the source."""

import graphlib
import re

import pytest
from support.paths import BUILD, ROOT, program, run

pytestmark = pytest.mark.release
SOURCES = [p for top in ("include", "core", "backends") for p in (ROOT / top).rglob("*.[ch]")]


def test_no_files_include_each_other_in_a_circle():
    """A source and its header count as one."""
    needs = {path.with_suffix(""): set() for path in SOURCES}
    for path in SOURCES:
        for name in re.findall(r'#include "(.*\.h)"', path.read_text()):
            beside = [(path.parent / name).resolve()] * (path.parent / name).exists()
            headers = beside or [other for other in SOURCES if str(other).endswith("/" + name)]
            needs[path.with_suffix("")] |= {h.with_suffix("") for h in headers}
    graph = {unit: others - {unit} for unit, others in needs.items()}
    assert ROOT / "core/routing/router" in graph[ROOT / "core/names/conclude"]
    graphlib.TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("source", ["cpu/serial.c", "gpu/plans/plan.c"])
def test_a_primitive_without_a_kernel_does_not_compile(source, tmp_path):
    def compiles(problem_header):
        (tmp_path / "tb_problem.h").write_text(problem_header)
        folders = [ROOT / name for name in ("include", "backends/common", "backends/gpu")]
        flags = (
            "-fsyntax-only",
            "-D_GNU_SOURCE",
            "-Werror=switch",
            "-include",
            tmp_path / "tb_problem.h",
        )
        command = "cc", *flags, *[f"-I{folder}" for folder in folders], ROOT / "backends" / source
        return run(*command, check=False).returncode == 0

    header = (ROOT / "include/tb_problem.h").read_text()
    assert compiles(header)
    assert not compiles(header.replace("X(SOLVE, solve)", "X(SOLVE, solve) X(NEW, new)"))


def test_an_update_obeys_the_flags_of_its_operands(backend):
    modules = [BUILD / f"libtriblas-{name}.so" for name in dict.fromkeys(["cpu", backend])]
    assert program("operations", *modules).stdout == "right\n"
