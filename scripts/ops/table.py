"""Reads src/ops/table.toml, whose opening comment says what the keys mean."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TABLE = "src/ops/table.toml"
RUST_NAMES = {"where": "select_where"}
# The types that share a word, from its low end.
NARROW_BITS = {"u16": 16, "i8": 8}


@dataclass(frozen=True)
class Record:
    """A type that C passes by pointer. In the forms, `{}` is the parameter's name."""

    rust: str
    pointee: str
    from_c: str
    note: str = ""


RECORDS = {
    "Quantization": Record("Quantization", "Quantization", "*args::input({})?"),
    "QuantizedLayer": Record("&QuantizedLayer", "tensor_quantized_layer_t", "&quantized::layer({})?"),
    "QuantizedWindow": Record(
        "&QuantizedWindow",
        "QuantizedWindow",
        "&quantized::window({})?",
        "A null `{}` has strides of 1 and no padding.",
    ),
    "WindowSize": Record(
        "[u16; 2]",
        "u16",
        "*args::input({}.cast())?",
        "`{}` is the window's rows and columns, and the padding is less than that.",
    ),
    "Bounds": Record(
        "[i8; 2]",
        "i8",
        "quantized::bounds({})?",
        "`{}` is the lowest and the highest integer in the result, or null for -128 and 127.",
    ),
}


@dataclass(frozen=True)
class Parameter:
    """`type` is a Rust number, a list of them in brackets, a key of `RECORDS`, or "node", "node?" or "node*"."""

    name: str
    type: str
    default: str | None

    @property
    def is_operand(self) -> bool:
        return self.type.startswith("node")

    @property
    def element(self) -> str | None:
        """The type of a list's numbers."""
        return self.type[1:-1] if self.type.startswith("[") else None

    @property
    def parts(self) -> dict[tuple[str, str], str]:
        """The name and type of each operand or attribute that it stands for, with its value in Rust."""
        if self.type == "Quantization":
            prefix = self.name.removesuffix("quantization") if self.name.endswith("quantization") else ""
            fields = {"scale": "f32", "zero_point": "i32"}
            return {(prefix + name, kind): f"{self.name}.{name}" for name, kind in fields.items()}
        if self.type == "Bounds":
            return {("low", "i8"): f"{self.name}[0]", ("high", "i8"): f"{self.name}[1]"}
        return {(self.name, self.type): self.name}


def parameters(text: str) -> list[Parameter]:
    found = []
    for item in filter(None, text.split(", ")):
        match = re.fullmatch(r"(\w+)([?*]?)(?:: (\S+))?(?: = (\S+))?", item)
        if not match:
            raise SystemExit(f"{TABLE}: cannot read the parameter `{item}`")
        found.append(Parameter(match[1], match[3] or f"node{match[2]}", match[4]))
    return found


def places(fields: list[Parameter]) -> list[tuple[int, int]]:
    """Each attribute's word, and its lowest bit there."""
    found, end = [], 0
    for item in fields:
        bits = NARROW_BITS.get(item.type, 32)
        start = -(-end // bits) * bits
        found.append(divmod(start, 32))
        end = start + bits
    return found


def camel_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


@dataclass
class Op:
    name: str
    operands: list[Parameter]
    attributes: list[Parameter]
    attributes_struct: str
    call: list[Parameter]
    number: int | None = None
    module: str | None = None
    doc: str = ""
    stored: str = ""
    by_hand: str | None = None
    kind: str | None = None
    graph: str = "f32"
    eager: str | None = None
    c_call: str | None = None
    c_eager: str | None = None
    eager_out: str | None = None
    internal: bool = False
    stands_for: str | None = None
    gradients: dict[str, str] = field(default_factory=dict)

    @property
    def code(self) -> str:
        return camel_case(self.name)

    @property
    def rust_name(self) -> str:
        return RUST_NAMES.get(self.name, self.name)

    @property
    def static(self) -> str:
        return self.name.upper()

    @property
    def has_wrappers(self) -> bool:
        """Whether its graph call for C is generated."""
        return self.by_hand != "calls"

    @property
    def has_method(self) -> bool:
        """Whether its graph method is generated."""
        stored = {(item.name, item.type) for item in self.operands + self.attributes}
        return not self.by_hand and stored == {part for item in self.call for part in item.parts}

    @property
    def has_eager_call(self) -> bool:
        """Whether its eager calls are generated."""
        return self.kind is not None and self.eager is None

    @property
    def signature(self) -> str:
        return ", ".join(item.type for item in self.call)


@dataclass
class Table:
    ops: list[Op]
    passes: dict[str, str]

    @property
    def numbered(self) -> list[Op]:
        return sorted((op for op in self.ops if op.number), key=lambda op: op.number or 0)

    @property
    def loadable(self) -> list[Op]:
        """The ops that a loader must be given. The rest have no kernel."""
        return [op for op in self.numbered if op.module]

    def named(self, name: str) -> Op:
        return next(op for op in self.ops if op.name == name)


def read() -> Table:
    document = tomllib.loads((ROOT / TABLE).read_text(encoding="utf-8"))
    shared: dict[str, str] = document["attributes"]

    def op(name: str, row: dict[str, Any]) -> Op:
        listed = row.pop("attributes", "")
        operands, attributes = parameters(row.pop("operands", "")), parameters(shared.get(listed, listed))
        call = parameters(row.pop("call")) if "call" in row else operands + attributes
        return Op(name, operands, attributes, listed if listed in shared else camel_case(name), call, **row)

    return Table([op(name, row) for name, row in document["op"].items()], document["passes"])
