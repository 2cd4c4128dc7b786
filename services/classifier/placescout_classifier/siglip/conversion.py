"""Rebuilds SigLIP's two towers as ONNX graphs straight from the weights, without PyTorch.

Both take one input at a time: in a quantised batch, a photo's result depends on its neighbours.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from placescout_classifier.siglip.checkpoint import (
    HEADS,
    IMAGE_SIDE,
    LAYERS,
    PATCH_SIDE,
    TEXT_TOKENS,
    WIDTH,
)
from placescout_common.inference.graph import Graph, Weights
from placescout_common.inference.tower import INPUT

Linear = Callable[[str, Weights, Weights], str]


def image_tower(weights: Path) -> bytes:
    """RGB bytes, `IMAGE_SIDE` square, to a unit vector. The encoder is quantised for speed."""
    graph = Graph()
    layers = _Layers(graph, weights, "vision_model")
    x = layers.encoder(layers.patch_embedding(INPUT), graph.quantised_linear)
    x = layers.attention_pooling(layers.norm(x, "post_layernorm"))
    return graph.serialise(
        TensorProto.UINT8, [IMAGE_SIDE, IMAGE_SIDE, 3], graph.unit_vector(x, WIDTH)
    )


def text_tower(weights: Path) -> bytes:
    """`TEXT_TOKENS` token ids to a unit vector. It runs once a prompt, so it is not quantised."""
    graph = Graph()
    layers = _Layers(graph, weights, "text_model")
    x = layers.encoder(layers.token_embedding(INPUT), graph.linear)
    last_token = graph.apply("Gather", x, graph.constant(np.int64(TEXT_TOKENS - 1)), axis=1)
    x = graph.linear(layers.norm(last_token, "final_layer_norm"), *layers.parameters("head"))
    return graph.serialise(TensorProto.INT64, [TEXT_TOKENS], graph.unit_vector(x, WIDTH))


class _Layers:
    """Adds one tower's layers to a graph, finding their weights by the checkpoint's names."""

    def __init__(self, graph: Graph, weights: Path, tower: str) -> None:
        self._graph = graph
        self._read: Callable[[str], Weights] = safe_open(weights, "np").get_tensor
        self._tower = tower

    def tensor(self, name: str) -> Weights:
        return self._read(f"{self._tower}.{name}")

    def parameters(self, layer: str) -> tuple[Weights, Weights]:
        return self.tensor(f"{layer}.weight"), self.tensor(f"{layer}.bias")

    def patch_embedding(self, pixels: str) -> str:
        """Patches do not overlap, so the checkpoint's convolution is one linear layer."""
        graph, across = self._graph, IMAGE_SIDE // PATCH_SIDE
        x = graph.reshape(pixels, across, PATCH_SIDE, across, PATCH_SIDE * 3)
        x = graph.reshape(graph.apply("Transpose", x, perm=[0, 2, 1, 3]), 1, across * across, -1)
        x = graph.apply("Cast", x, to=TensorProto.FLOAT)
        x = graph.apply("Div", x, graph.constant(np.float32(127.5)))
        x = graph.apply("Sub", x, graph.constant(np.float32(1)))
        kernel, bias = self.parameters("embeddings.patch_embedding")
        return graph.linear(x, kernel.transpose(0, 2, 3, 1).reshape(WIDTH, -1), bias)

    def token_embedding(self, tokens: str) -> str:
        graph = self._graph
        table = graph.compact_constant(self.tensor("embeddings.token_embedding.weight"))
        return graph.apply("Gather", table, graph.reshape(tokens, 1, TEXT_TOKENS))

    def encoder(self, x: str, linear: Linear) -> str:
        graph = self._graph
        positions = self.tensor("embeddings.position_embedding.weight")
        x = graph.apply("Add", x, graph.constant(positions))
        for index in range(LAYERS):
            layer = f"encoder.layers.{index}"
            normed = self.norm(x, f"{layer}.layer_norm1")
            x = graph.apply("Add", x, self.self_attention(normed, f"{layer}.self_attn", linear))
            normed = self.norm(x, f"{layer}.layer_norm2")
            x = graph.apply("Add", x, self.perceptron(normed, f"{layer}.mlp", linear))
        return x

    def self_attention(self, x: str, layer: str, linear: Linear) -> str:
        projections = [linear(x, *self.parameters(f"{layer}.{part}_proj")) for part in "qkv"]
        attended = self._graph.apply("MultiHeadAttention", *projections, num_heads=HEADS)
        return linear(attended, *self.parameters(f"{layer}.out_proj"))

    def perceptron(self, x: str, layer: str, linear: Linear) -> str:
        hidden = self._graph.apply("FastGelu", linear(x, *self.parameters(f"{layer}.fc1")))
        return linear(hidden, *self.parameters(f"{layer}.fc2"))

    def attention_pooling(self, patches: str) -> str:
        """One learned query attends to all patches and so sums the picture up."""
        graph = self._graph
        inputs = graph.constant(self.tensor("head.probe")), patches, patches
        weights = np.split(self.tensor("head.attention.in_proj_weight"), 3)
        biases = np.split(self.tensor("head.attention.in_proj_bias"), 3)
        projections = map(graph.linear, inputs, weights, biases)
        x = graph.apply("MultiHeadAttention", *projections, num_heads=HEADS)
        x = graph.linear(x, *self.parameters("head.attention.out_proj"))
        normed = self.norm(x, "head.layernorm")
        return graph.apply("Add", x, self.perceptron(normed, "head.mlp", graph.linear))

    def norm(self, x: str, layer: str) -> str:
        return self._graph.norm(x, *self.parameters(layer), epsilon=1e-6)
