"""`export`. It stands apart from its work, so that the package loads without PyTorch."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ._ports import Path

if TYPE_CHECKING:
    import torch


def export(
    module: "torch.nn.Module",
    example: "tuple[Any, ...] | torch.Tensor",
    path: Path,
    *,
    loss: "Callable[..., torch.Tensor] | None" = None,
    optimizer: "torch.optim.Optimizer | None" = None,
    target: "torch.Tensor | None" = None,
) -> None:
    """Writes a PyTorch module as a model file, once that gives the module's results on the example.

    `example` has the arguments of `forward`. Axis 0 is the batch, and the example's is the largest. The file keeps the
    state dict's names, batch norm, dropout and `requires_grad`. The module is left as it was.

    `loss(output, target)` makes a file that trains, with the settings of `optimizer`: SGD, Adam or AdamW, and by default
    SGD at 0.01. The target is labels for cross-entropy and NLL, and otherwise like the output, unless `target` gives an
    example of another.

    Raises `Error`, and writes nothing, if the results differ or the module uses ops that baretensor lacks.
    """
    from ._exporter import export_module

    export_module(module, example, loss, optimizer, target).save(path)
