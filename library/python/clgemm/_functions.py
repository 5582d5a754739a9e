"""The package's public functions."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import pyopencl as cl
import pyopencl.array as cla
from numpy.typing import DTypeLike

from clgemm import _native
from clgemm._errors import check
from clgemm._native import library, text
from clgemm._product import Product

Activation = Literal["relu", "gelu", "silu"]
MathMode = Literal["fp32", "split", "tf32"]


def gemm(
    a: cla.Array,
    b: cla.Array,
    c: cla.Array | None = None,
    *,
    alpha: complex = 1,
    beta: complex = 0,
    bias: cla.Array | None = None,
    activation: Activation | None = None,
    dtype: DTypeLike | None = None,
    math_mode: MathMode | None = None,
    variant: str | None = None,
    queue: cl.CommandQueue | None = None,
    wait_for: Iterable[cl.Event] | None = None,
) -> cla.Array:
    """Enqueue `c = activation(alpha * a @ b + beta * c + bias)` and return `c`.

    Shapes follow numpy.matmul, with vectors and broadcast batches. Layouts and transposes are read
    from the strides, so `a.T` and slices cost no copy. Without `c`, the result is a new row-major
    array of `dtype`, by default that of `a` (int32 for int8).

    The work waits for the arrays' events and for `wait_for`, and its own event is added to `c`'s.
    It runs on `queue`, by default that of `c`, `a` or `b`.

    Raises TypeError or ValueError for arrays that do not fit together, and clgemm.Error for
    whatever the library or the driver refuses.
    """
    product = Product(a, b, c, dtype)
    queue = _choose_queue(queue, c, a, b)
    options = _options(activation, math_mode, variant)
    if bias is not None:
        product.set_bias(options, bias, c)
    if c is None:
        if beta != 0:
            raise ValueError(f"beta is {beta}, but there is no c to scale")
        c = cla.empty(queue, product.shape, product.dtype, allocator=a.allocator)
    call = product.call(c, alpha, beta)

    # This list keeps the events alive while the library has only their handles.
    events = [event for array in (a, b, c, bias) if array is not None for event in array.events]
    events.extend(wait_for or ())
    if not all(isinstance(event, cl.Event) for event in events):
        raise TypeError("wait_for must hold only pyopencl.Event objects")
    options.wait_count = len(events)
    options.wait_list = (ctypes.c_void_p * len(events))(*(event.int_ptr for event in events))
    done = ctypes.c_void_p()
    options.event = ctypes.pointer(done)
    check(library.clgemm_gemm(queue.int_ptr, call, options))
    _supersede(c.events, events, cl.Event.from_int_ptr(done.value or 0, retain=False))
    return c


def _supersede(pending: list[cl.Event], awaited: list[cl.Event], event: cl.Event) -> None:
    """Adds an event to an array's list, in place of those that it waits for.

    Array.add_event would block once a dozen are pending, and so would dropping the event of a
    transfer that is still running.
    """

    def must_stay(old: cl.Event) -> bool:
        if isinstance(old, cl.NannyEvent):
            return bool(old.command_execution_status > cl.command_execution_status.COMPLETE)
        return old not in awaited

    pending[:] = [*filter(must_stay, pending), event]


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


def explain(
    a: cla.Array,
    b: cla.Array,
    c: cla.Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    math_mode: MathMode | None = None,
    queue: cl.CommandQueue | None = None,
) -> Explanation:
    """Say which variant `gemm` would run for these arguments. Builds and enqueues nothing."""
    call = Product(a, b, c, dtype).call(c, alpha=1, beta=0)
    queue = _choose_queue(queue, c, a, b)
    pointer = ctypes.POINTER(_native.Explanation)()
    check(library.clgemm_explain(queue.int_ptr, call, _options(None, math_mode, None), pointer))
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


def release_context(context: cl.Context) -> None:
    """Release the programs and scratch that clgemm holds for a context, which keep it alive."""
    check(library.clgemm_release_context(context.int_ptr))


def _choose_queue(queue: cl.CommandQueue | None, *arrays: cla.Array | None) -> cl.CommandQueue:
    for candidate in (queue, *(array.queue for array in arrays if array is not None)):
        if isinstance(candidate, cl.CommandQueue):
            return candidate
        if candidate is not None:
            raise TypeError(f"queue is a {type(candidate).__name__}, not a pyopencl.CommandQueue")
    raise ValueError("none of the arrays has a queue; pass queue=")


def _enumerator(name: str, value: str | None, names: tuple[str | None, ...]) -> int:
    if value not in names:
        raise ValueError(f"{name} is {value!r}, not one of {names}")
    return names.index(value)


def _options(activation: str | None, math_mode: str | None, variant: str | None) -> _native.Options:
    return _native.Options(
        struct_size=ctypes.sizeof(_native.Options),
        activation=_enumerator("activation", activation, _native.ACTIVATIONS),
        math_mode=_enumerator("math_mode", math_mode, _native.MATH_MODES),
        variant=None if variant is None else variant.encode(),
    )
