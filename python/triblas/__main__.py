"""Starts the `triblas` command, which lies beside the library."""

import os
import signal
import sys

from ._native import DIRECTORY


def main() -> None:
    # Python ignores these, and the programs that the command starts would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(DIRECTORY / "triblas", ["triblas", *sys.argv[1:]])


if __name__ == "__main__":
    main()
