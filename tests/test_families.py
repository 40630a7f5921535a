"""Which family of kernels a GPU gets, what follows when one fails, and AMD's families themselves."""

import numpy as np
import pytest
from conftest import fixture_over
from support import checks, factors, library, watcher
from support import matrices as m
from support.paths import (
    BUILD,
    POCL_ALONE,
    ROOT,
    compiled,
    environment,
    families,
    program,
    routes,
    run,
)
from support.shim import SHIM, on_opencl, shimmed, simulated_driver, simulating

pytestmark = pytest.mark.release


def simulated(runtime, architecture, *call, **settings):
    settings = {"backend": runtime, "log": "calls", **simulating(runtime, architecture), **settings}
    result = shimmed(*call or ("trsm", 70, 9), driver=simulated_driver(runtime), **settings)
    assert result.stdout.startswith("right")
    return result.stderr


def info(**settings):
    return run(BUILD / "triblas", "info", env=environment(False, **POCL_ALONE, **settings)).stdout


@pytest.mark.parametrize(
    "capability, cap, family",
    [
        *[(x, "best", "fma") for x in (61, 70, 75)],
        *[(x, "best", "sm80") for x in (80, 86, 89, 103, 120)],
        *[(x, "best", "sm90") for x in (90, 100)],
        (90, "FMA", "fma"),
        (90, "Sm80", "sm80"),
        (90, "sm90", "sm90"),
        (90, "mfma", "fma"),
        (80, "sm90", "sm80"),
        (86, "fma", "fma"),
        (75, "sm80", "fma"),
    ],
)
def test_the_family_of_an_nvidia_gpu(capability, cap, family):
    """OpenCL builds nothing until it is called, so it has every family."""
    library.require_backend("opencl")
    settings = {"LD_PRELOAD": SHIM, "SHIM_NVIDIA": capability, "gpu_kernels": cap}
    name = program("device_name", backend="opencl", **settings, **POCL_ALONE).stdout
    assert name.endswith(f", {family} kernels\n")


@pytest.mark.parametrize(
    "runtime, architecture, cap, family",
    [
        ("cuda", 90, "best", "sm90"),
        ("cuda", 90, "fma", "fma"),
        ("cuda", 75, "sm90", "fma"),
        ("hip", "gfx90a:sramecc+:xnack-", "best", "mfma"),
        ("hip", "gfx90a", "MFMA", "mfma"),
        ("hip", "gfx90a", "sm80", "fma"),
    ],
)
def test_info_and_the_log_name_the_family(runtime, architecture, cap, family):
    assert families(simulated(runtime, architecture, gpu_kernels=cap)) == {family}
    settings = simulating(runtime, architecture) | {"gpu_kernels": cap}
    listed = info(LD_PRELOAD=simulated_driver(runtime), **settings)
    assert f"{runtime:7} device 1: simulated device 1, {family} kernels\n" in listed


@pytest.mark.parametrize(
    "runtime, architecture, cause",
    [
        ("cuda", 61, "the build has no kernels for simulated device 0"),
        ("hip", "gfx90c:xnack-", "the device is a gfx90c:xnack-, but"),
    ],
)
def test_a_gpu_that_the_build_has_no_kernels_for(runtime, architecture, cause):
    log = simulated(runtime, architecture)
    assert cause in log and routes(log) == {("dtrsm", "cpu")} and not families(log)


@pytest.mark.parametrize(
    "targets, devices",
    [
        ("gfx90a,gfx1030", {"gfx90a:xnack-": "mfma", "gfx1030": "fma_amd", "gfx103": "none"}),
        ("gfx90a:xnack+", {"gfx90a:sramecc+:xnack+": "mfma", "gfx90a:sramecc+:xnack-": "none"}),
        ("gfx9-generic", {"gfx90c:xnack-": "fma_amd", "gfx90a": "none", "gfx908": "none"}),
        ("gfx9-4-generic", {"gfx942:xnack-": "mfma", "gfx950": "mfma", "gfx90a": "none"}),
        ("gfx10-3-generic", {"gfx1036": "fma_amd", "gfx1010": "none"}),
        (
            "gfx11-generic,gfx12-generic",
            {"gfx1151": "fma_amd", "gfx1201": "fma_amd", "gfx1250": "none"},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_family_of_an_amd_gpu(targets, devices, tmp_path):
    mfma = [target for target in targets.split(",") if target.startswith(("gfx90a", "gfx9-4"))]
    (tmp_path / "hip").mkdir()
    (tmp_path / "hip/hip_runtime_api.h").write_text(
        "typedef struct { const char *gcnArchName; } hipDeviceProp_t;\n"
        "int hipGetDeviceProperties(hipDeviceProp_t *properties, int id);\n"
    )
    backends = ROOT / "backends"
    finder = compiled(
        "amd_family.c",
        tmp_path / "finder",
        *[backends / source for source in ("hip/architecture.c", "gpu/family.c")],
        *[f"-I{x}" for x in (tmp_path, ROOT / "include", backends / "gpu", backends / "hip")],
        f'-DAMD_ARCHITECTURES="{targets}"',
        f'-DMFMA_ARCHITECTURES="{",".join(mfma)}"',
    )
    assert run(finder, *devices).stdout.split() == list(devices.values())


@pytest.mark.parametrize(
    "runtime, architecture, call, fault, cause",
    [
        ("cuda", 90, "trsm", {"SIMULATED_IDLE": "sm90/*"}, "known problem wrong"),
        ("cuda", 90, "gesv", {"SIMULATED_IDLE": "sm90/*swap"}, "known problem wrong"),
        ("cuda", 90, "trsm_prepared", {"SIMULATED_IDLE": "sm90/*invert"}, "known problem wrong"),
        ("cuda", 90, "trsm_prepared", {"SIMULATED_IDLE": "sm90/*solve*"}, "known problem wrong"),
        ("cuda", 90, "trsm", {"SIMULATED_UNLOADABLE": "sm90"}, "failed to load kernels"),
        ("hip", "gfx90a", "potri", {"SIMULATED_IDLE": "mfma/*update*"}, "known problem wrong"),
    ],
    ids=str,
)
def test_a_family_that_fails_gives_way_to_fma(runtime, architecture, call, fault, cause):
    log = simulated(runtime, architecture, call, 70, 9, 2, strict=1, **fault)
    (line,) = [line for line in log.splitlines() if "order=" not in line]
    assert line.startswith("triblas: using the fma kernels from now on: ") and cause in line
    assert " kernels=fma " in log.splitlines()[-1]


def test_the_gpu_is_given_up_once_fma_has_failed_too():
    first, second, _ = simulated("cuda", 90, SIMULATED_IDLE="*").splitlines()
    assert "using the fma kernels" in first and "giving up on cuda" in second


def test_chains_give_way_to_the_plain_plan():
    """Without ptx.cl, invert builds and solve does not. So the blocks have the chains' size."""
    settings = {"SHIM_NVIDIA": 75, "POCL_EXTRA_BUILD_FLAGS": "-DGPU_PTX", "strict": 1, **POCL_ALONE}
    result = on_opencl("trsm_prepared", 100, 1, **settings)
    assert result.stdout.startswith("right")
    assert "fma kernels without chains from now on: kernel solve_" in result.stderr


amd = fixture_over(["hip-device-emulated=1"])


def test_every_amd_kernel_passes(amd, dtype, rng):
    amd.call("warm_up", dtype)
    checks.check_trsm(amd, rng, dtype, "LLNN", 140, 3)


def test_amd_solves_and_inverses(amd, dtype, rng):
    with watcher.launches(amd) as launched:
        for order, count in [(7, 3), (31, 40), (65, 1), (130, 13), (200, 30), (330, 250)]:
            flags, storage = rng.choice(m.FLAG_SETS), m.random_storage(amd, rng)
            checks.check_trsm(
                amd, rng, dtype, flags, order, count, checks.some_alpha(dtype), **storage
            )
        checks.check_trtri(amd, rng, dtype, "UN", 140, batch=9)
    assert "multiply" in launched and any(name.startswith("solve") for name in launched)


def test_small_batches_of_every_order_are_substituted(amd, dtype, rng):
    with watcher.launches(amd) as launched:
        for order in range(33, 66):
            flags, count = rng.choice(m.FLAG_SETS), int(rng.integers(1, 20))
            checks.check_trsm(
                amd, rng, dtype, flags, order, count, checks.some_alpha(dtype), batch=8
            )
    assert launched == {"substitute_blocks"}


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
def test_mfma_under_whole_routines(amd, dtype, rng):
    with watcher.launches(amd) as launched:
        checks.check_trsm(amd, rng, dtype, "RUCN", 630, 255, pad=1)
        factors.check_cholesky(amd, rng, dtype, "U", 140, 1, pad=1)
        factors.check_lu(amd, rng, dtype, 150, 2)
    assert "update_large" in launched and any("general" in name for name in launched)


def test_amd_factorisations(amd, dtype, rng):
    with watcher.launches(amd) as launched:
        for order in [3, 12, 32, 33, 70, 131]:
            storage = m.random_storage(amd, rng)
            factors.check_potrf(amd, m.positive_definite(rng, dtype, order), "L", **storage)
            factors.check_getrf(amd, m.random(rng, dtype, 2, order, order), **storage)
        for shape in [(9, 200, 20), (300, 35), (600, 19), (1100, 19), (2048, 19), (3000, 19)]:
            factors.check_getrf(amd, m.random(rng, dtype, *shape))
    assert {"cholesky_small", "lu_chain_512", "lu_chain_1024"} <= launched
    assert factors.potrf(amd, np.ones((70, 70), dtype), "L")[1] == 2
