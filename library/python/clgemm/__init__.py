"""Autotuned matrix products of PyOpenCL and NumPy arrays."""

from clgemm._errors import Attempt, Error
from clgemm._functions import Explanation, explain, gemm, prepare, release_context
from clgemm._groups import grouped_gemm
from clgemm._native import library as _library
from clgemm._quantised import Quantised
from clgemm._routines import gemmt, gemv, hemm, her2k, herk, symm, syr2k, syrk, trmm, trsm

__version__: str = _library.clgemm_version().decode()

__all__ = [
    "Attempt",
    "Error",
    "Explanation",
    "Quantised",
    "explain",
    "gemm",
    "gemmt",
    "gemv",
    "grouped_gemm",
    "hemm",
    "her2k",
    "herk",
    "prepare",
    "release_context",
    "symm",
    "syr2k",
    "syrk",
    "trmm",
    "trsm",
]
