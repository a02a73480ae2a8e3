"""Trains the reference models with torch.nn and torch.optim, and writes tests/fixtures/graph_training.*.

tests/ops/harness/models.rs records the same models, and finds their tensors by PyTorch's names.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from graph_fixture import integers, normal, write
from sklearn.datasets import load_digits
from torch import nn

STEPS = 20
Batch = tuple[torch.Tensor, torch.Tensor]


@dataclass
class Model:
    name: str
    layers: nn.ModuleDict
    loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
    batches: list[Batch]  # used in turn


def labelled(classes: int, *shape: int) -> list[Batch]:
    return [(normal(*shape), integers(classes, shape[0])) for _ in range(4)]


def mlp() -> Model:
    net = nn.ModuleDict({"first": nn.Linear(6, 9), "second": nn.Linear(9, 7), "head": nn.Linear(7, 3)})

    def loss(x: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return F.cross_entropy(net.head(net.second(net.first(x).relu()).tanh()), labels.long())

    return Model("mlp", net, loss, labelled(3, 5, 6))


def digits() -> Model:
    """On scikit-learn's "Optical Recognition of Handwritten Digits", by E. Alpaydin and C. Kaynak (1998)."""
    net = nn.ModuleDict({"hidden": nn.Linear(64, 32), "head": nn.Linear(32, 10)})
    data = load_digits()
    images, labels = (torch.tensor(part[: STEPS * 16]).to(torch.uint8).split(16) for part in (data.images, data.target))

    def loss(pixels: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return F.cross_entropy(net.head(net.hidden(pixels.flatten(1) / 16).relu()), labels.long())

    return Model("digits", net, loss, list(zip(images, labels, strict=True)))


def cnn() -> Model:
    first, second = nn.Conv2d(1, 4, 3, padding=1), nn.Conv2d(4, 6, 3, stride=2, padding=1)
    net = nn.ModuleDict({"first": first, "second": second, "head": nn.Linear(6, 4)})

    def loss(x: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        features = F.avg_pool2d(second(F.max_pool2d(first(x).relu(), 2)).relu(), 2)
        return F.cross_entropy(net.head(features.flatten(1)), labels.long())

    return Model("cnn", net, loss, labelled(4, 4, 1, 8, 8))


def depthwise_residual() -> Model:
    net = nn.ModuleDict({"head": nn.Linear(4, 3)})
    for name, layer in [
        ("expand", nn.Conv2d(4, 8, 1, bias=False)),
        ("depthwise", nn.Conv2d(8, 8, 3, padding=1, groups=8, bias=False)),
        ("project", nn.Conv2d(8, 4, 1, bias=False)),
    ]:
        net[name] = nn.ModuleDict({"conv": layer, "norm": nn.BatchNorm2d(layer.out_channels)})

    def loss(x: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        branch = x
        for name in ["expand", "depthwise", "project"]:
            branch = net[name].norm(net[name].conv(branch if name == "expand" else F.relu6(branch)))
        return F.cross_entropy(net.head((x + branch).mean([2, 3])), labels.long())

    return Model("depthwise_residual", net, loss, labelled(3, 4, 4, 5, 5))


def autoencoder() -> Model:
    sizes = {"encode": (12, 8), "narrow": (8, 3), "widen": (3, 8), "decode": (8, 12)}
    net = nn.ModuleDict({name: nn.Linear(*size) for name, size in sizes.items()})

    def loss(noisy: torch.Tensor, clean: torch.Tensor) -> torch.Tensor:
        code = net.narrow(F.leaky_relu(net.encode(noisy), 0.1))
        return F.mse_loss(net.decode(F.silu(net.widen(code))).sigmoid(), clean)

    clean = [normal(6, 12).sigmoid() for _ in range(4)]
    return Model("autoencoder", net, loss, [(each + normal(6, 12) / 10, each) for each in clean])


def gru(carries: bool = False) -> Model:
    net = nn.ModuleDict({"cell": nn.GRUCell(3, 5), "head": nn.Linear(5, 2)})
    net.register_buffer("hidden", normal(4, 5) / 2)

    def loss(x: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        hidden = net.hidden[: len(x)].clone()
        for frame in x.unbind(1):
            hidden = net.cell(frame, hidden)
        if carries:
            net.hidden[: len(x)] = hidden.detach()
        return F.huber_loss(net.head(hidden), target)

    return Model("carried_gru" if carries else "gru", net, loss, [(normal(4, 6, 3), normal(4, 2)) for _ in range(4)])


def bidirectional_gru() -> Model:
    net = nn.ModuleDict({"gru": nn.GRU(3, 4, 2, batch_first=True, bidirectional=True), "head": nn.Linear(8, 3)})

    def loss(x: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        _, last = net.gru(x)
        return F.cross_entropy(net.head(torch.cat([last[-2], last[-1]], 1)), labels.long())

    return Model("bidirectional_gru", net, loss, [(normal(4, 10, 3), integers(3, 4)) for _ in range(4)])


def carried_lstm() -> Model:
    net = nn.ModuleDict({"lstm": nn.LSTM(3, 5, batch_first=True), "head": nn.Linear(5, 3)})
    net.register_buffer("hidden", normal(4, 5) / 2)
    net.register_buffer("cell", normal(4, 5) / 2)

    def loss(x: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        sequence, last = net.lstm(x, tuple(state[None, : len(x)].clone() for state in (net.hidden, net.cell)))
        net.hidden[: len(x)], net.cell[: len(x)] = (state[0].detach() for state in last)
        return F.cross_entropy(net.head(sequence[:, -1]), labels.long())

    return Model("carried_lstm", net, loss, [(normal(4, 9, 3), integers(3, 4)) for _ in range(4)])


def attention() -> Model:
    # With no bias: that of the keys has a gradient of 0, and Adam would turn its rounding errors into steps.
    heads = nn.MultiheadAttention(8, 2, bias=False, batch_first=True)
    block = {"attention": heads, "norm": nn.LayerNorm(8), "widen": nn.Linear(8, 12), "narrow": nn.Linear(12, 8)}
    net = nn.ModuleDict({"embedding": nn.Embedding(7, 8), **block, "head": nn.Linear(8, 7)})
    net.register_buffer("future", torch.ones(5, 5, dtype=torch.bool).triu(1))

    def loss(tokens: torch.Tensor, following: torch.Tensor) -> torch.Tensor:
        x = net.embedding(tokens.long())
        x = net.norm(x + heads(x, x, x, attn_mask=net.future)[0])
        x = x + net.narrow(F.gelu(net.widen(x)))
        return F.cross_entropy(net.head(x).transpose(1, 2), following.long())

    return Model("attention", net, loss, [(integers(7, 3, 5), integers(7, 3, 5)) for _ in range(4)])


def train(
    name: str,
    model: Model,
    algorithm: str,
    rate: float,
    *,
    anneals: bool = False,
    frozen: tuple[str, ...] = (),
    short_batch: int = 0,
    **options: float,
) -> dict[str, Any]:
    """`options` have the names of the fields of OptimizerOptions."""
    if short_batch:
        x, target = model.batches[-1]
        model.batches[-1] = (x[:short_batch], target[:short_batch])
    trained = {name: each for name, each in model.layers.named_parameters() if not name.startswith(frozen)}
    tensors = {name: each for name, each in model.layers.state_dict().items() if each.dtype != torch.int64}
    record = {"name": name, "model": model.name, "algorithm": algorithm, "options": options, "batches": model.batches}
    before = {name: each.clone() for name, each in tensors.items()}

    settings: dict[str, Any] = {"lr": rate, "weight_decay": options.get("weight_decay", 0)}
    if algorithm == "sgd":
        settings["momentum"] = options.get("momentum", 0)
    else:
        settings["betas"] = (options.get("beta1", 0.9), options.get("beta2", 0.999))
        settings["eps"] = options.get("epsilon", 1e-8)
    kind = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam, "adamw": torch.optim.AdamW}[algorithm]
    optimizer = kind(trained.values(), **settings)
    accumulation, limit = int(options.get("accumulation_steps", 1)), options.get("max_gradient_norm", math.inf)
    rates = [rate * (1 + math.cos(math.pi * step / STEPS)) / 2 if anneals else rate for step in range(STEPS)]
    losses, norms = [], []
    for step in range(STEPS):
        loss = model.loss(*model.batches[step % len(model.batches)])
        losses.append(loss.detach())
        (loss / accumulation).backward()
        if step == 0:
            gradients = {name: each.grad * accumulation for name, each in trained.items()}
        if (step + 1) % accumulation == 0:
            norms.append(nn.utils.clip_grad_norm_(trained.values(), limit))
            optimizer.param_groups[0]["lr"] = rates[step]
            optimizer.step()
            optimizer.zero_grad()
    assert limit == math.inf or min(norms) < limit < max(norms), f"{name} should clip some steps only: {norms}"
    model.layers.eval()
    results = {"losses": torch.stack(losses), "predicting_loss": model.loss(*model.batches[0])}
    return record | results | {"rates": rates, "before": before, "gradients": gradients, "after": tensors}


torch.manual_seed(1)
write(
    "graph_training",
    [
        train("digits with SGD", digits(), "sgd", 0.1),
        train("digits with Adam", digits(), "adam", 0.01),
        train("MLP", mlp(), "sgd", 0.2),
        train("CNN", cnn(), "adam", 0.01),
        train("depthwise residual block", depthwise_residual(), "sgd", 0.05, momentum=0.9),
        train("autoencoder", autoencoder(), "adam", 0.01),
        train("unrolled GRU", gru(), "adam", 0.02),
        train("attention block", attention(), "adamw", 0.01, weight_decay=0.01),
        train("momentum", mlp(), "sgd", 0.05, momentum=0.9),
        train("weight decay", mlp(), "sgd", 0.1, weight_decay=0.1),
        train("momentum with weight decay", mlp(), "sgd", 0.1, momentum=0.5, weight_decay=0.1),
        train("Adam's betas and epsilon", mlp(), "adam", 0.02, beta1=0.7, beta2=0.9, epsilon=0.01),
        train("Adam with no decay of its means", mlp(), "adam", 0.02, beta1=0.0, beta2=0.0, epsilon=0.01),
        train("Adam with weight decay", mlp(), "adam", 0.01, weight_decay=0.1),
        train("AdamW", mlp(), "adamw", 0.01, weight_decay=0.5),
        train("momentum with a changing rate", mlp(), "sgd", 0.1, anneals=True, momentum=0.9),
        train("AdamW with a changing rate", mlp(), "adamw", 0.03, anneals=True, weight_decay=0.5),
        train("SGD with clipping", mlp(), "sgd", 0.2, max_gradient_norm=0.6, weight_decay=0.01),
        train("Adam with clipping", mlp(), "adam", 0.01, max_gradient_norm=0.6),
        train("momentum with accumulation", mlp(), "sgd", 0.1, accumulation_steps=3, momentum=0.9),
        train("Adam with accumulation", mlp(), "adam", 0.02, accumulation_steps=2, weight_decay=0.1),
        train("the gradient guard", mlp(), "adam", 0.01, guard_gradients=True),
        train("frozen first layers", cnn(), "adamw", 0.02, frozen=("first", "second"), weight_decay=0.1),
        train("frozen weights between trained ones", mlp(), "sgd", 0.2, frozen=("second", "head.weight")),
        train("a short last batch", mlp(), "adam", 0.01, short_batch=2),
        train("a CNN's short last batch", cnn(), "sgd", 0.1, short_batch=1),
        train("batch norm's short last batch", depthwise_residual(), "sgd", 0.1, short_batch=3, accumulation_steps=2),
        train("attention's short last batch", attention(), "sgd", 0.1, short_batch=2),
        train("a carried state", gru(carries=True), "adam", 0.02),
        train(
            "everything at once",
            gru(carries=True),
            "adamw",
            0.03,
            anneals=True,
            frozen=("cell.bias_hh",),
            short_batch=3,
            weight_decay=0.1,
            max_gradient_norm=0.15,
            accumulation_steps=2,
            guard_gradients=True,
        ),
        train("two GRU layers in both directions", bidirectional_gru(), "adam", 0.02, short_batch=3),
        train("an LSTM with a carried state", carried_lstm(), "sgd", 0.2, short_batch=2, momentum=0.9),
    ],
)
