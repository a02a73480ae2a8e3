"""What the exporter needs to know about torchaudio's transforms, without importing it."""

import warnings

import torch
from torch import nn


def filter_banks(module: nn.Module) -> dict[str, list[float]]:
    """The settings of each `MelScale`, by its matrix's name. They count only if they give that matrix."""
    return {
        f"{path}.fb".lstrip("."): [
            float(part.sample_rate // 2 * 2),
            float(part.f_min),
            float(part.f_max),
            float(part.mel_scale == "slaney"),
            float(part.norm == "slaney"),
        ]
        for path, part in module.named_modules(remove_duplicate=False)
        if type(part).__name__ == "MelScale" and type(part).__module__.startswith("torchaudio.")
    }


def warn_of_shared_floor(node: torch.fx.Node, place: str, batch: int) -> None:
    """`AmplitudeToDB` takes its last three axes for one sample, even if the first of them is the batch."""
    if node.target is torch.ops.aten.amax.default and "AmplitudeToDB" in place and node.meta["val"].numel() % batch:
        warnings.warn(
            f"in {place}, top_db follows the loudest sample of the batch, and the chip predicts one sample at a time; "
            "give the waveform a channel axis, as [batch, 1, time], so that each sample has its own floor",
            stacklevel=1,
        )
