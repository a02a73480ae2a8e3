"""A model's inputs and outputs, and the arrays that go through them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tqdm.auto import tqdm

from ._native import Error

Array: TypeAlias = NDArray[Any]
Path: TypeAlias = str | os.PathLike[str]
# As the native module has one: the name of its dtype, its shape and its bytes.
Raw: TypeAlias = tuple[str, Sequence[int], bytes | memoryview]


def raw(values: ArrayLike) -> Raw:
    """It shares the memory of an array that is dense, row-major and in the machine's byte order."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise Error(f"no tensor can hold {array.dtype} values")
    size = min(array.itemsize, 8)
    dense = np.ascontiguousarray(array, f"{array.dtype.kind}{size}")
    name = "bool" if array.dtype == bool else f"{array.dtype.kind}{8 * size}"
    return name, array.shape, dense.reshape(-1).view(np.uint8).data


def dtype_of(name: str) -> np.dtype[Any]:
    if name == "bf16":
        raise Error("NumPy has no bfloat16")
    return np.dtype(bool if name == "bool" else f"{name[0]}{int(name[1:]) // 8}")


def array_of(given: Raw) -> Array:
    name, shape, data = given
    return np.frombuffer(data, dtype_of(name)).reshape(shape).copy()


@contextmanager
def progress(work: str, unit: str) -> Iterator[Callable[[int, int], None]]:
    """What the native module tells of its steps. The bar shows only once the work has taken a while."""
    with tqdm(desc=work, unit=unit, delay=2, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance


@dataclass(frozen=True)
class Port:
    """An input or an output. If it `is_batched`, axis 0 of `shape` is the samples of one call on the chip."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    is_batched: bool
    # If it is quantised, an integer stands for `scale * (integer - zero_point)`.
    scale: float | None = None
    zero_point: int | None = None


def ports_of(facts: Sequence[tuple[str, str, list[int], bool, tuple[float, int] | None]]) -> tuple[Port, ...]:
    return tuple(
        Port(name, dtype_of(dtype), tuple(shape), batched, *scale or ()) for name, dtype, shape, batched, scale in facts
    )
