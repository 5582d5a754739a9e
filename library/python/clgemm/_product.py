"""Makes the recipe of a product, by the rules of numpy.matmul."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from clgemm import _native
from clgemm._operand import Geometry, Operand, Shape, dense_strides, type_name
from clgemm._quantised import BlockType
from clgemm._recipe import PRODUCT_SLOTS, Frame, Recipe, Result, Slot, new_frame
from clgemm._types import NARROW_TYPES, result_type

_SCALES = ("row_scales", "column_scales")


@functools.lru_cache(maxsize=1024)
def product_recipe(
    geometries: tuple[Geometry, ...],
    activation: str | None,
    dtype: Any,
    math_mode: str | None,
    variant: str | None,
) -> Recipe:
    operands = {geometry[0]: Operand.of(geometry) for geometry in geometries}
    frame = new_frame(math_mode, variant)
    product = Product(operands, dtype, any(name in operands for name in _SCALES))
    product.describe(frame)
    sides = describe_epilogue(frame, operands, activation, product)
    matrices = list(product.matrices.values())
    parts, items = _place_batch(frame, product.batch, matrices, sides)
    counts = operands.get("row_counts")
    if counts is not None:
        if items is not None or len(parts) > 1:
            raise ValueError("with row_counts, no array may run backwards from group to group")
        frame.call.has_row_counts = 1
        sides.append(counts)
    result = Result("c", product.shape, product.dtype, is_overwritten=counts is None)
    return Recipe(frame, result, slots_of(matrices + sides), parts, items)


class Product:
    """a @ b, of `shape` and `dtype`. `matrices` has a, b, c and any addend, each with two axes."""

    def __init__(self, operands: dict[str, Operand], dtype: Any, is_scaled: bool) -> None:
        for name in "ab":
            if name not in operands:
                raise TypeError(f"{name} is None, not a PyOpenCL or NumPy array")
        a, b, c = operands["a"], operands["b"], operands.get("c")
        wanted = c.dtype if dtype is None and c is not None else dtype
        self.dtype = result_type(a.dtype, b.dtype, wanted, is_scaled)
        for weights, transposed in ((a, False), (b, True)):
            if isinstance(weights.dtype, BlockType) and weights.dtype.transposed != transposed:
                raise ValueError("blocks must run along the sum: gemm(w, x) or gemm(x, w.T)")

        mismatch = f"a has shape {a.shape} and b has shape {b.shape}"
        if not a.shape or not b.shape:
            raise ValueError(f"{mismatch}; each needs an axis")
        self._a_is_vector, self._b_is_vector = len(a.shape) == 1, len(b.shape) == 1
        a = a.with_axis(1) if self._a_is_vector else a
        b = b.with_axis(0) if self._b_is_vector else b
        (self.m, self.k), (depth, self.n) = a.shape[-2:], b.shape[-2:]
        if depth != self.k:
            raise ValueError(f"{mismatch}; {self.k} columns do not match {depth} rows")
        batch = _broadcast(a.shape[:-2], b.shape[:-2])
        if batch is None:
            raise ValueError(f"{mismatch}; their batch axes do not broadcast")
        self.batch = batch
        if "row_counts" in operands:
            _check_row_counts(operands["row_counts"], operands["a"], b)
            batch = ()
        rows = () if self._a_is_vector else (self.m,)
        columns = () if self._b_is_vector else (self.n,)
        self.shape = (*batch, *rows, *columns)

        c = c or Operand("c", self.shape, dense_strides(self.shape), self.dtype)
        if c.dtype != self.dtype:
            raise TypeError(f"c is {c.dtype}, but dtype is {self.dtype}")
        if c.shape != self.shape:
            raise ValueError(f"c has shape {c.shape}, but the product has {self.shape}")
        self.matrices = {"a": a, "b": b, "c": self.like_result(c)}
        if "addend" in operands:
            self.matrices["addend"] = self._take_addend(operands["addend"], batch)

    def like_result(self, operand: Operand) -> Operand:
        """With the axes that a vector took from the result, and at least two."""
        while len(operand.shape) < 2 - self._a_is_vector - self._b_is_vector:
            operand = operand.with_axis(len(operand.shape))
        operand = operand.with_axis(0) if self._b_is_vector else operand
        return operand.with_axis(1) if self._a_is_vector else operand

    def describe(self, frame: Frame, row_major: bool | None = None) -> None:
        """Fill in the types, the sizes and how one item's matrices lie."""
        call = frame.call
        a, b, c = (self.matrices[name] for name in "abc")
        addend = self.matrices.get("addend")
        if row_major is None:
            row_major = c.storage(addend is None or addend.storage()[0])[0]
        call.layout = _native.ROW_MAJOR if row_major else _native.COLUMN_MAJOR
        call.input, call.b_type, call.output = (
            _native.TYPES.index(type_name(x.dtype)) for x in (a, b, c)
        )
        call.has_b_type = call.b_type != call.input
        call.m, call.n, call.k = self.m, self.n, self.k
        a_row_major, call.a.ld = a.storage(row_major)
        b_row_major, call.b.ld = b.storage(row_major)
        call.transpose_a, call.transpose_b = a_row_major != row_major, b_row_major != row_major
        call.c.ld = (addend or c).ld_like("c", row_major)
        if addend is not None:
            call.has_d, call.d.ld = 1, c.ld_like("the addend", row_major)

    def _take_addend(self, given: Operand, batch: Shape) -> Operand:
        if given.dtype != self.dtype:
            raise TypeError(f"addend is {given.dtype}, but the result is {self.dtype}")
        addend = self.like_result(given)
        if addend.shape[-2:] != (self.m, self.n) or _broadcast(addend.shape[:-2], batch) != batch:
            raise ValueError(
                f"addend has shape {given.shape}, but the product has {self.shape};"
                " only batch axes broadcast"
            )
        return addend


def describe_epilogue(
    frame: Frame, operands: dict[str, Operand], activation: str | None, product: Product
) -> list[Operand]:
    """Returns the bias and the scales, each as a stack of one-row matrices."""
    options, m, n, batch = frame.options, product.m, product.n, product.batch
    options.activation = _native.enumerator("activation", activation, _native.ACTIVATIONS)
    sides = []
    if (given := operands.get("bias")) is not None:
        if type_name(given.dtype) == "float32" and type_name(product.dtype) in NARROW_TYPES:
            options.has_bias_type, options.bias_type = 1, _native.TYPES.index("float32")
        elif given.dtype != product.dtype:
            raise TypeError(f"bias is {given.dtype}, but the result is {product.dtype}")
        # Its shape says how it is added, as in `a @ b + bias`.
        bias = product.like_result(given)
        per_row = bias.shape[-2:] == (m, 1)
        if not (per_row or bias.shape[-2:] == (1, n)) or not _fits(bias.shape[:-2], batch):
            raise ValueError(
                f"bias has shape {given.shape}, which does not broadcast to {product.shape} as a"
                " value for each row or for each column"
            )
        options.bias = _native.BIAS_PER_ROW if per_row else _native.BIAS_PER_COLUMN
        sides.append(bias.transposed() if per_row else bias)
    for name, length in zip(_SCALES, (m, n)):
        if (given := operands.get(name)) is None:
            continue
        wanted = "float64" if type_name(product.dtype) == "float64" else "float32"
        if type_name(given.dtype) != wanted:
            raise TypeError(f"{name} is {given.dtype}, not {wanted}")
        if given.shape[-1:] != (length,) or not _fits(given.shape[:-1], batch):
            raise ValueError(
                f"{name} has shape {given.shape}, not {(length,)} or {(*batch, length)}"
            )
        setattr(options, f"has_{name}", 1)
        sides.append(given.with_axis(1))
    for side in sides:
        if side.shape[-1] > 1 and side.strides[-1] != 1:
            raise ValueError(f"{side.name} is not contiguous")
    return sides


def set_stride(frame: Frame, name: str, stride: int) -> None:
    """From one item of the batch to the next."""
    if name == "bias":
        frame.options.bias_stride = stride
    elif name in _SCALES:
        getattr(frame.options, name).stride = stride
    else:
        getattr(frame.call, _field_of(name, frame.call.has_d)).stride = stride


def slots_of(operands: list[Operand]) -> list[tuple[Operand, Slot]]:
    has_addend = any(x.name == "addend" for x in operands)
    return [(x, PRODUCT_SLOTS[_field_of(x.name, has_addend)]) for x in operands]


def _field_of(name: str, has_addend: bool) -> str:
    """The C API reads its C, and writes D if there is one."""
    return {"addend": "c", "c": "d"}.get(name, name) if has_addend else name


def _broadcast(one: Shape, other: Shape) -> Shape | None:
    try:
        return np.broadcast_shapes(one, other) if one and other else one or other
    except ValueError:
        return None


def _fits(own: Shape, batch: Shape) -> bool:
    return _broadcast(own, batch) == (1,) * (len(own) - len(batch)) + batch


def _check_row_counts(counts: Operand, a: Operand, b: Operand) -> None:
    if type_name(counts.dtype) != "int32":
        raise TypeError(f"row_counts is {counts.dtype}, not int32")
    if len(a.shape) != 2 or len(b.shape) != 3 or counts.shape != b.shape[:1]:
        raise ValueError(
            f"a, b and row_counts have shapes {a.shape}, {b.shape} and {counts.shape},"
            " not (m, k), (groups, k, n) and (groups,)"
        )
    if counts.shape[0] > 1 and counts.strides != (1,):
        raise ValueError("row_counts is not contiguous")


def _place_batch(
    frame: Frame, batch: Shape, matrices: list[Operand], sides: list[Operand]
) -> tuple[list[dict[str, int]], np.ndarray | None]:
    """A recipe's parts and items: a strided batch, else a list, else several strided batches."""

    def advance_evenly(operands: list[Operand], axes: Shape) -> bool:
        return all(x.batch_stride(axes) is not None for x in operands)

    strided, outer_axes, items = matrices + sides, 0, None
    # A list has offsets for three matrices, and nothing else.
    if not advance_evenly(strided, batch) and len(matrices) == 3 and advance_evenly(sides, batch):
        strided, items = sides, np.zeros(math.prod(batch), _native.BATCH_ITEM)
    while not advance_evenly(strided, batch[outer_axes:]):
        outer_axes += 1
    frame.call.batch_count = math.prod(batch[outer_axes:])
    parts: list[dict[str, int]] = [{} for _ in range(math.prod(batch[:outer_axes]))]
    for x in strided:
        set_stride(frame, x.name, x.batch_stride(batch[outer_axes:]) or 0)
        for part, offset in zip(parts, x.batch_offsets(batch, outer_axes)):
            part[x.name] = offset
    if items is not None:
        for x in matrices:
            offsets = np.array(x.batch_offsets(batch, len(batch)))
            parts[0][x.name] = int(offsets.min())
            items[f"{x.name}_offset"] = offsets - offsets.min()
    return parts, items
