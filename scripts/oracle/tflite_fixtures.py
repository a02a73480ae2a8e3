"""Writes the hand-made .tflite fixtures, and what TFLite Micro gives for every fixture and public model.

A line of expected.jsonl has a model's inputs, as a seed or as integers, and its outputs. A model that computes in
integers has the CRC of each, and of each layer's result. A float input is its integer over 64. A model with a state
runs twice on its inputs, and the outputs are of the second run.
"""

import copy
import json
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import tflite_by_hand
from numpy.typing import NDArray
from tflite_micro.python.tflite_micro import runtime
from tflite_writer import TYPES, Shape, pack, schema

FOLDER = Path(__file__).resolve().parents[2] / "tests/fixtures/tflite"
PUBLIC = """ad01_int8 hello_world_float hello_world_int8 kws_ref_model kws_ref_model_float32 micro_speech_quantized
    person_detect pretrainedResnet pretrainedResnet_quant trained_lstm vww_96_int8"""
DTYPES = {number: name for name, number in TYPES.items()}
OPS = schema.BuiltinOperator
SEED = 1


def seeded(count: int) -> list[int]:
    state, values = SEED, []
    for _ in range(count):
        state = (state * 1664525 + 1013904223) % 2**32
        values.append((state >> 24) - 128)
    return values


def code(model: schema.ModelT, operator: schema.OperatorT) -> int:
    found = model.operatorCodes[operator.opcodeIndex]
    return int(max(found.builtinCode, found.deprecatedBuiltinCode))


def widen_weights(model: schema.ModelT) -> None:
    """TFLite Micro has no small weights under float activations, so it gets their real values."""
    graph = model.subgraphs[0]
    for tensor in graph.tensors:
        data = model.buffers[tensor.buffer].data
        if data is not None and DTYPES[tensor.type] in ("int8", "float16"):
            values = np.frombuffer(bytes(data), DTYPES[tensor.type]).reshape(tensor.shape).astype("float32")
            if DTYPES[tensor.type] == "int8":
                axis = tensor.quantization.quantizedDimension
                values = (values.swapaxes(axis, -1) * tensor.quantization.scale).swapaxes(axis, -1)
            tensor.type, tensor.quantization, tensor.buffer = 0, None, len(model.buffers)
            model.buffers.append(schema.BufferT())
            model.buffers[-1].data = np.frombuffer(values.tobytes(), "uint8")
    for operator in [operator for operator in graph.operators if code(model, operator) == OPS.DEQUANTIZE]:
        graph.tensors[operator.outputs[0]].buffer = graph.tensors[operator.inputs[0]].buffer
        graph.operators.remove(operator)


def spaced(model: schema.ModelT) -> dict[int, int]:
    """The tensors between a space-to-batch and its inverse, with the batch that each really has."""
    graph, batches = model.subgraphs[0], dict[int, int]()
    for operator in graph.operators:
        kind, source = code(model, operator), operator.inputs[0]
        if kind == OPS.SPACE_TO_BATCH_ND:
            block = np.frombuffer(bytes(model.buffers[graph.tensors[operator.inputs[1]].buffer].data), "int32")
            batches[operator.outputs[0]] = graph.tensors[source].shape[0] * block.prod()
        elif source in batches and kind != OPS.BATCH_TO_SPACE_ND:
            batches[operator.outputs[0]] = batches[source]
    return batches


def mend_spacing(model: schema.ModelT) -> bool:
    """Keeps TFLite Micro's space-to-batch from two things that it never sets, and says whether the model has one.

    It believes the batch of 1 that the converter writes for a free one, and it has no value to pad with.
    """
    graph, batches = model.subgraphs[0], spaced(model)
    for tensor, batch in batches.items():
        graph.tensors[tensor].shape = [batch, *graph.tensors[tensor].shape[1:]]

    def add_like(tensor: int, shape: Shape, values: NDArray[np.int32] | None = None) -> int:
        graph.tensors.append(copy.copy(graph.tensors[tensor]))
        graph.tensors[-1].shape, graph.tensors[-1].buffer = shape, len(model.buffers)
        model.buffers.append(schema.BufferT())
        model.buffers[-1].data = None if values is None else np.frombuffer(values.astype("int32").tobytes(), "uint8")
        return len(graph.tensors) - 1

    for operator in [operator for operator in graph.operators if code(model, operator) == OPS.SPACE_TO_BATCH_ND]:
        source, block, paddings = operator.inputs
        inner = np.frombuffer(bytes(model.buffers[graph.tensors[paddings].buffer].data), "int32").reshape(-1, 2)
        sides, pad = np.pad(inner, ((1, 1), (0, 0))), schema.OperatorT()
        pad.opcodeIndex, pad.inputs = len(model.operatorCodes), [source, add_like(paddings, list(sides.shape), sides)]
        pad.outputs = [add_like(source, (graph.tensors[source].shape + sides.sum(1)).tolist())]
        model.operatorCodes.append(schema.OperatorCodeT())
        model.operatorCodes[-1].builtinCode = OPS.PAD
        graph.operators.insert(graph.operators.index(operator), pad)
        operator.inputs = [pad.outputs[0], block, add_like(paddings, list(inner.shape), 0 * inner)]
    return bool(batches)


def layers(model: schema.ModelT) -> list[int]:
    """The results that have a value here: not shapes, nor those that are spaced."""
    graph, hidden = model.subgraphs[0], spaced(model)
    results = [(int(t), code(model, operator)) for operator in graph.operators for t in operator.outputs if t not in hidden]
    return [t for t, kind in results if DTYPES[graph.tensors[t].type] != "int32" or kind == OPS.ARG_MAX]


def expect(name: str, file: bytes, given: list[int] | None = None, known: list[int] | None = None) -> dict[str, Any]:
    model = schema.ModelT.InitFromPackedBuf(file, 0)
    graph = model.subgraphs[0]
    is_exact = any(DTYPES[graph.tensors[tensor].type] == "int8" for tensor in layers(model))
    if not is_exact:
        widen_weights(model)
    results = layers(model) if is_exact else []
    is_mended = mend_spacing(model)
    every_tensor = runtime.InterpreterConfig.kPreserveAllTensors
    interpreter = runtime.Interpreter.from_bytes(file if is_exact and not is_mended else pack(model), [], 8 << 20, every_tensor)
    ports = [graph.tensors[tensor] for tensor in graph.inputs]
    values = np.array(given or seeded(sum(int(np.prod(port.shape)) for port in ports)))
    parts = np.split(values, np.cumsum([np.prod(port.shape) for port in ports])[:-1])
    has_state = any(tensor.isVariable for tensor in graph.tensors)
    for _ in range(1 + has_state):
        for index, (port, part) in enumerate(zip(ports, parts, strict=True)):
            scaled = part / 64 if DTYPES[port.type] == "float32" else part
            interpreter.set_input(scaled.astype(DTYPES[port.type]).reshape(port.shape), index)
        interpreter.invoke()

    def result(tensor: int) -> dict[str, Any]:
        array = interpreter.GetTensor(int(tensor), 0)["tensor_data"]
        found = {"tensor": int(tensor), "shape": [int(length) for length in graph.tensors[tensor].shape]}
        if is_exact or array.dtype != "float32":
            return found | {"crc": zlib.crc32(array.tobytes())}
        return found | {"values": [float(f"{value:.7g}") for value in array.flat]}

    if known and interpreter.get_output(0).flatten().tolist() != known:
        raise ValueError(f"{name}: TFLite Micro gives {interpreter.get_output(0).flatten()}")
    line = {"name": name, "inputs": given or SEED, "outputs": [result(tensor) for tensor in graph.outputs]}
    return line | {"layers": [result(tensor) for tensor in results]} | ({"runs": 2} if has_state else {})


def write_lines(path: Path, lines: list[dict[str, Any]]) -> None:
    path.write_text("".join(json.dumps(line, separators=(",", ":"), allow_nan=False) + "\n" for line in lines))


def main() -> None:
    lines = []
    for name, file in tflite_by_hand.refused():
        (FOLDER / f"refused_{name}.tflite").write_bytes(file)
    for name, file in tflite_by_hand.models():
        (FOLDER / f"{name}.tflite").write_bytes(file)
        lines.append(expect(name, file))
    for name, file, given, known in tflite_by_hand.traps():
        (FOLDER / f"trap_{name}.tflite").write_bytes(file)
        lines.append(expect(f"trap_{name}", file, given, known))
    lines += [expect(path.stem, path.read_bytes()) for path in sorted(FOLDER.glob("keras_*.tflite"))]
    write_lines(FOLDER / "expected.jsonl", lines)
    if public := os.environ.get("BARETENSOR_MODELS"):
        write_lines(FOLDER / "public.jsonl", [expect(n, Path(public, f"{n}.tflite").read_bytes()) for n in PUBLIC.split()])
    else:
        print("BARETENSOR_MODELS is not set, so public.jsonl stays as it is")


if __name__ == "__main__":
    main()
