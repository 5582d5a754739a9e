"""Whether two arrays share memory, however they were made."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyopencl as cl

_PARENT, _FLAGS = cl.mem_info.ASSOCIATED_MEMOBJECT, cl.mem_info.FLAGS
_USE_HOST_PTR = cl.mem_flags.USE_HOST_PTR
_HOST = 0


def refuse_overlaps(outputs: Iterable[str], arrays: Mapping[str, Any]) -> None:
    """Raise ValueError if one of the arrays named in `outputs` shares an element with another.

    Interleaved blocks of one matrix share none. The message names the two in the order of `arrays`.
    """
    written = set(outputs)
    extents = [
        _Extent(name, array, rank)
        for rank, (name, array) in enumerate(arrays.items())
        if array.size
    ]
    # In the order of their addresses, each is compared only with the earlier ones that reach it.
    earlier_outputs: list[_Extent] = []
    earlier_inputs: list[_Extent] = []
    for new in sorted(extents, key=lambda x: x.low):
        is_output = new.name in written
        for earlier in (earlier_outputs, earlier_inputs) if is_output else (earlier_outputs,):
            earlier[:] = [old for old in earlier if old.high > new.low]
            for old in earlier:
                if np.shares_memory(old.addresses, new.addresses):
                    first, second = sorted((old, new), key=lambda x: x.rank)
                    raise ValueError(f"{first.name} overlaps {second.name}")
        (earlier_outputs if is_output else earlier_inputs).append(new)


def has_own_buffer(output: Any, arrays: Iterable[Any]) -> bool:
    """A quick look that settles the usual case. `arrays` has the output too."""
    sharers = 0
    try:
        data = output.base_data
        if data.get_info(_FLAGS) & _USE_HOST_PTR:
            return False
        whole = (data.get_info(_PARENT) or data).int_ptr
        for array in arrays:
            data = array.base_data
            sharers += (data.get_info(_PARENT) or data).int_ptr == whole
    except AttributeError:  # One of them is in no buffer.
        return False
    return sharers == 1


def _place(array: Any) -> tuple[int, int]:
    """An address space (the host's, or a whole buffer's handle) and the array's address in it."""
    if isinstance(array, np.ndarray):
        return _HOST, array.ctypes.data
    data, start = array.base_data, array.offset
    if hasattr(data, "svm_ptr"):
        return _HOST, data.svm_ptr + start
    parent = data.get_info(_PARENT)
    if parent is not None:
        data, start = parent, start + data.offset
    if data.get_info(_FLAGS) & _USE_HOST_PTR:
        return _HOST, data.get_host_array((1,), np.uint8).ctypes.data + start
    return data.int_ptr, start


class _Extent:
    """Where an array lies. `low` and `high` are an address space, and its bounds there."""

    def __init__(self, name: str, array: Any, rank: int) -> None:
        self.name, self.rank, self._array = name, rank, array
        space, self._start = _place(array)
        low, high = self._start, self._start + array.dtype.itemsize
        for size, stride in zip(array.shape, array.strides):
            if stride < 0:
                low += (size - 1) * stride
            else:
                high += (size - 1) * stride
        self.low, self.high = (space, low), (space, high)

    @functools.cached_property
    def addresses(self) -> np.ndarray:
        """A host array with the same geometry and no memory behind it, never to be read."""
        not_null = 4096
        interface = {
            "version": 3,
            "data": (not_null + int(self._start), True),
            "typestr": f"|V{self._array.dtype.itemsize}",
            "shape": tuple(self._array.shape),
            "strides": tuple(self._array.strides),
        }
        return np.asarray(SimpleNamespace(__array_interface__=interface))
