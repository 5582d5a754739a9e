"""Mixed, FP8 and quantised inputs, with gguf and ml_dtypes as the oracles."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from arrays import random, values

import clgemm

gguf = pytest.importorskip("gguf")
ml_dtypes = pytest.importorskip("ml_dtypes")


def random_blocks(name: str, *shape: int) -> tuple[np.ndarray, np.ndarray]:
    """Any bytes that give finite weights, and those weights."""
    kind = gguf.GGMLQuantizationType[name]
    weights, size = gguf.GGML_QUANT_SIZES[kind]
    count = int(np.prod(shape)) // weights
    blocks = random.integers(256, size=(40 * count, size), dtype=np.uint8)
    with np.errstate(invalid="ignore"):
        sizes = np.abs(gguf.dequantize(blocks, kind)).max(axis=1)
    blocks = blocks[(sizes > 0.1) & (sizes < 1000)][:count].reshape(*shape[:-1], -1)
    return blocks, gguf.dequantize(blocks, kind).astype(float)


def assert_close(got: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
    assert got.shape == (a @ b).shape
    assert (np.abs(got - a @ b) <= 1e-5 * (np.abs(a) @ np.abs(b))).all()


@pytest.mark.parametrize("name", ["Q8_0", "Q4_0", "Q4_K", "Q6_K"])
def test_blocks_on_either_side(queue: cl.CommandQueue, name: str) -> None:
    blocks, weights = random_blocks(name, 2, 9, 512)
    x = values((512, 3))
    stack = clgemm.Quantised(blocks, gguf.GGMLQuantizationType[name])
    assert (stack.shape, stack.T.shape) == ((2, 9, 512), (2, 512, 9))
    assert_close(clgemm.gemm(stack, x, queue=queue), weights, x)
    rows = clgemm.Quantised(cla.to_device(queue, blocks)[1, 2::3], name)
    assert_close(clgemm.gemm(x.T, rows.T), x.T, weights[1, 2::3].T)


def test_refuses_blocks_that_do_not_fit() -> None:
    blocks = np.zeros((32, 18), np.uint8)
    weights, x = clgemm.Quantised(blocks, "q4_0"), values((32,))
    for kind, words, action in [
        (ValueError, "type is 'q5_0'", lambda: clgemm.Quantised(blocks, "q5_0")),
        (ValueError, "34-byte blocks", lambda: clgemm.Quantised(blocks, "q8_0")),
        (TypeError, "uint8", lambda: clgemm.Quantised(blocks.view(np.int8), "q4_0")),
        (ValueError, "along the sum", lambda: clgemm.gemm(values((2, 32)), weights)),
        (ValueError, "32 columns do not match 31", lambda: clgemm.gemm(weights, values((31,)))),
        (TypeError, "q4_0 and float32 is float32", lambda: clgemm.gemm(weights, x, dtype="f2")),
        (TypeError, "a is q4_0; all must", lambda: clgemm.gemv(weights, x)),
        (TypeError, "a is q4_0 and b is q4_0", lambda: clgemm.gemm(weights, weights.T)),
    ]:
        with pytest.raises(kind, match=words):
            action()


@pytest.mark.parametrize(
    ("a_type", "b_type", "result"),
    [
        ("float32", "float16", "float32"),
        ("float8_e4m3fn", "bfloat16", "bfloat16"),
        ("float8_e5m2", "float8_e4m3fn", "float32"),
    ],
)
def test_mixed_types(queue: cl.CommandQueue, a_type: str, b_type: str, result: str) -> None:
    a, b = values((5, 7)), values((7, 6))
    got = clgemm.gemm(a.astype(a_type), b.astype(b_type), queue=queue)
    assert got.dtype == result
    np.testing.assert_array_equal(got.astype(np.float32), a @ b)
