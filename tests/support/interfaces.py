"""The ways to call triblas, behind one set of methods. Operands are Stored arrays."""

import contextlib
import ctypes as c

import numpy as np

from .devices import HostMemory, open_runtime, table_of_items
from .matrices import LETTERS, Stored, have_same_bits, is_complex

i64, pointer = c.c_int64, c.c_void_p
ENUMS = {
    "layout": {"C": 101, "F": 102},
    "side": {"L": 141, "R": 142},
    "uplo": {"U": 121, "L": 122},
    "trans": {"N": 111, "T": 112, "C": 113},
    "diag": {"N": 131, "U": 132},
}


def enums(names, letters):
    return [ENUMS[name][letter] for name, letter in zip(names.split(), letters, strict=True)]


def matrix_arguments(*operands):
    return [x for operand in operands for x in (operand, operand.ld)]


def pivot_vectors(api, values, increment=1, **storage):
    """Pivots, counted from 1, in the integers that this interface takes."""
    return Stored(np.asarray(values, api.pivot_type), pad=increment, vector=True, **storage)


class Real(float):
    """An argument that is real in a complex routine too."""


class Lapack:
    """LAPACK's argument lists, which its Fortran names and LAPACKE share. Each call returns info."""

    def solve(self, routine, flags, a, b, *pivots):
        return self.lapack(routine, *flags, *b.shape, a, a.ld, *pivots, b, b.ld)

    def potrf(self, uplo, a):
        return self.lapack("potrf", uplo, a.shape[0], a, a.ld)

    def potrs(self, uplo, a, b):
        return self.solve("potrs", uplo, a, b)

    def potri(self, uplo, a):
        return self.lapack("potri", uplo, a.shape[0], a, a.ld)

    def getrf(self, a, pivots):
        return self.lapack("getrf", *a.shape, a, a.ld, pivots)

    def getrs(self, trans, a, pivots, b):
        return self.solve("getrs", trans, a, b, pivots)

    def getri(self, a, pivots):
        """With the least workspace that LAPACK allows."""
        n = a.shape[0]
        work = Stored(np.zeros((max(n, 1), 1), a.dtype))
        extra = (work, max(n, 1)) if self.takes_workspace else ()
        info = self.lapack("getri", n, a, a.ld, pivots, *extra)
        work.items()
        return info

    def rcond(self, routine, flags, a, *norm):
        """gecon's, pocon's or trcon's estimate, with workspace of the documented sizes."""
        n, real = a.shape[0], np.finfo(a.dtype).dtype
        if is_complex(a.dtype):
            sizes = (2 * n, a.dtype), ((2 if routine == "gecon" else 1) * n, real)
        else:
            sizes = ((4 if routine == "gecon" else 3) * n, real), (n, self.pivot_type)
        work = [Stored(np.zeros((size, 1), dtype)) for size, dtype in sizes] * self.takes_workspace
        rcond, before = Stored(np.full((1, 1), -5, real)), a.memory.copy()
        assert self.lapack(routine, *flags, n, a, a.ld, *map(Real, norm), rcond, *work) == 0
        for array in work:
            array.items()
        assert have_same_bits(a.memory, before)
        return float(rcond.value()[0, 0])


class Fortran(Lapack):
    layouts = "F"
    takes_workspace = True

    def __init__(self, library, spelling="{}_", integer=np.int32):
        self.library, self.spelling = library, spelling
        self.integer = self.pivot_type = integer

    def call(self, routine, *arguments, info=False):
        dtype = next(x.dtype for x in arguments if isinstance(x, Stored))
        result = np.full(2, -99, self.integer)
        held = [self.by_address(x, dtype) for x in arguments] + [result] * info
        addresses = [pointer(x.address if isinstance(x, Stored) else x.ctypes.data) for x in held]
        name = LETTERS[dtype] + routine
        getattr(self.library, self.spelling.format(name, upper=name.upper()))(*addresses)
        assert result[1] == -99
        return result[0]

    def lapack(self, routine, *arguments):
        return self.call(routine, *arguments, info=True)

    def by_address(self, x, dtype):
        if isinstance(x, Real):
            return np.array(x, np.finfo(dtype).dtype)
        if isinstance(x, str):
            return np.frombuffer(x.encode(), np.uint8)
        if isinstance(x, Stored):
            return x
        return np.array(x, dtype if isinstance(x, float | complex) else self.integer)

    def trsm(self, flags, alpha, a, b):
        self.call("trsm", *flags, *b.shape, alpha * 1.0, *matrix_arguments(a, b))

    def trsv(self, flags, a, x):
        self.call("trsv", *flags, x.shape[0], *matrix_arguments(a, x))

    def trtri(self, flags, a):
        return self.call("trtri", *flags, a.shape[0], a, a.ld, info=True)

    def rank2(self, routine, uplo, alpha, x, y, a):
        self.call(routine, uplo, a.shape[0], alpha * 1.0, *matrix_arguments(x, y, a))


class Lapacke(Lapack):
    """By default in the spelling for 64-bit integers, for which NumPy has loaded no host."""

    layouts = "FC"

    def __init__(self, library, spelling="{}_64", integer=np.int64, takes_workspace=False):
        self.library, self.spelling, self.pivot_type = library, spelling, integer
        self.takes_workspace = takes_workspace

    def lapack(self, routine, *arguments):
        a = next(x for x in arguments if isinstance(x, Stored))
        name = f"LAPACKE_{LETTERS[a.dtype]}{routine}{'_work' * self.takes_workspace}"
        function = getattr(self.library, self.spelling.format(name))
        function.restype = np.ctypeslib.as_ctypes_type(self.pivot_type)
        return function(*enums("layout", a.layout), *[self.by_value(x, a.dtype) for x in arguments])

    def by_value(self, x, dtype):
        if isinstance(x, str):
            return ord(x)
        if isinstance(x, Stored):
            return pointer(x.address)
        if isinstance(x, Real):
            return np.ctypeslib.as_ctypes_type(np.finfo(dtype).dtype)(x)
        # The upper half of a 32-bit integer's register may hold anything.
        return i64(x if self.pivot_type == np.int64 else x & 0xFFFFFFFF | 0x5A5A << 32)


class Cblas:
    """With LAPACKE for trtri."""

    layouts = "FC"

    def __init__(self, library, spelling="{}", integer=c.c_int32):
        self.library, self.spelling, self.integer = library, spelling, integer

    def function(self, name, dtype):
        return getattr(self.library, self.spelling.format(name.replace("?", LETTERS[dtype])))

    def call(self, routine, flags, *arguments):
        dtype = next(x.dtype for x in arguments if isinstance(x, Stored))
        self.function("cblas_?" + routine, dtype)(
            *flags, *[self.by_value(x, dtype) for x in arguments]
        )

    def by_value(self, x, dtype):
        if isinstance(x, Stored):
            return pointer(x.address)
        if not isinstance(x, float | complex):
            return self.integer(x)
        real = c.c_float if np.finfo(dtype).bits == 32 else c.c_double
        return (real * 2)(x.real, x.imag) if is_complex(dtype) else real(x)

    def trsm(self, flags, alpha, a, b):
        flags = enums("layout side uplo trans diag", a.layout + flags)
        if b.batch == 1:
            self.call("trsm", flags, *b.shape, alpha * 1.0, *matrix_arguments(a, b))
        else:
            operands = a, a.ld, a.stride, b, b.ld, b.stride
            self.call("trsm_batch_strided", flags, *b.shape, alpha * 1.0, *operands, b.batch)

    def trsv(self, flags, a, x):
        flags = enums("layout uplo trans diag", a.layout + flags)
        self.call("trsv", flags, x.shape[0], *matrix_arguments(a, x))

    def trtri(self, flags, a, name="LAPACKE_?trtri_work"):
        sizes = self.integer(a.shape[0]), pointer(a.address), self.integer(a.ld)
        return self.function(name, a.dtype)(*enums("layout", a.layout), *map(ord, flags), *sizes)

    def rank2(self, routine, uplo, alpha, x, y, a):
        flags = enums("layout uplo", a.layout + uplo)
        self.call(routine, flags, a.shape[0], alpha * 1.0, *matrix_arguments(x, y, a))


class Array(c.Structure):
    _fields_ = (
        ("data", pointer),
        ("offset", i64),
        ("ld", i64),
        ("stride", i64),
        ("items", pointer),
    )


class Scalar(c.Structure):
    _fields_ = (("re", c.c_double), ("im", c.c_double), ("data", pointer), ("offset", i64))


class TriblasError(Exception):
    pass


class Native:
    """On host data, or on device data in space. Set by_pointers or alpha_in_memory as needed."""

    layouts = "FC"
    pivot_type = np.int64
    by_pointers = alpha_in_memory = False

    def __init__(self, library, backend, space=None):
        self.library, self.space, self.handle = library, space or HostMemory(), pointer()
        self.is_on_device = space is not None
        if space:
            self.check(
                getattr(library, f"triblas_{backend}_create")(c.byref(self.handle), space.queue)
            )
        else:
            self.check(library.triblas_create(c.byref(self.handle), backend.encode()))

    @classmethod
    def on_device(cls, library, backend):
        return cls(library, backend, open_runtime(library, backend))

    def check(self, status):
        if status:
            raise TriblasError(status, self.library.triblas_last_error().decode())

    @contextlib.contextmanager
    def placed(self, *operands):
        """The operands as triblas_arrays. What is on a device comes back at the end."""
        buffers = [self.space.upload(x.memory) for x in operands]
        arrays = [
            Array(b, x.offset, x.ld, x.stride) for b, x in zip(buffers, operands, strict=True)
        ]
        tables = []
        for array, x in zip(arrays, operands, strict=True):
            if self.by_pointers and x.batch > 1:
                tables.append(table_of_items(self.space, array.data, x))
                array.items, array.stride = self.space.upload(tables[-1]), 0
                array.data = None if self.space.has_addresses else array.data
        try:
            yield arrays
        finally:
            for buffer, x in zip(buffers, operands, strict=True):
                self.space.download(buffer, x.memory)
            for buffer in buffers + [array.items for array in arrays if array.items]:
                self.space.free(buffer)

    @contextlib.contextmanager
    def scalar(self, alpha, dtype):
        if not self.alpha_in_memory:
            yield Scalar(alpha.real, alpha.imag)
            return
        with self.placed(Stored(np.array([[alpha]], dtype), offset=3)) as (array,):
            yield Scalar(np.nan, np.nan, array.data, array.offset)

    def call(self, routine, dtype, *arguments):
        kind = list(LETTERS).index(np.dtype(dtype))
        self.check(getattr(self.library, "triblas_" + routine)(self.handle, kind, *arguments))

    def trsm(self, flags, alpha, a, b):
        flags = enums("layout side uplo trans diag", a.layout + flags)
        with self.placed(a, b) as arrays, self.scalar(alpha, a.dtype) as factor:
            self.call("trsm", a.dtype, *flags, *map(i64, b.shape), factor, *arrays, i64(b.batch))

    def trsv(self, flags, a, x):
        flags = enums("layout uplo trans diag", a.layout + flags)
        with self.placed(a, x) as arrays:
            self.call("trsv", a.dtype, *flags, i64(x.shape[0]), *arrays, i64(x.batch))

    def call_with_info(self, routine, flags, sizes, a, *pivots):
        info = Stored(np.full(a.batch, -5, np.int64), pad=1, offset=2, vector=True)
        with self.placed(a, *pivots, info) as arrays:
            arrays[-1].stride = 1
            self.call(routine, a.dtype, *flags, *map(i64, sizes), *arrays, i64(a.batch))
        return info.value()[0] if a.batch == 1 else list(info.value())

    def trtri(self, flags, a):
        flags = enums("layout uplo diag", a.layout + flags)
        return self.call_with_info("trtri", flags, a.shape[:1], a)

    def potrf(self, uplo, a):
        return self.call_with_info("potrf", enums("layout uplo", a.layout + uplo), a.shape[:1], a)

    def potrs(self, uplo, a, b):
        flags = enums("layout uplo", a.layout + uplo)
        with self.placed(a, b) as arrays:
            self.call("potrs", a.dtype, *flags, *map(i64, b.shape), *arrays, i64(b.batch))

    def potri(self, uplo, a):
        return self.call_with_info("potri", enums("layout uplo", a.layout + uplo), a.shape[:1], a)

    def getrf(self, a, pivots):
        return self.call_with_info("getrf", enums("layout", a.layout), a.shape, a, pivots)

    def getrs(self, trans, a, pivots, b):
        flags = enums("layout trans", a.layout + trans)
        with self.placed(a, pivots, b) as arrays:
            self.call("getrs", a.dtype, *flags, *map(i64, b.shape), *arrays, i64(b.batch))

    def getri(self, a, pivots):
        return self.call_with_info("getri", enums("layout", a.layout), a.shape[:1], a, pivots)

    def rank2(self, routine, uplo, alpha, x, y, a):
        flags = enums("layout uplo", a.layout + uplo)
        with self.placed(x, y, a) as arrays, self.scalar(alpha, a.dtype) as factor:
            self.call(routine, a.dtype, *flags, i64(a.shape[0]), factor, *arrays, i64(a.batch))

    def invert_blocks(self, flags, nb, a):
        """The blocks, as an array of matrices."""
        n = a.shape[0]
        out = Stored(np.full((-(-n // nb), nb, nb), np.nan, a.dtype), offset=1)
        with self.placed(a, out) as arrays:
            flags = enums("layout uplo diag", a.layout + flags)
            self.call("invert_blocks", a.dtype, *flags, i64(n), i64(nb), *arrays)
        return out.items()

    @contextlib.contextmanager
    def prepared(self, flags, nb, a, inverses=None):
        """Yields a function of alpha and b."""
        triangle = pointer()

        def solve(alpha, b):
            count = i64(b.shape[flags[0] == "L"])
            with self.placed(b) as (array,), self.scalar(alpha, a.dtype) as factor:
                self.check(self.library.triblas_solve(triangle, count, factor, array))

        given = [] if inverses is None else [Stored(inverses, offset=2)]
        with self.placed(a) as (array,):
            with self.placed(*given) as arrays:
                numbers = enums("layout side uplo trans diag", a.layout + flags)
                supplied = c.byref(Array(arrays[0].data, arrays[0].offset)) if given else None
                sizes = i64(a.shape[0]), i64(nb)
                self.call("prepare", a.dtype, *numbers, *sizes, array, supplied, c.byref(triangle))
            try:
                yield solve
            finally:
                self.library.triblas_release(triangle)
