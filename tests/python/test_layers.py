"""Each layer's values and gradients against PyTorch, on a whole batch and on a short one."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from support import Case, Forward, step
from torch import Tensor, nn

Layers = dict[str, Callable[[Tensor], Any]]


def written(x: Tensor) -> Tensor:
    y = x.clone()
    early = y.transpose(1, 2)
    y[:, 0] = 2
    y[:, 1:3, -2] += x[:, 2:4, 0]
    y.view(len(y), -1).relu_()
    made = torch.zeros(len(x), 2, 6)
    made[:, 1] = early.sum(1)
    return torch.cat([made, early], 1)


def held(x: Tensor) -> Tensor:
    with torch.no_grad():
        scale = x.abs().mean(-1, keepdim=True)
    return x / scale + x.detach().square()


def attend(x: Tensor, **options: Any) -> Tensor:  # noqa: ANN401
    return F.scaled_dot_product_attention(x, x.cos(), x.flip(-1), **options)


class Layer(Case):
    def check(self, shape: tuple[int, ...], layers: Layers) -> None:
        """Each layer gets its own gain, whose update shows the gradient of its input."""
        x, target = torch.randn(3, *shape) * 2, torch.zeros(3)
        gains = nn.ParameterDict({f"_{name}": torch.rand(shape) + 0.5 for name in layers})
        parts = nn.ModuleList(layer for layer in layers.values() if isinstance(layer, nn.Module))
        module = Forward(
            lambda own, x: {name: layer(x * own.gains[f"_{name}"]) for name, layer in layers.items()},
            gains=gains,
            parts=parts,
        )

        def loss(outputs: dict[str, Tensor], target: Tensor) -> Tensor:
            return torch.stack([output.float().sin().sum() for output in outputs.values()]).sum() + target.sum()

        optimizer = torch.optim.SGD(module.parameters(), 0.002)
        model = self.exported(module, x, loss=loss, optimizer=optimizer, target=target)
        for (name, expected), found in zip(module(x).items(), model.predict(x), strict=True):
            self.assert_near(found, expected, name)
        for size in 3, 2:
            self.assert_near(
                model.train(x[:size], target[:size]),
                step(module, loss, optimizer, x[:size], target[:size]),
                tolerance=1e-3,
            )
        for name, array in model.state_dict().items():
            self.assert_near(array, module.state_dict()[name], name, 2e-4)

    def test_activations_and_arithmetic(self) -> None:
        kinds = (
            "Hardswish Hardsigmoid Softplus GELU SiLU Mish SELU ELU LeakyReLU ReLU6 LogSigmoid Tanh PReLU GLU Hardtanh"
        )
        layers: Layers = {kind: getattr(nn, kind)() for kind in kinds.split()}
        layers |= {
            "slopes": nn.PReLU(4),
            "sharp": nn.Softplus(2, 1),
            "tanh_gelu": nn.GELU("tanh"),
            "celu": nn.CELU(0.5),
        }
        layers |= {"softmax": nn.Softmax(1), "log_softmax": nn.LogSoftmax(-1)}
        layers |= {
            "sums": lambda x: 1 - x.add(x[:, :1], alpha=2) / 3 - x.sub(1, alpha=4),
            "powers": lambda x: (
                (x.abs() + 1).pow(1.5) + x**2 + 2**x / 99 + (x * x + 1).rsqrt() + (x * x + 1).reciprocal()
            ),
            "logarithms": lambda x: (x * x + 1).log2() + x.exp().log10() + (x * x * 1e-6).log1p() * 1e6,
            "clamps": lambda x: x.clamp(min=-1) + x.clamp(x.cos(), x.cos() + 1) + torch.max(x, x.sin()),
            "mask": lambda x: (x > 0) & ~(x >= 1) | (x < -2),
            "chosen": lambda x: (
                torch.where(x.abs() <= 1, x, 2.0).masked_fill(x[:, :1] != x, -1) * (x == x.cos()).logical_not()
            ),
            "count": lambda x: (x > 0).long().sum(-1).float() * x[..., 0],
        }
        self.check((4, 6), layers)

    def test_reductions_and_norms(self) -> None:
        layers: Layers = {
            "deviation": lambda x: x.std(-1) + x.var(-1, unbiased=False) + torch.std_mean(x, 2, correction=2)[1],
            "flat_deviation": lambda x: (x * 0).std((1, 2), keepdim=True),
            "extremes": lambda x: x.max(1)[0] + x.amin(1) + x.logsumexp(1),
            "argmax": lambda x: x.argmax(1),
            "argmin": lambda x: x.min(-1, keepdim=True)[1],
            "picked": lambda x: x.gather(1, x.argmax(1, keepdim=True)) + F.one_hot(x.argmin(1), 6).float().mT,
            "lengths": lambda x: F.normalize(x, dim=-1) + x.norm(1, 1, keepdim=True),
            "group": nn.GroupNorm(2, 6),
            "instance": nn.InstanceNorm1d(6, affine=True),
            "rms": nn.RMSNorm(5),
            "plain_rms": nn.RMSNorm([6, 5], 1e-3, elementwise_affine=False),
            "layer": nn.LayerNorm([6, 5], bias=False),
            "frozen": nn.BatchNorm1d(6).eval(),
        }
        self.check((6, 5), layers)

    def test_windows(self) -> None:
        layers: Layers = {
            "same": nn.Conv2d(4, 2, (2, 4), padding="same", dilation=(1, 2), groups=2),
            "reflected": nn.Conv2d(4, 2, 3, padding=(2, 1), padding_mode="reflect"),
            "spread": nn.ConvTranspose2d(4, 6, (3, 2), (2, 3), (1, 0), (1, 2), groups=2, dilation=(1, 2)),
            "spread_row": nn.Sequential(nn.Flatten(2), nn.ConvTranspose1d(4, 2, 4, 2, 1, bias=False)),
            "max_up": nn.MaxPool2d(2, 2, (1, 0), ceil_mode=True),
            "max_dilated": nn.MaxPool2d(2, (1, 2), 1, dilation=2, ceil_mode=True),
            "average_up": nn.AvgPool2d(3, 2, 1, ceil_mode=True),
            "average_within": nn.AvgPool2d((3, 2), (3, 2), (1, 0), ceil_mode=True, count_include_pad=False),
            "average_volume": lambda x: F.avg_pool3d(x[:, None], 2, 2, 1),
            "adaptive": nn.AdaptiveAvgPool2d((4, 5)),
            "adaptive_even": nn.AdaptiveAvgPool2d((3, None)),
            "adaptive_long": nn.Sequential(nn.Flatten(2), nn.AdaptiveAvgPool1d(4)),
            "adaptive_max": nn.AdaptiveMaxPool2d((3, 3)),
            "nearest": nn.Upsample(scale_factor=(2, 1.5)),
            "nearest_exact": nn.Upsample((4, 9), mode="nearest-exact"),
            "bilinear": nn.Upsample(scale_factor=(1.7, 0.6), mode="bilinear"),
            "corners": nn.Upsample((11, 9), mode="bilinear", align_corners=True),
            "linear": lambda x: F.interpolate(x[:, 0], 12, mode="linear"),
            "uneven": nn.ConstantPad2d((2, -1, 0, 3), 0.5),
            "replicated": nn.ReplicationPad2d((3, 0, 1, 2)),
            "circular": nn.CircularPad2d((1, 2, 3, 0)),
            "shuffled": nn.PixelShuffle(2),
        }
        self.check((4, 6, 7), layers)

    def test_views_attention_and_recurrence(self) -> None:
        attention, lstm = (
            nn.MultiheadAttention(4, 2, batch_first=True),
            nn.LSTM(4, 5, 2, bias=False, bidirectional=True),
        )
        token, first = nn.Parameter(torch.randn(1, 1, 4)), nn.Parameter(torch.randn(1, 1, 5))
        layers: Layers = {
            "written": written,
            "held": held,
            "split": lambda x: (
                torch.stack([*x.chunk(3, 1), x.split([4, 2], 1)[1]], -1) + x.unbind(1)[2][:, None, :, None]
            ),
            "moved": lambda x: x.roll(-2, 1).narrow(1, -4, 3).repeat(1, 2, 1).repeat_interleave(2, -1)[:, [0, -1, 2]],
            "spelled": lambda x: (
                torch.einsum("btd,bsd->bts", x, x.sin()).movedim(1, 2).tile(1, 1, 2) * x[..., :1].sign()
            ),
            "similar": lambda x: torch.hstack([F.cosine_similarity(x, x.cos()), x.tensor_split(2, 1)[1][:, 0]]),
            "unfolded": lambda x: x.unfold(1, 3, 2).flatten(2),
            "products": lambda x: (
                torch.baddbmm(x[:, :1, :1], x, x.mT, beta=0.5, alpha=0.1) @ torch.eye(6).tril(1).cumsum(0)
            ),
            "causal": lambda x: attend(x, is_causal=True, scale=0.3),
            "blind": lambda x: attend(x, attn_mask=(x[..., :1] > 0) & (x[..., 1] > -1)[:, None]),
            "padded": Forward(lambda own, x: own.a(x, x, x, key_padding_mask=x[..., 0] > x[:, :1, 0])[0], a=attention),
            "token": Forward(lambda own, x: torch.cat([own.token.expand(len(x), -1, -1), x], 1), token=token),
            "time_first": Forward(lambda own, x: own.lstm(x.transpose(0, 1))[1][1].transpose(0, 1), lstm=lstm),
            "started": Forward(
                lambda own, x: own.gru(x, own.first.repeat(1, len(x), 1))[0],
                gru=nn.GRU(4, 5, batch_first=True),
                first=first,
            ),
            "plain": Forward(lambda own, x: own.rnn(x)[0], rnn=nn.RNN(4, 2, nonlinearity="relu", batch_first=True)),
            "cell": Forward(lambda own, x: own.cell(x[:, 1], own.cell(x[:, 0]))[1], cell=nn.LSTMCell(4, 2)),
        }
        self.check((6, 4), layers)

    def test_embeddings(self) -> None:
        parts = {"table": nn.Embedding(7, 4, padding_idx=2), "bag": nn.EmbeddingBag(7, 4), "head": nn.Linear(4, 7)}
        parts["head"].weight = parts["table"].weight
        module = Forward(
            lambda own, x: own.head((own.table(x) * own.table(torch.arange(3).expand(len(x), -1))).sum(1) + own.bag(x)),
            **parts,
        )
        tokens, labels = torch.tensor([[2, 1, 2], [6, 0, 3]]), torch.tensor([1, 5])
        optimizer = torch.optim.AdamW(module.parameters(), 0.1, (0.8, 0.9), 1e-3, 0.2)
        model = self.exported(module, tokens, loss=F.cross_entropy, optimizer=optimizer)
        for size in 2, 1, 2:
            self.assert_near(
                model.train(tokens[:size], labels[:size]),
                step(module, F.cross_entropy, optimizer, tokens[:size], labels[:size]),
            )
        self.assert_near(model.state_dict()["table.weight"], module.head.weight)

    def test_losses(self) -> None:
        weights, x = torch.tensor([0.5, 2, 1, 3]), torch.randn(3, 4, 2)
        labels, shares = torch.tensor([[0, 3], [1, 1], [2, 0]]), torch.randn(3, 4, 2).softmax(1)
        by_labels = [
            nn.CrossEntropyLoss(weights),
            nn.CrossEntropyLoss(label_smoothing=0.1, reduction="sum"),
            nn.CrossEntropyLoss(weights, ignore_index=1, label_smoothing=0.2),
            nn.CrossEntropyLoss(ignore_index=0, reduction="none"),
            lambda y, labels: F.nll_loss(y.log_softmax(1), labels, weights),
        ]
        by_shares = [
            nn.CrossEntropyLoss(label_smoothing=0.1),
            nn.CrossEntropyLoss(weights, reduction="sum"),
            nn.BCEWithLogitsLoss(weights[:2], pos_weight=weights[2:]),
            lambda y, shares: (
                F.binary_cross_entropy(y.sigmoid(), shares) + F.binary_cross_entropy(y.softmax(1), shares)
            ),
            nn.MSELoss(reduction="none"),
            lambda y, shares: F.kl_div(y.log_softmax(1), shares * (shares > 0.2), reduction="batchmean"),
            lambda y, shares: (y - shares).square().sum() * (0.5 / len(y)),
            nn.L1Loss(reduction="sum"),
            nn.HuberLoss("none", 0.5),
            nn.SmoothL1Loss(beta=0.3),
        ]
        for target, losses in (labels, by_labels), (shares, by_shares):
            # One export serves them all, since each has its own parameter.
            module = Forward(
                lambda own, x: [x * gain for gain in own.gains],
                gains=nn.ParameterList(torch.randn(4, 2) for _ in losses),
            )

            def total(outputs: list[Tensor], target: Tensor, losses: list[Any] = losses) -> Tensor:
                return torch.stack([loss(y, target).mean() for loss, y in zip(losses, outputs, strict=True)]).sum()

            optimizer = torch.optim.SGD(module.parameters(), 0.1)
            model = self.exported(module, x, loss=total, optimizer=optimizer, target=target)
            for size in 3, 1:
                self.assert_near(
                    model.train(x[:size], target[:size]), step(module, total, optimizer, x[:size], target[:size])
                )
            self.assert_same_state(model, module, 1e-4)
