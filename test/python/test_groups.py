"""Grouped products, and rows that are counted on the device."""

from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from arrays import values

import clgemm


def test_numpy_groups_with_their_own_scalars_biases_and_addends(queue: cl.CommandQueue) -> None:
    shapes = [(3, 5, 4), (0, 2, 3), (7, 1, 9), (2, 6, 0)]
    a, b = [values((m, k)) for m, _, k in shapes], [values((n, k)).T for _, n, k in shapes]
    addend, bias, scales = [values((m, n)) for m, n, _ in shapes], values((4, 1, 6)), values((7,))
    got = clgemm.grouped_gemm(
        a, b, alpha=[1, 2, 3, 4], addend=addend, bias=bias, row_scales=scales, queue=queue
    )
    for i, (m, n, _) in enumerate(shapes):
        expected = (i + 1) * scales[:m, None] * (a[i] @ b[i]) + addend[i] + bias[i, :, :n]
        np.testing.assert_array_equal(got[i], expected)


def test_views_on_the_device(queue: cl.CommandQueue) -> None:
    x, w, y = values((9, 6)), values((2, 5, 6)), values((9, 5))
    device_x, device_w, device_y = (cla.to_device(queue, array) for array in (x, w, y))
    a, b = [device_x[2:], device_x[:2]], [device_w[0].T, device_w[1, :3].T]
    expected = [x[2:] @ w[0].T, x[:2] @ w[1, :3].T]
    for got, product in zip(clgemm.grouped_gemm(a, b), expected):
        np.testing.assert_array_equal(got.get(), product)
    clgemm.grouped_gemm(a, b, [device_y[2:], device_y[:2, 1:4]], beta=1)
    y[2:] += expected[0]
    y[:2, 1:4] += expected[1]
    np.testing.assert_array_equal(device_y.get(cl.CommandQueue(queue.context)), y)


def test_refuses_groups_that_do_not_fit(queue: cl.CommandQueue) -> None:
    host = values((4, 4))
    a, b, c = (cla.to_device(queue, host) for _ in range(3))
    cases: list[tuple[type[Exception], str, tuple[Any, ...], dict[str, Any]]] = [
        (ValueError, "a has 1, b has 2", ([a], [b, b]), {}),
        (ValueError, "in group 1, .* do not match", ([a, a], [b, b[1:]]), {}),
        (ValueError, "not all views of one array", ([a, c], [b, b]), {}),
        (ValueError, "neither all row-major", ([a, a.T], [b, b]), {}),
        (ValueError, r"c\[0\] overlaps c\[1\]", ([a[:2], a[2:]], [b, b], [c[:2], c[1:3]]), {}),
        (ValueError, "no matrix", ([a[0]], [b]), {}),
        (ValueError, "alpha has shape", ([a], [b]), {"alpha": [1, 2]}),
        (ValueError, "no c to scale", ([a], [b]), {"beta": [1]}),
        (ValueError, "addends do not lie", ([a, a], [b, b]), {"addend": [c, c]}),
        (TypeError, "a is a NoneType, not a list", (None, [b]), {}),
        (TypeError, "alpha is a NoneType", ([a], [b]), {"alpha": None}),
        (TypeError, r"beta\[0\] is a NoneType", ([a], [b], [c]), {"beta": [None]}),
        (TypeError, "only NumPy's", ([a, host], [b, b]), {}),
        (TypeError, r"a\[1\] is float16", ([host, host.astype("f2")], [b, b]), {}),
    ]
    for kind, words, arguments, options in cases:
        with pytest.raises(kind, match=words):
            clgemm.grouped_gemm(*arguments, **options)


def test_thousands_of_outputs_are_not_compared_in_pairs(
    queue: cl.CommandQueue, monkeypatch: pytest.MonkeyPatch
) -> None:
    a, b, c = values((3000, 2, 3)), values((3, 2)), values((3000, 2, 2))
    monkeypatch.delattr(np, "shares_memory")
    clgemm.grouped_gemm(list(a), [b] * len(a), list(c), queue=queue)
    np.testing.assert_array_equal(c, a @ b)
    monkeypatch.undo()
    with pytest.raises(ValueError, match=r"c\[1234\] overlaps c\[2999\]"):
        clgemm.grouped_gemm(list(a), [b] * len(a), [*c[:-1], c[1234]], queue=queue)


def test_row_counts_deal_the_rows_to_experts(queue: cl.CommandQueue) -> None:
    x, w, bias, gates = values((10, 6)), values((3, 6, 5)), values((3, 1, 5)), values((10,))
    counts = cla.to_device(queue, np.array([9, 2, 0, 7], np.int32))[1:]
    got = clgemm.gemm(x, w, row_counts=counts, bias=bias, row_scales=gates)
    expected = np.zeros((10, 5))
    for expert, rows in ((0, slice(0, 2)), (2, slice(2, 9))):
        expected[rows] = gates[rows, None] * (x[rows] @ w[expert]) + bias[expert]
    np.testing.assert_array_equal(got, expected)
