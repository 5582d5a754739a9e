"""gemm, and the functions that take its arguments."""

from __future__ import annotations

import ctypes
import inspect
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import pyopencl as cl
from numpy.typing import DTypeLike

from clgemm import _native
from clgemm._arguments import Array, Input, check_output, choose_queue, fit, run, scalar
from clgemm._errors import check
from clgemm._native import library, text
from clgemm._product import product_recipe

Activation = Literal["relu", "gelu", "gelu_tanh", "silu"]
MathMode = Literal["fp32", "split", "tf32", "emulated"]

_ARRAYS = ("c", "a", "b", "addend", "bias", "row_scales", "column_scales", "row_counts")
_SETTINGS = ("activation", "dtype", "math_mode", "variant")


def gemm(
    a: Input,
    b: Input,
    c: Array | None = None,
    *,
    alpha: complex = 1,
    beta: complex | None = None,
    addend: Array | None = None,
    bias: Array | None = None,
    row_scales: Array | None = None,
    column_scales: Array | None = None,
    activation: Activation | None = None,
    row_counts: Array | None = None,
    dtype: DTypeLike | None = None,
    math_mode: MathMode | None = None,
    variant: str | None = None,
    queue: cl.CommandQueue | None = None,
    wait_for: Iterable[cl.Event] | None = None,
) -> Any:
    """Enqueue `c = activation(alpha * scales * (a @ b) + beta * c + bias)` and return `c`.

    Shapes follow numpy.matmul, with vectors and broadcast batches. Layouts and transposes are read
    from the strides, so `a.T` and slices cost no copy. Without `c`, the result is a new row-major
    array of `dtype`; it is NumPy's if `a` or `b` is, and the call then waits for it.

    An `addend` is read in the place of `c`, and makes beta 1 by default instead of 0. `row_counts`
    deals the rows of `a`, in order, to the matrices of the stack `b`.

    The work waits for the arrays' events and for `wait_for`, and its own event is added to `c`'s.
    It runs on `queue`, by default that of `c`, `a` or `b`.

    Raises TypeError or ValueError for arrays that do not fit together, and clgemm.Error for
    whatever the library or the driver refuses.
    """
    arrays = {"c": c, "a": a, "b": b}
    if not (addend is bias is row_scales is column_scales is row_counts is None):
        arrays.update(zip(_ARRAYS[3:], (addend, bias, row_scales, column_scales, row_counts)))
    return run(
        product_recipe,
        arrays,
        (activation, dtype, math_mode, variant),
        alpha,
        (0 if addend is None else 1) if beta is None else beta,
        queue,
        wait_for,
        ("a", "b"),
    )


@dataclass(frozen=True)
class Explanation:
    """Which variant a product gets, and why."""

    variant: str
    reason: str
    ladder: tuple[str, ...]
    launches: int
    workspace_bytes: int
    interim: str = ""
    """What runs until `variant` has been built; empty if a call runs `variant`."""


def explain(a: Input, b: Input, c: Array | None = None, **options: Any) -> Explanation:
    """Say which variant `gemm` would run for these arguments. Builds and enqueues nothing."""
    pointer = ctypes.POINTER(_native.Explanation)()
    _ask(library.clgemm_explain, inspect.signature(gemm).bind(a, b, c, **options), pointer)
    try:
        found = pointer.contents
        ladder = tuple(text(rung) for rung in found.ladder[: found.ladder_length])
        return Explanation(
            text(found.variant),
            text(found.reason),
            ladder,
            found.launches,
            found.workspace_bytes,
            text(found.interim),
        )
    finally:
        library.clgemm_release_explanation(pointer)


def prepare(a: Input, b: Input, c: Array | None = None, **options: Any) -> None:
    """Build and prove the kernels of `gemm` for these arguments, so that its first call has them."""
    _ask(library.clgemm_prepare, inspect.signature(gemm).bind(a, b, c, **options))


def release_context(context: cl.Context) -> None:
    """Release the programs and scratch that clgemm holds for a context, which keep it alive."""
    if not isinstance(context, cl.Context):
        raise TypeError(f"context is a {type(context).__name__}, not a pyopencl.Context")
    check(library.clgemm_release_context(context.int_ptr))


def _ask(function: Any, arguments: inspect.BoundArguments, *results: object) -> None:
    arguments.apply_defaults()
    given = arguments.arguments
    recipe, arrays, on_host = fit(
        product_recipe,
        {name: given[name] for name in _ARRAYS},
        tuple(given[name] for name in _SETTINGS),
        ("a", "b"),
    )
    queue = choose_queue(given["queue"], arrays.values())
    beta = int("addend" in arrays) if given["beta"] is None else scalar("beta", given["beta"])
    check_output("c", arrays, beta)
    on_device = {name: array for name, array in arrays.items() if name not in on_host}
    recipe.ask(function, queue, on_device, scalar("alpha", given["alpha"]), beta, *results)
