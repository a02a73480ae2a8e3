"""The .tflite fixtures that are written an operator at a time."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from tflite_writer import SAME, VALID, Shape, Writer

PROBABILITY, UNIT = (1 / 256, -128), (1.0, 0)


def layers(w: Writer) -> bytes:
    """Every layer with a window, on one image, then a residual block and a head."""
    x = w.input([1, w.draw(5, 11), w.draw(5, 11), [1, 3, 4, 5, 8, 13, 16][w.draw(0, 6)]])
    w.conv(x, w.draw(1, 9), w.pair(1, 4), w.pair(1, 3), w.pair(1, 3), w.draw(0, 1))
    w.depthwise(x, w.draw(1, 3), w.pair(1, 5), w.pair(1, 3), w.pair(1, 2), w.draw(0, 1))
    for name in "AVERAGE_POOL_2D", "MAX_POOL_2D":
        w.pool(name, x, w.pair(1, 4), w.pair(1, 3), w.draw(0, 1))
    sides = np.array([(0, 0), w.pair(0, 2), w.pair(0, 2), (0, 0)])
    padded = w.moved("PAD", [x, w.constant(sides)], (w.shape(x) + sides.sum(1)).tolist())
    channels = [4, 6, 7, 8, 12][w.draw(0, 4)]
    trunk = w.conv(padded, channels, (3, 3), w.pair(1, 2), padding=VALID)
    branch = w.conv(w.depthwise(trunk, 1, (3, 3)), channels, (1, 1))
    joined = w.mapped("ADD", [trunk, branch], w.any_scale(0.06), "Add", fusedActivationFunction=w.draw(0, 1))
    y = w.dense(w.depthwise(joined, 1, (3, 3), (2, 2)), w.draw(2, 7))
    w.mapped("SOFTMAX", [y], PROBABILITY, "Softmax", beta=1.0)
    w.dense(x, w.draw(1, 6), keeps_axes=True)
    return w.finish()


def functions(w: Writer) -> bytes:
    """Activations on enough elements to meet most integers, and arithmetic that broadcasts."""
    x, row = w.input([1, 6, 7, 11]), w.input([1, 1, 7, 1])
    for name, scale in [("LOGISTIC", PROBABILITY), ("TANH", (1 / 128, 0)), ("HARD_SWISH", None), ("RELU", None)]:
        w.mapped(name, [x], scale)
    w.moved("RELU6", [x], w.shape(x))
    w.mapped("LEAKY_RELU", [x], None, "LeakyRelu", alpha=w.random.uniform(0.01, 1.5))
    w.mapped("SOFTMAX", [x], PROBABILITY, "Softmax", beta=w.random.uniform(0.3, 4))
    for name in "ADD", "SUB", "MUL":
        for pair in [x, w.noise([6, 7, 11])], [row, x], [x, w.noise([11])]:
            w.mapped(name, pair, w.any_scale(0.08), name.title(), fusedActivationFunction=max(0, w.draw(-2, 3)))
    for axes, keeps in ([1, 2], True), ([2, 1], False), ([-1], False), ([1, 3], True):
        shape = [1 if at in np.mod(axes, 4) else n for at, n in enumerate(w.shape(x)) if keeps or at not in np.mod(axes, 4)]
        w.op("MEAN", [x, w.constant(axes)], [w.tensor(shape, w.any_scale(0.02))], "Reducer", keepDims=keeps)
    w.moved("REDUCE_MAX", [x, w.constant([1, 2])], [1, 11], "Reducer")
    for axis, lengths in (3, [1, 6, 7]), (1, [1, 7, 11]):
        w.op("ARG_MAX", [x, w.constant(axis)], [w.tensor(lengths, None, "int32")], "ArgMax", outputType=2)
    number = w.constant(1, w.dtype, w.scales[x])
    for name in "MAXIMUM", "MINIMUM":
        w.moved(name, [x, number], w.shape(x))
    if w.dtype == "int8":
        w.mapped("QUANTIZE", [x])
    return w.finish()


def float_extras(w: Writer) -> bytes:
    x, y = w.input([1, 3, 4]), w.input([1, 1, 4])
    for name in "ABS", "NEG", "SIN", "COS", "SQUARE", "ELU":
        w.mapped(name, [x])
    positive = w.mapped("EXP", [x])
    for name in "LOG", "SQRT", "RSQRT":
        w.mapped(name, [positive])
    w.mapped("DIV", [y, positive], None, "Div")
    w.mapped("SQUARED_DIFFERENCE", [x, y])
    w.mapped("PRELU", [x, w.noise([4])])
    w.moved("LOG_SOFTMAX", [w.moved("RESHAPE", [x, w.constant([3, 4])], [3, 4])], [3, 4])
    w.moved("SUM", [x, w.constant([1])], [1, 4], "Reducer")
    w.moved("BATCH_MATMUL", [x, y], [1, 3, 1], "BatchMatMul", adjY=True)
    return w.finish()


def moves(w: Writer) -> bytes:
    """Views and joins. The outputs are in reverse."""
    x = w.input([1, 4, 6, 3])
    turned = w.moved("TRANSPOSE", [x, w.constant([0, 3, 1, 2])], [1, 3, 4, 6])
    w.conv(turned, 3, (2, 2))
    w.moved("RESHAPE", [turned, w.constant([1, 72])], [1, 72])
    w.moved("SLICE", [x, w.constant([0, 1, 2, 0]), w.constant([1, 2, -1, 2])], [1, 2, 4, 2])
    ranges = [w.constant(row) for row in ([0, -1, 4, 0], [1, 0, 0, 3], [1, 1, -2, 2])]
    w.moved("STRIDED_SLICE", [x, *ranges], [1, 3, 2], "StridedSlice", endMask=4, shrinkAxisMask=2)
    parts = [w.tensor([1, 4, 2, 3], w.scales[x]) for _ in range(3)]
    w.op("SPLIT", [w.constant(2), x], parts, "Split", numSplits=3)
    w.moved("CONCATENATION", [*parts[::-1], x, *parts[:2]], [1, 4, 16, 3], "Concatenation", axis=-2)
    uneven = [w.tensor([1, rows, 6, 3], w.scales[x]) for rows in (1, 3)]
    w.op("SPLIT_V", [x, w.constant([1, 3]), w.constant(1)], uneven, "SplitV", numSplits=2)
    planes = [w.tensor([1, 4, 6], w.scales[x]) for _ in range(3)]
    w.op("UNPACK", [x], planes, "Unpack", num=3, axis=3)
    w.moved("PACK", planes[:0:-1], [1, 2, 4, 6], "Pack", valuesCount=2, axis=1)
    sides, value = w.constant([(0, 0), (1, 0), (0, 2), (1, 1)]), w.constant(7, w.dtype, w.scales[x])
    w.conv(w.moved("PADV2", [x, sides, value], [1, 5, 8, 5]), 2, (2, 2))
    w.finish()
    return w.finish(w.graph.outputs[::-1])


def batched(w: Writer) -> bytes:
    w.dense(w.pool("MAX_POOL_2D", w.conv(w.input([3, 5, 4, 2]), 4, (3, 3)), (2, 2), (2, 2), SAME), 3)
    return w.finish()


def traps() -> Iterator[tuple[str, bytes, list[int], list[int]]]:
    """Cases from public reports, with their inputs and their known results."""

    def conv(shape: Shape, taps: ArrayLike, result: Shape, zero_point: int = 0, scale: float = 1, **fields: int) -> bytes:
        w = Writer(0)
        inputs = [w.input(shape, (1.0, zero_point)), w.constant(taps, "int8", UNIT), w.constant([0], "int32", UNIT)]
        w.op("CONV_2D", inputs, [w.tensor(result, (scale, 0))], "Conv2D", **({"strideH": 1, "strideW": 1} | fields))
        return w.finish()

    def dense(shape: Shape, weights: ArrayLike, scales: ArrayLike, result: Shape) -> bytes:
        w = Writer(0)
        inputs = [w.input(shape, UNIT), w.constant(weights, "int8", (scales, 0)), -1]
        w.op("FULLY_CONNECTED", inputs, [w.tensor(result, UNIT)], "FullyConnected", keepNumDims=True)
        return w.finish()

    row, ones = [1, 1, 5, 1], np.ones((1, 3, 3, 1))
    yield "two_roundings", conv(row, [[[[1]]]], row, scale=4), [1, 5, -2, -6, 6], [1, 2, -1, -2, 2]
    yield "padding", conv([1, 1, 3, 1], ones[:, :1], [1, 1, 3, 1], -100), [-99, -98, -97], [3, 6, 5]
    uneven = conv([1, 5, 4, 1], ones, [1, 3, 2, 1], strideH=2, strideW=2)
    yield "uneven", uneven, list(range(1, 21)), [24, 22, 90, 69, 96, 70]
    yield "dilation", conv(row, [[[[1], [10]]]], row, dilationWFactor=3), [1, 2, 3, 4, 5], [30, 41, 52, 3, 4]
    yield "per_channel", dense([1, 2], [[2, 2], [2, 2]], [1, 0.25], [1, 2]), [4, 8], [24, 6]
    yield "rank_3", dense([1, 2, 2], [[1, 10]], 1, [1, 2, 1]), [1, 2, 3, 4], [21, 43]
    w = Writer(0)
    w.moved("AVERAGE_POOL_2D", [w.input(row, UNIT)], [1, 1, 3, 1], "Pool2D", strideH=1, strideW=2, filterHeight=1, filterWidth=2)
    yield "average", w.finish(), [2, 3, -2, -3, 7], [3, -3, 7]
    w = Writer(0)
    w.mapped("SOFTMAX", [w.input([1, 4], (0.1, 17))], PROBABILITY, "Softmax", beta=1.0)
    yield "softmax", w.finish(), [10, 20, 30, 30], [-114, -90, -26, -26]
    w = Writer(0)
    w.mapped("QUANTIZE", [w.input([1, 4], None, "float32")], (0.5, 1))
    yield "ties", w.finish(), [16, 80, -16, 48], [2, 4, 0, 3]
    for name, field in ("old_code", "builtinCode"), ("new_code", "deprecatedBuiltinCode"):
        w = Writer(0)
        w.mapped("RELU", [w.input([1, 2], UNIT)], UNIT)
        setattr(w.model.operatorCodes[0], field, 0)
        yield name, w.finish(), [-5, 5], [0, 5]


def lstm(w: Writer, x: int, units: int, time_major: bool = False, peepholes: bool = False, **options: float) -> int:
    *leading, features = w.shape(x)
    weights = [w.constant(w.random.normal(0, 0.5, (units, columns)), w.dtype) for columns in (features, units) for _ in range(4)]
    extras = [w.noise([units]) if peepholes else -1 for _ in range(3)]
    states = [w.tensor([leading[time_major], units], None) for _ in range(2)]
    for state in states:
        w.graph.tensors[state].isVariable = True
    inputs = [x, *weights, *extras, *(w.noise([units]) for _ in range(4)), -1, -1, *states, -1, -1, -1, -1]
    fields = {"fusedActivationFunction": 4, "timeMajor": time_major} | options
    result = w.tensor([*leading, units], None)
    return w.op("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, [result], "UnidirectionalSequenceLSTM", **fields)


def lstms() -> Iterator[tuple[str, bytes]]:
    w = Writer(0, "float32")
    stacked = lstm(w, lstm(w, w.input([1, 5, 3]), 6, cellClip=0.5), 4, cellClip=10.0)
    # As Keras takes the last step.
    cut = [w.constant(values) for values in ([0, -1, 0], [0, 0, 0], [1, 1, 1])]
    w.dense(w.moved("STRIDED_SLICE", [stacked, *cut], [1, 4], "StridedSlice", beginMask=5, endMask=5, shrinkAxisMask=2), 3)
    yield "lstm_stacked", w.finish()
    for name, time_major in ("batched", False), ("time_major", True):
        w = Writer(1, "float32")
        lstm(w, w.input([3, 2, 4]), 5, time_major)
        yield f"lstm_{name}", w.finish()


def refused() -> Iterator[tuple[str, bytes]]:
    w = Writer(0)
    x = w.mapped("CUSTOM", [w.mapped("EXP", [w.mapped("SVDF", [w.input([1, 4])])])])
    w.model.operatorCodes[-1].customCode = b"Mine\x1b[2J"
    w.graph.tensors[x].isVariable = True
    w.op("QUANTIZE", [x], [w.tensor([1, 4], UNIT, "int16")])
    yield "lacking", w.finish()
    w = Writer(0)
    later = w.tensor([1, 4], UNIT)
    w.op("RELU", [w.mapped("ADD", [w.input([1, 4]), later])], [later])
    yield "cyclic", w.finish([later])
    w = Writer(0)
    w.moved("RELU", [w.input([1, 1 << 30, 1 << 30])], [1])
    yield "huge", w.finish()
    w = Writer(0, "float32")
    x, weight = w.input([1, 64]), w.constant(np.ones((64, 64)), "int8", UNIT)
    for _ in range(200):
        twin = w.tensor([64, 64], UNIT, "int8")
        w.graph.tensors[twin].buffer = w.graph.tensors[weight].buffer
        x = w.moved("FULLY_CONNECTED", [x, twin], [1, 64])
    yield "shared", w.finish()
    w = Writer(0, "float32")
    lstm(w, lstm(w, w.input([1, 2, 2]), 2, peepholes=True), 2, fusedActivationFunction=1)
    w.mapped("WHILE", [w.graph.operators[0].inputs[18]])
    yield "lstms", w.finish()
    w = Writer(0, "float32")
    lstm(w, w.input([1, 2, 2]), 2)
    w.graph.operators[0].inputs[19] = w.graph.operators[0].inputs[18]
    yield "one_state", w.finish()


def models() -> Iterator[tuple[str, bytes]]:
    for make, int8s, floats in (layers, 12, 4), (functions, 4, 1), (moves, 1, 1), (batched, 1, 1), (float_extras, 0, 1):
        for dtype, count in ("int8", int8s), ("float32", floats):
            for seed in range(count):
                yield f"{make.__name__}_{dtype}_{seed}", make(Writer(seed, dtype))
    yield from lstms()
