"""Weights in GGUF's blocks."""

from __future__ import annotations

import copy
from enum import Enum
from typing import NamedTuple

import numpy as np
import pyopencl.array as cla

# The weights and the bytes of one block.
_BLOCKS = {"q8_0": (32, 34), "q4_0": (32, 18), "q4_k": (256, 144), "q6_k": (256, 210)}


class BlockType(NamedTuple):
    """What stands in the place of a dtype for an array of blocks."""

    name: str
    row_length: int  # In weights.
    transposed: bool
    itemsize: int = 1

    def __str__(self) -> str:
        return self.name


class Quantised:
    """A matrix of quantised weights, or a stack of them, as it lies in a GGUF file.

    `blocks` holds uint8, with each row's blocks along its last axis, as a tensor's `data` does in
    the gguf package. `type` is "q8_0", "q4_0", "q4_k" or "q6_k", or gguf's enumerator for one.
    A product sums along the rows, so it is either `gemm(weights, x)` or `gemm(x, weights.T)`.
    """

    def __init__(self, blocks: cla.Array | np.ndarray, type: str | Enum) -> None:
        name = (type.name if isinstance(type, Enum) else str(type)).lower()
        if name not in _BLOCKS:
            raise ValueError(f"type is {type!r}, not one of {tuple(_BLOCKS)}")
        if not isinstance(blocks, (cla.Array, np.ndarray)) or blocks.dtype != np.uint8:
            raise TypeError("blocks is not a PyOpenCL or NumPy array of uint8")
        weights, size = _BLOCKS[name]
        if len(blocks.shape) < 2 or blocks.shape[-1] % size:
            raise ValueError(
                f"blocks has shape {blocks.shape}, but needs rows of {name}'s {size}-byte blocks"
            )
        self.blocks = blocks
        self.dtype = BlockType(name, blocks.shape[-1] // size * weights, transposed=False)

    @property
    def shape(self) -> tuple[int, ...]:
        """In weights."""
        *batch, rows, _ = self.blocks.shape
        matrix = (rows, self.dtype.row_length)
        return (*batch, *(matrix[::-1] if self.dtype.transposed else matrix))

    @property
    def T(self) -> Quantised:
        """The same blocks, with the last two axes exchanged."""
        turned = copy.copy(self)
        turned.dtype = self.dtype._replace(transposed=not self.dtype.transposed)
        return turned
