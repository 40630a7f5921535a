"""The Python package, laid out as pip would, over the build under test."""

from .paths import BUILD, ROOT


def lay_out(directory):
    """Returns the directory, for PYTHONPATH."""
    (directory / "triblas").symlink_to(ROOT / "python/triblas")
    (directory / ".triblas.mesonpy.libs").symlink_to(BUILD)
    return directory
