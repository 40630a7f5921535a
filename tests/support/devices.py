"""Memory for the native API, on the host and through each GPU runtime."""

import ctypes as c
import functools
import mmap

import numpy as np

size, pointer = c.c_size_t, c.c_void_p


class HostMemory:
    """Hands over the caller's own arrays."""

    has_addresses = True

    def upload(self, array):
        return array.ctypes.data

    def download(self, buffer, array):
        pass

    def free(self, buffer):
        pass


class EmulatedMemory:
    """Copies that end at a page which cannot be read."""

    has_addresses, queue = True, None

    def __init__(self):
        self.mappings = {}

    def upload(self, array):
        room = -(-array.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
        mapping = np.frombuffer(mmap.mmap(-1, room + mmap.PAGESIZE), np.uint8)
        end = mapping.ctypes.data + room
        assert c.CDLL(None).mprotect(pointer(end), size(mmap.PAGESIZE), 0) == 0
        buffer = (end - array.nbytes) // 16 * 16
        self.mappings[buffer] = mapping
        return c.memmove(buffer, array.ctypes.data, array.nbytes)

    def download(self, buffer, array):
        c.memmove(array.ctypes.data, buffer, array.nbytes)

    def free(self, buffer):
        del self.mappings[buffer]


class OpenCL:
    """A new context and queue, on a GPU if there is one."""

    has_addresses = False

    def __init__(self, out_of_order=False):
        # By way of the global scope, where Oclgrind puts its own functions first.
        c.CDLL("libOpenCL.so.1", c.RTLD_GLOBAL)
        self.cl = c.CDLL(None)
        platforms, count = (pointer * 16)(), c.c_uint()
        self.call("clGetPlatformIDs", 16, platforms, c.byref(count))
        device = pointer()
        gpu, any_kind = 4, 0xFFFFFFFF
        assert any(
            self.cl.clGetDeviceIDs(pointer(p), c.c_ulong(kind), 1, c.byref(device), None) == 0
            for kind in (gpu, any_kind)
            for p in platforms[: count.value]
        )
        self.context = self.create("clCreateContext", None, 1, c.byref(device), None, None)
        self.queue = self.create(
            "clCreateCommandQueue", self.context, device, c.c_ulong(out_of_order)
        )

    def call(self, name, *arguments):
        assert getattr(self.cl, name)(*arguments) == 0, name

    def create(self, name, *arguments):
        function, code = getattr(self.cl, name), c.c_int()
        function.restype = pointer
        made = pointer(function(*arguments, c.byref(code)))
        assert code.value == 0, name
        return made

    def upload(self, array, access=0):
        copy_from_host = c.c_ulong(1 << 5 | access)
        data = pointer(array.ctypes.data)
        return self.create(
            "clCreateBuffer", self.context, copy_from_host, size(array.nbytes), data
        ).value

    def download(self, buffer, array):
        self.call("clFinish", self.queue)
        where = size(0), size(array.nbytes), pointer(array.ctypes.data)
        self.call("clEnqueueReadBuffer", self.queue, pointer(buffer), 1, *where, 0, None, None)

    def free(self, buffer):
        self.call("clReleaseMemObject", pointer(buffer))


class Streams:
    """A new stream of CUDA's runtime API, or of HIP's, which has the same shape."""

    has_addresses = True

    def __init__(self, library, prefix):
        self.runtime, self.prefix = c.CDLL(library), prefix
        self.queue = pointer()
        self.call("StreamCreateWithFlags", c.byref(self.queue), 1)

    def call(self, name, *arguments):
        assert getattr(self.runtime, self.prefix + name)(*arguments) == 0, name

    def upload(self, array):
        buffer = pointer()
        self.call("Malloc", c.byref(buffer), size(array.nbytes))
        self.call(
            "MemcpyAsync", buffer, pointer(array.ctypes.data), size(array.nbytes), 1, self.queue
        )
        self.call("StreamSynchronize", self.queue)
        return buffer.value

    def download(self, buffer, array):
        self.call(
            "MemcpyAsync",
            pointer(array.ctypes.data),
            pointer(buffer),
            size(array.nbytes),
            2,
            self.queue,
        )
        self.call("StreamSynchronize", self.queue)

    def free(self, buffer):
        self.call("Free", pointer(buffer))


def open_runtime(library, backend):
    module = str(library.directory / f"libtriblas-{backend}.so")
    if library.is_emulated:
        return EmulatedMemory()
    if backend == "opencl":
        return OpenCL()
    if backend == "hip" and hasattr(c.CDLL(module), "hipMalloc"):
        return Streams(module, "hip")
    return Streams("libcudart.so", "cuda")


@functools.cache
def has_cpu_flag(flag):
    with open("/proc/cpuinfo") as info:
        return flag in info.read().split()


def table_of_items(space, buffer, stored):
    """A pointer array for a batch: addresses, or for OpenCL offsets."""
    offsets = np.arange(stored.batch, dtype=np.int64) * stored.stride
    return buffer + offsets * stored.dtype.itemsize if space.has_addresses else offsets
