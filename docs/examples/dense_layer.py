"""A dense layer over a batch, relu(x @ w.T + bias), in one call."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

import clgemm

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
random = np.random.default_rng(1)
x, w, bias = (random.normal(size=s).astype(np.float32) for s in [(8, 32, 64), (16, 64), (16,)])
device_x, device_w, device_bias = (cla.to_device(queue, array) for array in (x, w, bias))

y = clgemm.gemm(device_x, device_w.T, bias=device_bias, activation="relu")

np.testing.assert_allclose(y.get(), np.maximum(x @ w.T + bias, 0), atol=1e-4)
print(y.shape)  # (8, 32, 16)
