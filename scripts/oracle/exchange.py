"""Writes tests/fixtures/exchange/: files as NumPy and safetensors save them, and the values that they hold."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch

FOLDER = Path(__file__).resolve().parents[2] / "tests/fixtures/exchange"


def expected(dtype: str, shape: tuple[int, ...], values: list[float]) -> dict[str, Any]:
    return {"dtype": dtype, "shape": list(shape), "values": values}


def save_npy(name: str, array: np.ndarray, version: tuple[int, int] = (1, 0)) -> None:
    with (FOLDER / f"{name}.npy").open("wb") as file:
        np.lib.format.write_array(file, array, version)


def npy_files() -> dict[str, Any]:
    ramp = np.arange(24).reshape(2, 3, 4) * 37 - 300
    files = {
        "plain": ((ramp / 7).astype("<f4"), (1, 0)),
        "fortran": (np.asfortranarray(ramp.astype("<i2")), (1, 0)),
        "big_endian": ((ramp / 7).astype(">f8"), (2, 0)),
        "big_endian_fortran": (np.asfortranarray((ramp / 7).astype(">f2")), (3, 0)),
        "scalar": (np.array(-5, ">i8"), (1, 0)),
        "empty": (np.zeros((3, 0, 2), "<u4"), (1, 0)),
        "bool": (ramp % 3 == 0, (1, 0)),
    }
    index = {}
    for name, (array, version) in files.items():
        save_npy(name, array, version)
        dtype = "bool" if array.dtype == bool else f"{array.dtype.kind}{8 * array.itemsize}"
        index[f"{name}.npy"] = expected(dtype, array.shape, array.astype(np.float64).ravel().tolist())
    return index


def refused_files() -> None:
    save_npy("complex", np.zeros(2, np.complex64))
    save_npy("object", np.array([None]))
    save_npy("text", np.array(["ab"]))
    save_npy("dates", np.zeros(1, "datetime64[s]"))
    save_npy("records", np.zeros(1, [("größe", "<f4"), ("b", "<i2", (2,))]))
    save_npy("seven_axes", np.zeros((1,) * 7, np.float32))
    weights = {"fine": torch.ones(2), "head.weight": torch.ones(2).to(torch.float8_e4m3fn)}
    safetensors.torch.save_file(weights, FOLDER / "float8.safetensors")


def state_dict() -> dict[str, Any]:
    torch.manual_seed(0)
    layers = [torch.nn.Conv1d(2, 3, 2), torch.nn.BatchNorm1d(3), torch.nn.Linear(3, 2), torch.nn.Linear(2, 1)]
    model = torch.nn.Sequential(*layers)
    for _ in range(3):
        model(torch.randn(4, 2, 4))
    layers[0].half()
    layers[2].bfloat16()
    layers[3].double()
    state = {**model.state_dict(), "mask": torch.tensor([True, False, True]), "empty": torch.zeros(0, 3)}
    safetensors.torch.save_file(state, FOLDER / "state_dict.safetensors", metadata={"format": "pt"})
    names = {"bfloat16": "bf16", "float16": "f16", "float32": "f32", "float64": "f64", "int64": "i64", "bool": "bool"}
    return {
        name: expected(names[str(value.dtype).removeprefix("torch.")], value.shape, value.double().flatten().tolist())
        for name, value in state.items()
    }


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    refused_files()
    (FOLDER / "expected.json").write_text(json.dumps({"npy": npy_files(), "state_dict": state_dict()}) + "\n")
