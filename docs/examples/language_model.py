"""Runs GPT-2 with every product in clgemm, and checks each step against NumPy on the same weights.

scripts/language-model.sh installs what it needs, and runs it.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import Any

import gguf
import numpy as np
import pyopencl as cl
import pyopencl.array as cla

import clgemm

HEAD_WIDTH = 64
Tensors = dict[str, Any]


def numpy_gemm(a: Any, b: Any, alpha: float = 1, **epilogue: Any) -> Any:
    """What the model needs of clgemm.gemm."""
    x = alpha * (a @ b) + epilogue.get("bias", 0) + epilogue.get("addend", 0)
    if epilogue.get("activation") == "gelu_tanh":
        return x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2
    return x


def next_logits(gemm: Callable[..., Any], t: Tensors, weights: Tensors, tokens: list[int]) -> Any:
    """`weights` has the matrices, with a row for each output. The rest comes from `t`."""

    def norm(x: Any, name: str) -> Any:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * t[name + ".weight"] + t[name + ".bias"]

    def dense(x: Any, name: str, **epilogue: Any) -> Any:
        return gemm(x, weights[name + ".weight"].T, bias=t[name + ".bias"], **epilogue)

    length = len(tokens)
    x = t["wte.weight"][tokens] + t["wpe.weight"][:length]
    mask = np.triu(np.full((length, length), -np.inf, np.float32), 1)
    for layer in (f"h.{i}." for i in range(sum(".ln_1.weight" in name for name in t))):
        heads = dense(norm(x, layer + "ln_1"), layer + "attn.c_attn")
        q, k, v = heads.reshape(length, 3, -1, HEAD_WIDTH).transpose(1, 2, 0, 3)
        scores = gemm(q, k.swapaxes(1, 2), alpha=HEAD_WIDTH**-0.5, addend=mask)
        scores = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = gemm(scores / scores.sum(-1, keepdims=True), v).swapaxes(0, 1)
        x = dense(mixed.reshape(length, -1), layer + "attn.c_proj", addend=x)
        hidden = dense(norm(x, layer + "ln_2"), layer + "mlp.c_fc", activation="gelu_tanh")
        x = dense(hidden, layer + "mlp.c_proj", addend=x)
    return gemm(weights["wte.weight"], norm(x[-1], "ln_f"))


def generate(t: Tensors, kind: str, tokens: list[int], count: int) -> tuple[list[int], float]:
    """Returns the tokens, and the largest difference from NumPy's logits, relative to their size."""
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    on_host: Tensors = {}
    on_device: Tensors = {}
    for name in (name for name in t if name == "wte.weight" or ".c_" in name and t[name].ndim == 2):
        matrix = np.ascontiguousarray(t[name] if name == "wte.weight" else t[name].T)
        if kind == "float":
            on_host[name], on_device[name] = matrix, cla.to_device(queue, matrix)
        else:
            blocks = gguf.quantize(matrix, gguf.GGMLQuantizationType[kind.upper()])
            on_host[name] = gguf.dequantize(blocks, gguf.GGMLQuantizationType[kind.upper()])
            on_device[name] = clgemm.Quantised(cla.to_device(queue, blocks), kind)

    def device_gemm(a: Any, b: Any, **options: Any) -> Any:
        return clgemm.gemm(a, b, queue=queue, **options)

    difference = 0.0
    for _ in range(count):
        logits = next_logits(device_gemm, t, on_device, tokens)
        expected = next_logits(numpy_gemm, t, on_host, tokens)
        difference = max(difference, np.abs(logits - expected).max() / np.abs(expected).max())
        np.testing.assert_allclose(logits, expected, atol=1e-4 * np.abs(expected).max())
        tokens = [*tokens, int(logits.argmax())]
    return tokens, difference


def main() -> None:
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="?", default="The quickest way to multiply two matrices is")
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a GPT-2 on Hugging Face")
    parser.add_argument("--tokens", type=int, default=12, help="how many to generate")
    given = parser.parse_args()
    if not given.prompt:
        parser.error("the prompt is empty")

    tokenizer = Tokenizer.from_file(hf_hub_download(given.model, "tokenizer.json")).compile()
    stored = load_file(hf_hub_download(given.model, "model.safetensors"))
    tensors = {name.removeprefix("transformer."): values for name, values in stored.items()}
    for kind in ("float", "q8_0", "q4_0"):
        tokens, difference = generate(
            tensors, kind, tokenizer.encode(given.prompt).ids, given.tokens
        )
        print(f"{kind}: within {difference:.1e} of NumPy: {tokenizer.decode(tokens)!r}")


if __name__ == "__main__":
    main()
