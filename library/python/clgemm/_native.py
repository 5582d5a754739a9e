"""clgemm.h for ctypes, which releases the GIL during each call."""

import ctypes
import os
import sys
from ctypes import POINTER, Structure, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path

# Each enumeration's names, in the order of their values.
TYPES = ("float32", "float64", "complex64", "complex128", "float16", "bfloat16", "int8", "int32")
MATH_MODES = (None, "fp32", "split", "tf32")
ACTIVATIONS = (None, "relu", "gelu", "silu")
ROW_MAJOR, COLUMN_MAJOR = range(2)
NO_BIAS, BIAS_PER_ROW, BIAS_PER_COLUMN = range(3)


class Scalar(Structure):
    _fields_ = (("real", c_double), ("imag", c_double))


class Matrix(Structure):
    _fields_ = (("buffer", c_void_p), ("ld", c_size_t), ("offset", c_size_t), ("stride", c_size_t))


class BatchItem(Structure):
    _fields_ = (
        ("alpha", Scalar),
        ("beta", Scalar),
        ("a_offset", c_size_t),
        ("b_offset", c_size_t),
        ("c_offset", c_size_t),
    )


class Call(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("input", c_int),
        ("output", c_int),
        ("layout", c_int),
        ("transpose_a", c_int),
        ("transpose_b", c_int),
        ("m", c_size_t),
        ("n", c_size_t),
        ("k", c_size_t),
        ("alpha", Scalar),
        ("beta", Scalar),
        ("a", Matrix),
        ("b", Matrix),
        ("c", Matrix),
        ("batch_count", c_size_t),
        ("items", POINTER(BatchItem)),
    )


class Options(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("wait_count", c_size_t),
        ("wait_list", POINTER(c_void_p)),
        ("event", POINTER(c_void_p)),
        ("math_mode", c_int),
        ("activation", c_int),
        ("bias", c_int),
        ("bias_buffer", c_void_p),
        ("bias_offset", c_size_t),
        ("workspace", c_void_p),
        ("variant", c_char_p),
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
    suffix = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
    bundled = Path(__file__).with_name("libclgemm" + suffix)
    path = os.environ.get("CLGEMM_LIBRARY") or str(bundled)
    try:
        loaded = ctypes.CDLL(path)
    except OSError as error:
        raise ImportError(
            f"clgemm cannot load {path}: {error}. It needs the system's OpenCL loader (Debian:"
            " ocl-icd-libopencl1). Outside a wheel, set CLGEMM_LIBRARY to the library's path."
        ) from error
    problem = (c_void_p, POINTER(Call), POINTER(Options))
    loaded.clgemm_gemm.argtypes = problem
    loaded.clgemm_explain.argtypes = (*problem, POINTER(POINTER(Explanation)))
    loaded.clgemm_release_explanation.argtypes = (POINTER(Explanation),)
    loaded.clgemm_release_explanation.restype = None
    loaded.clgemm_release_context.argtypes = (c_void_p,)
    loaded.clgemm_last_error.restype = POINTER(Error)
    loaded.clgemm_version.restype = c_char_p
    return loaded


library = _load()
