"""Reads src/ops/table.toml, whose opening comment says what the keys mean."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TABLE = "src/ops/table.toml"
RUST_NAMES = {"where": "select_where"}


@dataclass(frozen=True)
class Parameter:
    """`type` is a Rust number, a list of them in brackets, or "node", "node?" or "node*"."""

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


def parameters(text: str) -> list[Parameter]:
    found = []
    for item in filter(None, text.split(", ")):
        match = re.fullmatch(r"(\w+)([?*]?)(?:: (\S+))?(?: = (\S+))?", item)
        if not match:
            raise SystemExit(f"{TABLE}: cannot read the parameter `{item}`")
        found.append(Parameter(match[1], match[3] or f"node{match[2]}", match[4]))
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
        """Whether its graph calls for C and C++ are generated."""
        return self.by_hand != "calls"

    @property
    def has_method(self) -> bool:
        """Whether its graph method is generated."""
        stored = {(item.name, item.type) for item in self.operands + self.attributes}
        return not self.by_hand and stored == {(item.name, item.type) for item in self.call}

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
