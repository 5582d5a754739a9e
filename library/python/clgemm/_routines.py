"""GEMV and Level 3, for float32, float64 and both complex types.

Arrays, queues, events and errors are as for gemm, without batches. `triangle` names the part of a
matrix that is read or written; the other part may hold anything. With `adjoint`, the conjugate
transposes of the inputs take their places.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

import pyopencl as cl

from clgemm._arguments import Array, run
from clgemm._functions import MathMode
from clgemm._routine_recipes import Modes, routine_recipe

Triangle = Literal["lower", "upper"]
Side = Literal["left", "right"]


def _run(
    modes: Modes,
    arrays: dict[str, Array | None],
    *,
    alpha: complex = 1,
    beta: complex = 0,
    math_mode: MathMode | None = None,
    queue: cl.CommandQueue | None = None,
    wait_for: Iterable[cl.Event] | None = None,
) -> Any:
    """Its keywords are the `options` of the functions below."""
    if beta != 0 and modes.routine in ("trmm", "trsm"):
        raise TypeError(f"{modes.routine} takes no beta")
    return run(routine_recipe, arrays, (modes, math_mode), alpha, beta, queue, wait_for)


def gemv(
    a: Array, x: Array, y: Array | None = None, *, adjoint: bool = False, **options: Any
) -> Any:
    """y = alpha * a @ x + beta * y"""
    modes = Modes("gemv", adjoint=adjoint)
    return _run(modes, {"y": y, "a": a, "x": x}, **options)


def symm(
    a: Array,
    b: Array,
    c: Array | None = None,
    *,
    triangle: Triangle = "lower",
    side: Side = "left",
    **options: Any,
) -> Any:
    """c = alpha * a @ b + beta * c, or with b @ a on the right side, where a is symmetric."""
    modes = Modes("symm", triangle=triangle, side=side)
    return _run(modes, {"c": c, "a": a, "b": b}, **options)


def hemm(
    a: Array,
    b: Array,
    c: Array | None = None,
    *,
    triangle: Triangle = "lower",
    side: Side = "left",
    **options: Any,
) -> Any:
    """As symm, where a is Hermitian."""
    modes = Modes("hemm", triangle=triangle, side=side)
    return _run(modes, {"c": c, "a": a, "b": b}, **options)


def gemmt(
    a: Array, b: Array, c: Array | None = None, *, triangle: Triangle = "lower", **options: Any
) -> Any:
    """One triangle of c = alpha * a @ b + beta * c. A new c has zeros in the other."""
    modes = Modes("gemmt", triangle=triangle)
    return _run(modes, {"c": c, "a": a, "b": b}, **options)


def syrk(a: Array, c: Array | None = None, *, triangle: Triangle = "lower", **options: Any) -> Any:
    """As gemmt, with a @ a.T."""
    modes = Modes("syrk", triangle=triangle)
    return _run(modes, {"c": c, "a": a}, **options)


def herk(
    a: Array,
    c: Array | None = None,
    *,
    triangle: Triangle = "lower",
    adjoint: bool = False,
    **options: Any,
) -> Any:
    """As gemmt, with a @ a.conj().T and real scalars."""
    modes = Modes("herk", triangle=triangle, adjoint=adjoint)
    return _run(modes, {"c": c, "a": a}, **options)


def syr2k(
    a: Array, b: Array, c: Array | None = None, *, triangle: Triangle = "lower", **options: Any
) -> Any:
    """As gemmt, with a @ b.T + b @ a.T."""
    modes = Modes("syr2k", triangle=triangle)
    return _run(modes, {"c": c, "a": a, "b": b}, **options)


def her2k(
    a: Array,
    b: Array,
    c: Array | None = None,
    *,
    triangle: Triangle = "lower",
    adjoint: bool = False,
    **options: Any,
) -> Any:
    """As gemmt, with alpha * a @ b.conj().T plus its conjugate transpose, and a real beta."""
    modes = Modes("her2k", triangle=triangle, adjoint=adjoint)
    return _run(modes, {"c": c, "a": a, "b": b}, **options)


def trmm(
    a: Array,
    b: Array,
    *,
    triangle: Triangle = "lower",
    side: Side = "left",
    adjoint: bool = False,
    unit_diagonal: bool = False,
    **options: Any,
) -> Any:
    """b = alpha * a @ b, or with b @ a on the right side, in place, where a is triangular."""
    modes = Modes(
        "trmm", triangle=triangle, side=side, adjoint=adjoint, unit_diagonal=unit_diagonal
    )
    return _run(modes, {"b": b, "a": a}, **options)


def trsm(
    a: Array,
    b: Array,
    *,
    triangle: Triangle = "lower",
    side: Side = "left",
    adjoint: bool = False,
    unit_diagonal: bool = False,
    **options: Any,
) -> Any:
    """As trmm, with the inverse of a."""
    modes = Modes(
        "trsm", triangle=triangle, side=side, adjoint=adjoint, unit_diagonal=unit_diagonal
    )
    return _run(modes, {"b": b, "a": a}, **options)
