"""Runs the table in graph_op_table.py through PyTorch, and writes tests/fixtures/graph_ops.*.

Each row also yields its variants: operands that repeat along an axis, which the tests store with stride 0, and
operands with an axis of length 0, where PyTorch accepts them.
"""

import contextlib
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import torch
from graph_fixture import normal, write
from graph_op_table import BATCH, TABLE, Row

Reshaper = Callable[[torch.Tensor, int], torch.Tensor]


def evaluate(row: Row, variant: str, change: Reshaper) -> dict[str, Any]:
    """`change` takes an operand or the output's gradient, and its position."""
    operands = [change(operand, position).clone() for position, operand in enumerate(row.operands)]
    live = [
        operand.clone().requires_grad_(operand.dtype == torch.float32 and position not in row.constants + row.states)
        for position, operand in enumerate(operands)
    ]
    result = row.function(*live, *row.arguments)
    record = {"op": row.op, "variant": variant, "operands": operands, "result": result}
    optional = {
        "arguments": row.arguments,
        "batched": [position for position, operand in enumerate(operands) if operand.shape[:1] == (BATCH,)],
        "states": [[position, live[position]] for position in row.states],
        "cuts_batch": row.cuts_batch,
        "exact": row.exact,
    }
    if result.requires_grad:
        seed = normal(*result.shape) if row.seed is None else row.seed
        record["seed"] = seed if variant == "empty" else change(seed, len(operands))
        result.backward(record["seed"])
        record["gradients"] = [[position, each.grad] for position, each in enumerate(live) if each.grad is not None]
    return record | {key: value for key, value in optional.items() if value}


def repeated(pick: Callable[[int], int]) -> Reshaper:
    def change(tensor: torch.Tensor, position: int) -> torch.Tensor:
        if tensor.dim() == 0 or tensor.numel() == 0:
            return tensor
        return tensor.narrow(pick(position) % tensor.dim(), 0, 1).expand(tensor.shape)

    return change


def emptied(length: int) -> Reshaper:
    return lambda tensor, _: tensor[tuple(slice(0 if each == length else None) for each in tensor.shape)]


def variants(row: Row) -> Iterator[dict[str, Any]]:
    yield evaluate(row, "plain", lambda tensor, _: tensor)
    if not row.varies:
        return
    yield evaluate(row, "repeated", repeated(lambda position: position))
    yield evaluate(row, "repeated", repeated(lambda position: -1 - position))
    for length in sorted({length for operand in row.operands for length in operand.shape} - {0, 1}):
        with contextlib.suppress(RuntimeError, IndexError, ValueError):
            yield evaluate(row, "empty", emptied(length))


warnings.filterwarnings("ignore", message=".*degrees of freedom")
write("graph_ops", [record for row in TABLE for record in variants(row)])
