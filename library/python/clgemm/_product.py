"""Turns arrays into the C API's call, by the rules of numpy.matmul."""

from __future__ import annotations

import ctypes
import math

import numpy as np
import pyopencl.array as cla
from numpy.typing import DTypeLike

from clgemm import _native
from clgemm._operand import Operand

_OUTPUT_TYPES = {
    "float16": ("float16", "float32"),
    "bfloat16": ("bfloat16", "float32"),
    "int8": ("int32",),
}


def _output_type(a: np.dtype, b: np.dtype, wanted: DTypeLike | None) -> np.dtype:
    inputs = _native.TYPES[:-1]
    if a != b or a.name not in inputs or not a.isnative:
        raise TypeError(f"a is {a} and b is {b}; both must be the same one of {', '.join(inputs)}")
    allowed = _OUTPUT_TYPES.get(a.name, (a.name,))
    output = np.dtype(allowed[0] if wanted is None else wanted)
    if output.name not in allowed or not output.isnative:
        raise TypeError(f"a product of {a} is {' or '.join(allowed)}, not {output}")
    return output


class Product:
    """a @ b before it has anywhere to go: `shape` and `dtype` are those of its result."""

    def __init__(
        self, a: cla.Array, b: cla.Array, c: cla.Array | None, dtype: DTypeLike | None
    ) -> None:
        left, right = Operand.of("a", a), Operand.of("b", b)
        if c is not None:
            Operand.of("c", c)
            dtype = c.dtype if dtype is None else dtype
        self._input = a.dtype
        self.dtype = _output_type(a.dtype, b.dtype, dtype)

        mismatch = f"a has shape {a.shape} and b has shape {b.shape}"
        if not a.shape or not b.shape:
            raise ValueError(f"{mismatch}; each needs an axis")
        self._a_is_vector, self._b_is_vector = len(a.shape) == 1, len(b.shape) == 1
        self._a = left.with_axis(1) if self._a_is_vector else left
        self._b = right.with_axis(0) if self._b_is_vector else right
        (self._m, self._k), (depth, self._n) = self._a.shape[-2:], self._b.shape[-2:]
        if depth != self._k:
            raise ValueError(f"{mismatch}; {self._k} columns do not match {depth} rows")
        try:
            self._batch = np.broadcast_shapes(self._a.shape[:-2], self._b.shape[:-2])
        except ValueError:
            raise ValueError(f"{mismatch}; their batch axes do not broadcast") from None
        rows = () if self._a_is_vector else (self._m,)
        columns = () if self._b_is_vector else (self._n,)
        self.shape = (*self._batch, *rows, *columns)

    def call(self, c: cla.Array | None, alpha: complex, beta: complex) -> _native.Call:
        """The call that writes `c`; without one, that for a new array, with a null buffer."""
        output = self._unallocated_output() if c is None else self._output(c)
        row_major, ldc = output.storage()
        (a_row_major, lda), (b_row_major, ldb) = (x.storage(row_major) for x in (self._a, self._b))
        call = _native.Call(
            struct_size=ctypes.sizeof(_native.Call),
            input=_native.TYPES.index(self._input.name),
            output=_native.TYPES.index(self.dtype.name),
            layout=_native.ROW_MAJOR if row_major else _native.COLUMN_MAJOR,
            transpose_a=a_row_major != row_major,
            transpose_b=b_row_major != row_major,
            m=self._m,
            n=self._n,
            k=self._k,
            alpha=self._scalar("alpha", alpha),
            beta=self._scalar("beta", beta),
            a=_native.Matrix(self._a.buffer, lda),
            b=_native.Matrix(self._b.buffer, ldb),
            c=_native.Matrix(output.buffer, ldc),
            batch_count=math.prod(self._batch),
        )
        self._place_batch(call, (self._a, self._b, output))
        return call

    def set_bias(self, options: _native.Options, bias: cla.Array, c: cla.Array | None) -> None:
        """The bias's shape says how it is added, as in `a @ b + bias`."""
        values = Operand.of("bias", bias)
        if bias.dtype != self.dtype:
            raise TypeError(f"bias is {bias.dtype}, but the result is {self.dtype}")
        kinds: dict[tuple[int, ...], int]
        if self._b_is_vector:
            kinds = {(self._m,): _native.BIAS_PER_ROW}
        elif self._a_is_vector:
            kinds = {(self._n,): _native.BIAS_PER_COLUMN}
        else:
            kinds = dict.fromkeys([(self._n,), (1, self._n)], _native.BIAS_PER_COLUMN)
            kinds[self._m, 1] = _native.BIAS_PER_ROW
        if values.shape not in kinds:
            raise ValueError(f"bias has shape {values.shape}, not one of {list(kinds)}")
        if any(size > 1 and step != 1 for size, step in zip(values.shape, values.strides)):
            raise ValueError("bias is not contiguous")
        if c is not None and values.overlaps(Operand.of("c", c)):
            raise ValueError("c overlaps bias")
        if values.buffer is not None:
            options.bias = kinds[values.shape]
            options.bias_buffer = values.buffer
            options.bias_offset = values.offset

    def _scalar(self, name: str, value: complex) -> _native.Scalar:
        number = complex(value)
        if number.imag != 0 and self.dtype.kind != "c":
            raise TypeError(f"{name} is {value}, but the result is {self.dtype}")
        return _native.Scalar(number.real, number.imag)

    def _output(self, c: cla.Array) -> Operand:
        output = Operand.of("c", c)
        if c.dtype != self.dtype:
            raise TypeError(f"c is {c.dtype}, but dtype is {self.dtype}")
        if output.shape != self.shape:
            raise ValueError(f"c has shape {output.shape}, but the product has {self.shape}")
        for source in (self._a, self._b):
            if output.overlaps(source):
                raise ValueError(f"c overlaps {source.name}")
        if self._b_is_vector:
            output = output.with_axis(0)
        return output.with_axis(1) if self._a_is_vector else output

    def _unallocated_output(self) -> Operand:
        shape = (*self._batch, self._m, self._n)
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        return Operand("c", None, self.dtype.itemsize, 0, shape, strides)

    def _place_batch(self, call: _native.Call, operands: tuple[Operand, ...]) -> None:
        """A strided batch where each operand advances evenly, and else a list of offsets."""
        strides = [operand.batch_stride(self._batch) for operand in operands]
        if None in strides:
            offsets = zip(*(operand.batch_offsets(self._batch) for operand in operands))
            items = [_native.BatchItem(call.alpha, call.beta, *item) for item in offsets]
            call.items = (_native.BatchItem * len(items))(*items)
            return
        for matrix, operand, stride in zip((call.a, call.b, call.c), operands, strides):
            matrix.offset, matrix.stride = operand.offset, stride
