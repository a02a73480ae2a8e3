"""What `export` keeps, and what it refuses."""

import copy

import baretensor
import numpy as np
import torch
import torch.nn.functional as F
from support import Case, Forward, command, step
from torch import Tensor, nn


def normed() -> nn.Sequential:
    return nn.Sequential(nn.Linear(4, 6), nn.BatchNorm1d(6), nn.Dropout(0.5), nn.Linear(6, 3))


def streaming(own: nn.Module, x: Tensor) -> Tensor:
    sequence, last = own.gru(x, own.hidden)
    own.hidden = last.detach()
    return sequence


class Export(Case):
    def test_a_module_in_eval_keeps_its_batch_norm_and_dropout_and_is_left_alone(self) -> None:
        module, x, labels = normed().eval(), torch.randn(8, 4), torch.arange(8) % 3
        before = copy.deepcopy(module.state_dict())
        model = self.exported(module, x, loss=nn.CrossEntropyLoss(), optimizer=torch.optim.SGD(module.parameters(), 0))
        self.assertFalse(any(part.training for part in module.modules()))
        torch.testing.assert_close(module.state_dict(), before, rtol=0, atol=0)
        self.assertNotEqual(model.train(x, labels), model.train(x, labels))
        for _ in range(2):
            module.train()(x)
        self.assert_same_state(model, module)

    def test_only_what_requires_a_gradient_and_is_optimised_learns(self) -> None:
        module, x, y = nn.Sequential(*(nn.Linear(4, 4) for _ in range(3))), torch.randn(2, 4), torch.randn(2, 4)
        module[2].bias.requires_grad = False
        optimizer = torch.optim.Adam(module[1:].parameters(), 0.1, weight_decay=0.1)
        model = self.exported(module, x, loss=F.mse_loss, optimizer=optimizer)
        for _ in range(3):
            self.assert_near(model.train(x, y), step(module, F.mse_loss, optimizer, x, y))
        self.assert_same_state(model, module)

    def test_channel_dropout_drops_whole_channels(self) -> None:
        module = Forward(
            lambda own, x: F.dropout2d(x * own.gain, 0.5, own.training), gain=nn.Parameter(torch.ones(32, 2, 2))
        )
        x = torch.ones(1, 32, 2, 2)
        model = self.exported(module, x, loss=F.mse_loss)
        model.train(x, 0 * x)
        moved = model.state_dict()["gain"].reshape(32, 4) != 1
        self.assertTrue((moved.all(1) == moved.any(1)).all() and 4 < moved.all(1).sum() < 28)

    def test_a_buffer_that_is_written_carries_between_runs(self) -> None:
        for batch in 1, 2:
            module, x = Forward(streaming, gru=nn.GRU(3, 4, 2, batch_first=True)), torch.randn(batch, 6, 3)
            module.register_buffer("hidden", torch.zeros(2, batch, 4), persistent=False)
            model = self.exported(module, x[:, :3])
            whole = module.gru(x[:1])[0]
            self.assert_near(model.predict(x[0].reshape(2, 3, 3)).reshape(1, 6, 4), whole)
            model.reset_state()
            self.assert_near(model.predict(x[0, :3]), whole[:, :3])

    def test_inputs_and_outputs_keep_their_names_and_dtypes(self) -> None:
        class Two(nn.Module):
            def forward(self, audio: Tensor, unused: Tensor, gain: Tensor, power: int) -> dict[str, Tensor]:
                return {"loud": (audio * gain).pow(power), "same": audio, "is_high": gain > 0}

        model = self.exported(
            Two(), torch.arange(6, dtype=torch.int16).reshape(2, 3), torch.ones(2), torch.randn(2, 1), 2
        )
        ports = [(port.name, str(port.dtype), port.shape) for port in model.inputs + model.outputs]
        inputs = [("audio", "int16", (1, 3)), ("gain", "float32", (1, 1))]
        self.assertEqual(
            ports, [*inputs, ("loud", "float32", (1, 3)), ("same", "int16", (1, 3)), ("is_high", "bool", (1, 1))]
        )

    def test_what_only_training_does_is_left_out_of_a_file_that_only_predicts(self) -> None:
        module = Forward(
            lambda own, x: own.layer(x + torch.randn_like(x) if own.training else x), layer=nn.Linear(4, 2)
        )
        x = torch.randn(2, 4)
        self.assert_near(self.exported(module, x).predict(x), module.layer(x))
        with self.refused("randn_like"):
            self.exported(module, x, loss=F.mse_loss)

    def test_all_that_is_lacking_is_listed_with_its_module(self) -> None:
        sort = Forward(lambda _, x: x.sort()[0].cumsum(-1).floor())
        module = nn.Sequential(nn.Conv3d(1, 1, 1), nn.Sequential(nn.Flatten(1), sort), nn.Softshrink(), nn.Softshrink())
        optimizer = torch.optim.RMSprop(module.parameters())
        lines = ["conv3d, in 0 (Conv3d)", "sort, in 1.1 (Forward)", "cumsum, in 1.1", "floor, in 1.1"]
        with self.refused(*lines, "softshrink, in 2 (Softshrink), 3 (Softshrink)", "RMSprop, in the optimizer"):
            self.exported(module, torch.randn(2, 1, 2, 2, 2), loss=F.mse_loss, optimizer=optimizer)
        self.assertFalse(self.path.exists())

    def test_settings_that_would_train_otherwise_are_refused(self) -> None:
        module, x = nn.Linear(4, 2), torch.randn(2, 4)
        groups = [{"params": [module.weight]}, {"params": [module.bias], "lr": 1}]
        for optimizer, word in [
            (torch.optim.SGD(module.parameters(), 0.1, 0.9, nesterov=True), "nesterov"),
            (torch.optim.Adam(groups), "parameter groups"),
            (torch.optim.Adam(nn.Linear(1, 1).parameters()), "none of the module's parameters"),
        ]:
            with self.refused(word):
                self.exported(module, x, loss=F.mse_loss, optimizer=optimizer)
        with self.refused("float64"):
            self.exported(module.double(), x.double())

    def test_a_file_that_differs_from_the_module_is_not_written(self) -> None:
        self.path.write_bytes(b"earlier")
        with self.refused("wrong on the example", "must not depend on the others"):
            self.exported(Forward(lambda _, x: x - x.mean(0)), torch.randn(3, 4))
        module = Forward(streaming, gru=nn.GRU(3, 4, batch_first=True), hidden=torch.zeros(1, 2, 4))
        with self.refused("register_buffer"):
            self.exported(module, torch.randn(2, 5, 3))
        self.assertEqual(self.path.read_bytes(), b"earlier")
        with self.refused(".btm"):
            baretensor.export(nn.ReLU(), torch.ones(1, 2), self.folder / "model.pt")

    def test_a_batch_that_is_folded_away_exports_for_one_sample(self) -> None:
        module = Forward(lambda _, x: x.transpose(0, 1).reshape(-1, 2).softmax(1).reshape(5, -1, 2).transpose(0, 1))
        x = torch.randn(3, 5, 2)
        self.assert_near(self.exported(module, x).predict(x), module(x))
        with self.refused("reshape, in 1 (Forward), works only on a whole batch of 3"):
            self.exported(nn.Sequential(nn.Linear(2, 2), module), x, loss=F.mse_loss)

    def test_the_command_gives_the_same_bits(self) -> None:
        x = torch.randn(5, 4)
        model = self.exported(normed(), x[:2])
        np.save(self.folder / "x.npy", x)
        self.assertEqual(command("run", self.path, self.folder / "x.npy", "-o", self.folder / "y.npy").stderr, "")
        self.assertEqual(np.load(self.folder / "y.npy").tobytes(), model.predict(x).tobytes())
        failed = command("inspect", self.folder / "absent.btm")
        self.assertEqual((failed.returncode, failed.stderr[:18]), (1, "error: cannot read"))
