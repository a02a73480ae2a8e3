"""The fixture format of tests/ops, and the seeded values that go into it.

NAME.jsonl holds one record a line. A tensor in it is [dtype, shape, offset], and its row-major, little-endian bytes
start at that offset in NAME.bin. Equal bytes are stored once.
"""

import json
import math
import random
from pathlib import Path
from typing import Any

import torch

FIXTURES = Path(__file__).resolve().parents[2] / "tests" / "fixtures"
GENERATOR = random.Random(1)
# Random operands are slices of this, so they take no room of their own.
POOL = torch.tensor([GENERATOR.gauss(0, 1) for _ in range(4096)])

torch.set_num_threads(1)


def normal(*shape: int) -> torch.Tensor:
    count = math.prod(shape)
    start = GENERATOR.randrange(len(POOL) - count)
    return POOL[start : start + count].reshape(shape).clone()


def integers(bound: int, *shape: int, dtype: torch.dtype = torch.int32) -> torch.Tensor:
    return torch.tensor([GENERATOR.randrange(bound) for _ in range(math.prod(shape))]).reshape(shape).to(dtype)


def raw_bytes(tensor: torch.Tensor) -> bytes:
    dense = torch.empty(tensor.numel(), dtype=tensor.dtype).copy_(tensor.detach().flatten())
    return dense.view(torch.uint8).numpy().tobytes() if dense.numel() else b""


def dtype_name(dtype: torch.dtype) -> str:
    name = str(dtype).removeprefix("torch.")
    return name.replace("float", "f").replace("uint", "u").replace("int", "i")


def write(name: str, records: list[dict[str, Any]], pooled: bool = True) -> None:
    """`pooled` says that some operands come from `normal`."""
    values = bytearray(raw_bytes(POOL) if pooled else b"")

    def store(tensor: torch.Tensor) -> list[Any]:
        data = raw_bytes(tensor)
        if data not in values:
            values.extend(data)
        return [dtype_name(tensor.dtype), list(tensor.shape), values.index(data)]

    lines = [json.dumps(record, default=store, separators=(",", ":"), allow_nan=False) + "\n" for record in records]
    (FIXTURES / f"{name}.jsonl").write_text("".join(lines))
    (FIXTURES / f"{name}.bin").write_bytes(values)
    print(f"wrote {len(records)} records to tests/fixtures/{name}.*, with PyTorch {torch.__version__}")
