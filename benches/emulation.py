"""Runs the benchmark images under QEMU, and reads their sizes. mk/bench.mk builds them, and names the tools."""

import bisect
import os
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

BUILD = Path("build")


@dataclass
class Span:
    """One measured call: its cost at each address, and the facts that the program printed."""

    image: Path
    costs: Counter[int]
    facts: dict[str, float]

    @property
    def cost(self) -> int:
        return sum(self.costs.values())


def core(board: str) -> str:
    """The board that has the same tools and emulator, and hard float if any."""
    return board.removesuffix("-softfp")


def unit(board: str) -> str:
    return "modelled cycles" if core(board) == "m4" else "instructions"


def tool(board: str, name: str) -> str:
    """The command for one of a board's GCC and binutils."""
    return os.environ[f"TOOLS_{core(board)}"] + name


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def emulate(board: str, image: Path, plugin: str) -> tuple[str, str]:
    """What the program printed, and what the plugin reported."""
    with tempfile.NamedTemporaryFile("r") as report:
        command = f"{os.environ[f'RUN_{core(board)}']} {image} -plugin {BUILD}/bench/{plugin}.so,out={report.name}"
        run = subprocess.run(command, shell=True, stdout=subprocess.PIPE, text=True, check=False)
        if run.returncode != 0:
            raise SystemExit(f"{run.stdout}{image} ended with status {run.returncode}")
        return run.stdout, report.read()


def parse_line(line: str) -> tuple[str, dict[str, float]]:
    """Splits "NAME|KEY=VALUE|..."."""
    name, *facts = line.split("|")
    return name, {key: float(value) for key, value in (fact.split("=") for fact in facts)}


def spans(board: str, program: str) -> dict[str, Span]:
    image = BUILD / board / f"bench-{program}.elf"
    printed, report = emulate(board, image, "cycles")
    found = {}
    for line, counts in zip(printed.splitlines(), report.split("span\n")[1:], strict=True):
        costs: Counter[int] = Counter()
        for address, instructions, cycles in (map(int, entry.split()) for entry in counts.splitlines()):
            costs[address] += cycles if core(board) == "m4" else instructions
        name, facts = parse_line(line)
        found[name] = Span(image, costs, facts)
    return found


def deepest_stacks(images: list[Path]) -> dict[str, int]:
    """The most stack that each public function touched, in any of these Cortex-M4 images."""
    deepest: dict[str, int] = {}
    for image in images:
        for function, depth in map(str.split, emulate("m4", image, "stack")[1].splitlines()):
            deepest[function] = max(deepest.get(function, 0), int(depth))
    return deepest


def flash(image: Path) -> int:
    """Code, constants and the starting values of data."""
    text, data = output_of(tool("m4", "size"), image).splitlines()[1].split()[:2]
    return int(text) + int(data)


def symbols(board: str, image: Path) -> list[tuple[int, int, str]]:
    """The address, size and name of everything in flash, in order of address."""
    listing = output_of(tool(board, "nm"), "--numeric-sort", "--print-size", "--demangle", image)
    entries = re.findall(r"^(\w+) (?:(\w+) )?[tTwWrRdD] (.*)$", listing, re.MULTILINE)
    return [(int(address, 16), int(size or "0", 16), name) for address, size, name in entries]


def cost_by_function(board: str, span: Span) -> Counter[str]:
    table = symbols(board, span.image)
    addresses = [address for address, _, _ in table]
    shares: Counter[str] = Counter()
    for address, cost in span.costs.items():
        shares[table[bisect.bisect_right(addresses, address) - 1][2]] += cost
    return shares
