"""Writes tests/fixtures/weights/: weights as people save them with NumPy and PyTorch, and the tensors in each file."""

import argparse
import collections
import io
import json
import warnings
import zipfile
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import safetensors.torch
import torch
from torch import nn

FOLDER = Path(__file__).resolve().parents[2] / "tests/fixtures/weights"
Tensors = dict[str, torch.Tensor]
EXPECTED: dict[str, list[Any]] = {}


class Net(nn.Module):
    """Its last layer shares the embedding's weight, and one buffer is not for saving."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(3, 2)
        self.body = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2))
        self.head = nn.Linear(2, 3, bias=False)
        self.head.weight = self.embed.weight
        self.register_buffer("scratch", torch.ones(2), persistent=False)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        scores: torch.Tensor = self.head(self.body(self.embed(tokens)))
        return scores


class Tagged(torch.Tensor):
    pass


class Settings(dict[str, Any]):
    pass


class Pipe(io.BytesIO):
    def tell(self) -> int:
        raise OSError


Pair = collections.namedtuple("Pair", ["mean", "deviation"])


def expect(file: str, tensors: Tensors) -> None:
    def entry(name: str, tensor: torch.Tensor) -> list[Any]:
        dtype = str(tensor.dtype).removeprefix("torch.").replace("float", "f").replace("uint", "u").replace("int", "i")
        return [name, dtype, list(tensor.shape), tensor.detach().double().flatten().tolist()]

    EXPECTED[file] = [entry(name, tensor) for name, tensor in tensors.items()]


def save(file: str, value: object, tensors: Tensors | None = None, is_zip: bool = True, protocol: int = 2) -> None:
    torch.save(value, FOLDER / file, pickle_protocol=protocol, _use_new_zipfile_serialization=is_zip)
    if tensors is not None:
        expect(file, tensors)


def save_script(file: str, module: nn.Module) -> None:
    """Without the debugging records, which quote PyTorch's source and its paths."""
    whole = io.BytesIO()
    torch.jit.save(module, whole)
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(FOLDER / file, "w") as copy:
        for member in source.infolist():
            if not member.filename.endswith(".debug_pkl"):
                copy.writestr(member, source.read(member))


def under(prefix: str, tensors: Tensors) -> Tensors:
    return {prefix + name: tensor for name, tensor in tensors.items()}


def modules() -> None:
    torch.manual_seed(0)
    net = Net()
    optimizer = torch.optim.Adam(net.parameters())
    net(torch.tensor([0, 1, 2])).square().sum().backward()
    optimizer.step()
    state = net.eval().state_dict()
    save("state.pt", state, state)
    save("legacy.pt", state, state, is_zip=False)
    save("module.pt", net, state)
    # This format would also quote each class's source.
    with mock.patch("torch.serialization.get_source_lines_and_file", return_value=(["pass"], 1, "net.py")):
        save("legacy_module.pt", net, state, is_zip=False)
    save("protocol_5.pt", net, state, protocol=5)
    save("parameters.pt", dict(net.named_parameters()), dict(net.named_parameters()))
    # The device's name is all that differs in a file from a GPU.
    with mock.patch("torch.serialization.location_tag", return_value="cuda:0"):
        save("cuda.pt", state, state)

    settings = Settings(rate=0.1, arguments=argparse.Namespace(seed=2**70), shapes={(1, 2): None})
    settings["parent"] = settings
    parallel, adam = nn.DataParallel(net).state_dict(), optimizer.state_dict()
    checkpoint = {"epoch": 3, "model": parallel, "optimizer": adam, "settings": settings, "best": np.float64(0.5)}
    moments = {f"{index}.{name}": value for index, each in adam["state"].items() for name, value in each.items()}
    save("checkpoint.pt", checkpoint, under("model.", parallel) | under("optimizer.state.", moments))
    plain = dict(state)
    save("twice.pt", {"model": plain, "ema": plain}, under("model.", plain) | under("ema.", plain))

    safetensors.torch.save_model(net, str(FOLDER / "tied.safetensors"), metadata={"format": "pt", "größe": "a\nb"})
    expect("tied.safetensors", dict(sorted(state.items())))

    save_script("script.pt", torch.jit.trace(net.body, torch.ones(1, 2)))
    expect("script.pt", net.body.state_dict())
    save_script("frozen.pt", torch.jit.freeze(torch.jit.trace(net.head, torch.ones(1, 2))))

    compiled = Net()
    compiled.load_state_dict(state)
    compiled.body = torch.compile(compiled.body, backend="eager")  # type: ignore[assignment]
    state = torch.compile(compiled, backend="eager").state_dict()  # type: ignore[attr-defined]
    save("compiled.pt", state, state)


def tensors() -> None:
    base = torch.arange(48.0).reshape(2, 2, 3, 4) / 4 - 3
    views = {
        "base": base,
        "offset": base[1, 1],
        "stepped": base[:, 1, ::2, 1::2],
        "transposed": base.permute(3, 0, 2, 1),
        "expanded": base[0, 0, 1].expand(3, 4),
        "channels_last": base.contiguous(memory_format=torch.channels_last),
        "scalar": base[1, 0, 2, 3],
        "empty": base[2:],
        "subclass": nn.Parameter(base[0, 1].as_subclass(Tagged)),
    }
    integers = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
    for name in ["bool", *integers, "float16", "bfloat16", "float64"]:
        views[name] = (base[0, 1] * 5).to(getattr(torch, name))[1:].T
    save("views.pt", views, views)
    save("legacy_views.pt", views, views, is_zip=False)
    row = base[0, 0, 0].clone()
    save("lone.pt", row, {"lone": row})
    nested = [row, (None, {7: row + 1}), Pair(row + 2, row + 3)]
    save("lists.pt", nested, {"0": row, "1.1.7": row + 1, "2.0": row + 2, "2.1": row + 3})

    odd = {
        "complex": row.to(torch.complex64),
        "float8": row.to(torch.float8_e4m3fn),
        "sparse": row.to_sparse(),
        "quantised": torch.quantize_per_tensor(row, 0.5, 0, torch.qint8),
        "meta": row.to("meta"),
        "negated": row.to(torch.complex64).conj().imag,
        "seven_axes": row.reshape(4, 1, 1, 1, 1, 1, 1),
        "fine": row,
    }
    save("odd.pt", odd, {"fine": row})
    save("no_tensors.pt", {"epoch": 3, "weight": np.ones(2)})
    save("expanding.pt", {"wide": torch.ones(1).expand(1 << 20, 1 << 20)})
    cycle: list[Any] = [row]
    cycle.append(cycle)
    save("cycle.pt", cycle)
    save("clash.pt", {"a.b": row, "a": {"b": row}})


def archives() -> None:
    ramp = np.arange(24).reshape(2, 3, 4) * 37 - 300
    arrays: dict[str, Any] = {
        "dense/kernel:0": (ramp / 7).astype("<f4"),
        "fortran": np.asfortranarray(ramp.astype(">i2")),
        "größe": np.array(2.5),
        "empty": np.zeros((0, 2), np.float16),
        "mask": ramp % 3 == 0,
    }
    np.savez(FOLDER / "plain.npz", **arrays)
    np.savez_compressed(FOLDER / "compressed.npz", **arrays)
    # As for an archive of more than 2 GiB.
    with mock.patch.object(zipfile, "ZIP64_LIMIT", 16):
        np.savez(FOLDER / "zip64.npz", **arrays)
    # As for a pipe, where each size follows its data.
    with Pipe() as pipe:
        np.savez_compressed(pipe, **arrays)
        (FOLDER / "piped.npz").write_bytes(pipe.getvalue())
    np.savez(FOLDER / "labelled.npz", classes=np.array(["cat", "dog"]), extra=np.array({"a": 1}), **arrays)
    native = {name: torch.tensor(array.astype(array.dtype.newbyteorder("="))) for name, array in arrays.items()}
    for name in ("plain", "compressed", "zip64", "piped", "labelled"):
        expect(f"{name}.npz", native)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    FOLDER.mkdir(parents=True, exist_ok=True)
    modules()
    tensors()
    archives()
    lines = [f"{json.dumps(file)}: {json.dumps(entries)}" for file, entries in EXPECTED.items()]
    (FOLDER / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
