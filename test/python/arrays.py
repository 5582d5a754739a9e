"""Operands for the tests."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

random = np.random.default_rng(7)


def values(shape: tuple[int, ...], dtype: Any = np.float32) -> np.ndarray:
    """Small integers, whose products every type computes exactly."""
    numbers = random.integers(-4, 5, size=(2, *shape))
    is_complex = np.dtype(dtype).kind == "c"
    return np.array(numbers[0] + 1j * numbers[1] if is_complex else numbers[0]).astype(dtype)


def view(
    queue: cl.CommandQueue, base: np.ndarray, select: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, cla.Array]:
    """The same view of an array on the host and of its copy on the device."""
    host = select(base)
    offset = host.ctypes.data - base.ctypes.data
    data = cla.to_device(queue, base).base_data
    return host, cla.Array(
        queue, host.shape, host.dtype, data=data, offset=offset, strides=host.strides
    )
