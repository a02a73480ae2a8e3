"""Times PyTorch's eager training steps on one thread, for the networks of firmware/networks.h."""

import timeit

import torch
from torch import nn

SAMPLES, STEPS_A_SAMPLE = 40, 10


def network(kind: str) -> nn.Module:
    if kind == "MLP":
        return nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10))
    features = [nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.Conv2d(8, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)]
    return nn.Sequential(*features, nn.Flatten(), nn.Linear(256, 10))


def microseconds(kind: str, method: str, batch: int) -> float:
    model = network(kind)
    optimizer = getattr(torch.optim, method)(model.parameters(), lr=0.001)
    images = torch.rand((batch, 64) if kind == "MLP" else (batch, 1, 8, 8))
    labels = torch.arange(batch) % 10

    def step() -> None:
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()

    return min(timeit.repeat(step, number=STEPS_A_SAMPLE, repeat=SAMPLES)) / STEPS_A_SAMPLE * 1e6


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(1)
    for kind, method, batch in [
        ("MLP", "SGD", 1),
        ("MLP", "SGD", 16),
        ("MLP", "Adam", 16),
        ("CNN", "SGD", 1),
        ("CNN", "Adam", 8),
    ]:
        print(f"{kind}, {method}, batch {batch}|PyTorch={microseconds(kind, method, batch)}")


if __name__ == "__main__":
    main()
