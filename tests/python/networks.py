"""Small networks as people write them. `NETWORKS` gives each with an example batch."""

from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torchvision.models import mobilenet_v3_small, mobilenetv2, mobilenetv3

BATCH, CLASSES = 4, 5


def block(inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def pooled_head(channels: int) -> nn.Sequential:
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, CLASSES))


def mlp() -> nn.Module:
    return nn.Sequential(nn.Flatten(), nn.Linear(12, 16), nn.ReLU(), nn.Dropout(0.2), nn.Linear(16, CLASSES))


def ds_cnn() -> nn.Module:
    first = nn.Sequential(nn.Conv2d(1, 8, (5, 4), 2, (2, 1)), nn.BatchNorm2d(8), nn.ReLU(), nn.Dropout(0.2))
    return nn.Sequential(first, block(8, 8, 3, groups=8), block(8, 8, 1), pooled_head(8))


def mobilenet_v2_blocks() -> nn.Module:
    blocks = [mobilenetv2.InvertedResidual(8, 8, stride, 2) for stride in (1, 2)]
    return nn.Sequential(block(3, 8, 3), *blocks, pooled_head(8))


def mobilenet_v3_blocks() -> nn.Module:
    settings = [(3, True, "RE", 2), (5, True, "HS", 1)]
    configs = [mobilenetv3.InvertedResidualConfig(8, size, 16, 8, *rest, 1, 1.0) for size, *rest in settings]
    blocks = [mobilenetv3.InvertedResidual(config, nn.BatchNorm2d) for config in configs]
    return nn.Sequential(block(3, 8, 3), *blocks, pooled_head(8))


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.body = nn.Sequential(block(inputs, outputs, 3, stride), *block(outputs, outputs, 3)[:2])
        self.shortcut = nn.Conv2d(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        y = self.body(x)
        y += self.shortcut(x)
        return F.relu(y, inplace=True)


def resnet_8() -> nn.Module:
    stages = [Residual(3, 3, 1), Residual(3, 6, 2), Residual(6, 8, 2)]
    return nn.Sequential(block(3, 3, 3), *stages, nn.AvgPool2d(2), nn.Flatten(), nn.Linear(8, CLASSES))


class Tcn(nn.Module):
    """One layer pads first, and the other cuts its result."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv1d(3, 6, 3)
        self.second = nn.utils.parametrizations.weight_norm(nn.Conv1d(6, 6, 3, padding=4, dilation=2))
        self.head = nn.Linear(6, CLASSES)

    def forward(self, x: Tensor) -> Tensor:
        x = F.relu(self.first(F.pad(x, (2, 0))))
        x = x + F.relu(self.second(x)[:, :, :-4].contiguous())
        return self.head(x[:, :, -1])


class Lstm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm, self.head = nn.LSTM(3, 6, batch_first=True), nn.Linear(6, CLASSES)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.lstm(x)[0][:, -1])


class BidirectionalGru(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gru, self.head = nn.GRU(3, 6, 2, batch_first=True, bidirectional=True), nn.Linear(24, CLASSES)

    def forward(self, x: Tensor) -> Tensor:
        sequence, last = self.gru(x)
        return self.head(torch.cat([sequence.mean(1), last[-2], last[-1]], 1))


def autoencoder() -> nn.Module:
    encoder = [nn.Conv2d(1, 3, 3, 2, 1), nn.ReLU(), nn.Conv2d(3, 6, 3, 2, 1), nn.ReLU()]
    decoder = [nn.ConvTranspose2d(6, 3, 3, 2, 1, output_padding=1), nn.ReLU(), nn.ConvTranspose2d(3, 1, 2, 2)]
    return nn.Sequential(*encoder, *decoder, nn.Sigmoid())


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList([block(1, 3, 3), block(3, 6, 3), block(6, 6, 3)])
        self.up = nn.ModuleList([block(12, 6, 3), block(6, 3, 3)])
        self.spread, self.head = nn.ConvTranspose2d(6, 3, 2, 2), nn.Conv2d(3, CLASSES, 1)

    def forward(self, x: Tensor) -> Tensor:
        fine = self.down[0](x)
        middle = self.down[1](F.max_pool2d(fine, 2))
        coarse = F.interpolate(self.down[2](F.max_pool2d(middle, 2)), scale_factor=2, mode="bilinear")
        middle = self.up[0](torch.cat([middle, coarse], 1))
        return self.head(self.up[1](torch.cat([fine, self.spread(middle)], 1)))


class Transformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 12, batch_first=True), 2)
        self.head = nn.Linear(8, CLASSES)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.encoder(x).mean(1))


class MeanEmbedding(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding, self.head = nn.Embedding(11, 6), nn.Linear(6, CLASSES)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.head(self.embedding(tokens).mean(1))


def seeded(make: Callable[[], nn.Module], *shape: int) -> tuple[nn.Module, Tensor]:
    """A batch norm gets statistics of its own, since the first ones would hide a fault."""
    torch.manual_seed(0)
    module = make()
    for norm in module.modules():
        if isinstance(norm, nn.BatchNorm2d) and norm.running_mean is not None and norm.running_var is not None:
            norm.running_mean.normal_(0, 0.1)
            norm.running_var.uniform_(0.5, 1.5)
    has_tokens = isinstance(module, MeanEmbedding)
    return module, torch.randint(11, (BATCH, *shape)) if has_tokens else torch.randn(BATCH, *shape)


NETWORKS = {
    "mlp": partial(seeded, mlp, 2, 6),
    "ds_cnn": partial(seeded, ds_cnn, 1, 13, 6),
    "mobilenet_v2_blocks": partial(seeded, mobilenet_v2_blocks, 3, 6, 6),
    "mobilenet_v3_blocks": partial(seeded, mobilenet_v3_blocks, 3, 6, 6),
    "resnet_8": partial(seeded, resnet_8, 3, 8, 8),
    "tcn": partial(seeded, Tcn, 3, 10),
    "lstm": partial(seeded, Lstm, 7, 3),
    "bidirectional_gru": partial(seeded, BidirectionalGru, 7, 3),
    "autoencoder": partial(seeded, autoencoder, 1, 8, 8),
    "u_net": partial(seeded, UNet, 1, 8, 8),
    "transformer": partial(seeded, Transformer, 7, 8),
    "mean_embedding": partial(seeded, MeanEmbedding, 7),
}
whole_mobilenet_v3 = partial(seeded, mobilenet_v3_small, 3, 64, 64)
