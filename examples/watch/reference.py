"""The same experiment in PyTorch, for comparison. Usage: reference.py [SEED]"""

import sys

import torch
from recordings import people
from torch import nn

Windows = tuple[torch.Tensor, torch.Tensor]


def windows(recordings: list[tuple[str, torch.Tensor]]) -> Windows:
    views = [(samples.unfold(0, 100, 50), EXERCISES.index(name.split(".")[0])) for name, samples in recordings]
    return torch.cat([view for view, _ in views]), torch.cat([torch.full([len(view)], label) for view, label in views])


def train(network: nn.Module, data: Windows, *, rate: float, batch_size: int, epochs: int) -> None:
    optimizer = torch.optim.Adam(network.parameters(), lr=rate)
    for _ in range(epochs):
        for batch in torch.randperm(len(data[0])).split(batch_size):
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(data[0][batch]), data[1][batch]).backward()
            optimizer.step()


def accuracy(network: nn.Module, data: Windows) -> float:
    return 100 * (network(data[0]).argmax(1) == data[1]).float().mean().item()


torch.set_num_threads(1)
torch.manual_seed(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
PEOPLE = {
    person: [(name, torch.tensor(samples, dtype=torch.float32)) for name, samples in recordings.items()]
    for person, recordings in sorted(people().items())
}
EXERCISES = sorted({name.split(".")[0] for name, _ in PEOPLE[1]})

results = []
for wearer, own in PEOPLE.items():
    network = nn.Sequential(
        *(nn.Conv1d(6, 16, 5, stride=2), nn.ReLU()),
        *(nn.Conv1d(16, 32, 5, stride=2), nn.ReLU()),
        *(nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(32, 7)),
    )
    others = [recording for person in PEOPLE if person != wearer for recording in PEOPLE[person]]
    train(network, windows(others), rate=0.003, batch_size=32, epochs=10)
    lessons = windows([(name, samples[: len(samples) // 3]) for name, samples in own])
    test = windows([(name, samples[len(samples) // 3 :]) for name, samples in own])
    before = accuracy(network, test)
    train(network, lessons, rate=0.001, batch_size=4, epochs=5)
    results.append((before, accuracy(network, test)))
    print(f"person {wearer:2}: {before:.1f}% -> {results[-1][1]:.1f}%")
print("mean: {:.1f}% -> {:.1f}%".format(*torch.tensor(results).mean(0)))
