"""Exports models to ONNX as users do, and records what PyTorch and scikit-learn give for them.

Usage: onnx_fixtures.py TOOL

A fixture is NAME.onnx, with any external data, and NAME.safetensors with `input.0`, `output.0` and so on.
The whole of MobileNetV3 is too large to keep, so it is checked here with TOOL.
"""

import copy
import shutil
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
import torch.nn.functional as F
from safetensors.numpy import save_file
from skl2onnx import to_onnx
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, RobustScaler, StandardScaler
from torch import Tensor, nn

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures/onnx"
sys.path.append(str(ROOT / "tests/python"))
from networks import NETWORKS, seeded, whole_mobilenet_v3  # type: ignore[import-not-found]


class Images(nn.Module):
    """The layers that the networks leave out."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(2, 4, 3, padding=1, padding_mode="reflect"),
            *[nn.GroupNorm(2, 4), nn.PReLU(4), nn.AvgPool2d(3, 2, 1, ceil_mode=True, count_include_pad=False)],
            *[nn.Upsample(scale_factor=2), nn.Conv2d(4, 4, 2, padding="same"), nn.InstanceNorm2d(4, affine=True)],
            *[nn.SiLU(), nn.PixelShuffle(2), nn.ReplicationPad2d((1, 0, 0, 1)), nn.MaxPool2d(3, 3, ceil_mode=True)],
            *[nn.Upsample((5, 4), mode="bilinear", align_corners=True), nn.Softplus()],
        )

    def forward(self, x: Tensor) -> Tensor:
        y = self.layers(x).squeeze(1)
        return F.normalize(y, dim=1) + y.std(2, keepdim=True)


class Tokens(nn.Module):
    """Much that is expanded to the batch: a class token, a learnt first state and masks."""

    def __init__(self) -> None:
        super().__init__()
        self.embedding, self.gru = nn.Embedding(11, 8), nn.GRU(8, 8, batch_first=True)
        self.token, self.state = nn.Parameter(torch.randn(1, 1, 8)), nn.Parameter(torch.randn(1, 1, 8))
        self.attention = nn.MultiheadAttention(8, 2, batch_first=True)

    def forward(self, tokens: Tensor) -> Tensor:
        y = self.embedding(tokens).masked_fill((tokens == 0).unsqueeze(2), 0.5)
        y = self.gru(y, self.state.expand(1, y.shape[0], 8).contiguous())[0]
        y = torch.cat([self.token.expand(y.shape[0], 1, 8), y, y.new_zeros(y.shape[0], 1, 8)], 1)
        hidden = torch.ones(y.shape[1], y.shape[1], dtype=torch.bool).triu(1)
        return F.gelu(self.attention(y, y, y, attn_mask=hidden)[0])[:, -1]


def tokens() -> tuple[nn.Module, Tensor]:
    return seeded(Tokens, 1)[0], torch.randint(5, (4, 6))


def record(path: Path, x: np.ndarray, y: np.ndarray) -> None:
    save_file({"input.0": np.array(x, order="C"), "output.0": np.array(y, order="C")}, path.with_suffix(".safetensors"))


def export(module: nn.Module, x: Tensor, path: Path, dynamo: bool, opset: int | None = None) -> np.ndarray:
    """Exports two samples with a free batch, and gives PyTorch's results for all."""
    free = {"dynamic_shapes": ({0: "batch"},)} if dynamo else {"dynamic_axes": {"x": {0: "batch"}}}
    exported = copy.deepcopy(module).eval()
    torch.onnx.export(
        exported, (x[:2],), path, input_names=["x"], dynamo=dynamo, opset_version=opset, verbose=False, **free
    )
    # The exporter's notes hold stack traces, with this machine's paths.
    model = onnx.load(path, load_external_data=False)
    graph = model.graph
    for part in [model, graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer]:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    path.write_bytes(model.SerializeToString())
    data = path.with_suffix(".onnx.data")
    if data.exists() and not data.stat().st_size:
        data.unlink()
    return module.eval()(x).detach().numpy()


def pytorch() -> None:
    for name, make in (NETWORKS | {"images": partial(seeded, Images, 2, 6, 6), "tokens": tokens}).items():
        for exporter in ("dynamo", "script"):
            (module, x), path = make(), FIXTURES / f"torch_{name}_{exporter}.onnx"
            # Before opset 20, GELU is spelled out.
            opset = 14 if (name, exporter) == ("tokens", "script") else None
            record(path, x.numpy(), export(module, x, path, exporter == "dynamo", opset))


def scikit_learn() -> None:
    random = np.random.default_rng(0)
    x = random.normal(3, 2, (60, 4))
    classes, values = x[:, :3].argmax(1), x @ random.normal(size=(4, 2)) / 10
    words = np.array(["walk", "run", "rest"])[classes]
    classifier = partial(MLPClassifier, (6, 5), random_state=0)
    columns = ColumnTransformer([("some", RobustScaler(), [0, 2]), ("others", Normalizer(), [3, 1])])
    for name, steps, target, dtype in [
        ("classifier", [StandardScaler(), classifier()], words, np.float32),
        ("classifier_of_doubles", [StandardScaler(), classifier(activation="tanh")], classes, np.float64),
        ("two_classes", [MinMaxScaler(), classifier(activation="logistic")], classes == 0, np.float32),
        (
            "regressor",
            [StandardScaler(), MLPRegressor(hidden_layer_sizes=(6,), random_state=0)],
            values[:, 0],
            np.float64,
        ),
        ("logistic", [columns, LogisticRegression()], words, np.float32),
        ("logistic_two_classes", [StandardScaler(), LogisticRegression()], classes % 2, np.float32),
        ("ridge", [StandardScaler(), Ridge()], values, np.float32),
    ]:
        pipeline, path = make_pipeline(*steps).fit(x, target), FIXTURES / f"sklearn_{name}.onnx"
        samples = x[:4].astype(dtype)
        path.write_bytes(to_onnx(pipeline, samples[:1], name=name).SerializeToString())
        record(path, samples, getattr(pipeline, "predict_proba", pipeline.predict)(samples).reshape(4, -1))


def check_whole_mobilenet(tool: str) -> None:
    module, x = whole_mobilenet_v3()
    # With the statistics that it starts with, its signal dies away and any result would pass.
    for norm in module.modules():
        if isinstance(norm, nn.BatchNorm2d):
            norm.momentum = 1.0
    module.train()(x)
    for dynamo in (True, False):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            expected = export(module, x, folder / "net.onnx", dynamo)
            np.save(folder / "x.npy", x.numpy())
            for arguments in ("run net.onnx x.npy -o y.npy", "compile net.onnx --name net --board m4 -o net"):
                subprocess.run([tool, *arguments.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL)
            error = np.abs(np.load(folder / "y.npy") - expected).max()
        print(
            f"mobilenet_v3_small, dynamo={dynamo}: within {error:.1e}; samples differ by {np.ptp(expected, 0).max():.1e}"
        )
        assert error < 1e-4


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    shutil.rmtree(FIXTURES, ignore_errors=True)
    FIXTURES.mkdir()
    scikit_learn()
    pytorch()
    check_whole_mobilenet(sys.argv[1])
