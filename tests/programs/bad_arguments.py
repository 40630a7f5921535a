"""usage: bad_arguments.py fortran|lapacke|pivots 32|64 LIBRARY...

Calls the factorisations with each bad argument, and the Fortran names with each pair of them too.
`pivots` gives the Fortran names a pivot past the last row, which the reference does not look for.
Prints a line for each call: info, what xerbla was told, and whether the arrays are unchanged.
The first library has the handler, and the last the routines. No NumPy, which would load a BLAS.
"""

import ctypes as c
import itertools
import sys

SIGNATURES = {
    "potrf": "uplo n a lda",
    "posv": "uplo n nrhs a lda b ldb",
    "potri": "uplo n a lda",
    "getrf": "m n a lda ipiv",
    "gesv": "n nrhs a lda ipiv b ldb",
    "getri": "n a lda ipiv work lwork",
    "gecon": "norm n a lda anorm rcond work iwork",
    "pocon": "uplo n a lda anorm rcond work iwork",
    "trcon": "norm uplo diag n a lda rcond work iwork",
    "trtrs": "uplo trans diag n nrhs a lda b ldb",
    "potrs": "uplo n nrhs a lda b ldb",
    "getrs": "trans n nrhs a lda ipiv b ldb",
}
GOOD = {"uplo": "l", "norm": "o", "diag": "n", "trans": "c", "anorm": 1.0}
GOOD |= {"m": 3, "n": 3, "nrhs": 3, "lda": 3, "ldb": 3, "lwork": 3}
BAD = {"uplo": "X", "norm": "F", "diag": "X", "trans": "X", "anorm": -1.0}
BAD |= {"m": -1, "n": -1, "nrhs": -1, "lda": 2, "ldb": 2, "lwork": 2}
ROW_MAJOR, COLUMN_MAJOR, NO_LAYOUT = 101, 102, 7

interface, width, *paths = sys.argv[1:]
handler, *_ = [c.CDLL(path, c.RTLD_GLOBAL) for path in paths]
complaint = (c.c_char * 32).in_dll(handler, "last_complaint")
integer, suffix = (c.c_int32, "") if width == "32" else (c.c_int64, "_64")


def report(name, letter, names, changes, layout=None):
    real = c.c_float if letter in "sc" else c.c_double
    arrays = {key: (real * 64)(*range(1, 65)) for key in ("a", "b", "work", "iwork", "rcond")}
    arrays["ipiv"] = (integer * 3)(3, 3 + (interface == "pivots"), 3)
    inputs = [arrays[key] for key in ("a", "b", "ipiv")]
    before = list(map(bytes, inputs))
    kinds = {str: lambda x: c.c_char(x.encode()), int: integer, float: real}
    values = {key: kinds[type(x)](x) for key, x in (GOOD | changes).items()} | arrays
    function, complaint.value = getattr(c.CDLL(None), name), b"none"
    if layout:
        function.restype = integer
        info = function(layout, *[values[key] for key in names])
    else:
        result = integer(99)
        function(*[c.byref(values[key]) for key in names], c.byref(result), *[c.c_size_t(1)] * 3)
        info = result.value
    stem = name.removesuffix(suffix or "_")
    state = "unchanged" if list(map(bytes, inputs)) == before else "changed"
    print("call", stem, layout, "+".join(changes) or "-", info, complaint.value.decode(), state)


for (routine, signature), letter in itertools.product(SIGNATURES.items(), "sdcz"):
    names = signature.split()
    faults = [{key: BAD[key]} for key in names if key in BAD]
    if interface != "lapacke":
        faults += [x | y for x, y in itertools.combinations(faults, 2)]
        for changes in faults if interface == "fortran" else [{}] * (routine in ("getri", "getrs")):
            report(f"{letter}{routine}{suffix or '_'}", letter, names, changes)
        continue
    for form, own in [("_work", names), ("", [key for key in names if "work" not in key])]:
        name = f"LAPACKE_{letter}{routine}{form}{suffix}"
        report(name, letter, own, {}, NO_LAYOUT)
        for changes, layout in itertools.product(faults, [ROW_MAJOR, COLUMN_MAJOR]):
            if set(changes) <= set(own):
                report(name, letter, own, changes, layout)
