"""What the package's tests share."""

import contextlib
import copy
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import baretensor
import numpy as np
import torch
from torch import Tensor, nn

torch.set_num_threads(1)


class Forward(nn.Module):
    """A module whose `forward` is `function(self, *inputs)`, with these parts."""

    def __init__(self, function: Callable[..., object], **parts: object) -> None:
        super().__init__()
        self.function = function
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, *x: Tensor) -> object:
        return self.function(self, *x)


def command(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-m", "baretensor", *map(str, arguments)], capture_output=True, text=True, check=False
    )


class Case(unittest.TestCase):
    def setUp(self) -> None:
        torch.manual_seed(1)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.path = self.folder / "net.btm"

    def exported(self, module: nn.Module, *example: object, **options: Any) -> baretensor.Model:  # noqa: ANN401
        baretensor.export(module, example, self.path, **options)
        return baretensor.load(self.path)

    def assert_near(self, found: object, expected: object, what: object = "", tolerance: float = 1e-4) -> None:
        wanted = np.asarray(expected.detach() if isinstance(expected, Tensor) else expected, float)
        self.assertEqual(np.shape(np.asarray(found)), wanted.shape, what)
        np.testing.assert_allclose(np.asarray(found, float), wanted, tolerance, tolerance / 10, err_msg=str(what))

    def assert_same_state(self, model: baretensor.Model, module: nn.Module, tolerance: float = 1e-3) -> None:
        state = model.state_dict()
        copy.deepcopy(module).load_state_dict({name: torch.from_numpy(array) for name, array in state.items()})
        for name, array in state.items():
            self.assert_near(array, module.state_dict()[name], name, tolerance)

    @contextlib.contextmanager
    def refused(self, *words: str) -> Iterator[None]:
        with self.assertRaises(baretensor.Error) as caught:
            yield
        for word in words:
            self.assertIn(word, str(caught.exception))


def step(module: nn.Module, loss: Callable[..., Tensor], optimizer: torch.optim.Optimizer, *inputs: Tensor) -> float:
    """One step in PyTorch. The last input is the target."""
    optimizer.zero_grad()
    value = loss(module(*inputs[:-1]), inputs[-1]).mean()
    value.backward()
    optimizer.step()
    return float(value.item())
