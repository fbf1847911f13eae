"""Building an ONNX graph, and loading one into ONNX Runtime."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from termkernel.errors import TermKernelError

OPSET = 20
IR_VERSION = 9  # onnx's own default can be too new for ONNX Runtime
FUSED = "com.microsoft"  # the domain of ONNX Runtime's own operators


class Network(NamedTuple):
    graph: bytes
    weights: Mapping[str, np.ndarray]  # those that are not inside the graph

    def session(self) -> Any:
        """It works in the thread that calls it, and several may call it at once."""
        # Its official builds report their use to Microsoft, unless this is set before they load.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            if self.weights:  # the session copies them
                values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, self.weights.values()))
                options.add_external_initializers(list(self.weights), values)
            return onnxruntime.InferenceSession(self.graph, options, ["CPUExecutionProvider"])
        except Exception as error:
            raise TermKernelError(f"The encoder's files cannot be loaded: {error}") from None


class Graph:
    """Each method but `network` adds to it, and returns the name of the result."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._weights: dict[str, np.ndarray] = {}

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        from onnx import helper

        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def fused(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.node(operator, *inputs, domain=FUSED, **attributes)

    def constant(self, value: np.generic) -> str:
        from onnx import numpy_helper

        return self.node("Constant", value=numpy_helper.from_array(np.asarray(value)))

    def integers(self, *values: int) -> str:
        return self.node("Constant", value_ints=list(values))

    def weight(self, values: np.ndarray) -> str:
        """Unlike a constant, it is not copied into the graph's bytes."""
        name = f"weight_{len(self._weights)}"
        self._weights[name] = np.ascontiguousarray(values)
        return name

    def network(
        self, input_name: str, input_shape: Sequence[int | str], outputs: Sequence[str]
    ) -> Network:
        from onnx import TensorProto, helper

        outside = [
            TensorProto(
                name=name,
                dims=weight.shape,
                data_type=helper.np_dtype_to_tensor_dtype(weight.dtype),
                data_location=TensorProto.EXTERNAL,
                external_data=[{"key": "location", "value": name}],
            )
            for name, weight in self._weights.items()
        ]
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [helper.make_tensor_value_info(input_name, TensorProto.FLOAT, input_shape)],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            outside,
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(FUSED, 1)]
        model = helper.make_model(graph, ir_version=IR_VERSION, opset_imports=opsets)
        return Network(model.SerializeToString(), self._weights)
