"""A model's inputs and outputs, and the arrays that go through them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tqdm.auto import tqdm

from ._native import Error

Array: TypeAlias = NDArray[Any]
Path: TypeAlias = str | os.PathLike[str]
# As the native module has one: the name of its dtype, its shape and its bytes.
Raw: TypeAlias = tuple[str, Sequence[int], bytes]


def raw(array: Array) -> Raw:
    return "bool" if array.dtype == bool else f"{array.dtype.kind}{8 * array.itemsize}", array.shape, array.tobytes()


def dtype_of(name: str) -> np.dtype[Any]:
    if name == "bf16":
        raise Error("NumPy has no bfloat16")
    return np.dtype(bool if name == "bool" else f"{name[0]}{int(name[1:]) // 8}")


def array_of(given: Raw) -> Array:
    name, shape, data = given
    return np.frombuffer(data, dtype_of(name)).reshape(shape).copy()


def progress(work: str, total: int | None, unit: str) -> "tqdm[Any]":
    """A bar that shows only once the work has taken a while."""
    return tqdm(desc=work, total=total, unit=unit, delay=2, leave=False)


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


def fitted(port: Port, given: ArrayLike) -> Array:
    """The values in the port's dtype, with an axis of samples if it has one. Floats may round, and nothing else changes."""
    array, rows = np.asarray(given), int(port.is_batched)
    if port.is_batched and array.shape == port.shape[1:]:
        array = array[np.newaxis]
    if array.ndim != len(port.shape) or array.shape[rows:] != port.shape[rows:]:
        wanted = f"samples of shape {port.shape[1:]} along axis 0" if port.is_batched else f"the shape {port.shape}"
        raise Error(f"the input {port.name!r} takes {wanted}, and was given {array.shape}")
    if array.dtype == port.dtype:
        return array
    if array.dtype.kind in "biuf":
        with np.errstate(invalid="ignore", over="ignore"):
            converted = array.astype(port.dtype)
        if np.all(np.isfinite(converted) == np.isfinite(array) if port.dtype.kind == "f" else converted == array):
            return converted
    raise Error(f"the input {port.name!r} is {port.dtype}, which cannot hold these {array.dtype} values")


def fitted_all(ports: Sequence[Port], given: Sequence[ArrayLike]) -> tuple[list[Array], int | None]:
    """Gives the arrays, and their samples unless no port has any."""
    if len(given) != len(ports):
        raise Error(f"the inputs are {[port.name for port in ports]}, and {len(given)} were given")
    arrays = [fitted(port, each) for port, each in zip(ports, given, strict=True)]
    counts = {port.name: len(array) for port, array in zip(ports, arrays, strict=True) if port.is_batched}
    if len(set(counts.values())) > 1:
        raise Error(f"the inputs need as many samples as each other, and have {counts}")
    return arrays, next(iter(counts.values()), None)


def rows(ports: Sequence[Port], arrays: Sequence[Array], start: int, count: int) -> list[Raw]:
    return [
        raw(array[start : start + count] if port.is_batched else array)
        for port, array in zip(ports, arrays, strict=True)
    ]
