"""Walks the programs of `torch.export`, and makes their calls."""

import operator
from collections.abc import Sequence
from typing import Any

import torch
from torch.export.graph_signature import InputKind
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._pytree import tree_leaves, tree_map

from ._calls import Calls, Result, Value, name_of
from ._model import CONSTANT_SUFFIX, STATE_SUFFIX
from ._signals import warn_of_shared_floor
from ._variables import Variable, View, aten, read_all

# In a node's `meta`: its second argument is a number that goes with this power of the batch's length.
BATCH_POWER = "baretensor_batch_power"
# PyTorch itself spells these with ops that we have.
SPELLED = "einsum outer cosine_similarity movedim numpy_T ravel tile tensor_split hstack vstack dstack pixel_unshuffle"


def memory_of(tensor: torch.Tensor) -> object:
    """What tied weights have in common."""
    return tensor.data_ptr(), tensor.shape, tensor.stride()


def shares_memory(a: object, b: object) -> bool:
    return isinstance(a, torch.Tensor) and isinstance(b, torch.Tensor) and a.untyped_storage() is b.untyped_storage()


def place_of(node: torch.fx.Node, whole: str) -> str:
    path, kind = [("", ""), *node.meta.get("nn_module_stack", {}).values()][-1]
    return f"{path} ({kind.rpartition('.')[2]})" if path else whole


class Tracer:
    """`learned` has the `memory_of` each parameter that trains, and `states` the names of the buffers that carry.

    `banks` is what `filter_banks` gives.
    """

    def __init__(self, batch: int, learned: set[object], states: set[str], banks: dict[str, list[float]]) -> None:
        self.calls, self.batch, self.learned, self.states, self.banks = Calls(), batch, learned, states, banks
        self.input_names: list[str] = []
        self._inputs: list[Variable] = []
        self._tensors: dict[object, Variable] = {}
        self._named: dict[str, Variable] = {}
        # For each state: its leaf, and the axis that the leaf has first.
        self._carried: dict[str, tuple[Result, int]] = {}

    def input(self, name: str, example: torch.Tensor) -> Variable:
        self.input_names.append(name)
        self._inputs.append(
            Variable(self.calls, self.calls.add("input", {"name": name}, example, is_root=True), example)
        )
        return self._inputs[-1]

    def run(
        self, program: torch.export.ExportedProgram, inputs: Sequence[object], whole: str, is_module: bool
    ) -> list[Any]:
        """Gives the program's outputs. Only the module's own tensors keep their names."""
        given, tensors = iter(inputs), program.state_dict | program.constants
        self.calls.place, arguments = whole, []
        for spec in program.graph_signature.input_specs:
            if spec.kind == InputKind.USER_INPUT:
                arguments.append(next(given))
                continue
            tensor = tensors[spec.target]
            if memory_of(tensor) not in self._tensors:
                variable = Variable(self.calls, self._leaf(spec, tensor) if is_module else tensor.detach(), tensor)
                self._tensors[memory_of(tensor)] = self._named[spec.target] = variable
                if tensor.requires_grad and (spec.kind != InputKind.PARAMETER or not is_module):
                    self.calls.add(f"learning {spec.target}, which is no parameter of the module", {}, is_root=True)
            arguments.append(self._tensors[memory_of(tensor)])
        return self._walk(program.graph_module, arguments, whole)

    def _leaf(self, spec: Any, tensor: torch.Tensor) -> Value:  # noqa: ANN401
        name, is_listed = spec.target, spec.kind == InputKind.PARAMETER or bool(spec.persistent)
        if name in self.states:
            return self._state(name, tensor, is_listed)
        if spec.kind == InputKind.CONSTANT_TENSOR or not tensor.is_floating_point():
            return tensor.detach()
        if not is_listed and not name.endswith(("running_mean", "running_var")):
            return tensor.detach()
        role = "parameter" if memory_of(tensor) in self.learned else "frozen"
        stored = name if is_listed else name + CONSTANT_SUFFIX
        return self.calls.leaf("tensor", tensor, name=stored, role=role, mel=self.banks.get(name))

    def _state(self, name: str, tensor: torch.Tensor, is_listed: bool) -> Value:
        """A file's state has the batch first, and that of a recurrent layer has it second."""
        axes = [
            axis
            for axis in ([1, 0] if tensor.dim() == 3 else [0])
            if tensor.dim() > 1 and tensor.shape[axis] == self.batch
        ]
        axis = axes[0] if axes and self.batch > 1 else 0
        stored = name if is_listed and axis == 0 else name + STATE_SUFFIX
        leaf = self.calls.leaf(
            "tensor",
            tensor.transpose(0, axis),
            name=stored,
            role="batched state" if axes and self.batch > 1 else "state",
        )
        self._carried[name] = leaf, axis
        return self.calls.add("transpose", {"self": leaf, "dim0": 0, "dim1": axis}, tensor)

    def written(self) -> set[str]:
        """The names of the tensors that the programs have changed, but for batch norms' counts."""
        return {
            name
            for name, variable in self._named.items()
            if variable.writes and not name.endswith("num_batches_tracked")
        }

    def carry_states(self) -> None:
        for name in sorted(self.written()):
            if name not in self._carried:
                self.calls.add(f"changing {name}, which is no float buffer", {}, is_root=True)
                continue
            variable, (leaf, axis) = self._named[name], self._carried[name]
            example = variable.example.transpose(0, axis)
            value = self.calls.add("transpose", {"self": variable.read(), "dim0": 0, "dim1": axis}, example)
            self.calls.add("carry", {"self": value, "state": leaf}, example, is_root=True)

    def _walk(self, module: torch.fx.GraphModule, inputs: Sequence[object], whole: str) -> list[Any]:
        given, found = iter(inputs), dict[torch.fx.Node, Any]()
        for node in module.graph.nodes:
            args, kwargs = torch.fx.node.map_arg((node.args, node.kwargs), found.__getitem__)
            if node.op == "output":
                return list(args[0])
            self.calls.place = place_of(node, whole)
            if power := node.meta.get(BATCH_POWER):
                args = args[0], self._for_this_batch(args[1], power)
            warn_of_shared_floor(node, self.calls.place, self.batch)
            if node.op == "placeholder":
                found[node] = next(given)
                if isinstance(found[node], Variable):
                    # Only the program's own examples show which of its tensors share memory.
                    found[node].example = node.meta["val"]
            elif node.op == "get_attr":
                found[node] = getattr(module, node.target)
            elif node.target is operator.getitem:
                found[node] = args[0][args[1]]
            elif node.target is torch.ops.higher_order.wrap_with_set_grad_enabled:
                results = self._walk(args[1], args[2:], whole)
                found[node] = results if args[0] else [self._without_gradient(result) for result in results]
            elif (example := node.meta.get("val")) is not None:
                results = self._call(node.target, args, kwargs, tree_leaves(example))
                found[node] = results if isinstance(example, list | tuple) else results[0]
            else:
                found[node] = None
        raise AssertionError("a graph ends with its outputs")

    def _spelled(
        self, op: torch._ops.OpOverload, args: Sequence[Any], kwargs: dict[str, Any], examples: list[Any]
    ) -> list[Variable]:
        operands = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, Variable)]
        before = [operand.example for operand in operands]

        def call(*tensors: torch.Tensor) -> list[object]:
            given = iter(tensors)
            own, named = tree_map(lambda leaf: next(given) if isinstance(leaf, Variable) else leaf, (args, kwargs))
            return list(tree_leaves(op.decompose(*own, **named)))

        graph = make_fx(call, tracing_mode="fake")(*(torch.empty(each.shape, dtype=each.dtype) for each in before))
        results = self._walk(graph, operands, self.calls.place)
        for variable, example in zip([*results, *operands], [*examples, *before], strict=True):
            variable.example = example
        return results

    def _for_this_batch(self, number: float, power: int) -> Result:
        """What a number becomes in a short batch, if it goes with this power of the batch's length."""
        batched = next(each for each in self._inputs if each.example.shape[:1] == (self.batch,))
        scalar, rows, flat = torch.zeros(()), torch.zeros(self.batch), batched.example.reshape(self.batch, -1)
        value = self.calls.add("reshape", {"self": batched.read()}, flat)
        value = self.calls.add("select", {"self": value, "dim": 1, "index": 0}, flat[:, 0])
        value = self.calls.add("where", {"condition": value, "self": 1 / self.batch, "other": 1 / self.batch}, rows)
        value = self.calls.add("sum", {"self": value}, scalar)
        value = self.calls.add("pow", {"self": value, "exponent": power}, scalar)
        return self.calls.add("mul", {"self": value, "other": number}, scalar)

    def _without_gradient(self, variable: Variable) -> Variable:
        return self._call(aten.detach.default, [variable], {}, [variable.example])[0]

    def _call(self, op: Any, args: Sequence[Any], kwargs: dict[str, Any], examples: list[Any]) -> list[Variable]:  # noqa: ANN401
        if not isinstance(op, torch._ops.OpOverload):
            operands = [leaf for leaf in tree_leaves(args) if isinstance(leaf, Variable)]
            index = self.calls.add(getattr(op, "__name__", str(op)), read_all({"operands": operands}), *examples).index
            return [Variable(self.calls, Result(index, at), example) for at, example in enumerate(examples)]
        if name_of(op) in SPELLED.split():
            return self._spelled(op, args, kwargs, examples)
        schema = op._schema.arguments
        arguments = (
            {each.name: each.default_value for each in schema}
            | dict(zip((each.name for each in schema), args, strict=False))
            | dict(kwargs)
        )
        first = next(iter(arguments.values()), None)
        if name_of(op) in ("to", "_to_copy", "type_as") and isinstance(first, Variable):
            arguments["source"] = str(first.example.dtype).removeprefix("torch.")
        values = self.calls.apply(op, read_all(arguments), examples)
        written = [arguments[each.name] for each in schema if each.alias_info and each.alias_info.is_write]
        if written and isinstance(written[0], Variable):
            written[0].write(values[0])
            return [written[0]]

        def view(position: int) -> View | None:
            is_view = isinstance(first, Variable) and shares_memory(first.example, examples[position])
            return View(op, arguments, examples, position) if is_view else None

        return [Variable(self.calls, value, examples[at], view(at)) for at, value in enumerate(values)]
