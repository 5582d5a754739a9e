"""Makes the recipes of GEMV and Level 3. Transposes are read from the strides, as for gemm."""

from __future__ import annotations

import functools
from typing import NamedTuple

from clgemm import _native
from clgemm._operand import Geometry, Operand, Shape, dense_strides, type_name
from clgemm._recipe import ROUTINE_SLOTS, Recipe, Result, new_frame
from clgemm._types import BLAS_TYPES


class Modes(NamedTuple):
    routine: str
    adjoint: bool = False
    triangle: str = "lower"
    side: str = "left"
    unit_diagonal: bool = False


@functools.lru_cache(maxsize=256)
def routine_recipe(geometries: tuple[Geometry, ...], modes: Modes, math_mode: str | None) -> Recipe:
    routine = _Routine(
        {geometry[0]: Operand.of(geometry) for geometry in geometries}, modes, math_mode
    )
    if modes.routine == "gemv":
        result = routine.times_vector()
    elif modes.routine in ("symm", "hemm", "trmm", "trsm"):
        result = routine.square_times_matrix()
    else:
        result = routine.update_triangle()
    slots = [(x, ROUTINE_SLOTS[name]) for name, x in routine.operands.items()]
    return Recipe(routine.frame, result, slots, [routine.shifts])


class _Routine:
    def __init__(self, operands: dict[str, Operand], modes: Modes, math_mode: str | None) -> None:
        self.operands, self._modes = operands, modes
        self.shifts: dict[str, int] = {}
        self._dtype = self._take("a").dtype
        for name, x in operands.items():
            if type_name(x.dtype) not in BLAS_TYPES or type_name(x.dtype) != type_name(self._dtype):
                raise TypeError(
                    f"{name} is {x.dtype}; all must be the same one of {', '.join(BLAS_TYPES)}"
                )
        self.frame = new_frame(math_mode, None)
        self._call = call = self.frame.routine
        call.routine = _native.ROUTINES.index(modes.routine)
        call.type = _native.TYPES.index(type_name(self._dtype))
        call.side = _native.enumerator("side", modes.side, _native.SIDES)
        call.triangle = _native.enumerator("triangle", modes.triangle, _native.TRIANGLES)
        call.diagonal = bool(modes.unit_diagonal)
        self._row_major = True

    def times_vector(self) -> Result:
        call, a = self._call, self._take("a")
        call.m, call.n = a.shape
        self._lie_like(a)
        call.transpose_a = self._op("a", "a")
        rows, columns = a.shape[::-1] if self._modes.adjoint else a.shape
        self.operands.setdefault("y", Operand("y", (rows,), (1,), self._dtype))
        for name, length in (("x", columns), ("y", rows)):
            vector = self._take(name, (length,))
            step = vector.strides[0] if length > 1 else 1
            getattr(call, name).increment = step
            self.shifts[name] = min(step, 0) * (length - 1)  # BLAS starts at the lowest address.
        # As in BLAS, an empty matrix leaves y as it is.
        return Result("y", (rows,), self._dtype, is_overwritten=columns > 0)

    def square_times_matrix(self) -> Result:
        call, b = self._call, self._take("b")
        call.m, call.n = b.shape
        self._take("a", (b.shape[call.side],) * 2)
        if self._modes.routine in ("trmm", "trsm"):
            self._lie_like(b)
            result = Result("b", b.shape, self._dtype, is_overwritten=False)
        else:
            result = self._take_c(b.shape, b, is_overwritten=True)
            call.b.ld = b.ld_like("c", self._row_major)
        call.transpose_a = self._op("a", result.name)
        # A matrix in the other order is its own transpose in this one, with the other triangle.
        if self._take("a").storage(self._row_major)[0] != self._row_major:
            call.triangle = 1 - call.triangle
        return result

    def update_triangle(self) -> Result:
        call, a, routine = self._call, self._take("a"), self._modes.routine
        call.n, call.k = a.shape[::-1] if self._modes.adjoint else a.shape
        result = self._take_c((call.n, call.n), a, is_overwritten=False)
        if routine == "gemmt":
            self._take("b", (call.k, call.n))
            call.transpose_a, call.transpose_b = self._op("a", "c"), self._op("b", "c")
            return result
        call.transpose_a = self._op("a", "c")
        if routine in ("syr2k", "her2k"):
            call.b.ld = self._take("b", a.shape).ld_like("a", a.storage(self._row_major)[0])
        return result

    def _take(self, name: str, shape: Shape | None = None) -> Operand:
        """A matrix, or an array of exactly that shape."""
        if (x := self.operands.get(name)) is None:
            raise TypeError(f"{name} is None, not a PyOpenCL or NumPy array")
        if len(x.shape) != 2 if shape is None else x.shape != shape:
            raise ValueError(f"{name} has shape {x.shape}, not {shape or 'that of a matrix'}")
        return x

    def _take_c(self, shape: Shape, like: Operand, is_overwritten: bool) -> Result:
        """A new c lies in the order of `like`."""
        row_major = like.storage()[0]
        by_columns = not row_major and "c" not in self.operands
        self.operands.setdefault(
            "c", Operand("c", shape, dense_strides(shape, 1, by_columns), self._dtype)
        )
        self._lie_like(self._take("c", shape), row_major)
        return Result("c", shape, self._dtype, by_columns, is_overwritten)

    def _lie_like(self, matrix: Operand, prefer_row_major: bool = True) -> None:
        self._row_major, getattr(self._call, matrix.name).ld = matrix.storage(prefer_row_major)
        self._call.layout = _native.ROW_MAJOR if self._row_major else _native.COLUMN_MAJOR

    def _op(self, name: str, output: str) -> int:
        """Sets a matrix's leading dimension, and returns its transpose in the call's layout."""
        matrix, field, adjoint = self._take(name), getattr(self._call, name), self._modes.adjoint
        if self._dtype.kind == "c" and (adjoint or self._modes.routine.startswith("he")):
            # BLAS cannot conjugate a matrix without transposing it.
            field.ld = matrix.ld_like(output, self._row_major)
            return _native.CONJUGATE_TRANSPOSE if adjoint else _native.NO_TRANSPOSE
        row_major, field.ld = matrix.storage(self._row_major)
        return int((row_major != self._row_major) != bool(adjoint))
