"""Takes NumPy arrays to a device and back."""

from __future__ import annotations

import functools
import os

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

from clgemm._operand import dense_strides, turned


@functools.cache
def default_queue() -> cl.CommandQueue:
    """On the device that PYOPENCL_CTX names, else on the first GPU, else on the first device."""
    if "PYOPENCL_CTX" not in os.environ:
        for platform in cl.get_platforms():
            for device in platform.get_devices():
                if device.type & cl.device_type.GPU:
                    return cl.CommandQueue(cl.Context([device]))
    return cl.CommandQueue(cl.create_some_context(interactive=False))


def upload(queue: cl.CommandQueue, array: np.ndarray, by_columns: bool = False) -> cla.Array:
    # As bytes, because Python's buffers have no bfloat16 or FP8.
    data = np.asarray(array.swapaxes(-1, -2) if by_columns else array).ravel().view(np.uint8)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    buffer = cl.Buffer(queue.context, flags, hostbuf=data) if array.size else None
    strides = dense_strides(array.shape, array.itemsize, by_columns)
    return cla.Array(queue, array.shape, array.dtype, data=buffer, strides=strides)


def download(queue: cl.CommandQueue, array: cla.Array, by_columns: bool = False) -> np.ndarray:
    """`array` fills a buffer, with each of its matrices in that order."""
    flat = np.empty(array.size, array.dtype)
    if array.size and isinstance(array.base_data, cl.Buffer):
        cl.enqueue_copy(queue, flat.view(np.uint8), array.base_data, wait_for=array.events)
    if by_columns:
        return flat.reshape(turned(array.shape)).swapaxes(-1, -2)
    return flat.reshape(array.shape)


def require_writable(name: str, array: object) -> None:
    if isinstance(array, np.ndarray) and not array.flags.writeable:
        raise ValueError(f"{name} is read-only")
