"""The messages of proto/, as protoc and Google's protobuf library read them, and the rules of the frame."""

import struct
import subprocess
import tempfile
import zlib
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, message_factory
from google.protobuf.message import Message

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures/format"
ALIGN = 16


def compiled() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "descriptors"
        command = ["protoc", "-Iproto", "--include_imports", f"--descriptor_set_out={path}", "model.proto"]
        subprocess.run(command, cwd=ROOT, check=True)
        return dict(message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(path.read_bytes()).file))


MESSAGES = compiled()
Model, Node, Tensor, TensorType = (MESSAGES[f"baretensor.{name}"] for name in ("Model", "Node", "Tensor", "TensorType"))


def varint(value: int) -> bytes:
    value &= (1 << 64) - 1
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def sealed(model: Message) -> bytes:
    """The file of `model`: with the least padding that aligns each tensor, the header and the CRC."""
    whole = Model()
    whole.CopyFrom(model)
    whole.magic, whole.version, whole.size = int.from_bytes(b"BARETENS", "little"), 1, 1
    whole.ClearField("tensors")
    whole.ClearField("metadata")
    whole.ClearField("crc")
    for tensor in model.tensors:
        whole.tensors.append(tensor)
        whole.tensors[-1].padding = b""
        while tensor.data and (whole.ByteSize() - len(tensor.data)) % ALIGN:
            whole.tensors[-1].padding += b"\0"
    if model.HasField("metadata"):
        whole.metadata.CopyFrom(model.metadata)
    whole.crc = 0
    whole.size = whole.ByteSize()
    covered = bytes(whole.SerializeToString(deterministic=True)[:-4])
    return covered + struct.pack("<I", zlib.crc32(covered))


def fnv1a(data: bytes) -> int:
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % (1 << 64)
    return value


def description(model: Message) -> bytes:
    """The stream that stands for a model's whole graph, as docs/file-format.md specifies it."""
    stream, optimizer, tensors = b"", b"", iter(model.tensors)
    for node in model.nodes:
        if node.op < 1000:
            words = [word << 1 ^ word >> 31 for word in [*node.attributes, *[0] * 6][:6]]
            stream += b"".join(map(varint, [node.op, len(node.inputs), *node.inputs, *words]))
        if node.op <= 4:
            leaf = node if node.op == 1 else next(tensors)
            name, kind = leaf.name.encode(), leaf.type.SerializeToString()
            stream += b"\x0a" + varint(len(name)) + name + b"\x12" + varint(len(kind)) + kind
            stream += leaf.data if node.op == 3 else b""
        if node.HasField("optimizer"):
            words = [node.op, node.inputs[0], node.optimizer.accumulation_steps, int(node.optimizer.momentum != 0)]
            optimizer = b"".join(map(varint, words))
    return stream + optimizer


def fingerprint(model: Message) -> int:
    return fnv1a(description(model))


def identity(model: Message) -> int:
    """The identity of a model's whole graph once it is loaded to train."""
    leaves = zip((node.op for node in model.nodes if 2 <= node.op <= 4), model.tensors, strict=False)
    origin = zlib.crc32(b"".join(tensor.data for op, tensor in leaves if op != 3)) or 1
    return origin << 32 | zlib.crc32(description(model))
