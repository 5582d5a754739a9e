"""NumPy's arrays, shared virtual memory, and outputs that overlap inputs."""

from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.tools
import pytest
from arrays import values, view

import clgemm


@pytest.fixture
def svm(queue: cl.CommandQueue) -> Any:
    if queue.device.version.startswith("OpenCL 1") or not queue.device.svm_capabilities:
        pytest.skip("the device has no shared virtual memory")
    return pyopencl.tools.SVMAllocator(queue.context, queue=queue)


def test_numpy_arrays_with_any_strides_give_one() -> None:
    a, b = values((6, 14))[::-1, ::2], values((5, 7)).T
    for left, right in [(a, b), (a[0], b[:, 0]), (a[:0], b), (a[:, :0], b[:0])]:
        got = clgemm.gemm(left, right)
        assert isinstance(got, np.ndarray)
        np.testing.assert_array_equal(got, left @ right)


@pytest.mark.parametrize("beta", [0, 2])
def test_a_numpy_output_is_written_in_place(queue: cl.CommandQueue, beta: int) -> None:
    a, b, whole = values((6, 7)), values((7, 5)), values((10, 12))
    expected = whole.copy()
    expected.T[::2, ::2] = a @ b + beta * whole.T[::2, ::2]
    c = whole.T[::2, ::2]
    assert clgemm.gemm(cla.to_device(queue, a), b, c, beta=beta) is c
    np.testing.assert_array_equal(whole, expected)


@pytest.mark.parametrize("batch", [(), (2,)])
def test_a_numpy_addend_or_output_lies_like_the_other(
    queue: cl.CommandQueue, batch: tuple[int, ...]
) -> None:
    a, b, scales = values((*batch, 6, 7)), values((7, 5)), values((*batch, 6))
    addend, by_columns = view(queue, values((*batch, 5, 6)), lambda x: x.swapaxes(-1, -2))
    expected = scales[..., None] * (a @ b) + addend
    c = np.empty_like(expected)
    clgemm.explain(a, b, c, addend=by_columns)
    clgemm.gemm(a, b, c, addend=by_columns, row_scales=scales)
    np.testing.assert_array_equal(c, expected)
    clgemm.gemm(a, b, by_columns, addend=addend, row_scales=scales)
    identity = np.eye(5, dtype=np.float32)
    np.testing.assert_array_equal(clgemm.gemm(by_columns, identity), expected)


def test_shared_virtual_memory(queue: cl.CommandQueue, svm: Any) -> None:
    a, b, bias, addend = values((6, 7)), values((7, 5)), values((5,)), values((4, 5))
    shared = [cla.to_device(queue, x, allocator=svm) for x in (a, b, bias, addend)]
    c = clgemm.gemm(shared[0][2:], shared[1], bias=shared[2], addend=shared[3])
    assert isinstance(c.base_data, cl.SVMPointer)
    np.testing.assert_array_equal(c.get(), a[2:] @ b + bias + addend)
    np.testing.assert_array_equal(clgemm.syrk(shared[0][2:]).get(), np.tril(a[2:] @ a[2:].T))


def square(queue: cl.CommandQueue, data: Any, offset: int = 0) -> cla.Array:
    return cla.Array(queue, (4, 4), np.float32, data=data, offset=offset)


def assert_only_the_first_overlaps(a: Any, overlapping: Any, apart: Any) -> None:
    b = values((4, 4))
    for name, call in {
        "c overlaps a": lambda c: clgemm.gemm(a, b, c),
        "c overlaps addend": lambda c: clgemm.gemm(b, b, c, addend=a),
        "b overlaps a": lambda c: clgemm.trmm(a, c),
        r"c\[0\] overlaps b\[0\]": lambda c: clgemm.grouped_gemm([b], [a], [c])[0],
    }.items():
        with pytest.raises(ValueError, match=name):
            call(overlapping)
        assert call(apart) is apart
        if isinstance(apart, cla.Array):
            apart.finish()


def test_overlap_through_sub_buffers(queue: cl.CommandQueue) -> None:
    step = max(queue.device.mem_base_addr_align // 8, 128)
    whole = cla.to_device(queue, np.zeros(step, np.float32)).base_data
    first, second = whole.get_sub_region(0, 3 * step), whole.get_sub_region(step, step)
    a = square(queue, second)
    assert_only_the_first_overlaps(a, square(queue, whole, step + 60), square(queue, whole))
    assert_only_the_first_overlaps(a, square(queue, first, step - 60), square(queue, first))


def test_overlap_through_host_memory(queue: cl.CommandQueue) -> None:
    host = np.zeros((8, 4), np.float32)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR
    a, middle = (square(queue, cl.Buffer(queue.context, flags, hostbuf=host[i:])) for i in (0, 3))
    assert_only_the_first_overlaps(a, middle, host[4:])
    assert_only_the_first_overlaps(host[:4], host[3:7], host[4:])
    assert_only_the_first_overlaps(a, host[3:7], host[4:])


def test_overlap_through_shared_virtual_memory(queue: cl.CommandQueue, svm: Any) -> None:
    memory = cla.to_device(queue, np.zeros(32, np.float32), allocator=svm).base_data
    a, as_buffer = square(queue, memory), memory.as_buffer(queue.context)
    assert_only_the_first_overlaps(a, square(queue, as_buffer, 60), square(queue, memory, 64))
