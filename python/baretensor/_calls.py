"""The list of calls that the native module converts. Whatever can be worked out at once is left out of it."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import torch
from torch.utils._pytree import tree_leaves, tree_map

from ._ports import raw

# The first argument of these gives only a shape and a dtype.
SHAPE_ONLY = {
    "zero",
    "zeros_like",
    "ones_like",
    "full_like",
    "empty_like",
    "new_zeros",
    "new_ones",
    "new_full",
    "new_empty",
}


@dataclass(frozen=True)
class Result:
    """One of a call's results."""

    index: int
    position: int = 0


# A tensor is a value that is known already.
Value: TypeAlias = Result | torch.Tensor


@dataclass
class Call:
    op: str
    place: str
    arguments: dict[str, Any]
    # An example of each result, which may be a fake tensor.
    results: list[Any]


def type_of(example: object) -> tuple[str, list[int]]:
    """A length that depends on the data comes only from an op that will be refused."""
    if not isinstance(example, torch.Tensor):
        return "a Python number", []
    return str(example.dtype).removeprefix("torch."), [n if isinstance(n, int) else 1 for n in example.shape]


def name_of(op: object) -> str:
    """An ATen op has neither its namespace, nor its overload, nor the mark of working in place."""
    if getattr(op, "namespace", None) != "aten":
        return str(op)
    name = str(op).split(".")[1]
    return name if name.endswith("__") else name.removesuffix("_")


def values_of(tensor: torch.Tensor) -> object:
    """A float of another size is refused by its result's type, so its values do not matter."""
    tensor = tensor.detach().cpu()
    return raw((tensor.float() if tensor.is_floating_point() else tensor).numpy())


@dataclass
class Calls:
    calls: list[Call] = field(default_factory=list)
    # The calls that are there for their effect.
    roots: set[int] = field(default_factory=set)
    # By a known tensor's id: that tensor, so that the id stays its own, and its call.
    constants: dict[int, tuple[torch.Tensor, Result]] = field(default_factory=dict)
    place: str = ""

    def add(self, op: str, arguments: dict[str, Any], *results: object, is_root: bool = False) -> Result:
        arguments = {name: tree_map(self._settled, argument) for name, argument in arguments.items()}
        self.calls.append(Call(op, self.place, arguments, list(results)))
        if is_root:
            self.roots.add(len(self.calls) - 1)
        return Result(len(self.calls) - 1)

    def leaf(self, op: str, tensor: torch.Tensor, **arguments: object) -> Result:
        result = self.add(op, arguments, tensor)
        self.calls[-1].arguments["values"] = values_of(tensor)
        return result

    def _settled(self, argument: object) -> object:
        if isinstance(argument, torch.Tensor):
            if id(argument) not in self.constants:
                self.constants[id(argument)] = argument, self._constant(argument)
            return self.constants[id(argument)][1]
        return argument if isinstance(argument, Result | int | float | str | None) else str(argument)

    def _constant(self, whole: torch.Tensor) -> Result:
        """An axis along which nothing changes is stored once, which saves flash and frees it from the batch's length."""
        tensor = whole.float() if whole.dim() == 0 and whole.is_floating_point() else whole
        for axis in range(tensor.dim()):
            if tensor.numel() and (tensor == tensor.narrow(axis, 0, 1)).all():
                tensor = tensor.narrow(axis, 0, 1)
        tensor = tensor.reshape(()) if tensor.numel() == 1 else tensor
        result = self.leaf("constant", tensor)
        return result if tensor.shape == whole.shape else self.add("expand", {"self": result}, whole)

    def apply(self, op: Any, arguments: dict[str, Any], results: list[Any]) -> list[Value]:  # noqa: ANN401
        """The results of an ATen op that is given all its arguments. One that works in place changes none of them."""
        name, first = name_of(op), next(iter(arguments), "")
        if name in SHAPE_ONLY:
            arguments = arguments | {first: torch.zeros(results[0].shape, dtype=results[0].dtype)}
        is_random = torch.Tag.nondeterministic_seeded in op.tags
        if is_random or any(isinstance(leaf, Result) for leaf in tree_leaves(arguments)):
            index = self.add(name, arguments, *results).index
            return [Result(index, position) for position in range(len(results))]
        copies = tree_map(lambda leaf: leaf.clone() if isinstance(leaf, torch.Tensor) else leaf, arguments)
        schema = op._schema.arguments
        known = op(
            *(copies[each.name] for each in schema if not each.kwarg_only),
            **{each.name: copies[each.name] for each in schema if each.kwarg_only},
        )
        return [tensor.zero_() if "empty" in name else tensor for tensor in tree_leaves(known)]

    def needed(self) -> list[object]:
        """The calls that a root needs, as the native module takes them."""
        read = {Result(index) for index in self.roots}
        kept: list[int] = []
        for index, call in reversed(list(enumerate(self.calls))):
            if index in self.roots or any(Result(index, position) in read for position in range(len(call.results))):
                kept.append(index)
                read.update(leaf for leaf in tree_leaves(call.arguments) if isinstance(leaf, Result))
        numbers = {index: number for number, index in enumerate(reversed(kept))}

        def renumbered(leaf: object) -> object:
            return Result(numbers[leaf.index], leaf.position) if isinstance(leaf, Result) else leaf

        def native(index: int) -> object:
            call = self.calls[index]
            results = [type_of(each) if Result(index, at) in read else None for at, each in enumerate(call.results)]
            return call.op, call.place, list(tree_map(renumbered, call.arguments).items()), results

        return [native(index) for index in numbers]
