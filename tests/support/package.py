"""The Python package over the build under test, and the interpreters that try it."""

import functools
import sys

from .paths import BUILD, ROOT, run


def lay_out(directory):
    """As pip would. Returns the directory, for PYTHONPATH."""
    (directory / "triblas").symlink_to(ROOT / "python/triblas")
    (directory / ".triblas.mesonpy.libs").symlink_to(BUILD)
    return directory


@functools.cache
def python_with_frameworks():
    """The first use downloads several gigabytes."""
    python = ROOT / "build-frameworks/bin/python"
    if not python.exists():
        run(sys.executable, "-m", "venv", python.parents[1])
    packages = "torch==2.11.0", "jax==0.10.2", "scikit-learn==1.9.1", "scipy==1.17.1"
    run(python, "-m", "pip", "install", *packages, "ipython", "pytest", timeout=3000)
    return python
