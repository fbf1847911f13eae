"""A BERT network as an ONNX graph, built from its safetensors weights.

Unlike a publisher's export, it gives the tokens' vectors after every layer. It has no attention
mask, so the texts of a batch must have the same number of tokens.

In 8 bits, the linear layers multiply integers, and all else stays in floating point. Each token
and each column of weights has its own scale, so that no text affects another.

MPNet (Song et al. 2020) is BERT without segments, whose attention also sees how far apart two
tokens are.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from termkernel.features.encoders.graph import Graph, Network

INT8 = "int8"
FLOAT32 = "float32"
INPUT = "token_vectors"  # rows of TOKEN_TABLE, which is most of the weights and stays outside
TOKEN_TABLE = "embeddings.word_embeddings.weight"
LEAST_GELU = -0.17
# The byte that stands for 0. GELU's values are hardly ever far below it, so it has finer steps.
ZERO = 128
ZERO_AFTER_GELU = 16
LEAST_SCALE = 1e-20  # for a row of zeros
# The names of the parts of an attention layer: query, key, value, and its dense layer and norm.
ATTENTION_PARTS = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}
MPNET_FIRST_POSITION = 2
# MPNet has a bias for each bucket of distances, and each direction. The later buckets start here.
BUCKET_STARTS = (1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 23, 32, 46, 64, 91)


def bert_network(
    config: Mapping[str, Any], weights: Mapping[str, np.ndarray], precision: str
) -> Network:
    """It has an output for each layer, in order, of texts × tokens × dimensions."""
    bert = _Bert(config, weights, precision)
    states = bert.embeddings()
    outputs = []
    for layer in range(config["num_hidden_layers"]):
        states = bert.attention(states, f"encoder.layer.{layer}.attention")
        states = bert.feed_forward(states, f"encoder.layer.{layer}")
        outputs.append(bert.by_text(states))
    return bert.network(INPUT, ["texts", "tokens", config["hidden_size"]], outputs)


def position_count(config: Mapping[str, Any]) -> int:
    unused = MPNET_FIRST_POSITION if config["model_type"] == "mpnet" else 0
    return int(config["max_position_embeddings"]) - unused


class Quantised(NamedTuple):
    """The names of a matrix's bytes, of the one that stands for 0, and of each row's scale."""

    integers: str
    zero: str
    scales: str


def quantised(graph: Graph, rows: str, after_gelu: bool = False) -> Quantised:
    across = graph.integers(1)
    zero = ZERO_AFTER_GELU if after_gelu else ZERO
    least_scale = -LEAST_GELU / zero if after_gelu else LEAST_SCALE
    largest = graph.node("ReduceMax", rows if after_gelu else graph.node("Abs", rows), across)
    scales = graph.node("Div", largest, graph.constant(np.float32(255 - zero)))
    scales = graph.node("Max", scales, graph.constant(np.float32(least_scale)))
    flat_scales = graph.node("Squeeze", scales, across)
    zero_byte = graph.constant(np.uint8(zero))
    zeros = graph.node("Expand", zero_byte, graph.node("Shape", flat_scales))
    integers = graph.node("QuantizeLinear", rows, flat_scales, zeros, axis=0)
    return Quantised(integers, zero_byte, scales)


def integer_product(graph: Graph, rows: Quantised, weight: np.ndarray) -> str:
    """The rows times the transposed `weight`."""
    scales = (np.abs(weight).max(axis=1) / 127).clip(LEAST_SCALE)
    integers = np.rint(weight / scales[:, None]).astype(np.int8)
    product = graph.fused(
        "MatMulIntegerToFloat",
        rows.integers,
        graph.weight(integers.T),
        graph.constant(np.float32(1)),
        graph.weight(scales),
        rows.zero,
    )
    return graph.node("Mul", product, rows.scales)


class _Bert(Graph):
    """Between its methods, the states are a matrix with a row for each token of the batch."""

    def __init__(
        self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray], precision: str
    ) -> None:
        super().__init__()
        self._config = config
        self._stored = weights
        self._precision = precision
        self._batch_shape = self.node("Shape", INPUT)
        self._length = self.node("Shape", INPUT, start=1, end=2)
        self._is_mpnet = config["model_type"] == "mpnet"
        self._mask_and_bias = ["", self._bias_by_distance()] if self._is_mpnet else []

    def embeddings(self) -> str:
        table = self._read("embeddings.position_embeddings.weight")
        if self._is_mpnet:
            table = table[MPNET_FIRST_POSITION:]
        else:  # every token is in the first segment
            table = table + self._read("embeddings.token_type_embeddings.weight")[0]
        positions = self.node("Slice", self.weight(table), self.integers(0), self._length)
        summed = self._by_token(self.node("Add", INPUT, positions))
        return self._layer_norm(summed, "embeddings.LayerNorm")

    def attention(self, states: str, name: str) -> str:
        *parts, dense, norm = (f"{name}.{x}" for x in ATTENTION_PARTS[self._config["model_type"]])
        projected = map(self.by_text, self._products(states, parts))
        bias = self.weight(np.concatenate([self._read(f"{part}.bias") for part in parts]))
        heads = self._config["num_attention_heads"]
        mixed = self.fused(
            "MultiHeadAttention", *projected, bias, *self._mask_and_bias, num_heads=heads
        )
        [update] = self._products(self._by_token(mixed), [dense])
        return self._residual(states, update, dense, norm)

    def feed_forward(self, states: str, name: str) -> str:
        [widened] = self._products(states, [f"{name}.intermediate.dense"])
        active = self.fused("BiasGelu", widened, self._named(f"{name}.intermediate.dense.bias"))
        [update] = self._products(active, [f"{name}.output.dense"], after_gelu=True)
        return self._residual(states, update, f"{name}.output.dense", f"{name}.output.LayerNorm")

    def by_text(self, states: str) -> str:
        return self.node("Reshape", states, self._batch_shape)

    def _by_token(self, states: str) -> str:
        return self.node("Reshape", states, self.integers(-1, self._config["hidden_size"]))

    def _bias_by_distance(self) -> str:
        """1 × heads × tokens × tokens. All layers add it to their attention's scores."""
        places = np.arange(position_count(self._config))
        ahead = places - places[:, None]
        buckets = np.digitize(abs(ahead), BUCKET_STARTS) + (len(BUCKET_STARTS) + 1) * (ahead > 0)
        square = self.node("Concat", self._length, self._length, axis=0)
        used = self.node("Slice", self.weight(buckets), self.integers(0, 0), square)
        biases = self._read("encoder.relative_attention_bias.weight")
        return self.node("Gather", self.weight(biases.T[None]), used, axis=2)

    def _products(self, states: str, layers: Sequence[str], after_gelu: bool = False) -> list[str]:
        """With each linear layer's weights. Its bias is left to the operator that follows."""
        weights = [self._read(f"{layer}.weight") for layer in layers]
        if self._precision == FLOAT32:
            return [self.node("MatMul", states, self.weight(weight.T)) for weight in weights]
        rows = quantised(self, states, after_gelu)
        return [integer_product(self, rows, weight) for weight in weights]

    def _residual(self, states: str, update: str, dense: str, norm: str) -> str:
        # ONNX Runtime's SkipLayerNormalization does all this in one, but several times slower.
        biased = self.node("Add", update, self._named(f"{dense}.bias"))
        return self._layer_norm(self.node("Add", biased, states), norm)

    def _layer_norm(self, states: str, name: str) -> str:
        scale = self._named(f"{name}.weight")
        bias = self._named(f"{name}.bias")
        epsilon = float(self._config.get("layer_norm_eps", 1e-12))
        return self.node("LayerNormalization", states, scale, bias, epsilon=epsilon)

    def _named(self, name: str) -> str:
        return self.weight(self._read(name))

    def _read(self, name: str) -> np.ndarray:
        return np.asarray(self._stored[name], np.float32)
