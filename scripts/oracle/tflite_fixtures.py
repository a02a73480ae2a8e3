"""Writes the hand-made .tflite fixtures, and what TFLite Micro gives for every fixture and public model.

A line of expected.jsonl has a model's inputs, as a seed or as integers, and its outputs. A model that computes in
integers has the CRC of each, and of each layer's result. A float input is its integer over 64.
"""

import json
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import tflite_by_hand
from tflite_micro.python.tflite_micro import runtime
from tflite_writer import TYPES, pack, schema

FOLDER = Path(__file__).resolve().parents[2] / "tests/fixtures/tflite"
PUBLIC = """ad01_int8 hello_world_float hello_world_int8 kws_ref_model kws_ref_model_float32 micro_speech_quantized
    person_detect pretrainedResnet pretrainedResnet_quant vww_96_int8"""
DTYPES = {number: name for name, number in TYPES.items()}
OPS = schema.BuiltinOperator
SEED = 1


def seeded(count: int) -> list[int]:
    state, values = SEED, []
    for _ in range(count):
        state = (state * 1664525 + 1013904223) % 2**32
        values.append((state >> 24) - 128)
    return values


def code(model: Any, operator: Any) -> int:
    found = model.operatorCodes[operator.opcodeIndex]
    return int(max(found.builtinCode, found.deprecatedBuiltinCode))


def widen_weights(model: Any) -> None:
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


def layers(model: Any) -> list[int]:
    """The results that have a value here: not shapes, nor those between a space-to-batch and its inverse."""
    graph, spaced, found = model.subgraphs[0], set[int](), list[int]()
    for operator in graph.operators:
        kind = code(model, operator)
        if kind == OPS.SPACE_TO_BATCH_ND or (operator.inputs[0] in spaced and kind != OPS.BATCH_TO_SPACE_ND):
            spaced.update(operator.outputs)
        else:
            found += [int(t) for t in operator.outputs if DTYPES[graph.tensors[t].type] != "int32" or kind == OPS.ARG_MAX]
    return found


def expect(name: str, file: bytes, given: list[int] | None = None, known: list[int] | None = None) -> dict[str, Any]:
    model = schema.ModelT.InitFromPackedBuf(file, 0)
    graph = model.subgraphs[0]
    is_exact = any(DTYPES[graph.tensors[tensor].type] == "int8" for tensor in layers(model))
    if not is_exact:
        widen_weights(model)
    every_tensor = runtime.InterpreterConfig.kPreserveAllTensors
    interpreter = runtime.Interpreter.from_bytes(file if is_exact else pack(model), [], 8 << 20, every_tensor)
    ports = [graph.tensors[tensor] for tensor in graph.inputs]
    values = np.array(given or seeded(sum(int(np.prod(port.shape)) for port in ports)))
    for index, port in enumerate(ports):
        part, values = np.split(values, [np.prod(port.shape)])
        part = part / 64 if DTYPES[port.type] == "float32" else part
        interpreter.set_input(part.astype(DTYPES[port.type]).reshape(port.shape), index)
    interpreter.invoke()

    def result(tensor: int) -> dict[str, Any]:
        array = interpreter.GetTensor(int(tensor), 0)["tensor_data"]
        found = {"tensor": int(tensor), "shape": [int(length) for length in graph.tensors[tensor].shape]}
        if is_exact:
            return found | {"crc": zlib.crc32(array.tobytes())}
        return found | {"values": [float(f"{value:.7g}") for value in array.flat]}

    if known and interpreter.get_output(0).flatten().tolist() != known:
        raise ValueError(f"{name}: TFLite Micro gives {interpreter.get_output(0).flatten()}")
    line = {"name": name, "inputs": given or SEED, "outputs": [result(tensor) for tensor in graph.outputs]}
    return line | {"layers": [result(tensor) for tensor in layers(model)] if is_exact else []}


def write_lines(path: Path, lines: list[dict[str, Any]]) -> None:
    path.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))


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
