"""Events, errors and the GIL."""

import os
import pickle
import runpy
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from arrays import values

import clgemm

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
COMPLETE = cl.command_execution_status.COMPLETE


def ones(queue: cl.CommandQueue, *shape: int, dtype: Any = np.float32) -> cla.Array:
    return cla.to_device(queue, np.ones(shape, dtype))


@pytest.mark.parametrize("holder", ["a", "b", "c", "wait_for"])
def test_waits_for_events_and_adds_its_own(queue: cl.CommandQueue, holder: str) -> None:
    arrays = {"a": ones(queue, 19, 17), "b": ones(queue, 17, 23), "c": ones(queue, 19, 23)}
    gate = cl.UserEvent(queue.context)
    if holder in arrays:
        arrays[holder].add_event(gate)
    other = cl.CommandQueue(queue.context)
    try:
        c = clgemm.gemm(**arrays, queue=other, wait_for=[gate] if holder == "wait_for" else None)
        # Work that is not held back overtakes it.
        clgemm.gemm(ones(queue, 19, 17), ones(queue, 17, 23)).finish()
        assert c.events[-1].command_execution_status != COMPLETE
    finally:
        gate.set_status(COMPLETE)
    assert (c.get(queue) == 17).all()


def test_a_deep_queue_into_one_array_does_not_block(queue: cl.CommandQueue) -> None:
    a, b, c = ones(queue, 19, 17), ones(queue, 17, 23), ones(queue, 19, 23)
    clgemm.gemm(a, b, c, beta=1).finish()
    gate = cl.UserEvent(queue.context)
    opener = threading.Timer(20, gate.set_status, [COMPLETE])
    opener.start()
    for _ in range(40):
        clgemm.gemm(a, b, c, beta=1, wait_for=[gate])
    opener.cancel()
    assert gate.command_execution_status != COMPLETE
    gate.set_status(COMPLETE)
    assert (c.get() == 1 + 41 * 17).all()


def test_releases_the_gil(queue: cl.CommandQueue) -> None:
    a, b, c = ones(queue, 19, 17), ones(queue, 17, 23), ones(queue, 19, 23)
    inside = threading.Event()
    caller = threading.get_ident()
    done = False

    def watch() -> None:
        while not inside.wait(0.0001) and not done:
            if sys._current_frames()[caller].f_code.co_name == "enqueue":
                inside.set()

    # With a long interval, the watcher runs only when the caller gives the GIL up.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        for _ in range(200):
            clgemm.release_context(queue.context)  # Loading the kernel again takes a while.
            clgemm.gemm(a, b, c).finish()
            if inside.is_set():
                break
    finally:
        done = True
        sys.setswitchinterval(interval)
        watcher.join()
    assert inside.is_set()


def test_explains(queue: cl.CommandQueue) -> None:
    a, b = ones(queue, 19, 17), ones(queue, 17, 23)
    explanation = clgemm.explain(a, b)
    assert explanation.ladder[0] == explanation.variant
    assert explanation.ladder[-1].startswith("reference")
    assert explanation.reason
    assert (clgemm.gemm(a, b, variant=explanation.variant, math_mode="fp32").get() == 17).all()


def test_explain_and_prepare_take_all_of_gemms_arguments(tmp_path: Path) -> None:
    printed = run_program(
        "every = dict(alpha=2, bias=np.ones(19, np.float32), activation='relu', wait_for=[])\n"
        "print(bool(clgemm.explain(a, a.get(), **every).interim))\n"
        "clgemm.prepare(a, a.get(), **every)\n"
        "print([bool(clgemm.explain(a, a.get(), **some).interim) for some in (every, {})])",
        CLGEMM_CACHE_DIR=str(tmp_path),
        CLGEMM_STRICT="0",
        CLGEMM_VARIANT="",
    )
    assert printed == "True\n[False, True]\n"


def test_refuses_arrays_that_do_not_fit(queue: cl.CommandQueue) -> None:
    a, b, square = ones(queue, 4, 6), ones(queue, 6, 8), ones(queue, 6, 6)
    cases: list[tuple[type[Exception], str, tuple[Any, ...], dict[str, Any]]] = [
        (TypeError, "a is a list", ([1], b), {}),
        (TypeError, "b is None", (a, None), {}),
        (TypeError, "row_scales is float64", (a, b), {"row_scales": np.ones(4)}),
        (TypeError, "addend is float64", (a, b), {"addend": np.ones((4, 8))}),
        (TypeError, "row_counts is int64", (a, b), {"row_counts": np.ones(1, np.int64)}),
        (ValueError, "groups, k, n", (a, b), {"row_counts": np.ones(1, np.int32)}),
        (ValueError, "column_scales has shape", (a, b), {"column_scales": ones(queue, 4)}),
        (ValueError, "addend has shape", (a, b), {"addend": ones(queue, 8)}),
        (ValueError, "addend is not row-major", (a, b), {"addend": ones(queue, 8, 4).T}),
        (ValueError, "c is read-only", (a, b, np.broadcast_to(np.float32(1), (4, 8))), {}),
        (TypeError, "b is float64", (a, ones(queue, 6, 8, dtype=float)), {}),
        (TypeError, "a is int64", (ones(queue, 2, dtype=np.int64),) * 2, {}),
        (TypeError, "a is >f4", (ones(queue, 2, dtype=">f4"),) * 2, {}),
        (TypeError, "float32, not float16", (a, b), {"dtype": np.float16}),
        (TypeError, "alpha is a str, not a number", (a, b), {"alpha": "2"}),
        (TypeError, "alpha is a NoneType", (a, b), {"alpha": None}),
        (TypeError, "beta is a ndarray", (a, b), {"beta": np.ones(3)}),
        (TypeError, "variant is a int", (a, b), {"variant": 3}),
        (
            TypeError,
            "c is a Quantised",
            (a, b, clgemm.Quantised(np.ones((4, 34), "u1"), "q8_0")),
            {},
        ),
        (TypeError, "alpha is 1j", (a, b), {"alpha": 1j}),
        (TypeError, "bias is float64", (a, b), {"bias": ones(queue, 8, dtype=float)}),
        (TypeError, "wait_for", (a, b), {"wait_for": [a.data]}),
        (TypeError, "queue is a Context", (a, b), {"queue": queue.context}),
        (ValueError, "6 columns do not match 4 rows", (a, a), {}),
        (ValueError, "do not broadcast", (ones(queue, 2, 4, 6), ones(queue, 3, 6, 8)), {}),
        (ValueError, "one stride must be 1", (a, b[:, ::2]), {}),
        (ValueError, "c has shape", (a, b, a), {}),
        (ValueError, "c overlaps b", (ones(queue, 6, 6), square.T, square), {}),
        (ValueError, "no c to scale", (a, b), {"beta": 1}),
        (ValueError, "bias has shape", (a, b), {"bias": ones(queue, 4)}),
        (ValueError, "bias is not contiguous", (a, b), {"bias": ones(queue, 16)[::2]}),
        (ValueError, "activation is 'tanh'", (a, b), {"activation": "tanh"}),
        (ValueError, "pass queue=", (a.with_queue(None), b.with_queue(None)), {}),
        (clgemm.Error, "nonsense", (a, b), {"variant": "nonsense"}),
        (clgemm.Error, "alpha", (ones(queue, 2, dtype=np.int8),) * 2, {"alpha": 0.5}),
    ]
    for kind, words, arguments, options in cases:
        with pytest.raises(kind, match=words):
            clgemm.gemm(*arguments, **options)
    with pytest.raises(TypeError, match="context is a CommandQueue"):
        clgemm.release_context(queue)


def test_errors_keep_their_status_through_pickle(queue: cl.CommandQueue) -> None:
    foreign = cl.CommandQueue(cl.Context([queue.device]))
    with pytest.raises(clgemm.Error, match="context") as caught:
        clgemm.gemm(ones(queue, 4, 6), ones(foreign, 6, 8))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.output_modified) == (-1021, False)


def run_program(source: str, **environment: str) -> str:
    preamble = (
        "import numpy as np, pyopencl as cl, pyopencl.array as cla, clgemm\n"
        "queue = cl.CommandQueue(cl.create_some_context(interactive=False))\n"
        "a = cla.to_device(queue, np.ones((19, 19), np.float32))\n"
    )
    command = [sys.executable, "-B", "-c", preamble + source]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_the_runtime_does_the_work(tmp_path: Path) -> None:
    record = tmp_path / "record"
    program = "print(clgemm.gemm(a, a).get()[3, 4], clgemm.explain(a, a).variant)"
    printed = run_program(program, CLGEMM_RECORD=str(record), CLGEMM_VARIANT="")
    assert printed.startswith("19.0 ")
    assert "reference" not in printed
    assert record.read_text().splitlines()[1].startswith("19 19 19 NN float")


def test_errors_carry_the_build_log(queue: cl.CommandQueue, tmp_path: Path) -> None:
    if "Portable" not in queue.device.platform.name:
        pytest.skip("this breaks the compiler through a variable of PoCL's")
    printed = run_program(
        "try: clgemm.gemm(a, a)\n"
        "except clgemm.Error as e: print(e.status, e.attempts[-1].variant, e.build_log)",
        POCL_EXTRA_BUILD_FLAGS="-Dvoid=not_a_type",
        CLGEMM_CACHE_DIR=str(tmp_path),
        CLGEMM_STRICT="0",
    )
    assert printed.startswith("-11 reference")
    assert "not_a_type" in printed


def test_the_manuals_example() -> None:
    runpy.run_path(str(EXAMPLES / "dense_layer.py"))


@pytest.mark.parametrize("kind", ["float", "q4_0"])
def test_the_language_model_on_random_weights(kind: str) -> None:
    pytest.importorskip("gguf")
    shapes = {"wte.weight": (50, 128), "wpe.weight": (8, 128)}
    for name in ("ln_f", "h.0.ln_1", "h.0.ln_2"):
        shapes[name + ".weight"] = shapes[name + ".bias"] = (128,)
    for name, shape in {
        "attn.c_attn": (128, 384),
        "attn.c_proj": (128, 128),
        "mlp.c_fc": (128, 256),
        "mlp.c_proj": (256, 128),
    }.items():
        shapes[f"h.0.{name}.weight"], shapes[f"h.0.{name}.bias"] = shape, shape[1:]
    tensors = {name: values(shape) / 8 for name, shape in shapes.items()}
    example = runpy.run_path(str(EXAMPLES / "language_model.py"))
    tokens, difference = example["generate"](tensors, kind, [1, 2, 3], 2)
    assert len(tokens) == 5
    assert difference < 1e-4
