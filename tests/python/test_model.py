"""`load` and `quantize`."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import baretensor
import numpy as np
import torch
import torch.nn.functional as F
from networks import NETWORKS
from support import Case, step
from torch import nn

FIXTURES = Path(__file__).parents[1] / "fixtures"


class Loaded(Case):
    def setUp(self) -> None:
        super().setUp()
        self.module, self.x, self.labels = nn.Linear(4, 3), torch.randn(10, 4), torch.arange(10) % 3
        self.model = self.exported(self.module, self.x[:4], loss=F.cross_entropy)

    def test_any_number_of_samples_in_any_layout(self) -> None:
        expected = self.model.predict(self.x)
        wide = np.asfortranarray(self.x.numpy().astype(">f8"))
        self.assertEqual(self.model.predict(wide).tobytes(), expected.tobytes())
        self.assertEqual(self.model.predict(self.x[3].tolist()).tobytes(), expected[3].tobytes())
        self.assertEqual(self.model.predict(self.x[:0]).shape, (0, 3))
        self.assertEqual(ThreadPoolExecutor().submit(self.model.predict, self.x).result().tobytes(), expected.tobytes())

    def test_train_takes_a_step_on_each_batch(self) -> None:
        self.model.learning_rate = 0.5
        optimizer = torch.optim.SGD(self.module.parameters(), 0.5)
        batches = zip(self.x.split(4), self.labels.split(4), strict=True)
        losses = [len(x) * step(self.module, F.cross_entropy, optimizer, x, labels) for x, labels in batches]
        self.assert_near(self.model.train(self.x, self.labels), sum(losses) / 10)
        self.model.save(self.path)
        self.assert_same_state(baretensor.load(self.path), self.module)

    def test_bad_data_is_refused_and_changes_nothing(self) -> None:
        for inputs, word in [
            ((self.x,), "labels"),
            ((self.x.T, self.labels), "samples of f32[4]"),
            ((self.x, self.labels[:9]), "has 9 samples"),
            ((self.x, self.labels - 1), "cannot hold"),
            ((self.x, self.labels + 0.5), "cannot hold"),
            ((self.x.double() * 1e300, self.labels), "cannot hold"),
            ((self.x.numpy() * 1j, self.labels), "complex"),
            ((self.x, self.labels + 1), "the step from sample 0"),
            ((self.x / 0, self.labels), "finite"),
            ((self.x[:0], self.labels[:0]), "1 to 4 samples"),
        ]:
            with self.subTest(word), self.refused(word):
                self.model.train(*inputs)
        with self.refused("learning rate"):
            self.model.learning_rate = -1
        with self.refused("checkpoint"):
            self.model.restore(b"\xff" * 4096)
        with self.refused("sgd-momentum"):
            baretensor.load(self.path, optimizer="lion")  # type: ignore[arg-type]
        self.assert_same_state(self.model, self.module, 0)

    def test_a_tflite_file_loads_and_its_head_trains(self) -> None:
        model = baretensor.load(FIXTURES / "tflite/keras_images_int8_ends.tflite", only="head", learning_rate=0.1)
        x = np.random.default_rng(0).integers(-128, 128, (4, *model.inputs[0].shape[1:]))
        for _ in range(30):
            model.train(x, [2] * 4)
        self.assertEqual(model.predict(x).argmax(1).tolist(), [2] * 4)
        self.assertEqual((model.outputs[0].scale, sorted(model.state_dict())), (1 / 256, ["head.bias", "head.weight"]))

    def test_quantize_reports_what_it_measured_and_keeps_a_head(self) -> None:
        module, example = NETWORKS["ds_cnn"]()
        baretensor.export(module, example, self.path, loss=F.cross_entropy)
        samples, small = torch.randn(40, *example.shape[1:]), self.folder / "small.btm"
        report = baretensor.quantize(self.path, samples, small, keep="3")
        model, expected = baretensor.load(small), module.eval()(samples).detach().numpy()
        found = model.predict(samples)
        error = np.linalg.norm(found - expected) / np.linalg.norm(expected)
        self.assertTrue(0 < error < 0.05)
        self.assert_near(report.output_errors["output"], error, tolerance=1e-2)
        self.assertEqual(report.agreement, {"output": np.mean(found.argmax(1) == expected.argmax(1))})
        self.assertEqual(list(report.layer_errors), ["0.0", "1.0", "2.0", "3.2"])
        self.assertEqual(sorted(model.state_dict()), ["3.2.bias", "3.2.weight"])
        self.assertGreater(model.train(samples, [1] * 40), model.train(samples, [1] * 40))
        with self.refused("replace its own input"):
            baretensor.quantize(self.path, samples, self.path)
