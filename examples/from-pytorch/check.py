"""Brings what each watch has learned back into the PyTorch module, from a dump of its checkpoint region.

Usage: check.py FOLDER WEARER..., where FOLDER is train.py's, and WEARER/host has the firmware's flash and log.
"""

import re
import sys
from pathlib import Path

import baretensor
import torch
from network import Network, accuracy, last_two_thirds, windows
from people import EXERCISES, PEOPLE
from safetensors.torch import load_file

# The module's backbone is f32 and the watch's is int8, so they may part on a few windows.
REQUIRED_AGREEMENT = 97


def require(condition: bool, complaint: str) -> None:
    if not condition:
        sys.exit(f"error: {complaint}")


folder = Path(sys.argv[1])
for wearer in map(int, sys.argv[2:]):
    model = baretensor.load(folder / f"{wearer}.btm", only="head")
    model.restore(f"{wearer}/host/flash.bin")
    learned = {name: torch.from_numpy(values) for name, values in model.state_dict().items()}
    require(set(learned) == {"head.weight", "head.bias"}, f"only the head is f32, but these came back: {set(learned)}")

    network, trained = Network(), load_file(folder / f"{wearer}.safetensors")
    network.load_state_dict(trained | learned)
    test, exercises = windows(last_two_thirds(PEOPLE[wearer]), EXERCISES)
    as_on_watch = torch.from_numpy(model.predict(test)).argmax(1)
    [reported] = re.findall(r"after adapting: (\d+)", Path(f"{wearer}/host/log").read_text())
    require((as_on_watch == exercises).sum() == int(reported), "the restored model does not have the watch's accuracy")

    right, agreement = accuracy(network, (test, exercises)), accuracy(network, (test, as_on_watch))
    print(f"person {wearer:2}: with that head, PyTorch gets {right:.1f}%, and the watch's answer on {agreement:.1f}%")
    require(agreement >= REQUIRED_AGREEMENT, f"they should agree on {REQUIRED_AGREEMENT}% of the windows")
