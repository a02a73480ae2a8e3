"""Writes tests/fixtures/eager_ops.*: the eager ops and casts on every dtype, named as in tests/ops/harness/vocabulary.

Results come from NumPy, from PyTorch for the index ops, and from exact arithmetic for the casts that NumPy leaves
undefined. Floats are small multiples of 1/4, so every sum is exact in any order, and results must match bit for bit.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
import torch
from graph_fixture import write
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Case = dict[str, Any]

INTEGERS = ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"]
NUMBERS = [*INTEGERS, "f32", "f64"]
DTYPES = ["bool", *NUMBERS, "f16", "bf16"]
COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
rng = np.random.default_rng(3)


def numpy_type(dtype: str) -> np.dtype[Any]:
    """NumPy has no bf16, so an f32 whose lower half is zero stands in."""
    return np.dtype({"bool": "?", "bf16": "<f4"}.get(dtype) or f"<{dtype[0]}{int(dtype[1:]) // 8}")


def tensor(values: ArrayLike, dtype: str = "") -> torch.Tensor:
    result = torch.from_numpy(np.array(values))
    return result.view(torch.bfloat16)[1::2] if dtype == "bf16" else result


def sample(dtype: str, *shape: int, special: bool = False) -> Array:
    """Integers span their whole range, with repeats so that ties occur."""
    if dtype in INTEGERS:
        limits = np.iinfo(numpy_type(dtype))
        pool = np.array([limits.min, limits.max, 0, 1, 77], numpy_type(dtype))
        pool = np.concatenate([pool, rng.integers(limits.min, limits.max, 4, numpy_type(dtype))])
    else:
        finite = [-7.25, -1.5, 0, 0.25, 1, 3.75, 12]
        pool = np.array(finite + [math.nan, math.nan, math.inf, -math.inf] * special).astype(numpy_type(dtype))
    return np.asarray(rng.choice(pool, shape))


def case(op: str, arguments: list[Any], inputs: list[Array], result: ArrayLike, source: str = "", to: str = "") -> Case:
    """`source` and `to` name the dtypes of the inputs and the result. Only bf16 needs them."""
    tensors = {"operands": [tensor(array, source) for array in inputs], "result": tensor(result, to)}
    return {"op": op, "variant": "plain", **tensors, "arguments": arguments, "bits": True}


def arithmetic(dtype: str) -> Iterator[Case]:
    functions = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "minimum": np.minimum, "maximum": np.maximum}
    shapes: list[tuple[tuple[int, ...], ...]] = [((2, 1, 3), (2, 1)), ((19,), (19,))]
    if dtype in ("f32", "i16"):
        shapes += [((), ()), ((2, 0), (1,)), ((), (2, 2))]
    for pair in shapes:
        a, b = (sample(dtype, *shape, special=True) for shape in pair)
        for name, function in functions.items():
            yield case(name, [], [a, b], function(a, b))
    a, b = sample(dtype, 5, 1, special=True), sample(dtype, 5, special=True)
    a[0], b[-1] = b[0], math.nan if dtype[0] == "f" else 1
    for name in COMPARISONS:
        yield case("compare", [name], [a, b], getattr(np, name)(a, b))
    x = sample(dtype, 3, 4, special=True)
    for low, high in ((1, 100), (9, 2)):
        yield case("clamp", [low, high], [x], np.clip(x, low, high))


def reductions(dtype: str) -> Iterator[Case]:
    wide = numpy_type(dtype if dtype[0] == "f" else dtype[0] + "64")
    x = sample(dtype, 2, 3, 3)
    for axes, keep in (([], False), ([0], False), ([-1], True), ([2, 0], False)):
        over = tuple(axes) or None
        yield case("sum", [axes], [x], x.sum(over, wide, keepdims=True) if keep else x.sum(over, wide))
    empty = sample(dtype, 2, 0)
    yield case("sum", [[1]], [empty], empty.sum(1, wide))
    x = sample(dtype, 4, 5, special=True)
    yield case("argmax", [0], [x], x.argmax(0).astype("<i4"))
    yield case("argmax", [-1], [x], x.argmax(-1, keepdims=True).astype(rng.choice(["u1", "<i2", "<i8"])))
    for pair in (((11,), (11,)), ((2, 1, 3), (2, 3)), ((2, 0), (0,)), ((3, 1), (1,))):
        a, b = (sample(dtype, *shape) for shape in pair)
        yield case("dot", [], [a, b], np.vecdot(a.astype(wide), b.astype(wide)))
    out, source = sample(dtype, 3, 2), sample(dtype, 3, 5)
    indices = rng.integers(0, 2, (2, 4))
    # PyTorch lacks most unsigned arithmetic; signed wrapping gives the same bits.
    signed = numpy_type(dtype.replace("u", "i"))
    added = torch.tensor(out.view(signed)).scatter_add(1, torch.tensor(indices), torch.tensor(source.view(signed)))
    yield case("scatter_add", [1], [source, indices.astype("<i2"), out], added.numpy().view(out.dtype))


def movements(dtype: str) -> Iterator[Case]:
    condition, a, b = sample("bool", 2, 1), sample(dtype, 3), sample(dtype, 2, 3)
    condition[:, 0] = [True, False]
    yield case("select_where", [], [condition, a, b], np.where(condition, a, b))
    x = sample(dtype, 2, 3, 2)
    index_type = numpy_type(INTEGERS[DTYPES.index(dtype) % len(INTEGERS)])
    for axis, shape in ((1, (4,)), (0, (2, 2)), (-1, (0,))):
        indices = rng.integers(0, x.shape[axis], shape)
        yield case("index_select", [axis], [x, indices.astype(index_type)], x.take(indices, axis))
    indices = rng.integers(0, 3, (2, 4, 1))
    positions = torch.arange(x.size).reshape(x.shape).gather(1, torch.tensor(indices))
    yield case("gather", [-2], [x, indices.astype(index_type)], x.flatten()[positions.numpy()])
    parts = [sample(dtype, 2, length) for length in (2, 0, 1)]
    yield case("concat", [-1], parts, np.concatenate(parts, -1))
    for inner in (b, sample(dtype, 0, 1)):
        yield case("pad", [[1, 0], [1, 2], 5], [inner], np.pad(inner, [(1, 1), (0, 2)], constant_values=5))
    yield case("copy", [], [a], np.broadcast_to(a, (2, 3)))
    yield case("reshape", [[3, 4]], [x], x.reshape(3, 4))
    yield case("fill", [5], [], np.full((2, 3), 5, x.dtype))
    yield case("ring_copy", [1, 2], [x], np.roll(x, -2, 1)[:, :2])


def to_bf16(value: float) -> float:
    if value == 0 or not math.isfinite(value):
        return value
    exact = Fraction(value)
    exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    unit = Fraction(2) ** (max(exponent, -126) - 7)
    rounded = abs(round(exact / unit) * unit)
    return math.copysign(float(rounded) if rounded < 2**128 else math.inf, value)


def saturate(values: Array, dtype: str) -> Array:
    limits = np.iinfo(numpy_type(dtype))
    whole = [0 if math.isnan(value) else int(min(max(value, limits.min), limits.max)) for value in values.tolist()]
    return np.array(whole, numpy_type(dtype))


def cast(values: Array, dtype: str) -> Array:
    if dtype == "bf16":
        return np.array([to_bf16(value) for value in values.tolist()], "<f4")
    return saturate(values, dtype) if dtype in INTEGERS and values.dtype.kind == "f" else values.astype(numpy_type(dtype))


def edge_values(dtype: str) -> Array:
    if dtype == "bool":
        return np.array([False, True])
    if dtype in INTEGERS:
        limits = np.iinfo(numpy_type(dtype))
        # The last two lie just above a tie, in bf16 and in f32: rounding twice gets them wrong.
        wanted = [limits.min, limits.max, 0, -3, 100, 2049, 2**30 + 2**22 + 1, 2**60 + 2**36 + 1]
        return np.array([value for value in wanted if limits.min <= value <= limits.max], numpy_type(dtype))
    above_ties = [1 + 2**-11 + 2**-40, 1 + 2**-8 + 2**-40]
    floats = [math.nan, math.inf, -math.inf, -0.0, 2.75, -1.5, 300, 65520, -3e9, 1e19, 1e-7, 1e300, *above_ties]
    return cast(np.array(floats), dtype)


def conversions(dtype: str) -> Iterator[Case]:
    values = edge_values(dtype)
    for target in DTYPES:
        yield case("cast", [], [values], cast(values, target), dtype, target)
    scale, offset = np.float32(0.3), np.float32(-1.25)
    scaled = cast(values, "f32") * scale + offset
    yield case("cast_scaled", [float(scale), float(offset)], [values], scaled, dtype)
    source = np.array([math.nan, math.inf, -1e30, 0.25, 0.75, 1.25, -0.25, -0.75, 0.3, 100, 4194303.75], "<f4")
    doubled = np.rint(source * 2) if dtype in INTEGERS else source * 2
    yield case("cast_scaled", [2, 0], [source], cast(doubled, dtype), to=dtype)


def cases() -> Iterator[Case]:
    for dtype in DTYPES:
        yield from conversions(dtype)
        if dtype != "bf16":
            yield from movements(dtype)
        if dtype in NUMBERS:
            yield from arithmetic(dtype)
            yield from reductions(dtype)


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        write("eager_ops", list(cases()), pooled=False)
