"""Products of their own sizes, in one call."""

from __future__ import annotations

import copy
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from numpy.typing import DTypeLike

from clgemm import _host, _native
from clgemm._arguments import Array, Input, choose_queue, scalar, survey
from clgemm._functions import Activation, MathMode
from clgemm._operand import Operand, Shape, type_name
from clgemm._overlap import refuse_overlaps
from clgemm._product import Product, describe_epilogue, set_stride, slots_of
from clgemm._recipe import Frame, Recipe, Result, new_frame, supersede


def grouped_gemm(
    a: Sequence[Input],
    b: Sequence[Input],
    c: Sequence[Array] | None = None,
    *,
    alpha: complex | Sequence[complex] = 1,
    beta: complex | Sequence[complex] | None = None,
    addend: Sequence[Array] | None = None,
    bias: Array | None = None,
    row_scales: Array | None = None,
    column_scales: Array | None = None,
    activation: Activation | None = None,
    dtype: DTypeLike | None = None,
    math_mode: MathMode | None = None,
    variant: str | None = None,
    queue: cl.CommandQueue | None = None,
    wait_for: Iterable[cl.Event] | None = None,
) -> list[Any]:
    """`gemm(a[i], b[i], c[i])` for each i, in launches that do not grow with their number.

    The matrices of one list are all NumPy's, or all views of one PyOpenCL array, in one order. The
    scalars may be lists. The bias and the scales are those of a batch of the largest m and n.
    """
    named = {"c": c, "a": a, "b": b, "addend": addend}
    given = {
        name: _as_list(name, x) for name, x in named.items() if x is not None or name in ("a", "b")
    }
    if len({len(members) for members in given.values()}) != 1:
        lengths = ", ".join(f"{name} has {len(members)}" for name, members in given.items())
        raise ValueError(f"the lists differ in length: {lengths}")
    if not given["a"]:
        return []
    alphas = _scalars("alpha", alpha, len(given["a"]))
    betas = _scalars("beta", int(addend is not None) if beta is None else beta, len(given["a"]))
    if c is None and addend is None and any(betas):
        raise ValueError(f"beta is {beta}, but there is no c to scale")

    is_scaled = row_scales is not None or column_scales is not None
    lists, products, on_host = _survey_groups(given, dtype, is_scaled)
    sides, side_geometries, sides_on_host = survey(
        {"bias": bias, "row_scales": row_scales, "column_scales": column_scales}
    )
    labelled = {f"{name}[{i}]": x for name in lists for i, x in enumerate(lists[name])} | sides
    queue = choose_queue(queue, labelled.values())
    outputs = lists.get("c", [])
    refuse_overlaps([f"c[{i}]" for i in range(len(outputs))], labelled)
    for i, output in enumerate(outputs):
        _host.require_writable(f"c[{i}]", output)

    frame = new_frame(math_mode, variant)
    groups = _describe(frame, products, alphas, betas)
    # The bias and the scales are checked against a batch that is large enough for every group.
    whole = copy.copy(products[0])
    whole.m, whole.n, whole.batch = int(groups["m"].max()), int(groups["n"].max()), (len(groups),)
    whole.shape = (*whole.batch, whole.m, whole.n)
    operands = {geometry[0]: Operand.of(geometry) for geometry in side_geometries}
    epilogue = describe_epilogue(frame, operands, activation, whole)
    for side in epilogue:
        if (stride := side.batch_stride(whole.batch)) is None:
            raise ValueError(f"{side.name} runs backwards from group to group")
        set_stride(frame, side.name, stride)

    returns_to_host = bool(on_host & ({"a", "b"} if c is None else {"c"}))
    for name in on_host:
        lists[name] = _upload(queue, lists[name])
    if c is None:
        shapes = [product.shape for product in products]
        allocator = None if returns_to_host else lists["a"][0].allocator
        flat = cla.Array(queue, sum(map(math.prod, shapes)), whole.dtype, allocator=allocator)
        lists["c"] = _views(flat, shapes)
    arrays, offsets = {}, {}
    for name, members in lists.items():
        arrays[name], offsets[name] = _place(name, members)
    groups["a_offset"], groups["b_offset"], groups["c_offset"] = (offsets[name] for name in "abc")
    if offsets.get("addend", offsets["c"]) != offsets["c"]:
        raise ValueError("the addends do not lie as far apart as the matrices of c")
    arrays |= {k: _host.upload(queue, x) if k in sides_on_host else x for k, x in sides.items()}

    events = {id(event): event for x in itertools.chain(*lists.values()) for event in x.events}
    awaited = [*events.values(), *(wait_for or ())]
    slots = slots_of([*whole.matrices.values(), *epilogue])
    Recipe(frame, Result("c", (), whole.dtype), slots).enqueue(queue, arrays, 1, 0, awaited)
    done = arrays["c"].events[-1]
    for output in lists["c"]:
        supersede(output.events, [*awaited, done], done)
    return _download(queue, lists["c"], outputs) if returns_to_host else lists["c"]


def _as_list(name: str, members: Any) -> list[Any]:
    try:
        return list(members)
    except TypeError:
        raise TypeError(f"{name} is a {type(members).__name__}, not a list of matrices") from None


def _scalars(name: str, given: Any, count: int) -> list[complex]:
    """One for each group."""
    if np.shape(given) == ():
        return [scalar(name, given)] * count
    if np.shape(given) != (count,):
        raise ValueError(f"{name} has shape {np.shape(given)}, not () or {(count,)}")
    return [scalar(f"{name}[{i}]", value) for i, value in enumerate(given)]


def _survey_groups(
    given: dict[str, list[Any]], dtype: Any, is_scaled: bool
) -> tuple[dict[str, list[Any]], list[Product], set[str]]:
    """The lists' arrays, each group's product, and the names of the lists that are NumPy's."""
    lists: dict[str, list[Any]] = {name: [] for name in given}
    products: list[Product] = []
    for i, group in enumerate(zip(*given.values())):
        arrays, geometries, _ = survey(dict(zip(given, group)))
        for name, members in lists.items():
            members.append(x := arrays.get(name))
            if x is None or isinstance(x, np.ndarray) != isinstance(members[0], np.ndarray):
                raise TypeError(f"{name} does not hold only NumPy's arrays or only PyOpenCL's")
            if len(x.shape) != 2:
                raise ValueError(f"{name}[{i}] has shape {x.shape}, and is no matrix")
        try:
            products.append(Product({x[0]: Operand.of(x) for x in geometries}, dtype, is_scaled))
        except (TypeError, ValueError) as error:
            raise type(error)(f"in group {i}, {error}") from None
    return lists, products, {name for name in lists if isinstance(lists[name][0], np.ndarray)}


def _describe(
    frame: Frame, products: list[Product], alphas: list[complex], betas: list[complex]
) -> np.ndarray:
    """Fills in the call, and returns its groups without their offsets."""
    groups = np.zeros(len(products), _native.GROUP)
    groups["alpha"], groups["beta"] = alphas, betas
    for i, product in enumerate(products):
        for name, x in product.matrices.items():
            if type_name(x.dtype) != type_name(first := products[0].matrices[name].dtype):
                raise TypeError(f"{name}[{i}] is {x.dtype}, but {name}[0] is {first}")
        groups[["m", "n", "k"]][i] = product.m, product.n, product.k
    row_major, groups["ldc"] = _common_storage("c", products)
    products[0].describe(frame, row_major)
    call = frame.call
    for name in "ab":
        own, groups[f"ld{name}"] = _common_storage(name, products)
        setattr(call, f"transpose_{name}", own != row_major)
    if call.has_d and _common_storage("addend", products) != (row_major, list(groups["ldc"])):
        raise ValueError("the addends' strides are not those of c")
    call.batch_count, call.groups = len(groups), groups.ctypes.data
    return groups


def _common_storage(name: str, products: list[Product]) -> tuple[bool, list[int | None]]:
    for row_major in (True, False):
        lds = [product.matrices[name].leading_dimension(row_major) for product in products]
        if None not in lds:
            return row_major, lds
    raise ValueError(f"the matrices of {name} are neither all row-major nor all column-major")


def _place(name: str, members: list[Any]) -> tuple[cla.Array, list[int]]:
    """The lowest of the members, and the offset of each from it."""
    filled = [x for x in members if x.size] or members
    lowest: cla.Array = min(filled, key=lambda x: x.offset)
    itemsize = lowest.dtype.itemsize
    for x in filled:
        if x.size and _handle(x) != _handle(lowest):
            raise ValueError(f"the matrices of {name} are not all views of one array")
        if x.offset % itemsize:
            raise ValueError(f"an offset in {name} is not a multiple of {itemsize} bytes")
    return lowest, [(x.offset - lowest.offset) // itemsize if x.size else 0 for x in members]


def _handle(array: Any) -> int:
    data = array.base_data
    return int(data.int_ptr if isinstance(data, cl.MemoryObjectHolder) else data.svm_ptr)


def _views(flat: cla.Array, shapes: list[Shape]) -> list[cla.Array]:
    starts = itertools.accumulate(map(math.prod, shapes), initial=0)
    shared: dict[str, Any] = {"data": flat.base_data, "allocator": flat.allocator}
    return [
        cla.Array(flat.queue, shape, flat.dtype, offset=start * flat.dtype.itemsize, **shared)
        for shape, start in zip(shapes, starts)
    ]


def _upload(queue: cl.CommandQueue, members: list[Any]) -> list[cla.Array]:
    flat = _host.upload(queue, np.concatenate([np.asarray(x).ravel() for x in members]))
    return _views(flat, [x.shape for x in members])


def _download(queue: cl.CommandQueue, views: list[Any], outputs: list[Any]) -> list[np.ndarray]:
    """Into `outputs`, unless there are none."""
    sizes = [x.size for x in views]
    flat = cla.Array(queue, sum(sizes), views[0].dtype, data=views[0].base_data)
    flat.events = views[0].events
    pieces = np.split(_host.download(queue, flat), np.cumsum(sizes[:-1], dtype=np.intp))
    results = [piece.reshape(view.shape) for piece, view in zip(pieces, views)]
    for output, result in zip(outputs, results):
        output[...] = result
    return outputs or results
