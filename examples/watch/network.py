"""The network of train.c as a PyTorch module, with its windows and its training loop."""

import torch
from torch import nn

WINDOW, HOP = 100, 50

Recordings = list[tuple[str, torch.Tensor]]
Windows = tuple[torch.Tensor, torch.Tensor]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv1d(6, 16, 5, stride=2)
        self.conv2 = nn.Conv1d(16, 32, 5, stride=2)
        self.pool = nn.AdaptiveAvgPool1d(1)
        self.head = nn.Linear(32, 7)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        x = self.conv1(windows).relu()
        x = self.conv2(x).relu()
        return self.head(self.pool(x).flatten(1))


def windows(recordings: Recordings, exercises: list[str]) -> Windows:
    """Each window as [6, WINDOW], and the place of its exercise in `exercises`."""
    views = [(samples.unfold(0, WINDOW, HOP), exercises.index(name.split(".")[0])) for name, samples in recordings]
    return torch.cat([view for view, _ in views]), torch.cat([torch.full([len(view)], label) for view, label in views])


def first_third(recordings: Recordings) -> Recordings:
    return [(name, samples[: len(samples) // 3]) for name, samples in recordings]


def last_two_thirds(recordings: Recordings) -> Recordings:
    return [(name, samples[len(samples) // 3 :]) for name, samples in recordings]


def train(network: nn.Module, data: Windows, *, rate: float, batch_size: int, epochs: int) -> None:
    optimizer = torch.optim.Adam(network.parameters(), lr=rate)
    for _ in range(epochs):
        for batch in torch.randperm(len(data[0])).split(batch_size):
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(data[0][batch]), data[1][batch]).backward()
            optimizer.step()


def accuracy(network: nn.Module, data: Windows) -> float:
    return 100 * (network(data[0]).argmax(1) == data[1]).float().mean().item()
