"""What the Python package's tests share."""

import pyopencl as cl
import pytest


@pytest.fixture(scope="session")
def queue() -> cl.CommandQueue:
    return cl.CommandQueue(cl.create_some_context(interactive=False))
