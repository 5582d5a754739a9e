"""clgemm.gemm against numpy.matmul."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest

import clgemm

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


def assert_matches(queue: cl.CommandQueue, a: np.ndarray, b: np.ndarray, **options: Any) -> None:
    got = clgemm.gemm(cla.to_device(queue, a), cla.to_device(queue, b), **options).get()
    assert got.dtype == options.get("dtype", np.int32 if a.dtype == np.int8 else a.dtype)
    expected = np.matmul(a.astype(np.complex128), b.astype(np.complex128))
    assert got.shape == expected.shape
    np.testing.assert_array_equal(got.astype(np.complex128), expected)


@pytest.mark.parametrize(
    "dtype", ["float32", "float64", "complex64", "complex128", "float16", "int8"]
)
def test_types(queue: cl.CommandQueue, dtype: str) -> None:
    assert_matches(queue, values((19, 17), dtype), values((17, 23), dtype))


def test_half_accumulates_in_float_and_may_write_it(queue: cl.CommandQueue) -> None:
    a, b = np.ones((19, 4097), np.float16), np.ones((4097, 23), np.float16)
    assert_matches(queue, a, b, dtype=np.float32)


def test_bfloat16(queue: cl.CommandQueue) -> None:
    dtype = pytest.importorskip("ml_dtypes").bfloat16
    assert_matches(queue, values((19, 16), dtype), values((16, 23), dtype))


@pytest.mark.parametrize(
    ("a_shape", "b_shape"),
    [
        ((17,), (17,)),
        ((17,), (17, 23)),
        ((19, 17), (17,)),
        ((3, 19, 17), (17,)),
        ((17,), (3, 17, 23)),
        ((3, 19, 17), (17, 23)),
        ((2, 3, 19, 17), (2, 3, 17, 23)),
        ((2, 1, 19, 17), (3, 17, 23)),
        ((19, 0), (0, 23)),
        ((0, 17), (17, 23)),
        ((0, 19, 17), (17, 23)),
    ],
)
def test_shapes(queue: cl.CommandQueue, a_shape: tuple[int, ...], b_shape: tuple[int, ...]) -> None:
    assert_matches(queue, values(a_shape), values(b_shape))


def random_view(queue: cl.CommandQueue, shape: tuple[int, ...]) -> tuple[Any, ...]:
    """Padded, offset, perhaps transposed, with batch axes that may skip or run backwards."""
    transposed = random.random() < 0.5
    *batch, lines, length = (*shape[:-2], shape[-1], shape[-2]) if transposed else shape
    steps = [int(random.choice([1, 2, -1])) for _ in batch]
    base = values((*(n * abs(step) for n, step in zip(batch, steps)), 2 * lines + 1, length + 3))
    index = (*(slice(None, None, step) for step in steps), slice(1, None, 2), slice(2, -1))

    def select(array: np.ndarray) -> np.ndarray:
        return array[index].swapaxes(-1, -2) if transposed else array[index]

    return (base, *view(queue, base, select))


def test_random_views_with_alpha_and_beta(queue: cl.CommandQueue) -> None:
    for _ in range(60):
        m, n, k = (int(size) for size in random.integers(17, 24, 3))
        batch = tuple(int(size) for size in random.integers(1, 4, random.integers(3)))
        _, a, device_a = random_view(queue, (*batch, m, k))
        _, b, device_b = random_view(queue, (*batch[random.integers(3) :], k, n))
        whole, c, device_c = random_view(queue, (*batch, m, n))
        assert clgemm.gemm(device_a, device_b, device_c, alpha=2, beta=-3) is device_c
        c[...] = 2 * a @ b - 3 * c
        got = np.empty_like(whole)
        cl.enqueue_copy(queue, got, device_c.base_data)
        np.testing.assert_array_equal(got, whole)


def test_strided_vectors(queue: cl.CommandQueue) -> None:
    a, device_a = view(queue, values((19, 17)), lambda array: array)
    x, device_x = view(queue, values((17, 5)), lambda array: array[:, 2])
    np.testing.assert_array_equal(clgemm.gemm(device_a, device_x).get(), a @ x)


def test_updates_a_block_from_others_of_the_same_matrix(queue: cl.CommandQueue) -> None:
    host = values((40, 40))
    device = cla.to_device(queue, host)
    clgemm.gemm(device[17:, :17], device[:17, 17:], device[17:, 17:], alpha=-1, beta=1)
    host[17:, 17:] -= host[17:, :17] @ host[:17, 17:]
    np.testing.assert_array_equal(device.get(), host)


ACTIVATIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "gelu": lambda x: x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2,
    "silu": lambda x: x / (1 + np.exp(-x)),
}


@pytest.mark.parametrize(
    ("activation", "bias_shape", "order"),
    [("relu", (19,), "C"), ("gelu", (19, 1), "C"), ("silu", (1, 19), "F")],
)
def test_epilogues(
    queue: cl.CommandQueue, activation: Any, bias_shape: tuple[int, ...], order: str
) -> None:
    a, b, bias = values((19, 17)), values((17, 19)), values(bias_shape)
    device_a, device_b, device_bias = (cla.to_device(queue, array) for array in (a, b, bias))
    c = cla.empty(queue, (19, 19), np.float32, order=order)
    clgemm.gemm(device_a, device_b, c, alpha=0.125, bias=device_bias, activation=activation)
    expected = ACTIVATIONS[activation](0.125 * a.astype(float) @ b + bias)
    np.testing.assert_allclose(c.get(), expected, rtol=1e-5, atol=1e-5)
