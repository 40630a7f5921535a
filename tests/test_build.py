"""What the default build makes of the GPU toolkits that it finds. Scripts stand in for them."""

import os
import re
from pathlib import Path

import pytest
from support.paths import ROOT, environment, needs, rebuilt, run

pytestmark = pytest.mark.release


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def toolkit(root, compiler, header, library, targets):
    """Its compiler knows these targets. Only a link to that is on the path."""
    place = root / f"opt/{compiler}-toolkit"
    script(
        place / "bin" / compiler,
        f"""for word; do case ${{word#*arch=}} in
            {targets}) exit 0;; sm_*|gfx*) echo unknown target >&2; exit 1;; esac; done""",
    )
    (root / "bin").mkdir(exist_ok=True)
    (root / "bin" / compiler).symlink_to(place / "bin" / compiler)
    for file in place / header, place / library:
        file.parent.mkdir(parents=True)
    (place / header).write_text("int cuInit(unsigned flags) { return (int)flags; }\n")
    run("cc", "-shared", "-xc", place / header, "-o", place / library)
    return place


def toolkits(root, nvidia, amd):
    return (
        toolkit(root, "nvcc", "include/cuda.h", "lib64/stubs/libcuda.so", nvidia),
        toolkit(root, "hipcc", "include/hip/hip_runtime_api.h", "lib/libamdhip64.so", amd),
    )


def configure(root, *options, check=True):
    env = environment(False, PATH=f"{root}/bin:{os.environ['PATH']}")
    command = needs("meson"), "setup", root / "build", ROOT, "-Dtests=false", "-Dopencl=disabled"
    return run(*command, *options, env=env, check=check)


def commands(root):
    return run("ninja", "-C", root / "build", "-t", "commands").stdout


def targets_of(image, commands):
    lines = [line for line in commands.splitlines() if line.endswith(f"/{image}.bin")]
    return " ".join(re.findall(r"(?:-code=|--offload-arch=)(\S+)", "".join(lines)))


def test_new_toolkits_build_for_current_gpus_and_the_one_at_hand(tmp_path):
    cuda, rocm = toolkits(tmp_path, "sm_75|sm_[89]?|sm_1??", "gfx*")
    script(tmp_path / "bin/nvidia-smi", "echo 8.9; echo 8.9; echo 6.1")
    script(tmp_path / "bin/rocm_agent_enumerator", "echo gfx000; echo gfx1151; echo gfx942")
    configure(tmp_path)
    made = commands(tmp_path)
    assert targets_of("fma_nvidia_s", made) == "compute_75,sm_75"
    assert targets_of("sm80_d", made) == "compute_80,sm_80"
    assert targets_of("sm80_fma_c", made) == "compute_80,sm_86,sm_103,sm_120,sm_89"
    assert targets_of("sm90_z", made) == "compute_90,sm_90,sm_100"
    assert targets_of("mfma_d", made) == "gfx90a gfx942 gfx950"
    assert {"gfx942", "gfx1100", "gfx1201", "gfx1151"} < set(targets_of("fma_amd_s", made).split())
    assert f"{cuda}/bin/nvcc " in made and f"{cuda}/include" in made
    assert f"{rocm}/lib/libamdhip64.so" in made and f"{rocm}/include" in made


def test_old_toolkits_build_what_they_can(tmp_path):
    toolkits(tmp_path, "sm_7?|sm_8[06]", "gfx1030|gfx10-3-generic")
    nvidia = "-Dnvidia_architectures=7.5,86,90a,80+"
    configure(tmp_path, nvidia, "-Damd_architectures=gfx942,GFX1030,gfx10-3-generic")
    made = commands(tmp_path)
    assert targets_of("fma_nvidia_s", made) == "compute_70,sm_75,sm_80"
    assert targets_of("sm80_fma_s", made) == "compute_80,sm_86,sm_80"
    assert targets_of("fma_amd_z", made) == "gfx1030 gfx10-3-generic"
    assert "sm90" not in made and "mfma_d" not in made and "-mcode-object-version=6" in made


def test_toolkits_that_can_build_nothing_are_left_out_unless_asked_for(tmp_path):
    toolkits(tmp_path, "nothing", "nothing")
    refused = configure(tmp_path, "-Dcuda=enabled", check=False)
    assert refused.returncode and "can build no kernels: unknown target" in refused.stdout
    said = configure(tmp_path, "-Dcuda=auto").stdout
    assert re.search(r"Modules *: cpu\n", said) and said.count("module is left out") == 2


def test_the_cuda_adapter_does_without_the_calls_of_11_8(tmp_path):
    header = needs(Path("/usr/local/cuda/include/cuda.h"))
    (tmp_path / "images.stamp.h").touch()
    (tmp_path / "cuda.h").write_text(
        f'#include "{header}"\n#undef CUDA_VERSION\n#define CUDA_VERSION 11070\n'
        "#pragma GCC poison cuLaunchKernelEx CUlaunchConfig CUlaunchAttribute\n"
    )
    folders = tmp_path, ROOT / "include", ROOT / "backends/gpu", ROOT / "backends/cuda"
    flags = "-D_GNU_SOURCE", "-DIS_FOR_NVIDIA=1", "-DIMAGES(F)=F(sm80,d)", '-DIMAGE_DIRECTORY=""'
    includes = [f"-I{folder}" for folder in folders]
    run("cc", "-fsyntax-only", "-Werror", *flags, *includes, ROOT / "backends/cuda/adapter.c")


@pytest.mark.slow
@pytest.mark.parametrize(
    "family, capability", [("fma_nvidia", 75), ("sm80_fma", 86), ("sm80", 80), ("sm90", 90)]
)
def test_each_nvidia_family_becomes_machine_code(family, capability, tmp_path):
    """Without a GPU the scripts build only PTX, whose inline instructions nothing has checked."""
    flags = f"-arch=sm_{capability} -DFAMILY={family}"
    assert rebuilt("cuda/sm90_d", r"-arch=\S+ -code=\S+(.*)-DFAMILY=\w+", rf"\1{flags}", tmp_path)
