"""Whether two arrays share memory, however they were made."""

from __future__ import annotations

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

    Interleaved blocks of one matrix share none.
    """
    places = {name: _place(array) for name, array in arrays.items() if array.size}
    for name in outputs:
        if name not in places:
            continue
        space, start = places[name]
        for other, (other_space, other_start) in places.items():
            if other_space != space or other == name:
                continue
            if _share(arrays[name], start, arrays[other], other_start):
                raise ValueError(f"{name} overlaps {other}")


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


def _share(one: Any, start: int, other: Any, other_start: int) -> bool:
    # Most arrays in one buffer lie far apart, which is quicker to see than NumPy's exact answer.
    (low, high), (other_low, other_high) = _bounds(one, start), _bounds(other, other_start)
    if high <= other_low or other_high <= low:
        return False
    return bool(np.shares_memory(_addresses(one, start), _addresses(other, other_start)))


def _bounds(array: Any, start: int) -> tuple[int, int]:
    low, high = start, start + array.dtype.itemsize
    for size, stride in zip(array.shape, array.strides):
        if stride < 0:
            low += (size - 1) * stride
        else:
            high += (size - 1) * stride
    return low, high


def _addresses(array: Any, start: int) -> np.ndarray:
    """A host array with the same geometry and no memory behind it, never to be read."""
    not_null = 4096
    interface = {
        "version": 3,
        "data": (not_null + int(start), True),
        "typestr": f"|V{array.dtype.itemsize}",
        "shape": tuple(array.shape),
        "strides": tuple(array.strides),
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))
