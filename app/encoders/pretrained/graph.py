"""Building an ONNX graph step by step, and running it. The only module that imports the runtime."""

from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from ...arrays import Floats
from . import onnx_format

# The package's switch is too late in a program that imported the runtime before morelike.
onnxruntime.disable_telemetry_events()

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"BiasGelu", "FastGelu", "MatMulIntegerToFloat", "MultiHeadAttention"}
_OPSETS = {"": 20, _RUNTIME_DOMAIN: 1}
_LARGE = 4096  # values; arrays above it stay out of the graph's own bytes, which are copied often

Array = NDArray[Any]


class Session:
    """Thread-safe."""

    def __init__(self, session: onnxruntime.InferenceSession, outputs: list[str]) -> None:
        self._session, self._outputs = session, outputs
        self._inputs = [each.name for each in session.get_inputs()]

    def __call__(self, *inputs: Array) -> list[Floats]:
        feed = dict(zip(self._inputs, map(np.ascontiguousarray, inputs), strict=True))
        return list(self._session.run(self._outputs, feed))


class Graph:
    """Values are known by their names. An array may stand wherever a name does."""

    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._inputs: list[bytes] = []
        self._small: list[bytes] = []
        self._large: dict[str, Array] = {}

    def input(self, *shape: int | None) -> str:
        name = f"input{len(self._inputs)}"
        self._inputs.append(onnx_format.variable(name, shape=shape))
        return name

    def add(self, operator: str, *inputs: str | Array, **attributes: onnx_format.Attribute) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{operator}{len(self._nodes)}"
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(onnx_format.node(domain, operator, names, output, attributes))
        return output

    def reshape(self, value: str, *shape: int) -> str:
        return self.add("Reshape", value, np.array(shape, np.int64))

    def session(self, *outputs: str) -> Session:
        """For many runs, each on its caller's thread. It keeps its own copy of the weights."""
        options = _options(threads=1)
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(each) for each in self._large.values()]
        if values:
            options.add_external_initializers(list(self._large), values)
        held = [
            onnx_format.constant(name, array, held_outside=True)
            for name, array in self._large.items()
        ]
        return self._open(self._inputs, self._small + held, outputs, options)

    def run_once(self, *outputs: str, threads: int = 1) -> list[Floats]:
        """Run a graph that has no inputs, on the weights where they lie."""
        options = _options(threads)
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_cpu_mem_arena = False
        inputs = [
            onnx_format.variable(name, array.dtype.name, array.shape)
            for name, array in self._large.items()
        ]
        return self._open(inputs, self._small, outputs, options)(*self._large.values())

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._small) + len(self._large)}"
        if array.size > _LARGE:
            self._large[name] = np.ascontiguousarray(array)
        else:
            self._small.append(onnx_format.constant(name, array))
        return name

    def _open(
        self, inputs: list[bytes], constants: list[bytes], outputs: tuple[str, ...], options: Any
    ) -> Session:
        results = [onnx_format.variable(name) for name in outputs]
        model = onnx_format.model(_OPSETS, self._nodes, constants, inputs, results)
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        return Session(session, list(outputs))


def _options(threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # errors are raised, and need not be printed too
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options
