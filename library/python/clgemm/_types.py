"""Which types of inputs give which type of result, as IsSupported in types.hpp has it."""

from __future__ import annotations

from typing import Any

import numpy as np

from clgemm._operand import type_name

BLAS_TYPES = ("float32", "float64", "complex64", "complex128")
NARROW_TYPES = ("float16", "bfloat16")
_FP8 = ("float8_e4m3fn", "float8_e5m2")
_WEIGHTS = (*NARROW_TYPES, *_FP8, "q8_0", "q4_0", "q4_k", "q6_k")


def _results(a: str, b: str, is_scaled: bool) -> tuple[str, ...]:
    """The usual one comes first."""
    if a in _FP8 and b in _FP8:
        return ("float32", *NARROW_TYPES)
    if a == b == "int8":
        return ("float32", *NARROW_TYPES) if is_scaled else ("int32", "float32", *NARROW_TYPES)
    if a == b and a in BLAS_TYPES:
        return (a,)
    if a != b and a in NARROW_TYPES and b in NARROW_TYPES:
        return ("float32", *NARROW_TYPES)
    for weights, other in ((a, b), (b, a)):
        if weights in _WEIGHTS and other in ("float32", *NARROW_TYPES):
            return tuple(dict.fromkeys((other, "float32")))
    return ()


def result_type(a: Any, b: Any, wanted: Any, is_scaled: bool) -> np.dtype:
    allowed = _results(type_name(a), type_name(b), is_scaled)
    if not allowed:
        raise TypeError(
            f"a is {a} and b is {b}; both must be the same one of {', '.join(BLAS_TYPES)} and int8,"
            " or both FP8, or one float32, float16 or bfloat16 and the other one of "
            + ", ".join(_WEIGHTS)
        )
    result = np.dtype(allowed[0] if wanted is None else wanted)
    if type_name(result) not in allowed:
        inputs = a if type_name(a) == type_name(b) else f"{a} and {b}"
        kind = "a scaled product" if is_scaled else "a product"
        raise TypeError(f"{kind} of {inputs} is {' or '.join(allowed)}, not {result}")
    return result
