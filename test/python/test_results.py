"""clgemm.gemm against numpy.matmul."""

import math
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from arrays import random, values, view

import clgemm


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


def test_a_float_bias_for_each_item_with_a_narrow_result(queue: cl.CommandQueue) -> None:
    a, b, bias = values((3, 5, 7), "float16"), values((7, 6), "float16"), values((3, 1, 6)) / 2
    got = clgemm.gemm(a, b, bias=bias, activation="gelu_tanh", queue=queue)
    x = a.astype(float) @ b + bias
    expected = x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2
    assert got.dtype == np.float16
    np.testing.assert_allclose(got, expected, rtol=1e-3, atol=1e-6)


def test_scales_turn_int8_into_float(queue: cl.CommandQueue) -> None:
    a, b = values((3, 5, 7), "int8"), values((7, 6), "int8")
    rows, columns = values((3, 5)) / 2, values((6,)) / 4
    got = clgemm.gemm(a, b, alpha=0.5, row_scales=rows, column_scales=columns, queue=queue)
    assert got.dtype == np.float32
    np.testing.assert_array_equal(got, 0.5 * rows[..., None] * (a.astype(float) @ b) * columns)


def test_random_addends_and_biases_broadcast_over_any_batch(queue: cl.CommandQueue) -> None:
    for _ in range(40):
        batch = tuple(int(size) for size in random.integers(1, 4, random.integers(3)))
        some_axes = [tuple(int(random.choice([1, size])) for size in batch) for _ in range(2)]
        _, a, device_a = random_view(queue, (*batch, 5, 7))
        b, bias = values((7, 6)), values((*some_axes[0], *[(1, 6), (5, 1)][random.integers(2)]))
        addend = values((*some_axes[1], 5, 6))
        options = {"addend": cla.to_device(queue, addend)} if random.random() < 0.5 else {}
        got = clgemm.gemm(device_a, b, bias=bias, **options)
        np.testing.assert_array_equal(got, a @ b + bias + (addend if options else 0))
        if options:
            np.testing.assert_array_equal(options["addend"].get(), addend)


def test_one_shape_at_other_places_with_other_scalars(queue: cl.CommandQueue) -> None:
    host = values((3, 4, 4))
    device = cla.to_device(queue, host)
    for i, j, alpha in [(0, 1, 1), (2, 0, -2), (1, 1, 3)]:
        got = clgemm.gemm(device[i], device[j], alpha=alpha).get()
        np.testing.assert_array_equal(got, alpha * host[i] @ host[j])


@pytest.mark.parametrize("mode", ["fp32", "split", "tf32", "emulated"])
def test_math_modes(queue: cl.CommandQueue, mode: str) -> None:
    assert_matches(queue, values((19, 17)), values((17, 23)), math_mode=mode)
