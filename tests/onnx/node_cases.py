"""Writes out the backend node tests of the installed `onnx` package, for `node_cases.rs`.

Usage: node_cases.py FOLDER

A case is NAME.onnx, and NAME.safetensors with `input.0`, `output.0` and so on. An input that gives a shape or axes becomes
an initialiser. A case whose tensors are of a type that this library has no dtype for gets only its model.
"""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases
from safetensors.numpy import save_file

# The positions of the inputs that give shapes or axes.
SHAPES = {
    **dict.fromkeys(["Reshape", "Expand", "Squeeze", "Unsqueeze", "Split", "Tile", "CumSum", "Trilu"], (1,)),
    **dict.fromkeys(["OneHot", "CenterCropPad", "Upsample", "Reduce"], (1,)),
    "ConstantOfShape": (0,),
    "Pad": (1, 3),
    "Resize": (1, 2, 3),
    "Slice": (1, 2, 3, 4),
}


def as_array(value: Any) -> np.ndarray | None:  # noqa: ANN401
    if isinstance(value, onnx.TensorProto):
        value = onnx.numpy_helper.to_array(value)
    is_array = isinstance(value, np.ndarray | np.generic)
    is_plain = is_array and (
        value.dtype.name == "bfloat16" or (value.dtype.kind in "biuf" and value.dtype.isbuiltin == 1)
    )
    return np.array(value, order="C") if is_plain else None


def main(folder: Path) -> None:
    folder.mkdir(parents=True)
    with warnings.catch_warnings(action="ignore"):
        cases = collect_testcases(None)
    for case in cases:
        if "_expanded" in case.name:
            continue
        name, graph = case.name.removeprefix("test_"), case.model.graph
        given, expected = ([as_array(value) for value in side] for side in case.data_sets[0])
        node = graph.node[0]
        positions = SHAPES.get("Reduce" if node.op_type.startswith("Reduce") else node.op_type, ())
        shapes = {node.input[position] for position in positions if position < len(node.input)}
        inputs = []
        for port, array in zip(list(graph.input), given, strict=True):
            if port.name in shapes and array is not None:
                graph.initializer.append(onnx.numpy_helper.from_array(array, port.name))
                graph.input.remove(port)
            else:
                inputs.append(array)
        (folder / f"{name}.onnx").write_bytes(case.model.SerializeToString())
        tensors = {f"input.{index}": array for index, array in enumerate(inputs)}
        tensors |= {f"output.{index}": array for index, array in enumerate(expected)}
        if all(array is not None for array in tensors.values()):
            save_file(tensors, folder / f"{name}.safetensors")


main(Path(sys.argv[1]))
