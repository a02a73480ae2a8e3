"""The network and its data, as PyTorch sees them. main.c records the same network."""

import torch
from sklearn.datasets import load_digits
from torch import nn


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(1, 8, 3, padding=1)
        self.conv2 = nn.Conv2d(8, 16, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(16)
        self.head = nn.Linear(64, 10)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        x = torch.max_pool2d(self.conv1(images).relu(), 2)
        x = torch.max_pool2d(self.norm(self.conv2(x)).relu(), 2)
        return self.head(x.flatten(1))


def digits(*, held_out: bool) -> tuple[torch.Tensor, torch.Tensor]:
    """The images and labels of ../digits/digits_data.h, which gives their source."""
    data = load_digits()
    images = torch.tensor(data.images / 16, dtype=torch.float32).unsqueeze(1)
    chosen = (torch.arange(len(images)) % 5 == 0) == held_out
    return images[chosen], torch.tensor(data.target)[chosen]


def percent_correct(logits: torch.Tensor, labels: torch.Tensor) -> float:
    return 100 * (logits.argmax(1) == labels).float().mean().item()
