"""Writes .tflite files an operator at a time, with seeded constants."""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from numpy.typing import ArrayLike, NDArray
from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

TYPES = {"float32": 0, "float16": 1, "int32": 2, "uint8": 3, "int16": 7, "int8": 9}
SAME, VALID = 0, 1
Shape = Sequence[int] | NDArray[np.integer]
Scale = tuple[Any, int] | None
Pair = tuple[int, int]


class Writer:
    """A tensor is known by its index. A scale is (scale or scales, zero point)."""

    def __init__(self, seed: int, dtype: str = "int8") -> None:
        self.random, self.dtype = np.random.default_rng(seed), dtype
        self.model, self.graph = schema.ModelT(), schema.SubGraphT()
        self.model.version, self.model.subgraphs = 3, [self.graph]
        self.model.buffers, self.model.operatorCodes = [schema.BufferT()], []
        self.graph.tensors, self.graph.operators, self.graph.inputs = [], [], []
        self.scales: list[Any] = []

    def draw(self, low: int, high: int) -> int:
        return int(self.random.integers(low, high + 1))

    def pair(self, low: int, high: int) -> Pair:
        return self.draw(low, high), self.draw(low, high)

    def any_scale(self, near: float = 0.04) -> Scale:
        zero_point = -128 if self.draw(0, 3) == 0 else self.draw(-70, 70)
        return (near * self.random.uniform(0.6, 1.6), zero_point) if self.dtype == "int8" else None

    def shape(self, tensor: int) -> list[int]:
        return list(self.graph.tensors[tensor].shape)

    def tensor(self, shape: Shape, scale: Scale, dtype: str = "", axis: int = 0) -> int:
        tensor = schema.TensorT()
        tensor.shape, tensor.type = [int(length) for length in shape], TYPES[dtype or self.dtype]
        if scale:
            tensor.quantization = made = schema.QuantizationParametersT()
            made.scale = np.atleast_1d(scale[0]).astype("float32")
            made.zeroPoint, made.quantizedDimension = [scale[1]] * len(made.scale), axis
        self.graph.tensors.append(tensor)
        self.scales.append(scale)
        return len(self.scales) - 1

    def input(self, shape: Shape, scale: Scale = None, dtype: str = "") -> int:
        self.graph.inputs.append(self.tensor(shape, scale or (None if dtype else self.any_scale()), dtype))
        return len(self.scales) - 1

    def constant(self, values: ArrayLike, dtype: str = "int32", scale: Scale = None, axis: int = 0) -> int:
        array, buffer = np.asarray(values, dtype), schema.BufferT()
        buffer.data = np.frombuffer(array.tobytes(), "uint8")
        index = self.tensor(array.shape, scale, dtype, axis)
        self.graph.tensors[index].buffer = len(self.model.buffers)
        self.model.buffers.append(buffer)
        return index

    def noise(self, shape: Shape) -> int:
        values = self.random.integers(-128, 128, shape)
        return self.constant(values if self.dtype == "int8" else values / 64, self.dtype, self.any_scale())

    def op(self, name: str, inputs: list[int], outputs: list[int], options: str = "", **fields: float) -> int:
        """Gives the first output."""
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = getattr(schema.BuiltinOperator, name)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        operator.opcodeIndex, operator.inputs, operator.outputs = len(self.model.operatorCodes), inputs, outputs
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options + "Options")
            operator.builtinOptions = getattr(schema, options + "OptionsT")()
            vars(operator.builtinOptions).update(fields)
        self.model.operatorCodes.append(code)
        self.graph.operators.append(operator)
        return outputs[0]

    def moved(self, name: str, inputs: list[int], shape: Shape, options: str = "", **fields: float) -> int:
        """An operator whose result has its first input's scale."""
        return self.op(name, inputs, [self.tensor(shape, self.scales[inputs[0]])], options, **fields)

    def mapped(self, name: str, inputs: list[int], scale: Scale = None, options: str = "", **fields: float) -> int:
        shape = np.broadcast_shapes(*map(self.shape, inputs))
        result = self.tensor(shape, scale if scale and self.dtype == "int8" else self.any_scale())
        return self.op(name, inputs, [result], options, **fields)

    def weights(self, x: int, shape: list[int], axis: int) -> list[int]:
        """Weights and perhaps a bias, which keep the values about as large as they are."""
        outputs, values = shape[axis], self.random.integers(-127, 128, shape)
        step = 1 / (100 * np.sqrt(values.size / outputs))
        if self.dtype != "int8":
            return [self.constant(values * step, self.dtype), self.noise([outputs])]
        scales = step * self.random.uniform(0.5, 1.5, outputs if self.draw(0, 2) else 1)
        bias = self.random.integers(-3000, 3000, outputs)
        has_bias = len(shape) == 4 or self.draw(0, 2)
        return [
            self.constant(values, "int8", (scales, 0), axis),
            self.constant(bias, "int32", (scales * self.scales[x][0], 0)) if has_bias else -1,
        ]

    def window(self, x: int, size: Pair, stride: Pair, dilation: Pair, padding: int) -> tuple[list[int], dict[str, int]]:
        """The result's shape but for its channels, and the options. A VALID window that cannot fit becomes SAME."""
        batch, *lengths, _ = self.shape(x)
        room = [length - (taps - 1) * step for length, taps, step in zip(lengths, size, dilation, strict=True)]
        padding = SAME if min(room) < 1 else padding
        places = [-(-length // step) for length, step in zip(lengths if padding == SAME else room, stride, strict=True)]
        fields = {"padding": padding, "strideH": stride[0], "strideW": stride[1]}
        fields |= {"dilationHFactor": dilation[0], "dilationWFactor": dilation[1]}
        return [batch, *places], fields | {"fusedActivationFunction": max(0, self.draw(-2, 3))}

    def conv(self, x: int, outputs: int, size: Pair, stride: Pair = (1, 1), dilation: Pair = (1, 1), padding: int = SAME) -> int:
        shape, fields = self.window(x, size, stride, dilation, padding)
        inputs = [x, *self.weights(x, [outputs, *size, self.shape(x)[3]], 0)]
        return self.op("CONV_2D", inputs, [self.tensor([*shape, outputs], self.any_scale())], "Conv2D", **fields)

    def depthwise(self, x: int, times: int, size: Pair, stride: Pair = (1, 1), dilation: Pair = (1, 1), padding: int = SAME) -> int:
        (shape, fields), outputs = self.window(x, size, stride, dilation, padding), times * self.shape(x)[3]
        inputs, result = [x, *self.weights(x, [1, *size, outputs], 3)], self.tensor([*shape, outputs], self.any_scale())
        return self.op("DEPTHWISE_CONV_2D", inputs, [result], "DepthwiseConv2D", depthMultiplier=times, **fields)

    def pool(self, name: str, x: int, size: Pair, stride: Pair, padding: int) -> int:
        shape, fields = self.window(x, size, stride, (1, 1), padding)
        return self.moved(name, [x], [*shape, self.shape(x)[3]], "Pool2D", filterHeight=size[0], filterWidth=size[1], **fields)

    def dense(self, x: int, outputs: int, keeps_axes: bool = False) -> int:
        batch, *rest = shape = self.shape(x)
        inputs = [x, *self.weights(x, [outputs, shape[-1] if keeps_axes else int(np.prod(rest))], 0)]
        result = self.tensor([*(shape[:-1] if keeps_axes else [batch]), outputs], self.any_scale())
        fields = {"keepNumDims": keeps_axes, "fusedActivationFunction": self.draw(0, 1)}
        return self.op("FULLY_CONNECTED", inputs, [result], "FullyConnected", **fields)

    def finish(self, outputs: list[int] | None = None) -> bytes:
        """The outputs are by default the results that nothing reads."""
        read = {tensor for operator in self.graph.operators for tensor in operator.inputs}
        results = [tensor for operator in self.graph.operators for tensor in operator.outputs]
        self.graph.outputs = outputs or [tensor for tensor in results if tensor not in read]
        return pack(self.model)


def pack(model: schema.ModelT) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
