"""From a module, a loss and an optimiser to a model file that has been checked against the module."""

import contextlib
import copy
import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.export.graph_signature import InputKind
from torch.utils._pytree import tree_flatten_with_path, tree_leaves, tree_map

from ._calls import name_of
from ._model import AS_IN_THE_FILE, Model
from ._native import Error, ModelFile, NeedsWholeBatches, convert_torch
from ._ports import Array
from ._signals import filter_banks
from ._trace import BATCH_POWER, Tracer, memory_of
from ._variables import Variable

# A result may differ from the module's by this share of its largest value.
TOLERANCE = 1e-3


@dataclass
class Training:
    loss: Callable[..., torch.Tensor]
    optimizer: torch.optim.Optimizer
    target: torch.Tensor | None


class Loss(nn.Module):
    def __init__(self, function: Callable[..., torch.Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, output: object, target: torch.Tensor) -> torch.Tensor:
        return self.function(output, target)


def export_module(
    module: nn.Module,
    example: object,
    loss: Callable[..., torch.Tensor] | None,
    optimizer: torch.optim.Optimizer | None,
    target: torch.Tensor | None,
) -> ModelFile:
    given = example if isinstance(example, tuple) else tuple(example) if isinstance(example, list) else (example,)
    inputs = tree_map(lambda leaf: torch.from_numpy(leaf) if isinstance(leaf, np.ndarray) else leaf, given)
    if not any(is_batch(leaf) for leaf in tree_leaves(inputs)):
        raise Error("the example needs a tensor with one or more samples along axis 0")
    if loss is not None:
        if not any(parameter.requires_grad for parameter in module.parameters()):
            raise Error("there is a loss, but no parameter requires a gradient")
        training = Training(loss, optimizer or torch.optim.SGD(module.parameters(), 0.01), target)
        return checked(module, inputs, inputs, trains=True, training=training)
    if optimizer is not None or target is not None:
        raise Error("an optimizer or a target needs a loss")

    def for_predicting(trains: bool) -> ModelFile:
        try:
            return checked(module, inputs, inputs, trains)
        except NeedsWholeBatches:
            return checked(module, first_sample(inputs), inputs, trains)

    # Whatever stands in the way may be done only in training, which this file need not do.
    with contextlib.suppress(Exception):
        return for_predicting(trains=True)
    return for_predicting(trains=False)


def is_batch(leaf: object) -> bool:
    return isinstance(leaf, torch.Tensor) and leaf.dim() > 0 and len(leaf) > 0


def batch_of(inputs: tuple[Any, ...]) -> int:
    return next(len(leaf) for leaf in tree_leaves(inputs) if is_batch(leaf))


def first_sample(inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    batch = batch_of(inputs)
    return tuple(tree_map(lambda leaf: leaf[:1] if is_batch(leaf) and len(leaf) == batch else leaf, inputs))


def copies(inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """A module may write to its inputs, and one tensor that is given twice would be traced as one input."""
    dense = torch.contiguous_format
    return tuple(
        tree_map(lambda leaf: leaf.detach().clone(memory_format=dense) if torch.is_tensor(leaf) else leaf, inputs)
    )


def twin(module: nn.Module, trains: bool) -> nn.Module:
    """A copy that shares the parameters, in the modes that training or predicting has.

    In a module that is training, parts in `eval` stay so. Otherwise only the parts whose weights are all frozen do.
    """
    shared: dict[int, Any] = {id(parameter): parameter for parameter in module.parameters()}
    derived = (each for part in module.modules() for each in [*vars(part).values(), *part.buffers(False)])
    shared |= {id(each): each.detach().clone() for each in derived if torch.is_tensor(each) and not each.is_leaf}
    result = copy.deepcopy(module, shared)
    if not trains:
        return result.eval()
    if not module.training:
        for part in result.modules():
            weights = list(part.parameters())
            part.training = not weights or any(weight.requires_grad for weight in weights)
    return result


def traced(module: nn.Module, inputs: tuple[Any, ...]) -> torch.export.ExportedProgram:
    # PyTorch warns of its own recurrent layers and weight norms here. `check` finds a state that is really lost.
    with warnings.catch_warnings(), torch.enable_grad():
        warnings.filterwarnings("ignore", "The tensor attributes? .* assigned during export")
        try:
            return torch.export.export(module, copies(inputs), strict=False)
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise Error(f"torch.export cannot trace it: {type(error).__name__}: {cause}") from error


def checked(
    module: nn.Module,
    traced_on: tuple[Any, ...],
    example: tuple[Any, ...],
    trains: bool,
    training: Training | None = None,
) -> ModelFile:
    copied, reference = twin(module, trains), twin(module, trains=False)
    program = traced(copied, traced_on)
    with torch.no_grad():
        expected = [
            tree_map(lambda leaf: leaf.clone() if torch.is_tensor(leaf) else leaf, reference(*copies(example)))
            for _ in range(2)
        ]
    learned = {memory_of(parameter) for parameter in module.parameters() if parameter.requires_grad}
    if training:
        learned &= {memory_of(each) for group in training.optimizer.param_groups for each in group["params"]}
        if not learned:
            raise Error("the optimizer has none of the module's parameters that require a gradient")

    banks, name = filter_banks(module), type(module).__name__
    tracer, outputs = follow(program, traced_on, Tracer(batch_of(traced_on), learned, set(), banks), name)
    floats = {name for name, buffer in copied.named_buffers() if buffer.is_floating_point()}
    if states := tracer.written() & floats:
        tracer, outputs = follow(program, traced_on, Tracer(tracer.batch, learned, states, banks), name)
    tracer.carry_states()
    if len(outputs) != len(tree_leaves(expected[0])):
        raise Error("the module has other outputs in training than in eval")
    for (keys, _), output in zip(tree_flatten_with_path(expected[0])[0], outputs, strict=True):
        if isinstance(output, Variable):
            words = [str(getattr(key, "key", getattr(key, "name", f"output_{getattr(key, 'idx', 0)}"))) for key in keys]
            tracer.calls.add("output", {"self": output.read(), "name": "_".join(words)}, output.example, is_root=True)
    if training:
        add_training(tracer, training, expected[0], outputs)

    file = convert_torch(tracer.calls.needed(), tracer.batch)
    check(Model(file), tracer.input_names, example, expected, has_states=bool(states))
    if training:
        Model(file, AS_IN_THE_FILE)
    return file


def follow(
    program: torch.export.ExportedProgram, inputs: tuple[Any, ...], tracer: Tracer, name: str
) -> tuple[Tracer, list[Any]]:
    specs = [spec for spec in program.graph_signature.input_specs if spec.kind == InputKind.USER_INPUT]
    pairs = zip(specs, tree_leaves(inputs), strict=True)
    tracer.calls.place = name
    given = [tracer.input(spec.arg.name, leaf) if torch.is_tensor(leaf) else leaf for spec, leaf in pairs]
    return tracer, tracer.run(program, given, name, is_module=True)


def add_training(tracer: Tracer, training: Training, output: Any, outputs: list[Any]) -> None:  # noqa: ANN401
    loss, target = training.loss, training.target
    if target is None and not torch.is_tensor(output):
        raise Error("the module has several outputs, so the loss needs an example of its target")
    takes_labels = isinstance(loss, nn.CrossEntropyLoss | nn.NLLLoss) or loss in (F.cross_entropy, F.nll_loss)
    if target is None:
        target = (
            torch.zeros_like(output.select(min(1, output.dim() - 1), 0), dtype=torch.int64)
            if takes_labels
            else torch.zeros_like(output)
        )
    stored = target.dtype
    if stored == torch.int64:
        # As `compile --loss` has them.
        stored = torch.uint8 if takes_labels and output.shape[1] <= 256 else torch.int32
    program = traced(Loss(loss), (output, target))
    if tracer.batch > 1:
        twice = tree_map(
            lambda leaf: torch.cat([leaf, leaf]) if is_batch(leaf) and len(leaf) == tracer.batch else leaf,
            (output, target),
        )
        # A loss that takes no other batch has nothing to find.
        with contextlib.suppress(Error):
            mark_batch_lengths(program.graph, traced(Loss(loss), twice).graph)
    tracer.calls.place = "the loss"
    given = tracer.input("target" if target.is_floating_point() else "labels", target.to(stored))
    [value] = tracer.run(program, [*outputs, given], "the loss", is_module=False)

    tracer.calls.place, optimizer = "the optimizer", training.optimizer
    first, *others = (settings(group) for group in optimizer.param_groups)
    if any(other != first for other in others):
        tracer.calls.add("parameter groups whose settings differ", {}, is_root=True)
    tracer.calls.add(type(optimizer).__name__, {"self": value.read()} | first, is_root=True)


def mark_batch_lengths(graph: torch.fx.Graph, doubled: torch.fx.Graph) -> None:
    """Finds the factors and divisors that come from the batch's length, as in `errors.sum() / len(errors)`."""
    for node, twin_node in zip(graph.nodes, doubled.nodes, strict=False):
        numbers = [
            each.args[1] for each in (node, twin_node) if len(each.args) == 2 and isinstance(each.args[1], int | float)
        ]
        if (
            name_of(node.target) in ("mul", "div")
            and node.target == twin_node.target
            and len(numbers) == 2
            and 0 not in numbers
        ):
            node.meta[BATCH_POWER] = round(math.log2(abs(numbers[1] / numbers[0])))


def settings(group: Mapping[str, Any]) -> dict[str, Any]:
    own = {name: value for name, value in group.items() if name not in ("params", "param_names", "initial_lr")}
    return dict(tree_map(lambda leaf: leaf.item() if torch.is_tensor(leaf) else leaf, own))


def arrays(values: object) -> list[Array]:
    return [leaf.detach().cpu().numpy() for leaf in tree_leaves(values) if torch.is_tensor(leaf)]


def check(model: Model, names: list[str], example: tuple[Any, ...], expected: list[Any], has_states: bool) -> None:
    """`expected` has the module's results of two runs in a row. A state follows the first sample alone."""
    batch = batch_of(example)
    if has_states:
        runs, samples = [(first_sample(example), wanted) for wanted in expected], 1
    else:
        runs, samples = [(example, expected[0])], batch
        if not all(np.array_equal(a, b, equal_nan=True) for a, b in zip(*map(arrays, expected), strict=True)):
            raise Error("the module gives other results each time; a state must be in a buffer, from `register_buffer`")
    for inputs, wanted in runs:
        given = arrays(inputs)
        if len(given) != len(model.inputs):
            # A file has only the inputs that are read.
            given = [given[names.index(port.name)] for port in model.inputs]
        found = model.predict(*given)
        for port, ours, theirs in zip(
            model.outputs, found if isinstance(found, tuple) else [found], arrays(wanted), strict=True
        ):
            axis = next(
                (at for at, pair in enumerate(zip(port.shape, theirs.shape, strict=True)) if pair[0] != pair[1]), 0
            )
            if not port.is_batched:
                ours = ours[0] if port.shape == theirs.shape else np.concatenate(list(ours), axis)
            if ours.shape != theirs.shape and theirs.shape[axis] == batch:
                theirs = theirs.take(range(samples), axis)
            compare(port.name, ours, theirs)


def compare(name: str, ours: Array, theirs: Array) -> None:
    ours, theirs = ours.astype(float), theirs.astype(float)
    slack = TOLERANCE * np.abs(theirs[np.isfinite(theirs)]).max(initial=1e-3)
    if ours.shape != theirs.shape:
        difference = f"it has the shape {ours.shape}, and the module's has {theirs.shape}"
    elif not np.allclose(ours, theirs, rtol=0, atol=slack, equal_nan=True):
        difference = f"it differs from the module's by up to {np.abs(ours - theirs).max():.3g}"
    else:
        return
    raise Error(
        f"the file's output {name!r} is wrong on the example: {difference}. The chip takes one sample at a time, so axis 0 "
        "must be the batch (`batch_first=True`), and a sample's result must not depend on the others"
    )
