"""Reads an array's shape and strides as those of a stack of BLAS matrices."""

from __future__ import annotations

from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pyopencl.array as cla

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Operand:
    """An array whose last two axes are a matrix. Offset and strides count elements."""

    name: str
    buffer: int | None  # An empty array has none.
    itemsize: int
    offset: int
    shape: Shape
    strides: Shape

    @staticmethod
    def of(name: str, array: cla.Array) -> Operand:
        if not isinstance(array, cla.Array):
            raise TypeError(
                f"{name} is a {type(array).__name__}, not a pyopencl.array.Array;"
                " pyopencl.array.to_device makes one"
            )
        buffer = getattr(array.base_data, "int_ptr", None)
        if buffer is None and array.size > 0:
            raise TypeError(f"{name} is in shared virtual memory; clgemm needs an OpenCL buffer")
        itemsize = array.dtype.itemsize
        if any(count % itemsize for count in (array.offset, *array.strides)):
            raise ValueError(f"{name}'s offset and strides are not multiples of {itemsize} bytes")
        strides = tuple(int(stride) // itemsize for stride in array.strides)
        shape = tuple(int(size) for size in array.shape)
        return Operand(name, buffer, itemsize, int(array.offset) // itemsize, shape, strides)

    def with_axis(self, from_end: int) -> Operand:
        """Insert an axis of length 1 before the last `from_end` axes."""
        at = len(self.shape) - from_end
        return replace(
            self,
            shape=(*self.shape[:at], 1, *self.shape[at:]),
            strides=(*self.strides[:at], 0, *self.strides[at:]),
        )

    def _leading_dimension(self, row_major: bool) -> int | None:
        outer, inner = (-2, -1) if row_major else (-1, -2)
        length = self.shape[inner]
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
            if (ld := self._leading_dimension(row_major)) is not None:
                return row_major, ld
        raise ValueError(
            f"{self.name} has shape {self.shape[-2:]} and strides {self.strides[-2:]} in elements;"
            " one stride must be 1, and the other positive and at least that axis's length"
        )

    def _batch_strides(self, batch: Shape) -> Shape:
        own = zip(self.shape[:-2], self.strides[:-2])
        strides = tuple(stride if size > 1 else 0 for size, stride in own)
        return (0,) * (len(batch) - len(strides)) + strides

    def batch_stride(self, batch: Shape) -> int | None:
        """The step from each matrix to the next when broadcast to `batch`, if one step serves."""
        axes = [axis for axis in zip(batch, self._batch_strides(batch)) if axis[0] > 1]
        if not axes or 0 in batch:
            return 0
        for (_, outer_stride), (size, stride) in zip(axes, axes[1:]):
            if outer_stride != size * stride:
                return None
        return axes[-1][1] if axes[-1][1] >= 0 else None

    def batch_offsets(self, batch: Shape) -> list[int]:
        """Where each matrix starts when broadcast to `batch`."""
        offsets = [self.offset]
        for size, stride in zip(batch, self._batch_strides(batch)):
            offsets = [offset + i * stride for offset in offsets for i in range(size)]
        return offsets

    def overlaps(self, other: Operand) -> bool:
        """Whether an element is shared. Interleaved blocks of one matrix share none."""
        if self.buffer is None or self.buffer != other.buffer:
            return False
        return bool(np.shares_memory(self._addresses(), other._addresses()))

    def _addresses(self) -> np.ndarray:
        """A host array with the same geometry and no memory behind it, never to be read."""
        any_base = 4096
        interface = {
            "version": 3,
            "data": (any_base + self.offset * self.itemsize, True),
            "typestr": f"|V{self.itemsize}",
            "shape": self.shape,
            "strides": tuple(stride * self.itemsize for stride in self.strides),
        }
        return np.asarray(SimpleNamespace(__array_interface__=interface))
