"""Shows triblas to threadpoolctl."""

import threadpoolctl

from . import _native


class Controller(threadpoolctl.LibController):  # type: ignore[misc]
    user_api = "blas"
    internal_api = "triblas"
    filename_prefixes = ("libtriblas.so",)
    check_symbols = ("triblas_limit_threads",)

    def get_num_threads(self) -> int:
        return int(self.dynlib.triblas_thread_count())

    def set_num_threads(self, num_threads: int) -> None:
        self.dynlib.triblas_limit_threads(num_threads)

    def get_version(self) -> str:
        return _native.version()


def register() -> None:
    threadpoolctl.register(Controller)
