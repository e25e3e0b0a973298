"""The few messages of onnx.proto that a graph needs, as bytes. The numbers are their fields'.

The `onnx` package would write them too, but importing it takes half of a first phrase's second.
"""

import struct
from collections.abc import Iterable, Sequence
from typing import Any

from numpy.typing import NDArray

Attribute = int | float | str | list[int]

_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_IR_VERSION = 9


def model(
    opsets: dict[str, int],
    nodes: list[bytes],
    constants: list[bytes],
    inputs: list[bytes],
    outputs: list[bytes],
) -> bytes:
    graph = _message({1: nodes, 2: "graph", 5: constants, 11: inputs, 12: outputs})
    imports = [_message({1: domain, 2: version}) for domain, version in opsets.items()]
    return _message({1: _IR_VERSION, 7: graph, 8: imports})


def node(
    domain: str, operator: str, inputs: list[str], output: str, attributes: dict[str, Attribute]
) -> bytes:
    settings = [_attribute(name, value) for name, value in attributes.items()]
    return _message({1: inputs, 2: output, 4: operator, 5: settings, 7: domain})


def constant(name: str, array: NDArray[Any], held_outside: bool = False) -> bytes:
    """The values of one that is `held_outside` are given to the runtime separately."""
    head = _message({1: list(array.shape), 2: _ELEMENT_TYPES[array.dtype.name], 8: name})
    if held_outside:
        return head + _message({13: _message({1: "location", 2: "memory"}), 14: 1})
    return head + _message({9: array.tobytes()})


def variable(name: str, dtype: str = "float32", shape: Sequence[int | None] | None = None) -> bytes:
    tensor = _message({1: _ELEMENT_TYPES[dtype]})
    if shape is not None:
        sizes = [b"" if size is None else _message({1: size}) for size in shape]
        tensor += _message({2: _message({1: sizes})})
    return _message({1: name, 2: _message({1: tensor})})


def _attribute(name: str, value: Attribute) -> bytes:
    field, kind = {float: (2, 1), int: (3, 2), str: (4, 3), list: (8, 7)}[type(value)]
    return _message({1: name, field: value, 20: kind})


def _message(fields: dict[int, Any]) -> bytes:
    """Protocol Buffers' encoding. A list is a repeated field, and no integer is negative."""
    return b"".join(
        _field(number, each)
        for number, value in fields.items()
        for each in (value if isinstance(value, list) else [value])
    )


def _field(number: int, value: int | float | str | bytes) -> bytes:
    if isinstance(value, int):
        return bytes([*_varint(number << 3), *_varint(value)])
    if isinstance(value, float):
        return bytes(_varint(number << 3 | 5)) + struct.pack("<f", value)
    contents = value.encode() if isinstance(value, str) else value
    return bytes([*_varint(number << 3 | 2), *_varint(len(contents))]) + contents


def _varint(value: int) -> Iterable[int]:
    while value > 127:
        yield value & 127 | 128
        value >>= 7
    yield value
