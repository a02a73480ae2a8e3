"""The table of op cases. `op(name, function)` pairs a name in tests/ops/harness/vocabulary with PyTorch's
function, and each call of the result adds a row: tensors are operands, and the rest are arguments."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from graph_fixture import integers, normal
from recurrent_layers import GATES, recurrent

# An operand whose first axis has this length is batched.
BATCH = N = 3
INF, NAN = math.inf, math.nan
SIGNED = [torch.int8, torch.int16, torch.int32, torch.int64]
INTEGERS = [*SIGNED, torch.uint8, torch.uint16, torch.uint32, torch.uint64]


@dataclass
class Row:
    op: str
    function: Callable[..., torch.Tensor]
    operands: list[torch.Tensor]
    arguments: list[Any]
    constants: tuple[int, ...] = ()  # f32 operands that have no gradient
    states: tuple[int, ...] = ()  # operands that a training run may change
    seed: torch.Tensor | None = None  # the output's gradient, if not random
    cuts_batch: bool = False  # a short batch may be refused
    exact: bool = False  # the result involves no rounding but IEEE 754's
    varies: bool = True  # also run on repeated and empty operands


TABLE: list[Row] = []


def op(name: str, function: Callable[..., torch.Tensor], **shared: object) -> Callable[..., None]:
    def add(*items: object, **options: object) -> None:
        operands = [item for item in items if isinstance(item, torch.Tensor)]
        arguments = [item for item in items if not isinstance(item, torch.Tensor)]
        settings: dict[str, Any] = shared | options
        TABLE.append(Row(name, function, operands, arguments, **settings))

    return add


def values(*items: object) -> torch.Tensor:
    return torch.tensor(items, dtype=torch.float32)


def positive(*shape: int) -> torch.Tensor:
    return normal(*shape).abs() + 0.25


def tied(*shape: int) -> torch.Tensor:
    return integers(3, *shape, dtype=torch.float32) - 1


def pairs(*items: float) -> tuple[torch.Tensor, ...]:
    return values(*itertools.product(items, items)).unbind(1)


def element_wise() -> None:
    kinks = values(0, -0.0, 1, -1, 6, -6, 0.5, 5.999, 6.001, 1e-20, -1e-20, 1e-4, 20, -20, 88, -87, 100, -110, 1e4)
    for name in ["neg", "abs", "sqrt", "exp", "log", "sin", "cos", "tanh", "sigmoid", "relu", "relu6", "gelu", "silu"]:
        row = op(name, getattr(torch, name, None) or getattr(F, name), exact=name in ("neg", "abs", "relu", "relu6"))
        make = positive if name in ("sqrt", "log") else lambda *shape: normal(*shape) * 4
        row(make(N, 2, 7))
        row(make())
        for special in [kinks, values(INF), values(-INF), values(NAN)]:
            row(special, varies=False)
    for name, function in [
        ("hard_swish", F.hardswish),
        ("hard_sigmoid", F.hardsigmoid),
        ("softplus", lambda x: F.softplus(x.double(), threshold=700).to(x.dtype)),
        ("gelu_tanh", lambda x: F.gelu(x, approximate="tanh")),
    ]:
        op(name, function)(normal(N, 2, 7) * 4)
        op(name, function)(torch.cat([kinks, values(3, -3)]), varies=False)
    for name, function, settings in [
        ("leaky_relu", F.leaky_relu, [[0.1], [-0.5], [0.0]]),
        ("elu", F.elu, [[1.0], [0.3], [-2.0]]),
        ("clamp", torch.clamp, [[-1.0, 0.5], [0.0, 0.0], [1.0, -1.0]]),
    ]:
        for arguments in settings:
            op(name, function, exact=name != "elu")(normal(N, 2, 7), *arguments)
            op(name, function)(torch.cat([kinks, values(INF, -INF, NAN)]), *arguments, varies=False)
    for name in ["add", "sub", "mul", "div", "minimum", "maximum", "pow"]:
        row = op(name, getattr(torch, name), exact=name != "pow")
        make = positive if name == "pow" else normal
        row(make(N, 2, 7), normal(N, 2, 7))
        row(make(N, 1, 4), normal(2, 1))
        for left, right in [((N, 5), (5,)), ((5,), (N, 5)), ((N, 5), ()), ((), (N, 5)), ((N, 1), (1, 5)), ((), ())]:
            row(make(*left), normal(*right), varies=False)
        row(make(N, 1, 2, 1, 2, 1), normal(2, 1, 2, 1, 2), varies=False)
        row(*pairs(0, -0.0, 1, -1, 2, -2, 0.5, 3, INF, -INF, NAN), varies=False)
    for name, dtype in [("select_where", torch.bool), ("select_where_not_zero", torch.float32)]:
        row = op(name, lambda condition, a, b: torch.where(condition != 0, a, b), exact=True)
        row(integers(2, N, 5, dtype=dtype), normal(N, 5), normal(N, 5))
        row(integers(2, N, 1, 4, dtype=dtype), normal(2, 1), normal())
        row(values(1, 0, NAN, -0.0).to(dtype), values(1, NAN, INF, 2), values(NAN, 3, 4, -INF), varies=False)
    row = op("cast", lambda x: x.float() * 1, exact=True)
    for dtype in INTEGERS:
        low, high = torch.iinfo(dtype).min, torch.iinfo(dtype).max
        row(torch.tensor([[low, high], [1, high // 3], [low // 3, 0]], dtype=dtype))
    for dtype in [torch.float16, torch.bfloat16, torch.float32]:
        row(normal(N, 5).to(dtype))
        row(values(INF, -INF, NAN, -0.0, 6e-8, 65504).to(dtype), varies=False)
    row(integers(2, N, 5, dtype=torch.bool))


def comparisons() -> None:
    tests = {"equal": torch.eq, "not_equal": torch.ne, "less": torch.lt, "less_equal": torch.le}
    tests |= {"greater": torch.gt, "greater_equal": torch.ge}
    row = op("compared", lambda a, b, test: tests[test](a, b).to(a.dtype), exact=True, constants=(0, 1))
    for name in tests:
        row(*pairs(0, -0.0, 1, INF, -INF, NAN), name, varies=False)
    row(tied(N, 2, 7), tied(2, 1), "less_equal")
    row(tied(), tied(), "equal")
    op("where_compared", lambda a, b, test: torch.where(tests[test](a, b), a, b), exact=True)(normal(N, 5), normal(5), "less")
    row = op("argmax_as_float", lambda x, axis, keep: x.argmax(axis, keep).to(x.dtype), exact=True, constants=(0,))
    row(tied(N, 2, 7), -1, False)
    row(tied(N, 150, 2), 1, True, varies=False)
    row(values([1, NAN, INF, NAN], [-INF] * 4, [0, INF, INF, 1], [-0.0, 0, -1, 0]), 1, False, varies=False)


def transposed_convolutions() -> None:
    def spread(x: torch.Tensor, weight: torch.Tensor, *rest: object) -> torch.Tensor:
        *bias, stride, padding, dilation, groups, extra = rest
        return F.conv_transpose2d(x, weight, bias[0] if bias else None, stride, padding, extra, groups, dilation)

    row = op("conv_transpose2d", spread, varies=False)
    # Input, weight and bias; stride, padding, dilation, groups and output padding.
    row(normal(N, 2, 4, 5), normal(2, 5, 3, 3), normal(5), [2, 2], [1, 1], [1, 1], 1, [1, 1])
    row(normal(N, 4, 2, 4), normal(4, 6, 2, 2), [2, 2], [0, 0], [1, 1], 1, [0, 0])
    row(normal(N, 4, 4, 2), normal(4, 5, 2, 3), normal(10), [1, 4], [1, 0], [4, 1], 2, [3, 2])
    row(normal(N, 5, 4, 6), normal(5, 1, 3, 3), normal(5), [1, 1], [1, 0], [1, 1], 5, [0, 0])
    row(normal(N, 2, 1, 7), normal(2, 1, 1, 1), normal(1), [3, 2], [0, 2], [1, 1], 1, [2, 0])


def views() -> None:
    row = op("reshape", torch.reshape, exact=True)
    for shape in [[-1, 8], [-1, 4, 2], [-1], [-1, 4], [1, -1, 1, 8]]:
        row(normal(N, 2, 4), shape)
    row(normal(N, 2, 4), [2, -1], cuts_batch=True)
    row(normal(), [1, 1])
    row(normal(1, 1), [])
    row(normal(2, 0), [0, 5])
    op("reshape_gradient", lambda gradient, x: gradient.reshape(x.shape), exact=True)(normal(N, 8), normal(N, 2, 4))
    for axes in [(1, 2), (0, -1), (1, 1)]:
        op("transpose", torch.transpose, exact=True)(normal(N, 2, 4), *axes)
    for order in [[2, 0, 1], [0, -1, 1], [1, 2, 0]]:
        op("permute", torch.permute, exact=True)(normal(N, 2, 4), order)
    for axis in [0, 1, -1]:
        op("flip", lambda x, axis: x.flip(axis), exact=True)(normal(N, 2, 4), axis, cuts_batch=axis == 0)
    row = op("slice", lambda x, axis, *cut: x.index_select(axis, python_slice(x.shape[axis], *cut)), exact=True)
    for cut in [(1, 5, 1), (0, 99, 3), (-2, -99, -2), (5, 1, -1), (4, 4, 1), (0, 0, -1)]:
        row(normal(N, 7), 1, *cut)
    for cut in [(0, 2, 1), (1, 99, 1), (0, 99, 1), (0, 99, 2), (-1, -99, -1), (-2, 99, 1), (0, 5, 1), (0, -1, 1)]:
        row(normal(N, 2), 0, *cut, cuts_batch=True, varies=False)
    for axis, index in [(1, 1), (-1, -2), (0, 0), (0, 2), (0, -1)]:
        op("select", torch.select, exact=True)(normal(N, 2, 4), axis, index, cuts_batch=axis == 0)
    row = op("broadcast", lambda x, shape: x.expand(shape), exact=True)
    row(normal(N, 1, 2), [-1, 4, 2])
    row(normal(N, 1), [2, -1, 4])
    row(normal(), [2, 2])
    row(normal(1, 2), [0, 2])
    for axis, size, step in [(1, 3, 1), (1, 2, 3), (-1, 2, 1), (1, 7, 2), (0, 2, 1), (0, 1, 1)]:
        op("windows", torch.Tensor.unfold, exact=True)(normal(N, 7, 2), axis, size, step, cuts_batch=axis == 0)
    op("stop_gradient", torch.detach, exact=True)(normal(N, 4))


def python_slice(length: int, start: int, stop: int, step: int) -> torch.Tensor:
    """PyTorch's own slices have no negative steps."""
    return torch.tensor(range(length)[start:stop:step], dtype=torch.int64)


def joins_and_lookups() -> None:
    row = op("concat", lambda *items: torch.cat(items[:-1], items[-1]), exact=True)
    row(normal(N, 2, 4), normal(N, 5, 4), 1)
    row(normal(N, 2), -1)
    row(*[normal(N, length) for length in (1, 2, 0, 4, 1, 2, 1, 5, 2)], -1)
    row(normal(N, 2), normal(N, 2), 0, cuts_batch=True)
    row(normal(2, 4), normal(N, 4), 0, cuts_batch=True)
    row = op("pad", pad, exact=True)
    row(normal(N, 2, 4), [0, 1, 2], [0, 0, 1], -1.5)
    row(normal(N, 2), [0, 0], [0, 0], 0.0)
    row(normal(N, 2), [1, 0], [2, 1], 0.0, cuts_batch=True)
    select = op("index_select", lambda x, at, axis: x[(slice(None),) * (axis % x.dim()) + (at.long(),)], exact=True)
    gather = op("gather", lambda x, at, axis: x.gather(axis, at.long()), exact=True)
    for dtype in INTEGERS:
        select(normal(5, 4), integers(5, N, 2, dtype=dtype), 0, varies=dtype == torch.int32)
        gather(normal(N, 5), integers(5, N, 7, dtype=dtype), 1, varies=dtype == torch.int32)
    select(normal(N, 5, 2), integers(5, 7), 1)
    select(normal(N, 5), integers(5), -1)
    select(normal(N, 2), integers(N, 5), 0, cuts_batch=True)
    gather(normal(5, 4), integers(5, N, 4), 0)
    gather(normal(N, 4, 5), integers(5, N, 2, 7), -1)
    gather(normal(N, 4), integers(N, 2, 4), 0, cuts_batch=True)
    gather(normal(N, 4), integers(4, 2, 2), 1, cuts_batch=True)


def pad(x: torch.Tensor, before: list[int], after: list[int], value: float) -> torch.Tensor:
    return F.pad(x, [side for sides in zip(before[::-1], after[::-1], strict=True) for side in sides], value=value)


def reductions() -> None:
    extremes = values([1, INF, 2], [-INF, -INF, -INF], [0, NAN, 1], [INF, -INF, 0], [-INF, 1, 1], [1e4, 0, -1e4])
    for name, function in [("sum", torch.sum), ("mean", torch.mean), ("max", torch.amax), ("min", torch.amin)]:
        row = op(name, function, exact=name in ("max", "min"))
        for axes, keep in [([], False), ([0], False), ([-1], True), ([0, 2], True), ([1], False)]:
            row(normal(N, 2, 5), axes, keep)
        row(tied(N, 4, 2), [1, 2], False, varies=False)
        row(normal(2, 150), [1], False, varies=False)
        row(normal(), [], False)
        row(extremes, [1], False, varies=False)
    row = op("variance", lambda x, axes, correction, keep: x.var(axes or None, correction=correction, keepdim=keep))
    for axes, correction, keep in [([], 1, False), ([0], 1, True), ([-1], 0, False), ([0, 2], 2, False)]:
        row(normal(N, 2, 5), axes, correction, keep)
    row(normal(N, 1), [1], 1, False)
    row(normal(N, 2), [1], 2, False, varies=False)
    row(normal(N, 2), [1], 5, False, varies=False)
    row(tied(N, 8) + 4096, [1], 1, False, varies=False)
    row(extremes, [1], 1, False, varies=False)
    for name in ["softmax", "log_softmax"]:
        row = op(name, getattr(torch, name))
        for axis in [0, 1, -1]:
            row(normal(N, 2, 5) * 3, axis)
        row(normal(37), 0)
        row(normal(N, 1), 1)
        row(extremes, 1, varies=False)


def products() -> None:
    row = op("matmul", torch.matmul)
    for left, right in [
        ((N, 4), (4, 5)),
        ((4,), (4,)),
        ((4,), (4, 5)),
        ((N, 4), (4,)),
        ((N, 2, 4), (N, 4, 5)),
        ((N, 2, 4), (4, 5)),
        ((2, 4), (N, 4, 5)),
        ((4,), (N, 4, 5)),
        ((N, 2, 4), (4,)),
        ((N, 1, 2, 4), (5, 4, 2)),
        ((N, 2, 4), (1, 4, 1)),
        ((N,), (N, 2)),
    ]:
        row(normal(*left), normal(*right))
    row(normal(N, 2, 0), normal(N, 0, 3))
    row(normal(9, 13), normal(13, 19), varies=False)
    row(values([1, INF], [0, NAN]), values([1, 0], [0, -1]), varies=False)
    row = op("linear", F.linear)
    for shape in [(N, 4), (4,), (N, 2, 4)]:
        row(normal(*shape), normal(5, 4), normal(5))
        row(normal(*shape), normal(5, 4))
    row(normal(N, 4), normal(1, 4), normal(1))
    row(normal(9, 13), normal(18, 13), normal(18), varies=False)


def losses() -> None:
    for name, function, arguments in [
        ("mse_loss", F.mse_loss, []),
        ("l1_loss", F.l1_loss, []),
        ("huber_loss", lambda a, b, delta: F.huber_loss(a, b, delta=delta), [0.5]),
    ]:
        row = op(name, function)
        row(normal(N, 2, 5), normal(N, 2, 5), *arguments)
        row(normal(), normal(), *arguments)
        row(*pairs(0, 0.5, -0.5, 2), *arguments, varies=False)
        for special in [INF, NAN]:
            row(values(special, 1), values(0, 2), *arguments, varies=False)
    row = op("bce_with_logits", F.binary_cross_entropy_with_logits)
    row(normal(N, 5) * 3, normal(N, 5).sigmoid())
    row(values(0, 0, 100, 100, -100, -100), values(0, 1, 0, 1, 0, 1), varies=False)
    row(values(20), values(0), seed=torch.tensor(1.0), varies=False)
    row = op("cross_entropy", lambda logits, labels: F.cross_entropy(logits, labels.long()))
    for dtype in INTEGERS:
        row(normal(N, 5) * 3, integers(5, N, dtype=dtype), varies=dtype == torch.int32)
    row(normal(5), integers(5))
    row(normal(N, 5, 2, 4), integers(5, N, 2, 4))
    row(normal(N, 1), integers(1, N))
    for logits in [[1e4, 0, -1e4], [0, -INF, 1], [-INF, 0, 1], [-INF] * 3, [0, INF, 1], [0, NAN, 1]]:
        row(values(logits), torch.tensor([1]), varies=False)
    row = op("soft_cross_entropy", F.cross_entropy)
    row(normal(N, 5) * 3, normal(N, 5).softmax(1))
    row(normal(5), positive(5))
    row(normal(N, 5, 2), positive(N, 5, 2))
    row(values([1e4, 0, -1e4]), values([0.5, 0, 0.5]), varies=False)


def convolutions() -> None:
    row = op("conv1d", convolution(F.conv1d))
    # Input, weight and bias; stride, padding, dilation and groups.
    row(normal(N, 2, 7), normal(4, 2, 3), normal(4), [1], [0], [1], 1)
    row(normal(N, 4, 9), normal(6, 2, 3), [2], [2], [2], 2)
    row(normal(N, 4, 7), normal(4, 1, 5), normal(4), [1], [2], [1], 4)
    row(normal(N, 2, 2), normal(1, 2, 2), normal(1), [3], [4], [1], 1, varies=False)
    row(normal(2, 5, 41), normal(9, 5, 5), normal(9), [1], [2], [1], 1, varies=False)
    row(normal(1, 1, 7), torch.ones(1, 1, 4), [4], [0], [1], 1, seed=torch.ones(1, 1, 1), varies=False)
    row(values([[1, INF, 2, 0, NAN, 1, 1]]), values([[1, -1]]), [1], [0], [1], 1, varies=False)
    row = op("conv2d", convolution(F.conv2d))
    row(normal(N, 2, 5, 6), normal(4, 2, 3, 3), normal(4), [1, 1], [1, 1], [1, 1], 1)
    row(normal(N, 2, 5, 6), normal(2, 1, 3, 3), normal(2), [2, 2], [1, 1], [1, 1], 2)
    row(normal(N, 5, 2, 4), normal(6, 5, 1, 1), [1, 1], [0, 0], [1, 1], 1)
    for x, weight, *geometry in [
        ((N, 4, 7, 6), (6, 2, 2, 3), [2, 1], [0, 2], [3, 2], 2),
        ((N, 2, 4, 5), (4, 1, 3, 2), [1, 2], [1, 0], [1, 2], 2),
        ((N, 2, 4, 4), (5, 2, 4, 4), [1, 1], [0, 0], [1, 1], 1),
        ((N, 2, 5, 5), (2, 2, 1, 1), [2, 3], [1, 2], [1, 1], 1),
        ((N, 1, 1, 2), (2, 1, 3, 5), [1, 1], [2, 2], [1, 1], 1),
        ((1, 9, 7, 9), (10, 9, 3, 3), [1, 1], [1, 1], [1, 1], 1),
        ((2, 1, 12, 19), (4, 1, 5, 5), [2, 2], [2, 2], [1, 1], 1),
        ((2, 5, 6, 11), (5, 1, 3, 3), [1, 1], [1, 1], [1, 1], 5),
    ]:
        row(normal(*x) / 4, normal(*weight) / 4, normal(weight[0]), *geometry, varies=False)
    for kind in ["max", "avg"]:
        # Size, stride and padding.
        row = op(f"{kind}_pool1d", getattr(F, f"{kind}_pool1d"), exact=kind == "max")
        for window in [([2], [2], [0]), ([3], [1], [1]), ([2], [3], [1]), ([7], [1], [0])]:
            row(normal(N, 2, 7), *window)
        row(values([[1, NAN, 2, NAN, INF, INF, -INF, -INF, -INF, -INF]]), [3], [1], [1], varies=False)
        row = op(f"{kind}_pool2d", getattr(F, f"{kind}_pool2d"), exact=kind == "max")
        row(normal(N, 2, 5, 4), [2, 2], [2, 2], [0, 0])
        row(normal(N, 2, 4, 5), [3, 2], [1, 2], [1, 1])
        row(normal(N, 2, 4, 5), [4, 5], [4, 5], [0, 0], varies=False)
        row(tied(N, 2, 4, 5), [3, 3], [2, 1], [1, 0], varies=False)
        row(values([[[NAN, 1, -INF, -INF], [2, NAN, -INF, -INF]]]), [2, 2], [1, 1], [1, 1], varies=False)


def convolution(function: Callable[..., torch.Tensor]) -> Callable[..., torch.Tensor]:
    def convolve(x: torch.Tensor, weight: torch.Tensor, *rest: object) -> torch.Tensor:
        if x.shape[1] == 0:
            raise ValueError("with no input channels, PyTorch drops the output channels too")
        return function(x, weight, *rest) if len(rest) == 5 else function(x, weight, None, *rest)

    return convolve


def norms() -> None:
    """Rows that vary have a large epsilon: the usual one would magnify the rounding of repeated values."""
    layer = op("layer_norm", lambda x, *rest: F.layer_norm(x, x.shape[-rest[-2] :], *rest[:-2], eps=rest[-1]))
    training = op("batch_norm", batch_norm(True), states=(1, 2))
    frozen = op("frozen_batch_norm", batch_norm(False), constants=(1, 2))
    for affine in [0, 1, 2]:
        for epsilon, varies in [(0.25, True), (1e-5, False)]:
            layer(normal(N, 2, 5), *[normal(5), normal(5)][:affine], 1, epsilon, varies=varies)
            operands = [normal(N, 2, 5), normal(2), positive(2), normal(2), normal(2)][: 3 + affine]
            training(*operands, 0.1, epsilon, varies=varies)
            frozen(*operands, epsilon, varies=varies)
    layer(normal(N, 2, 5), normal(2, 5), normal(2, 5), 2, 0.25)
    layer(normal(N, 5), 2, 0.25)
    layer(normal(37), normal(37), normal(37), 1, 1e-5, varies=False)
    layer(normal(N, 1), 1, 1e-5, varies=False)
    layer(values([1, INF, 2, 0], [0, NAN, 1, 2]), 1, 1e-5, varies=False)
    for shape in [(N, 4), (N, 4, 2, 5), (1, 4, 19)]:
        operands = [normal(*shape), normal(4), positive(4), normal(4), normal(4)]
        training(*operands, 0.75, 0.25)
        frozen(*operands, 0.25)


def batch_norm(training: bool) -> Callable[..., torch.Tensor]:
    def function(*items: object) -> torch.Tensor:
        settings = ["momentum", "eps"] if training else ["eps"]
        operands, arguments = items[: -len(settings)], items[-len(settings) :]
        return F.batch_norm(*operands, training=training, **dict(zip(settings, arguments, strict=True)))

    return function


def recurrent_layers() -> None:
    def row(kind: str, shape: tuple[int, int, int], units: int, given: str, reverse: bool, read: str, **options: object) -> None:
        rows = GATES[kind] * units
        optional = [normal(rows) / 2 if "bias" in name else normal(shape[0], units) for name in given.split()]
        weights = [normal(rows, columns) / (2 * math.sqrt(columns)) for columns in (shape[2], units)]
        op("recurrent", recurrent, varies=False)(normal(*shape), *weights, *optional, kind, given, reverse, read, **options)

    for kind in GATES:
        states = "hidden cell" if kind == "lstm" else "hidden"
        row(kind, (N, 4, 2), 5, f"bias_ih bias_hh {states}", False, "all", varies=kind in ("lstm", "gru"))
        # The gradient takes eight steps at a time.
        row(kind, (N, 17, 1), 2, "bias_ih bias_hh", True, "sequence")
        row(kind, (1, 9, 4), 4, states, True, "states")
    row("lstm", (N, 16, 2), 2, "bias_ih cell", False, "last")
    row("lstm", (9, 2, 9), 9, "hidden", False, "sequence")
    row("gru", (N, 1, 1), 2, "bias_hh", False, "last")
    row("gru", (1, 8, 2), 9, "", False, "all")
    shared = op("recurrent", recurrent, varies=False)
    shared(normal(N, 2, 2), normal(6, 2), normal(6, 2), normal(6), normal(1, 2), "gru", "bias_ih hidden", False, "all")
    for kind in "lstm", "gru":
        saturating = values([[1e4], [-1e4], [0.5]], [[NAN], [1], [1]])
        shared(saturating, normal(2 * GATES[kind], 1), normal(2 * GATES[kind], 2), kind, "", False, "all", constants=(1, 2))


def compositions() -> None:
    """Gradients that meet, and faults from other libraries' bug reports."""
    one = torch.tensor(1.0)
    row = op("sum_of_product", lambda a, b: (a * b).sum(), seed=one, varies=False)
    row(values([1], [2], [3], [4]), values([10, 20, 30, 40]))
    row = op("used_twice", lambda z, zeros: z.exp() + (z.exp() + zeros).sum(), constants=(1,), seed=one, varies=False)
    row(one, torch.zeros(1000))
    op("square", lambda x: x * x)(normal(N, 4))
    op("times_own_transpose", lambda x: x @ x.mT + x)(normal(N, 4, 4))
    op("plus_own_flip", lambda x: x.tanh() + x.tanh().flip(-1))(normal(N, 4))
    op("times_stopped_self", lambda x: x * x.detach())(normal(N, 4))
    op("concat_with_self", lambda x: torch.cat([x, x.exp(), x], -1))(normal(N, 4))
    op("scaled", lambda x, factor: x * factor)(normal(N, 4), 0.3)
    row = op("reversed_axes_flattened", lambda x: x.permute(2, 1, 0).flatten(), exact=True)
    row(torch.arange(8.0).reshape(2, 2, 2))


for family in [element_wise, views, joins_and_lookups, reductions, products, losses, convolutions, norms, compositions]:
    family()
for family in [comparisons, transposed_convolutions, recurrent_layers]:
    family()
