"""GEMV and Level 3 against NumPy, with each matrix in either order."""

import itertools
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from arrays import values, view

import clgemm

KEEP = {"lower": np.tril, "upper": np.triu}
ORDERS = list(itertools.product("CF", repeat=2))


def on_device(queue: cl.CommandQueue, host: np.ndarray, order: str) -> cla.Array:
    return cla.to_device(queue, np.array(host, order=order))


def stored(host: np.ndarray, triangle: str) -> np.ndarray:
    return np.where(KEEP[triangle](np.ones(host.shape, bool)), host, np.nan).astype(host.dtype)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("adjoint", [False, True])
def test_gemv(queue: cl.CommandQueue, order: str, adjoint: bool) -> None:
    a = values((5, 7), "complex64")
    op = a.conj().T if adjoint else a
    x, device_x = view(queue, values((2 * op.shape[1],), a.dtype), lambda whole: whole[::-2])
    y = values(op.shape[:1], a.dtype)
    expected = 2j * op @ x + 3 * y
    clgemm.gemv(on_device(queue, a, order), device_x, y, alpha=2j, beta=3, adjoint=adjoint)
    np.testing.assert_array_equal(y, expected)


@pytest.mark.parametrize("triangle", KEEP)
@pytest.mark.parametrize("side", ["left", "right"])
def test_a_square_on_either_side(queue: cl.CommandQueue, triangle: str, side: str) -> None:
    b = values((5, 7))
    a = values((5, 5) if side == "left" else (7, 7))
    np.fill_diagonal(a, 2)
    a, modes = KEEP[triangle](a), {"triangle": triangle, "side": side}

    def times(square: np.ndarray) -> np.ndarray:
        return square @ b if side == "left" else b @ square

    for a_order, b_order in ORDERS:
        device_a, x = on_device(queue, stored(a, triangle), a_order), on_device(queue, b, b_order)
        symmetric = a + a.T - 2 * np.eye(len(a))
        np.testing.assert_array_equal(clgemm.symm(device_a, x, **modes).get(), times(symmetric))
        assert clgemm.trmm(device_a, x, alpha=2, **modes) is x
        np.testing.assert_array_equal(x.get(), times(2 * a))
        np.testing.assert_array_equal(clgemm.trsm(device_a, x, alpha=0.5, **modes).get(), b)
        clgemm.trmm(device_a, x, adjoint=True, unit_diagonal=True, **modes)
        np.testing.assert_array_equal(x.get(), times(a.T - np.eye(len(a))))


@pytest.mark.parametrize("triangle", KEEP)
def test_updates_of_a_triangle(queue: cl.CommandQueue, triangle: str) -> None:
    a, b, c = values((5, 7)), values((5, 7)), values((5, 5))
    for order, c_order in ORDERS:
        x, y = on_device(queue, a, order), on_device(queue, b, order)
        for routine, inputs, product in [
            (clgemm.syrk, (x,), a @ a.T),
            (clgemm.syr2k, (x, y), a @ b.T + b @ a.T),
            (clgemm.gemmt, (x, y.T), a @ b.T),
        ]:
            got = routine(*inputs, on_device(queue, c, c_order), beta=2, triangle=triangle)
            np.testing.assert_array_equal(got.get(), c + KEEP[triangle](product + c))
            got = routine(*inputs, triangle=triangle)
            np.testing.assert_array_equal(got.get(), KEEP[triangle](product))


def test_hermitian_routines_on_numpy_arrays() -> None:
    a, b = values((5, 7), "complex64"), values((7, 5), "complex64").T
    np.testing.assert_array_equal(clgemm.herk(a, adjoint=True), np.tril(a.conj().T @ a))
    half = 1j * a @ b.conj().T
    hermitian = half + half.conj().T
    np.testing.assert_array_equal(clgemm.her2k(a, b, alpha=1j), np.tril(hermitian))
    np.testing.assert_array_equal(clgemm.hemm(stored(hermitian, "lower"), b), hermitian @ b)


def test_numpy_matrices_lie_like_those_on_the_device(queue: cl.CommandQueue) -> None:
    a, b, c = values((5, 7)), values((5, 7)), values((5, 5))
    np.testing.assert_array_equal(
        clgemm.syr2k(on_device(queue, a, "F"), b), np.tril(a @ b.T + b @ a.T)
    )
    expected = (c + c.T) @ a + b
    clgemm.symm(c + c.T, on_device(queue, a, "F"), b, beta=1)
    np.testing.assert_array_equal(b, expected)


def test_refuses_arrays_that_do_not_fit(queue: cl.CommandQueue) -> None:
    a, b = values((5, 5)), values((5, 7))
    z = on_device(queue, values((5, 5), "complex64"), "F")
    cases: list[tuple[type[Exception], str, Any]] = [
        (TypeError, "b is float64", lambda: clgemm.symm(a, b.astype(float))),
        (TypeError, "a is float16", lambda: clgemm.syrk(a.astype("f2"))),
        (TypeError, "no beta", lambda: clgemm.trsm(a, b, beta=1)),
        (TypeError, "syrk takes no side", lambda: clgemm.syrk(a, side="left")),
        (ValueError, "x has shape", lambda: clgemm.gemv(b, a[0])),
        (ValueError, "that of a matrix", lambda: clgemm.syrk(a[0])),
        (ValueError, r"not \(7, 7\)", lambda: clgemm.trsm(a, b, side="right")),
        (ValueError, "triangle is 'L'", lambda: clgemm.syrk(a, triangle="L")),
        (ValueError, "a is not row-major, as c is", lambda: clgemm.herk(z, z.copy().T)),
        (clgemm.Error, "needs it real", lambda: clgemm.herk(z, alpha=1j)),
    ]
    for kind, words, action in cases:
        with pytest.raises(kind, match=words):
            action()
