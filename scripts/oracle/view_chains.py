"""Writes tests/fixtures/view_chains.bin: seeded chains of view operations, with NumPy's results.

The file is a stream of signed bytes. A list is its length, then its items. Each chain is:
the starting shape (i16 values 0, 1, 2, ... in row-major order); the number of steps; for each step an op
code, its arguments as a list, and its outcome; the final shape; and a little-endian CRC-32 of the final
values' bytes followed by the strides that matter, in bytes, as 32-bit numbers.
"""

import math
import random
import struct
import zlib
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

CHAINS = 10_000
MAX_RANK = 6
MAX_ELEMENTS = 360
OPEN_LOW, OPEN_HIGH = -128, 127
VIEW, COPY, REFUSED = range(3)

Array = NDArray[Any]
Op = IntEnum(
    "Op",
    "RESHAPE FLATTEN TRANSPOSE PERMUTE FLIP SLICE SELECT BROADCAST SQUEEZE SQUEEZE_ALL UNSQUEEZE DIAGONAL WINDOWS "
    "SPLIT REINTERPRET",
)
rng = random.Random(3)


def random_length() -> int:
    return rng.choices([0, 1, 2, 3, 4, 5, 6], [1, 8, 14, 10, 10, 3, 5])[0]


def random_axis(rank: int) -> int:
    return rng.choice([rank, -rank - 1]) if rank == 0 or rng.random() < 0.03 else rng.randrange(-rank, rank)


def random_reshape(size: int) -> list[int]:
    shape = []
    for _ in range(rng.randrange(MAX_RANK - 1)):
        length = rng.choice([length for length in range(1, 25) if size % length == 0]) if size else rng.randrange(4)
        shape.append(length)
        size //= max(length, 1)
    if size != 1 or rng.random() < 0.5:
        last = -1 if size >= OPEN_HIGH or rng.random() < 0.3 else size + (rng.random() < 0.04)
        shape.insert(rng.randint(0, len(shape)), last)
    return shape


def random_arguments(op: Op, array: Array) -> list[int]:
    rank, axis = array.ndim, random_axis(array.ndim)
    length = min(array.shape[axis], 50) if -rank <= axis < rank else 2
    match op:
        case Op.RESHAPE:
            return random_reshape(array.size)
        case Op.TRANSPOSE:
            return [axis, random_axis(rank)]
        case Op.PERMUTE:
            axes = [axis - rank * rng.randrange(2) for axis in rng.sample(range(rank), rank)]
            return [*axes[1:], axis] if rng.random() < 0.05 else axes
        case Op.FLIP | Op.SQUEEZE:
            return [axis]
        case Op.SLICE:
            step = rng.choices([1, -1, 2, -2, 3, -7, 0], [10, 8, 8, 5, 3, 1, 1])[0]
            ends = [OPEN_LOW, OPEN_HIGH][:: 1 if step > 0 else -1]
            return [axis, *(rng.randint(-length - 2, length + 2) if rng.random() < 0.3 else end for end in ends), step]
        case Op.SELECT:
            return [axis, rng.randint(-length, length)]
        case Op.BROADCAST:
            kept = [random_length() if old == 1 or rng.random() < 0.02 else min(old, 99) for old in array.shape]
            return [random_length() for _ in range(rng.randrange(2))] + kept
        case Op.UNSQUEEZE:
            return [random_axis(rank + 1)]
        case Op.DIAGONAL:
            return [rng.choice([0, 0, 0, 1, -1, 2, -3]), axis, random_axis(rank)]
        case Op.WINDOWS:
            return [axis, rng.randint(0 if rng.random() < 0.1 else 1, length + 1), rng.randint(1, 3)]
        case Op.SPLIT:
            return [axis, rng.randint(0, length), rng.randrange(2)]
        case Op.REINTERPRET:
            return [rng.choice([1, 2, 4, 8])]
    return []


def along(array: Array, axis: int, index: int | slice) -> Array:
    leading = (slice(None),) * np.lib.array_utils.normalize_axis_index(axis, array.ndim)
    return array[(*leading, index, ...)]


def apply(op: Op, array: Array, arguments: list[int]) -> Array:
    match op, arguments:
        case Op.RESHAPE, shape:
            return array.reshape(shape)
        case Op.FLATTEN, _:
            return array.reshape(-1)
        case Op.TRANSPOSE, [first, second]:
            return array.swapaxes(first, second)
        case Op.PERMUTE, axes:
            return array.transpose(axes)
        case Op.FLIP, [axis]:
            return np.flip(array, axis)
        case Op.SLICE, [axis, *ends, step]:
            start, stop = (None if end in (OPEN_LOW, OPEN_HIGH) else end for end in ends)
            return along(array, axis, slice(start, stop, step))
        case Op.SELECT, [axis, index]:
            return along(array, axis, index)
        case Op.BROADCAST, shape:
            return np.broadcast_to(array, shape)
        case Op.SQUEEZE, [axis]:
            return array.squeeze((axis,))
        case Op.SQUEEZE_ALL, _:
            return array.squeeze()
        case Op.UNSQUEEZE, [axis]:
            return np.expand_dims(array, axis)
        case Op.DIAGONAL, [offset, first, second]:
            return array.diagonal(offset, first, second)
        case Op.WINDOWS, [axis, size, step]:
            windows = sliding_window_view(array, size, axis)
            return along(windows, axis % array.ndim, slice(None, None, step))
        case Op.SPLIT, [axis, index, part]:
            return np.split(array, [index], axis)[part]
        case Op.REINTERPRET, [size]:
            view = array.view(f"<u{size}")
            if not view.flags.aligned:
                raise ValueError("baretensor has no unaligned tensors")
            return view
    raise AssertionError(op)


def as_list(items: list[int] | tuple[int, ...]) -> bytes:
    return struct.pack(f"{len(items) + 1}b", len(items), *items)


def digest(array: Array) -> bytes:
    strides = [stride for stride, length in zip(array.strides, array.shape, strict=True) if length > 1 and array.size]
    return struct.pack("<I", zlib.crc32(array.tobytes() + struct.pack(f"<{len(strides)}i", *strides)))


def random_chain() -> bytes:
    shape = [random_length() for _ in range(rng.choices(range(6), [1, 3, 8, 8, 4, 1])[0])]
    if math.prod(shape) > MAX_ELEMENTS:
        return random_chain()
    array: Array = np.arange(math.prod(shape), dtype="<i2").reshape(shape)
    steps: list[bytes] = []
    count = rng.randint(2, 6)
    while len(steps) < count or max(array.shape, default=0) > OPEN_HIGH:
        op = rng.choice([*Op, Op.RESHAPE, Op.RESHAPE, Op.RESHAPE, Op.SLICE, Op.SLICE, Op.PERMUTE])
        arguments = random_arguments(op, array)
        try:
            result = apply(op, array, arguments)
            outcome = COPY if result.size and not np.may_share_memory(result, array) else VIEW
        except (ValueError, IndexError):
            result, outcome = array, REFUSED
        too_large = result.ndim > MAX_RANK or result.size > 4 * MAX_ELEMENTS
        # Most refusals are dropped, to leave room for steps that do something.
        if too_large or (outcome == REFUSED and rng.random() < 0.7):
            continue
        steps.append(bytes([op]) + as_list(arguments) + bytes([outcome]))
        array = result
    return as_list(shape) + bytes([len(steps)]) + b"".join(steps) + as_list(array.shape) + digest(array)


if __name__ == "__main__":
    fixture = Path(__file__).resolve().parents[2] / "tests/fixtures/view_chains.bin"
    fixture.write_bytes(b"".join(random_chain() for _ in range(CHAINS)))
