"""clgemm.h and routines.h for ctypes, which releases the GIL during each call."""

import ctypes
import os
from ctypes import POINTER, Structure, c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_void_p
from pathlib import Path

import numpy as np

# Each enumeration's names, in the order of their values.
TYPES = (
    *("float32", "float64", "complex64", "complex128", "float16", "bfloat16", "int8", "int32"),
    *("float8_e4m3fn", "float8_e5m2", "q8_0", "q4_0", "q4_k", "q6_k"),
)
MATH_MODES = (None, "fp32", "split", "tf32", "emulated")
ACTIVATIONS = (None, "relu", "gelu", "silu", "gelu_tanh")
SIDES = ("left", "right")
TRIANGLES = ("upper", "lower")
ROUTINES = (
    *("swap", "scal", "copy", "axpy", "dot", "dotc", "nrm2", "asum", "iamax", "iamin"),
    *("gemv", "symv", "hemv", "trsv", "ger", "gerc"),
    *("gemmt", "symm", "hemm", "syrk", "herk", "syr2k", "her2k", "trmm", "trsm"),
)
ROW_MAJOR, COLUMN_MAJOR = range(2)
NO_TRANSPOSE, TRANSPOSE, CONJUGATE_TRANSPOSE = range(3)
NO_BIAS, BIAS_PER_ROW, BIAS_PER_COLUMN = range(3)


def enumerator(name: str, value: object, names: tuple[object, ...]) -> int:
    if value not in names:
        raise ValueError(f"{name} is {value!r}, not one of {names}")
    return names.index(value)


def _each(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


# The entries of the two lists that a call may point to.
BATCH_ITEM = np.dtype(
    _each(np.complex128, "alpha beta") + _each(np.uintp, "a_offset b_offset c_offset"), align=True
)
GROUP = np.dtype(
    _each(np.uintp, "m n k a_offset b_offset c_offset lda ldb ldc")
    + _each(np.complex128, "alpha beta"),
    align=True,
)


class Scalar(Structure):
    _fields_ = _each(c_double, "real imag")


class Matrix(Structure):
    _fields_ = (("buffer", c_void_p), *_each(c_size_t, "ld offset stride"))


class Vector(Structure):
    _fields_ = (("buffer", c_void_p), ("increment", c_ssize_t), ("offset", c_size_t))


class Destination(Structure):
    _fields_ = (("buffer", c_void_p), ("offset", c_size_t))


class Svm(Structure):
    _fields_ = (("pointer", c_void_p), ("bytes", c_size_t))


class Scales(Structure):
    _fields_ = (("buffer", c_void_p), *_each(c_size_t, "offset stride"), ("svm", Svm))


class RowCounts(Structure):
    _fields_ = (("buffer", c_void_p), ("offset", c_size_t), ("svm", Svm))


class Call(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *_each(c_int, "input output layout transpose_a transpose_b"),
        *_each(c_size_t, "m n k"),
        *_each(Scalar, "alpha beta"),
        *_each(Matrix, "a b c"),
        ("batch_count", c_size_t),
        ("items", c_void_p),
        *_each(c_int, "has_b_type b_type has_d has_row_counts"),
        ("d", Matrix),
        ("groups", c_void_p),
        ("row_counts", RowCounts),
        *_each(Svm, "a_svm b_svm c_svm d_svm"),
    )


class RoutineCall(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *_each(c_int, "routine type layout side triangle transpose_a transpose_b diagonal"),
        *_each(c_size_t, "m n k"),
        *_each(Scalar, "alpha beta"),
        *_each(Matrix, "a b c"),
        *_each(Vector, "x y"),
        ("result", Destination),
        ("first_index", c_size_t),
    )


class Options(Structure):
    _fields_ = (
        *_each(c_size_t, "struct_size wait_count"),
        *_each(c_void_p, "wait_list event"),
        *_each(c_int, "math_mode activation bias"),
        ("bias_buffer", c_void_p),
        ("bias_offset", c_size_t),
        ("workspace", c_void_p),
        ("variant", c_char_p),
        *_each(c_int, "has_bias_type bias_type"),
        ("bias_stride", c_size_t),
        ("bias_svm", Svm),
        *_each(c_int, "has_row_scales has_column_scales"),
        *_each(Scales, "row_scales column_scales"),
    )


class Explanation(Structure):
    _fields_ = (
        ("variant", c_char_p),
        ("reason", c_char_p),
        ("ladder_length", c_size_t),
        ("ladder", POINTER(c_char_p)),
        ("launches", c_size_t),
        ("workspace_bytes", c_size_t),
        ("interim", c_char_p),
    )


class Attempt(Structure):
    _fields_ = (
        ("variant", c_char_p),
        ("options", c_char_p),
        ("status", c_int),
        ("reason", c_char_p),
        ("build_log", c_char_p),
        ("source_path", c_char_p),
    )


class Error(Structure):
    _fields_ = (
        ("status", c_int),
        ("output_modified", c_int),
        ("message", c_char_p),
        ("attempt_count", c_size_t),
        ("attempts", POINTER(POINTER(Attempt))),
    )


def text(value: bytes) -> str:
    """Decode the library's text, which may quote a driver's in any encoding."""
    return value.decode(errors="replace")


def _load() -> ctypes.CDLL:
    folder = Path(__file__).parent
    bundled = next(folder.glob("*clgemm.*"), folder / "libclgemm")  # Each system has its own name.
    path = os.environ.get("CLGEMM_LIBRARY") or str(bundled)
    try:
        loaded = ctypes.CDLL(path)
    except OSError as error:
        raise ImportError(
            f"clgemm cannot load {path}: {error}. It needs the system's OpenCL loader (Debian:"
            " ocl-icd-libopencl1). Outside a wheel, set CLGEMM_LIBRARY to the library's path."
        ) from error
    problem = (c_void_p,) * 3  # A queue, a call and its options.
    for function in (loaded.clgemm_gemm, loaded.clgemm_prepare, loaded.clgemm_run):
        function.argtypes = problem
    loaded.clgemm_explain.argtypes = (*problem, POINTER(POINTER(Explanation)))
    loaded.clgemm_release_explanation.argtypes = (POINTER(Explanation),)
    loaded.clgemm_release_explanation.restype = None
    loaded.clgemm_release_context.argtypes = (c_void_p,)
    loaded.clgemm_last_error.restype = POINTER(Error)
    loaded.clgemm_version.restype = c_char_p
    return loaded


library = _load()
