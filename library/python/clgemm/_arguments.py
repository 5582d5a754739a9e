"""From a function's arguments to a recipe's run: the queue, the output, and NumPy's arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Union

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

from clgemm import _host
from clgemm._operand import Geometry, OrderError, dense_strides
from clgemm._overlap import has_own_buffer, refuse_overlaps
from clgemm._quantised import Quantised
from clgemm._recipe import Recipe, Result

Array = Union[cla.Array, np.ndarray]
Input = Union[Array, Quantised]

_MATRICES = ("a", "b", "c", "addend")


def scalar(name: str, value: Any) -> complex:
    if isinstance(value, (int, float)):
        return value
    try:
        if not isinstance(value, str):
            return complex(value)
    except TypeError:
        pass
    raise TypeError(f"{name} is a {type(value).__name__}, not a number")


def survey(
    given: Mapping[str, Any], any_order: tuple[str, ...] = (), by_columns: bool = False
) -> tuple[dict[str, Any], tuple[Geometry, ...], dict[str, bool]]:
    """The arrays that were given, their geometries on the device, and those that are NumPy's.

    The last tells whether each goes by columns. A matrix named in `any_order` keeps its own order,
    and for the other matrices `by_columns` decides.
    """
    arrays: dict[str, Any] = {}
    geometries, on_host = [], {}
    for name, value in given.items():
        if type(value) is cla.Array:  # The usual case, without the questions below.
            arrays[name] = value
            geometries.append((name, value.shape, value.strides, value.dtype))
            continue
        if value is None:
            continue
        array = value.blocks if isinstance(value, Quantised) and name in ("a", "b") else value
        if isinstance(array, cla.Array):
            strides = array.strides
        elif isinstance(array, np.ndarray):
            may_turn = name in _MATRICES and array is value and array.ndim >= 2
            on_host[name] = may_turn and (
                array.ndim == 2 and array.flags.fnc if name in any_order else by_columns
            )
            strides = dense_strides(array.shape, array.itemsize, on_host[name])
        else:
            raise TypeError(f"{name} is a {type(value).__name__}, not a PyOpenCL or NumPy array")
        arrays[name] = array
        geometries.append((name, array.shape, strides, value.dtype))
    return arrays, tuple(geometries), on_host


def fit(
    cook: Callable[..., Recipe],
    given: Mapping[str, Any],
    settings: tuple[object, ...],
    any_order: tuple[str, ...],
) -> tuple[Recipe, dict[str, Any], dict[str, bool]]:
    """The recipe that `cook` makes of the geometries and the settings, and the rest of a survey.

    NumPy's matrices go to the device by rows, unless they must lie like one that goes by columns.
    """
    arrays, geometries, on_host = survey(given, any_order)
    try:
        return cook(geometries, *settings), arrays, on_host
    except OrderError:
        pass
    arrays, geometries, on_host = survey(given, any_order, by_columns=True)
    return cook(geometries, *settings), arrays, on_host


def choose_queue(queue: cl.CommandQueue | None, arrays: Iterable[Any]) -> cl.CommandQueue:
    if queue is not None:
        if not isinstance(queue, cl.CommandQueue):
            raise TypeError(f"queue is a {type(queue).__name__}, not a pyopencl.CommandQueue")
        return queue
    all_on_host = True
    for array in arrays:
        if isinstance(array, cla.Array):
            if array.queue is not None:
                return array.queue
            all_on_host = False
    if all_on_host:
        return _host.default_queue()
    raise ValueError("none of the arrays has a queue; pass queue=")


def check_output(name: str, arrays: Mapping[str, Any], beta: complex) -> None:
    if name in arrays:
        refuse_overlaps((name,), arrays)
    elif beta != 0 and "addend" not in arrays:
        raise ValueError(f"beta is {beta}, but there is no {name} to scale")


def run(
    cook: Callable[..., Recipe],
    given: Mapping[str, Any],
    settings: tuple[object, ...],
    alpha: complex,
    beta: complex,
    queue: cl.CommandQueue | None,
    wait_for: Iterable[cl.Event] | None,
    any_order: tuple[str, ...] = (),
) -> Any:
    """`given` starts with the output."""
    recipe, arrays, on_host = fit(cook, given, settings, any_order)
    alpha, beta = scalar("alpha", alpha), scalar("beta", beta)
    result = recipe.result
    queue = choose_queue(queue, arrays.values())
    output = arrays.get(result.name)
    if output is not None and not on_host and has_own_buffer(output, arrays.values()):
        recipe.enqueue(queue, arrays, alpha, beta, wait_for)
        return output

    check_output(result.name, arrays, beta)
    _host.require_writable(result.name, output)
    deciding = ("a", "b", "x") if output is None else (result.name,)
    returns_to_host = any(name in on_host for name in deciding)
    result_by_columns = on_host.get(result.name, result.by_columns)
    if result.name in on_host and result.is_overwritten and (beta == 0 or "addend" in arrays):
        del arrays[result.name], on_host[result.name]
    for name, by_columns in on_host.items():
        arrays[name] = _host.upload(queue, arrays[name], by_columns)
    if result.name not in arrays:
        allocator = None if returns_to_host else arrays["a"].allocator
        arrays[result.name] = _allocate(queue, result, allocator)
    recipe.enqueue(queue, arrays, alpha, beta, wait_for)
    if not returns_to_host:
        return arrays[result.name]
    values = _host.download(queue, arrays[result.name], result_by_columns)
    if output is None:
        return values
    output[...] = values
    return output


def _allocate(queue: cl.CommandQueue, result: Result, allocator: Any) -> cla.Array:
    array = cla.Array(
        queue, result.shape, result.dtype, "F" if result.by_columns else "C", allocator
    )
    if not result.is_overwritten and array.size:
        data: Any = array.base_data
        zero = np.zeros(1, np.uint8)
        if isinstance(data, cl.MemoryObjectHolder):
            array.add_event(cl.enqueue_fill_buffer(queue, data, zero, 0, array.nbytes))
        else:
            array.add_event(cl.enqueue_svm_memfill(queue, data, zero, array.nbytes))
    return array
