"""Holds the firmware's logits and adapted weights against PyTorch.

Usage: check.py TRAINED.safetensors ADAPTED.safetensors LOGITS.safetensors
"""

import sys

import torch
from network import Network, digits, percent_correct
from safetensors.torch import load_file

TOLERANCE = 1e-4
REQUIRED_PERCENT = 90

trained, adapted, firmware_logits = map(load_file, sys.argv[1:])
images, labels = digits(held_out=True)
mirrored = images.flip(-1)


def require(condition: bool, complaint: str) -> None:
    if not condition:
        sys.exit(f"error: {complaint}")


def compare(stage: str, weights: dict[str, torch.Tensor]) -> float:
    """Returns PyTorch's accuracy with these weights."""
    network = Network().eval()
    network.load_state_dict(weights)
    logits = network(mirrored)
    difference = (logits - firmware_logits[stage]).abs().max().item()
    percent = percent_correct(logits, labels)
    print(f"PyTorch, {stage} adapting: {percent:.1f}%, and the firmware's logits differ by at most {difference:.1e}")
    require(difference <= TOLERANCE, f"the logits differ by more than {TOLERANCE}")
    return percent


before, after = compare("before", trained), compare("after", adapted)
require(before < REQUIRED_PERCENT <= after, f"adapting should raise the accuracy to {REQUIRED_PERCENT}%")
unchanged = {name for name, tensor in adapted.items() if tensor.equal(trained[name])}
require(unchanged == {"conv1.weight", "conv1.bias"}, f"only conv1 is frozen, but these are unchanged: {unchanged}")
