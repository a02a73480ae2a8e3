"""Whole networks against PyTorch. Each is also compiled into the folder that NETWORKS_FOLDER names, for boards.c."""

import os
from pathlib import Path

import baretensor
import torch
from baretensor._native import execute
from networks import BATCH, CLASSES, NETWORKS, whole_mobilenet_v3
from support import Case, step
from torch import nn


def without_dropout(module: nn.Module) -> None:
    """Our masks are not PyTorch's."""
    for part in module.modules():
        if isinstance(part, nn.Dropout):
            part.p = 0
        elif isinstance(part, nn.MultiheadAttention):
            part.dropout = 0


class Networks(Case):
    def compile(self, folder: Path, name: str, *options: str) -> None:
        line = ["compile", str(self.path), "--name", name, "--board", "m4", "-o", str(folder), *options]
        self.assertEqual(execute(["baretensor", *line]), 0)

    def test_outputs_match_at_every_batch_size(self) -> None:
        folder = Path(os.environ.get("NETWORKS_FOLDER", self.folder))
        for name, make in NETWORKS.items():
            with self.subTest(name):
                module, x = make()
                model, other = self.exported(module, x), x.flip(-1)
                for size in range(1, BATCH + 1):
                    self.assert_near(model.predict(other[:size]), module.eval()(other[:size]), size)
                self.compile(folder, name, "--loss", "mse", "--self-test")
        lines = [f'#include "{name}.c"' for name in NETWORKS]
        lines.append("#define EACH_NETWORK(DO) " + " ".join(f"DO({name})" for name in NETWORKS))
        (folder / "networks.h").write_text("\n".join(lines) + "\n")

    def test_twenty_steps_follow_pytorch(self) -> None:
        for name, make in NETWORKS.items():
            with self.subTest(name):
                module, x = make()
                without_dropout(module)
                loss = nn.MSELoss() if name == "autoencoder" else nn.CrossEntropyLoss()
                target = (
                    x.sigmoid()
                    if name == "autoencoder"
                    else torch.randint(CLASSES, (BATCH, *[8, 8][: 2 * (name == "u_net")]))
                )
                optimizer = torch.optim.SGD(module.parameters(), 0.01, momentum=0.9, weight_decay=0.01)
                model = self.exported(module, x, loss=loss, optimizer=optimizer)
                for index in range(20):
                    size = BATCH - index % BATCH
                    expected = step(module, loss, optimizer, x[:size], target[:size])
                    self.assert_near(model.train(x[:size], target[:size]), expected, f"step {index}", 1e-3)
                self.assert_same_state(model, module, 1e-2)
                self.assert_near(model.predict(x), module.eval()(x), tolerance=1e-2)

    def test_the_whole_of_mobilenet_v3_predicts(self) -> None:
        module, x = whole_mobilenet_v3()
        # With its first statistics, the logits would be too near 0 to show a fault.
        for norm in module.modules():
            if isinstance(norm, nn.BatchNorm2d):
                norm.momentum = 1.0
        module(x)
        baretensor.export(module.eval(), (x[:2],), self.path)
        expected = module(x[2:])
        self.assertGreater(expected.abs().max(), 0.01)
        self.assert_near(baretensor.load(self.path).predict(x[2:]), expected, tolerance=1e-3)
        self.compile(self.folder, "net")
