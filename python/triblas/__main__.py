"""Starts the `triblas` command, which lies beside the library."""

import os
import signal
import sys
from pathlib import Path

from ._native import DIRECTORY


def main() -> None:
    # Python ignores these, and the programs that the command starts would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    # Likewise the LC_CTYPE that it sets in the C locale. This is the environment it was given.
    entries = Path("/proc/self/environ").read_bytes().split(b"\0")
    given = dict(entry.split(b"=", 1) for entry in entries if entry.find(b"=") > 0)
    os.execve(DIRECTORY / "triblas", ["triblas", *sys.argv[1:]], given)


if __name__ == "__main__":
    main()
