"""A library whose every call is made on a 128 KiB stack, and has its floating-point flags noted."""

import ctypes as c
import os
import platform
import threading

LIBM = c.CDLL("libm.so.6")
ON_X86 = platform.machine() == "x86_64"
FLAGS = dict(
    zip(
        ["invalid", "divide", "overflow", "underflow"],
        [1, 4, 8, 16] if ON_X86 else [1, 2, 4, 8],
        strict=True,
    )
)
# A sanitizer's frames are several times as large.
STACK_BYTES = 8 << 20 if "libasan" in os.environ.get("LD_PRELOAD", "") else 128 << 10


class Confined:
    def __init__(self, library):
        self.library, self.calls, self.flags = library, 0, set()

    def __getattr__(self, name):
        results = []

        def body(*arguments):
            LIBM.feclearexcept(sum(FLAGS.values()))
            results.append(getattr(self.library, name)(*arguments))
            raised = LIBM.fetestexcept(sum(FLAGS.values()))
            self.flags |= {(name, flag) for flag, bit in FLAGS.items() if raised & bit}
            self.calls += 1

        def call(*arguments):
            thread = threading.Thread(target=body, args=arguments)
            usual = threading.stack_size(STACK_BYTES)
            thread.start()
            threading.stack_size(usual)
            thread.join()
            return results.pop()

        return call
