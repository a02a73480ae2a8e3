"""Writes tests/fixtures/format/tensor_types.jsonl: byte strings, and what Google's protobuf makes of each."""

import json
import random

from google.protobuf import text_format
from google.protobuf.message import DecodeError
from model_schema import FIXTURES, TensorType, fnv1a, varint

PATH = FIXTURES / "tensor_types.jsonl"
NUMBERS = [0, 1, 2, 3, 7, 16, 25, 28, 127, 128, 300, 16384, 2**31 - 1, -1, -2, -(2**31)]
# A group, nested groups, groups that do not close, wrong wire types, and varints of 10 and 11 bytes.
ODD = ["1b08011c", "1b2308012410051c0802", "1b0801", "1c", "1b24", "0a0101", "1501000000", "0e", "0f"]
ODD += ["08" + "80" * 9 + "01", "08" + "80" * 10 + "01", "12" + "ff" * 9 + "01"]


def any_field(generator: random.Random) -> bytes:
    values = [varint(generator.choice([*NUMBERS, 2**32 - 1, 2**32 + 5])) for _ in range(generator.randrange(4))]
    packed, one = b"".join(values), varint(generator.choice(NUMBERS))
    unknown = [b"\x18" + one, b"\x21" + bytes(8), b"\x2d" + bytes(4), b"\xaa\x06" + varint(len(packed)) + packed]
    return generator.choice([b"\x08" + one, b"\x10" + one, b"\x12" + varint(len(packed)) + packed, *unknown])


def verdict(data: bytes) -> dict[str, object]:
    try:
        parsed = TensorType.FromString(data)
    except DecodeError:
        return {"bytes": data.hex()}
    parsed.DiscardUnknownFields()
    written = parsed.SerializeToString()
    fields = {"base": parsed.base, "dimensions": list(parsed.dimensions), "text": text_format.MessageToString(parsed)}
    return {"bytes": data.hex(), **fields, "written": written.hex(), "hash": fnv1a(written)}


def table() -> str:
    generator = random.Random(1)
    samples = [bytes.fromhex(text) for text in ODD]
    samples += [TensorType(base=base).SerializeToString() for base in range(28)]
    samples.append(TensorType(base=-1, dimensions=[-1] * 6).SerializeToString())
    for _ in range(80):
        dimensions = generator.choices(NUMBERS, k=generator.randrange(8))
        samples.append(TensorType(base=generator.choice(NUMBERS), dimensions=dimensions).SerializeToString())
        mixed = b"".join(any_field(generator) for _ in range(generator.randrange(1, 6)))
        samples += [mixed, mixed[: generator.randrange(len(mixed))]]
    return "".join(json.dumps(verdict(data), separators=(",", ":")) + "\n" for data in dict.fromkeys(samples))


if __name__ == "__main__":
    PATH.write_text(table())
