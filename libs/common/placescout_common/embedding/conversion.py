"""Rebuilds the text model, a BERT, straight from its weights and without PyTorch."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from placescout_common.embedding.checkpoint import HEADS, LAYERS, MOST_TOKENS, WIDTH
from placescout_common.inference.graph import Graph, Weights
from placescout_common.inference.tower import INPUT

ROWS_AT_ONCE = 10_000


def token_table(weights: Path) -> bytes:
    """Four fifths of the model. Outside the graph it can stay on disk, as few rows are read."""
    read_lazily: Callable[[str], Any] = safe_open(weights, "np").get_slice
    rows = read_lazily("embeddings.word_embeddings.weight")
    table = np.empty(rows.get_shape()[0], [("scale", "<f4"), ("steps", "i1", WIDTH)])
    for start in range(0, len(table), ROWS_AT_ONCE):
        part = table[start : start + ROWS_AT_ONCE]
        values = rows[start : start + len(part)]
        part["scale"] = np.maximum(np.abs(values).max(axis=1), 1e-12) / 127
        part["steps"] = np.rint(values / part["scale"][:, None])
    content = io.BytesIO()
    np.save(content, table)
    return content.getvalue()


def tower(weights: Path) -> bytes:
    """The table's rows for one text, to a unit vector."""
    graph = Graph()
    read: Callable[[str], Weights] = safe_open(weights, "np").get_tensor

    def parameters(layer: str) -> tuple[Weights, Weights]:
        return read(f"{layer}.weight"), read(f"{layer}.bias")

    def linear(x: str, layer: str) -> str:
        return graph.quantised_linear(x, *parameters(layer))

    def add_and_norm(x: str, y: str, layer: str) -> str:
        return graph.norm(graph.apply("Add", x, y), *parameters(f"{layer}.LayerNorm"), 1e-12)

    positions = read("embeddings.position_embeddings.weight")[:MOST_TOKENS]
    positions = positions + read("embeddings.token_type_embeddings.weight")[0]
    span = graph.constant(np.zeros(1, np.int64)), graph.apply("Shape", INPUT, end=1)
    used_positions = graph.apply("Slice", graph.constant(positions), *span)
    x = add_and_norm(graph.reshape(INPUT, 1, -1, WIDTH), used_positions, "embeddings")
    for index in range(LAYERS):
        layer = f"encoder.layer.{index}"
        parts = [linear(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = graph.apply("MultiHeadAttention", *parts, num_heads=HEADS)
        attended = linear(attended, f"{layer}.attention.output.dense")
        x = add_and_norm(x, attended, f"{layer}.attention.output")
        hidden = graph.apply("Gelu", linear(x, f"{layer}.intermediate.dense"))
        x = add_and_norm(x, linear(hidden, f"{layer}.output.dense"), f"{layer}.output")
    mean = graph.apply("ReduceMean", x, axes=[1])
    return graph.serialise(TensorProto.FLOAT, [None, WIDTH], graph.unit_vector(mean, WIDTH))
