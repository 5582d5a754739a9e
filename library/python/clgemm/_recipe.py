"""A call of the C API that lacks only its arrays' places, its scalars and its events.

Working a call out from shapes and strides takes far longer than the library needs to enqueue it. So
that is done once, and each call copies the structs as machine words and fills in a few.
"""

from __future__ import annotations

import array
import ctypes
import struct
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyopencl as cl

from clgemm import _native
from clgemm._errors import Error, check
from clgemm._native import library
from clgemm._operand import Operand, Shape

_WORD = ctypes.sizeof(ctypes.c_size_t)
_SCALARS = struct.Struct("4d")
_STATUS, _COMPLETE = cl.event_info.COMMAND_EXECUTION_STATUS, cl.command_execution_status.COMPLETE


class Frame(ctypes.Structure):
    """A recipe uses one of the two calls. The wait list follows the frame."""

    _fields_ = (
        ("options", _native.Options),
        ("call", _native.Call),
        ("routine", _native.RoutineCall),
        ("event", ctypes.c_void_p),
    )


def _word(path: str) -> int:
    """Where a field such as "call.a.buffer" lies in a frame."""
    kind: Any = Frame
    offset = 0
    for name in path.split("."):
        offset += getattr(kind, name).offset
        kind = dict(kind._fields_)[name]
    return offset // _WORD


class Slot(NamedTuple):
    """The words that say where an array lies. The routines have none for SVM."""

    buffer: int
    offset: int
    svm: int = 0


def _slot(prefix: str, svm: str = "") -> Slot:
    return Slot(_word(prefix + "buffer"), _word(prefix + "offset"), _word(svm) if svm else 0)


PRODUCT_SLOTS = {
    **{name: _slot(f"call.{name}.", f"call.{name}_svm") for name in "abcd"},
    "row_counts": _slot("call.row_counts.", "call.row_counts.svm"),
    "bias": _slot("options.bias_", "options.bias_svm"),
    "row_scales": _slot("options.row_scales.", "options.row_scales.svm"),
    "column_scales": _slot("options.column_scales.", "options.column_scales.svm"),
}
ROUTINE_SLOTS = {name: _slot(f"routine.{name}.") for name in "abcxy"}
_WAIT_COUNT, _WAIT_LIST, _EVENT_POINTER, _EVENT, _ITEMS = map(
    _word, ("options.wait_count", "options.wait_list", "options.event", "event", "call.items")
)
_END = ctypes.sizeof(Frame) // _WORD


class Result(NamedTuple):
    """The argument that a call writes, and how to make it if it was not given."""

    name: str
    shape: Shape
    dtype: np.dtype
    by_columns: bool = False
    is_overwritten: bool = True  # With beta 0, none of its old values is read or kept.


def new_frame(math_mode: str | None, variant: str | None) -> Frame:
    frame = Frame()
    frame.call.struct_size = ctypes.sizeof(_native.Call)
    frame.routine.struct_size = ctypes.sizeof(_native.RoutineCall)
    frame.call.alpha.real = frame.routine.alpha.real = 1
    options = frame.options
    options.struct_size = ctypes.sizeof(_native.Options)
    options.math_mode = _native.enumerator("math_mode", math_mode, _native.MATH_MODES)
    if not isinstance(variant, (str, type(None))):
        raise TypeError(f"variant is a {type(variant).__name__}, not a str")
    options.variant = None if variant is None else variant.encode()
    return frame


class Recipe:
    """It never changes, so threads share it."""

    def __init__(
        self,
        frame: Frame,
        result: Result,
        slots: Iterable[tuple[Operand, Slot]],
        parts: list[dict[str, int]] | None = None,
        items: np.ndarray | None = None,
    ) -> None:
        """`parts` has an entry for each call of the library: what it adds to operands' offsets.

        `items` lists a batch, but for its scalars.
        """
        self.result = result
        self._frame = frame  # It owns the variant's text.
        self._words = array.array("Q" if _WORD == 8 else "L", bytes(frame))
        self._items = items
        self._takes_complex = result.dtype.kind == "c"
        used = "routine" if frame.routine.routine else "call"  # SWAP, which is 0, is not offered.
        self._function = library.clgemm_gemm if used == "call" else library.clgemm_run
        self._call_at, self._scalars_at = _word(used) * _WORD, _word(f"{used}.alpha") * _WORD
        slots = list(slots)
        self._parts = [
            [(x.name, x.dtype.itemsize, shifts.get(x.name, 0), *slot) for x, slot in slots]
            for shifts in parts or [{}]
        ]

    def ask(
        self,
        function: Any,
        queue: cl.CommandQueue,
        arrays: Mapping[str, Any],
        alpha: complex,
        beta: complex,
        *results: object,
    ) -> None:
        """Call a function that enqueues nothing. Arrays that are missing count as new buffers."""
        words, _kept = self._fill(self._parts[0], queue, arrays, alpha, beta)
        address = words.buffer_info()[0]
        check(function(queue.int_ptr, address + self._call_at, address, *results))

    def enqueue(
        self,
        queue: cl.CommandQueue,
        arrays: Mapping[str, Any],
        alpha: complex,
        beta: complex,
        wait_for: Iterable[cl.Event] | None,
    ) -> None:
        """Waits for the arrays' events, and adds its own to the result's."""
        # This list keeps the events alive while the library has only their handles.
        awaited: list[cl.Event] = []
        for each in arrays.values():
            awaited += each.events
        if wait_for is not None:
            awaited.extend(wait_for)
            if not all(isinstance(event, cl.Event) for event in awaited):
                raise TypeError("wait_for must hold only pyopencl.Event objects")
        pending = arrays[self.result.name].events
        for part in self._parts:
            words, _kept = self._fill(part, queue, arrays, alpha, beta)
            for event in awaited:
                # With nothing to wait for, the library can ready a CPU's cores for a large product.
                if event.get_info(_STATUS) != _COMPLETE:
                    words.append(event.int_ptr)
            address = words.buffer_info()[0]
            words[_WAIT_COUNT] = len(words) - _END
            words[_WAIT_LIST] = address + _END * _WORD
            words[_EVENT_POINTER] = address + _EVENT * _WORD
            if status := self._function(queue.int_ptr, address + self._call_at, address):
                try:
                    check(status)
                except Error as error:
                    error.output_modified |= part is not self._parts[0]
                    raise
            done = cl.Event.from_int_ptr(words[_EVENT], False)
            supersede(pending, awaited, done)
            awaited = [done]

    def _fill(
        self,
        part: list[Any],
        queue: cl.CommandQueue,
        arrays: Mapping[str, Any],
        alpha: complex,
        beta: complex,
    ) -> tuple[array.array[int], list[object]]:
        """The words of a call, and what must live until it has been made."""
        words = self._words[:]
        kept: list[object] = []
        if alpha != 1 or beta != 0:
            alpha, beta = complex(alpha), complex(beta)
            if (alpha.imag or beta.imag) and not self._takes_complex:
                name, value = ("alpha", alpha) if alpha.imag else ("beta", beta)
                raise TypeError(f"{name} is {value}, but the result is {self.result.dtype}")
            _SCALARS.pack_into(
                words, self._scalars_at, alpha.real, alpha.imag, beta.real, beta.imag
            )
        if self._items is not None:
            kept.append(items := self._items.copy())
            items["alpha"], items["beta"] = alpha, beta
            words[_ITEMS] = items.ctypes.data

        for name, itemsize, shift, buffer_at, offset_at, svm_at in part:
            given = arrays.get(name)
            if given is None or (data := given.base_data) is None:
                continue
            if given.offset or shift:
                if given.offset % itemsize:
                    raise ValueError(f"{name}'s offset is not a multiple of {itemsize} bytes")
                words[offset_at] = given.offset // itemsize + shift
            if handle := getattr(data, "int_ptr", 0):
                words[buffer_at] = handle
            elif svm_at:
                words[svm_at], words[svm_at + 1] = data.svm_ptr, data.size or 0
            else:
                kept.append(buffer := data.as_buffer(queue.context))
                words[buffer_at] = buffer.int_ptr
        return words, kept


def supersede(pending: list[cl.Event], awaited: list[cl.Event], event: cl.Event) -> None:
    """Adds an event to an array's list, in place of those that it waits for.

    Array.add_event would block once a dozen are pending, and so would dropping the event of a
    transfer that is still running.
    """
    kept = []
    for old in pending:
        is_transfer = type(old) is cl.NannyEvent
        if old not in awaited or (is_transfer and old.command_execution_status > _COMPLETE):
            kept.append(old)
    pending[:] = (*kept, event)
