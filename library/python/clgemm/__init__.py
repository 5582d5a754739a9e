"""Autotuned matrix products of PyOpenCL arrays."""

from clgemm._errors import Attempt, Error
from clgemm._functions import Explanation, explain, gemm, release_context
from clgemm._native import library as _library

__version__: str = _library.clgemm_version().decode()

__all__ = ["Attempt", "Error", "Explanation", "explain", "gemm", "release_context"]
