"""A BERT network as an ONNX graph, built from its safetensors weights.

Unlike a publisher's export, it gives the tokens' vectors after every layer. It has no attention
mask, so the texts of a batch must have the same number of tokens.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

INPUT = "token_vectors"  # rows of TOKEN_TABLE, which is most of the weights and stays outside
TOKEN_TABLE = "embeddings.word_embeddings.weight"
OPSET = 20  # the first with Gelu
IR_VERSION = 9  # onnx's own default can be too new for ONNX Runtime


def bert_graph(
    config: Mapping[str, Any], weights: Mapping[str, np.ndarray]
) -> tuple[bytes, dict[str, np.ndarray]]:
    """Return the graph, and the weights that it refers to. Those are handed over beside it.

    It has an output for each layer, in order, of texts × tokens × dimensions.
    """
    graph = _Graph(config, weights)
    states = graph.embeddings()
    outputs = []
    for layer in range(config["num_hidden_layers"]):
        states = graph.attention(states, f"encoder.layer.{layer}.attention")
        states = graph.feed_forward(states, f"encoder.layer.{layer}")
        outputs.append(states)
    return graph.serialised(outputs), graph.used_weights


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self._config = config
        self._weights = weights
        self._nodes: list[Any] = []
        self.used_weights: dict[str, np.ndarray] = {}

    def embeddings(self) -> str:
        length = self._node("Shape", INPUT, start=1, end=2)
        every_position = self._weight("embeddings.position_embeddings.weight")
        positions = self._node("Slice", every_position, self._integers(0), length)
        segments = self._weight("embeddings.token_type_embeddings.weight")
        first_segment = self._node("Gather", segments, self._integers(0))
        summed = self._node("Add", self._node("Add", INPUT, first_segment), positions)
        return self._layer_norm(summed, "embeddings.LayerNorm")

    def attention(self, states: str, name: str) -> str:
        heads = self._config["num_attention_heads"]
        head_size = self._config["hidden_size"] // heads

        def by_head(part: str, axes: list[int]) -> str:
            projected = self._linear(states, f"{name}.self.{part}")
            split = self._node("Reshape", projected, self._integers(0, 0, heads, head_size))
            return self._node("Transpose", split, perm=axes)

        scores = self._node("MatMul", by_head("query", [0, 2, 1, 3]), by_head("key", [0, 2, 3, 1]))
        scaled = self._node("Mul", scores, self._node("Constant", value_float=head_size**-0.5))
        mixed = self._node("MatMul", self._node("Softmax", scaled), by_head("value", [0, 2, 1, 3]))
        by_token = self._node("Transpose", mixed, perm=[0, 2, 1, 3])
        joined = self._node("Reshape", by_token, self._integers(0, 0, heads * head_size))
        return self._residual(states, joined, f"{name}.output")

    def feed_forward(self, states: str, name: str) -> str:
        widened = self._node("Gelu", self._linear(states, f"{name}.intermediate.dense"))
        return self._residual(states, widened, f"{name}.output")

    def serialised(self, outputs: list[str]) -> bytes:
        from onnx import TensorProto, helper

        outside = [
            TensorProto(
                name=name,
                dims=weight.shape,
                data_type=TensorProto.FLOAT,
                data_location=TensorProto.EXTERNAL,
                external_data=[{"key": "location", "value": name}],
            )
            for name, weight in self.used_weights.items()
        ]
        shape = ["texts", "tokens", self._config["hidden_size"]]
        graph = helper.make_graph(
            self._nodes,
            "bert",
            [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            outside,
        )
        opsets = [helper.make_opsetid("", OPSET)]
        model = helper.make_model(graph, ir_version=IR_VERSION, opset_imports=opsets)
        return model.SerializeToString()

    def _residual(self, states: str, update: str, name: str) -> str:
        summed = self._node("Add", self._linear(update, f"{name}.dense"), states)
        return self._layer_norm(summed, f"{name}.LayerNorm")

    def _linear(self, states: str, name: str) -> str:
        product = self._node("MatMul", states, self._weight(f"{name}.weight", transposed=True))
        return self._node("Add", product, self._weight(f"{name}.bias"))

    def _layer_norm(self, states: str, name: str) -> str:
        scale = self._weight(f"{name}.weight")
        bias = self._weight(f"{name}.bias")
        epsilon = float(self._config.get("layer_norm_eps", 1e-12))
        return self._node("LayerNormalization", states, scale, bias, epsilon=epsilon)

    def _weight(self, name: str, transposed: bool = False) -> str:
        weight = self._weights[name].T if transposed else self._weights[name]
        self.used_weights[name] = np.ascontiguousarray(weight, np.float32)
        return name

    def _integers(self, *values: int) -> str:
        return self._node("Constant", value_ints=list(values))

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        from onnx import helper

        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output
