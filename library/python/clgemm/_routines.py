"""GEMV and Level 3, for float32, float64 and both complex types.

Arrays, queues, events and errors are as for gemm, without batches. `triangle` names the part of a
matrix that is read or written, "lower" or "upper"; the other part may hold anything. `side="right"`
puts a after b. With `adjoint=True`, the conjugate transposes of the inputs take their places.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import pyopencl as cl

from clgemm._arguments import Array, run
from clgemm._functions import MathMode
from clgemm._routine_recipes import Modes, routine_recipe

if TYPE_CHECKING:
    from typing_extensions import Unpack

Triangle = Literal["lower", "upper"]
Side = Literal["left", "right"]


class _Keywords(TypedDict, total=False):
    """Those of every routine. Each class below adds those of some."""

    alpha: complex
    math_mode: MathMode | None
    queue: cl.CommandQueue | None
    wait_for: Iterable[cl.Event] | None


class _Gemv(_Keywords, total=False):
    beta: complex
    adjoint: bool


class _Update(_Keywords, total=False):
    beta: complex
    triangle: Triangle


class _HermitianUpdate(_Update, total=False):
    adjoint: bool


class _Square(_Update, total=False):
    side: Side


class _Triangular(_Keywords, total=False):
    triangle: Triangle
    side: Side
    adjoint: bool
    unit_diagonal: bool


def _run(routine: str, allowed: type, options: Mapping[str, Any], **arrays: Array | None) -> Any:
    """`arrays` starts with the output."""
    for keyword in options:
        if keyword not in allowed.__annotations__:
            raise TypeError(
                f"{routine} takes no {keyword}, only {', '.join(allowed.__annotations__)}"
            )
    get = options.get
    modes = Modes(routine, **{name: options[name] for name in Modes._fields if name in options})
    settings, alpha, beta = (modes, get("math_mode")), get("alpha", 1), get("beta", 0)
    return run(routine_recipe, arrays, settings, alpha, beta, get("queue"), get("wait_for"))


def gemv(a: Array, x: Array, y: Array | None = None, **options: Unpack[_Gemv]) -> Any:
    """y = alpha * a @ x + beta * y. It takes `adjoint`."""
    return _run("gemv", _Gemv, options, y=y, a=a, x=x)


def symm(a: Array, b: Array, c: Array | None = None, **options: Unpack[_Square]) -> Any:
    """c = alpha * a @ b + beta * c, where a is symmetric. It takes `triangle` and `side`."""
    return _run("symm", _Square, options, c=c, a=a, b=b)


def hemm(a: Array, b: Array, c: Array | None = None, **options: Unpack[_Square]) -> Any:
    """As symm, where a is Hermitian."""
    return _run("hemm", _Square, options, c=c, a=a, b=b)


def gemmt(a: Array, b: Array, c: Array | None = None, **options: Unpack[_Update]) -> Any:
    """One `triangle` of c = alpha * a @ b + beta * c. A new c has zeros in the other."""
    return _run("gemmt", _Update, options, c=c, a=a, b=b)


def syrk(a: Array, c: Array | None = None, **options: Unpack[_Update]) -> Any:
    """As gemmt, with a @ a.T."""
    return _run("syrk", _Update, options, c=c, a=a)


def herk(a: Array, c: Array | None = None, **options: Unpack[_HermitianUpdate]) -> Any:
    """As gemmt, with a @ a.conj().T and real scalars. It takes `adjoint`."""
    return _run("herk", _HermitianUpdate, options, c=c, a=a)


def syr2k(a: Array, b: Array, c: Array | None = None, **options: Unpack[_Update]) -> Any:
    """As gemmt, with a @ b.T + b @ a.T."""
    return _run("syr2k", _Update, options, c=c, a=a, b=b)


def her2k(a: Array, b: Array, c: Array | None = None, **options: Unpack[_HermitianUpdate]) -> Any:
    """As herk, with alpha * a @ b.conj().T plus its conjugate transpose. Alpha may be complex."""
    return _run("her2k", _HermitianUpdate, options, c=c, a=a, b=b)


def trmm(a: Array, b: Array, **options: Unpack[_Triangular]) -> Any:
    """b = alpha * a @ b in place, where a is triangular.

    It takes `triangle`, `side`, `adjoint` and `unit_diagonal`.
    """
    return _run("trmm", _Triangular, options, b=b, a=a)


def trsm(a: Array, b: Array, **options: Unpack[_Triangular]) -> Any:
    """As trmm, with the inverse of a."""
    return _run("trsm", _Triangular, options, b=b, a=a)
