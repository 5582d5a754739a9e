"""Reads an array's shape and strides as those of a stack of BLAS matrices."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

from clgemm._quantised import BlockType

Shape = tuple[int, ...]
# An argument's name, its shape, its strides in bytes and its dtype: all that a recipe depends on.
Geometry = tuple[str, Shape, Shape, Any]


class OrderError(ValueError):
    """Two matrices that must lie in one order do not."""


@functools.lru_cache(maxsize=64)
def type_name(dtype: Any) -> str:
    """NumPy is slow to give it. A foreign byte order stays in it, as in ">f4"."""
    return str(dtype)


def turned(axes: Shape) -> Shape:
    """A shape or strides, with the last two exchanged."""
    return (*axes[:-2], axes[-1], axes[-2])


def dense_strides(shape: Shape, itemsize: int = 1, by_columns: bool = False) -> Shape:
    if by_columns:
        return turned(dense_strides(turned(shape), itemsize))
    return tuple(math.prod(shape[axis + 1 :]) * itemsize for axis in range(len(shape)))


class Operand(NamedTuple):
    """An array whose last two axes are a matrix. Strides count elements, or bytes of blocks."""

    name: str
    shape: Shape
    strides: Shape
    dtype: Any
    row_bytes: int = 0  # Only of blocks.

    @staticmethod
    def of(geometry: Geometry) -> Operand:
        name, shape, strides, dtype = geometry
        if any(stride % dtype.itemsize for stride in strides):
            raise ValueError(f"{name}'s strides are not multiples of {dtype.itemsize} bytes")
        shape = tuple(map(int, shape))
        strides = tuple(int(stride) // dtype.itemsize for stride in strides)
        if not isinstance(dtype, BlockType):
            return Operand(name, shape, strides, dtype)
        rows = Operand(name, (*shape[:-1], dtype.row_length), strides, dtype, shape[-1])
        return rows.transposed() if dtype.transposed else rows

    def transposed(self) -> Operand:
        return self._replace(shape=turned(self.shape), strides=turned(self.strides))

    def with_axis(self, from_end: int) -> Operand:
        """Insert an axis of length 1 before the last `from_end` axes."""
        at = len(self.shape) - from_end
        return self._replace(
            shape=(*self.shape[:at], 1, *self.shape[at:]),
            strides=(*self.strides[:at], 0, *self.strides[at:]),
        )

    def leading_dimension(self, row_major: bool) -> int | None:
        """None if the matrix does not lie in that order."""
        outer, inner = (-2, -1) if row_major else (-1, -2)
        length = self.shape[inner]
        if isinstance(self.dtype, BlockType):
            if row_major == self.dtype.transposed:
                return None
            length = self.row_bytes
        if 0 in self.shape:
            return max(length, 1)
        # The stride of an axis of length 1 means nothing.
        if length > 1 and self.strides[inner] != 1:
            return None
        ld = self.strides[outer] if self.shape[outer] > 1 else length
        return ld if ld >= length else None

    def storage(self, prefer_row_major: bool = True) -> tuple[bool, int]:
        """Whether the matrix is row-major, and its leading dimension."""
        for row_major in (prefer_row_major, not prefer_row_major):
            if (ld := self.leading_dimension(row_major)) is not None:
                return row_major, ld
        raise ValueError(
            f"{self.name} has shape {self.shape[-2:]} and strides {self.strides[-2:]} in elements;"
            " one stride must be 1, and the other positive and at least that axis's length"
        )

    def ld_like(self, other: str, row_major: bool) -> int:
        """The leading dimension of a matrix that must lie in the order of the one named `other`."""
        own, ld = self.storage(row_major)
        if own != row_major:
            order = "row-major" if row_major else "column-major"
            raise OrderError(f"{self.name} is not {order}, as {other} is")
        return ld

    def _batch_strides(self, batch: Shape) -> Shape:
        own = zip(self.shape[:-2], self.strides[:-2])
        strides = (0,) * len(batch) + tuple(stride if size > 1 else 0 for size, stride in own)
        return strides[len(strides) - len(batch) :]

    def batch_stride(self, batch: Shape) -> int | None:
        """The step from each matrix to the next when broadcast to `batch`, if one step serves."""
        if not batch or 0 in batch:
            return 0
        axes = [axis for axis in zip(batch, self._batch_strides(batch)) if axis[0] > 1]
        for (_, outer_stride), (size, stride) in zip(axes, axes[1:]):
            if outer_stride != size * stride:
                return None
        step = axes[-1][1] if axes else 0
        return step if step >= 0 else None

    def batch_offsets(self, batch: Shape, axes: int) -> list[int]:
        """Where the matrices start along the first `axes` axes, when broadcast to `batch`."""
        offsets = [0]
        for size, stride in zip(batch[:axes], self._batch_strides(batch)):
            offsets = [offset + i * stride for offset in offsets for i in range(size)]
        return offsets
