"""The graphs of the towers that run on a CPU. Each takes one input at a time, and returns its outputs."""

from pathlib import Path

import numpy as np

from qsvideo.models.graph import Graph, Value
from qsvideo.models.layers import Layers
from qsvideo.models.weights import Weights


def picture_tower(graph: Graph, folder: Path, bits: int) -> list[Value]:
    """From SigLIP's uint8 picture (side, side, 3) to its embedding and its mean token."""
    weights = Weights(folder, "vision_model", "vision_config")
    layers = Layers(graph, weights, bits)
    tokens = layers.norm(layers.all(_patch_tokens(graph, layers, weights)), "post_layernorm")
    parts = (np.split(weights(f"head.attention.in_proj_{kind}"), 3) for kind in ("weight", "bias"))
    (weight, bias), *keys_and_values = zip(*parts, strict=True)
    attended = layers.attend(
        weights("head.probe") @ weight.T + bias, *layers.linears(tokens, *keys_and_values)
    )
    pooled = layers.exact_linear(attended, *weights.pair("head.attention.out_proj"))
    embedding = Layers(graph, weights, bits=32).mlp(pooled, "head.layernorm", "head.mlp")
    return [embedding, graph("ReduceMean", tokens, [1])]


def text_tower(graph: Graph, folder: Path, bits: int) -> list[Value]:
    """From the vocabulary's rows (1, tokens, width) for a text to its embedding."""
    weights = Weights(folder, "text_model", "text_config")
    layers, positions = Layers(graph, weights, bits), weights("embeddings.position_embedding.weight")
    tokens = layers.all(graph("Add", graph.input(np.float32, 1, *positions.shape), positions))
    last = layers.norm(graph("Gather", tokens, [-1], axis=1), "final_layer_norm")
    return [layers.exact_linear(last, *weights.pair("head"))]


def smolvlm_vision_layers(graph: Graph, folder: Path, bits: int) -> list[Value]:
    weights = Weights(folder, "model.vision_model", "vision_config")
    tokens = graph.input(np.float32, 1, None, len(weights("post_layernorm.bias")))
    return [Layers(graph, weights, bits).all(tokens)]


def integer_product(graph: Graph) -> list[Value]:
    """The sum of 64 uint8 inputs, each times 127."""
    levels, one = graph.input(np.uint8, 1, 64), np.float32(1)
    return [graph("MatMulIntegerToFloat", levels, np.full((64, 1), 127, np.int8), one, one)]


def _patch_tokens(graph: Graph, layers: Layers, weights: Weights) -> Value:
    kernels, bias = weights.pair("embeddings.patch_embedding")
    side, patch = weights.config.get("image_size", 224), kernels.shape[-1]
    across = side // patch
    pixels = graph("Slice", graph.input(np.uint8, side, side, 3), [0, 0], [across * patch] * 2)
    patches = graph("Transpose", graph("Reshape", pixels, [across, patch, across, -1]), perm=[0, 2, 1, 3])
    patches = graph("CastLike", graph("Reshape", patches, [1, across**2, -1]), np.float32(0))
    # SigLIP takes pixel / 127.5 - 1, which folds into the map.
    weight = kernels.transpose(0, 2, 3, 1).reshape(len(kernels), -1)
    offsets = bias - weight.sum(axis=1) + weights("embeddings.position_embedding.weight")
    return layers.exact_linear(patches, weight / 127.5, offsets)
