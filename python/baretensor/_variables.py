"""The tensors of a traced program. Writing to one in place gives it, and every view of its memory, a new value."""

from dataclasses import dataclass
from typing import Any

import torch
from torch.utils._pytree import tree_map

from ._calls import Calls, Value, name_of

aten = torch.ops.aten
RESHAPES = (
    "view reshape view_as reshape_as flatten unflatten squeeze unsqueeze alias detach contiguous to type_as dropout"
)


@dataclass(eq=False)
class View:
    """How a variable comes from the one whose memory it shares, which is the op's first argument."""

    op: Any
    arguments: dict[str, Any]
    results: list[Any]
    position: int

    @property
    def parent(self) -> "Variable":
        parent: Variable = next(iter(self.arguments.values()))
        return parent


class Variable:
    def __init__(self, calls: Calls, value: Value, example: torch.Tensor, view: View | None = None) -> None:
        self._calls, self._value, self._view, self.example = calls, value, view, example
        self._owner: Variable = view.parent._owner if view else self
        # How often the memory had been written when `_value` was right.
        self.writes: int = view.parent._owner.writes if view else 0

    def read(self) -> Value:
        if self._view and self.writes != self._owner.writes:
            view = self._view
            self._value = self._calls.apply(view.op, read_all(view.arguments), view.results)[view.position]
            self.writes = self._owner.writes
        return self._value

    def write(self, value: Value) -> None:
        if self._view:
            self._view.parent.write(self._parent_with(self._view, value))
        else:
            self.writes += 1
        self._value, self.writes = value, self._owner.writes

    def _parent_with(self, view: View, value: Value) -> Value:
        """What the parent holds once this view of it holds `value`."""
        name, parent = name_of(view.op), view.parent
        first, *others = view.arguments
        arguments: dict[str, Any] = {first: value} | {other: view.arguments[other] for other in others}
        if name in ("select", "slice"):
            op = aten.select_scatter.default if name == "select" else aten.slice_scatter.default
            arguments |= {first: parent.read(), "src": value}
        elif name == "permute":
            axes = [axis % len(arguments["dims"]) for axis in arguments["dims"]]
            op, arguments["dims"] = view.op, [axes.index(axis) for axis in range(len(axes))]
        elif name in ("transpose", "t", "mT"):
            op = view.op
        elif name in RESHAPES.split():
            op, arguments = aten.reshape.default, {"self": value, "shape": list(parent.example.shape)}
        else:
            return self._calls.add(f"writing to a result of {name}", {"self": value}, parent.example)
        return self._calls.apply(op, arguments, [parent.example])[0]


def read_all(arguments: dict[str, Any]) -> dict[str, Any]:
    return dict(tree_map(lambda leaf: leaf.read() if isinstance(leaf, Variable) else leaf, arguments))
