"""Times bench.c's workloads beside PyTorch's eager ones."""

import argparse
import subprocess
import time
from collections.abc import Callable

import torch
from torch import nn

SAMPLES, RUNS_A_SAMPLE = 10, 10

Work = Callable[[], object]


def training(kind: str, method: str, batch: int, device: str) -> Work:
    """A step of a network in firmware/networks.h. Unlike ours, its data is on the device and its loss stays there."""
    layers = [nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10)]
    if kind == "CNN":
        layers = [nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.Conv2d(8, 16, 3, padding=1), nn.ReLU()]
        layers += [nn.MaxPool2d(2), nn.Flatten(), nn.Linear(256, 10)]
    model = nn.Sequential(*layers).to(device)
    optimizer = getattr(torch.optim, method)(model.parameters(), lr=0.001)
    images = torch.rand((batch, 64) if kind == "MLP" else (batch, 1, 8, 8), device=device)
    labels = torch.arange(batch, device=device) % 10

    def step() -> None:
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()

    return step


def workloads(side: int, device: str) -> dict[str, Work]:
    x = torch.rand((4, side, side), device=device) * 2 - 1
    out = torch.empty_like(x)
    return {
        "matmul": lambda: torch.matmul(x[0], x[1], out=out[0]),
        "dense copy": lambda: out.copy_(x),
        "transposed copy": lambda: out.copy_(x.transpose(1, 2)),
        "permuted copy": lambda: out.view(side, 4, side).copy_(x.transpose(0, 1)),
        "MLP, SGD, batch 16": training("MLP", "SGD", 16, device),
        "MLP, Adam, batch 16": training("MLP", "Adam", 16, device),
        "CNN, Adam, batch 8": training("CNN", "Adam", 8, device),
    }


def microseconds(work: Work, device: str) -> float:
    def sample() -> float:
        start = time.perf_counter()
        for _ in range(RUNS_A_SAMPLE):
            work()
        getattr(torch, device).synchronize()
        return (time.perf_counter() - start) / RUNS_A_SAMPLE * 1e6

    return min(sample() for _ in range(SAMPLES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="gpu", help="baretensor's name for it (default: gpu)")
    parser.add_argument("--side", type=int, default=4096, help="of the square matrices (default: 4096)")
    options = parser.parse_args()
    command = ["./bench", options.device, str(options.side)]
    bench = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if bench.returncode:
        parser.exit(1)
    ours = {name: float(figure) for name, figure in (line.split("|") for line in bench.stdout.splitlines())}

    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.set_float32_matmul_precision("highest")
    theirs = {name: microseconds(work, device) for name, work in workloads(options.side, device).items()}
    hardware = torch.cuda.get_device_name() if device == "cuda" else "the CPU, so the ratios mean little"
    print(f"Microseconds at side {options.side}. PyTorch {torch.__version__} ran on {hardware}.")
    print(f"{'':20} {options.device:>12} {'PyTorch':>12}")
    for name, figure in ours.items():
        if name == "dense copy":
            note = f"{2 * 4 * options.side**2 * 4 / figure / 1e3:.1f} GB/s"
        elif name.endswith("copy"):
            dense = min(ours["dense copy"], theirs["dense copy"])
            note = f"{dense / figure:.2f}x the faster dense copy's bandwidth"
        else:
            note = f"{theirs[name] / figure:.2f}x PyTorch's speed"
        print(f"{name:20} {figure:12.1f} {theirs[name]:12.1f}  {note}")


if __name__ == "__main__":
    main()
