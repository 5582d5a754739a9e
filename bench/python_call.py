"""Times a warm call of clgemm.gemm beside pyclblast's, on a product too small to take any time.

The device is the one that PYOPENCL_CTX names. The target is a ratio of at least 1.
"""

from __future__ import annotations

import time
from collections.abc import Callable

import numpy as np
import pyclblast
import pyopencl as cl
import pyopencl.array as cla

import clgemm

ORDER = 16
BLOCKS, CALLS_IN_BLOCK = 60, 50
Call = Callable[[], object]


def waiting_for_each(call: Call, queue: cl.CommandQueue) -> float:
    start = time.perf_counter()
    for _ in range(CALLS_IN_BLOCK):
        call()
        queue.finish()
    return time.perf_counter() - start


def waiting_at_the_end(call: Call, queue: cl.CommandQueue) -> float:
    start = time.perf_counter()
    for _ in range(CALLS_IN_BLOCK):
        call()
    queue.finish()
    return time.perf_counter() - start


def with_the_device_held(call: Call, queue: cl.CommandQueue) -> float:
    """The host's share alone."""
    gate = cl.UserEvent(queue.context)
    cl.enqueue_marker(queue, wait_for=[gate])
    start = time.perf_counter()
    for _ in range(CALLS_IN_BLOCK):
        call()
    seconds = time.perf_counter() - start
    gate.set_status(cl.command_execution_status.COMPLETE)
    queue.finish()
    return seconds


def main() -> None:
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    host = np.random.default_rng().normal(size=(2, ORDER, ORDER)).astype(np.float32)
    a, b, c = (cla.to_device(queue, values) for values in (host[0], host[1], host[0]))
    n = ORDER
    calls = {
        "clgemm": lambda: clgemm.gemm(a, b, c),
        "pyclblast": lambda: pyclblast.gemm(queue, n, n, n, a, b, c, a_ld=n, b_ld=n, c_ld=n),
    }
    clgemm.prepare(a, b, c)
    for call in calls.values():
        c.set(np.zeros_like(host[0]))
        call()
        np.testing.assert_allclose(c.get(), host[0] @ host[1], atol=1e-4)

    print(f"{queue.device.name}, PyOpenCL {cl.VERSION_TEXT}, float {n}x{n}x{n}, median blocks")
    for time_block in (waiting_for_each, waiting_at_the_end, with_the_device_held):
        rounds = [[time_block(call, queue) for call in calls.values()] for _ in range(BLOCKS)]
        ours, theirs = np.median(rounds, axis=0) / CALLS_IN_BLOCK * 1e6
        print(
            f"{time_block.__name__.replace('_', ' ')}: clgemm {ours:.1f} us, pyclblast {theirs:.1f} us,"
            f" ratio {theirs / ours:.2f}, {'met' if ours <= theirs else 'MISSED'}"
        )


if __name__ == "__main__":
    main()
