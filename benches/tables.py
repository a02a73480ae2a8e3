"""Measures, and lays the results out beside the peers and the targets."""

import math
import os
import platform
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import targets
from emulation import BUILD, Span, deepest_stacks, flash, output_of, parse_line, spans, symbols, unit

PROGRAMS = ("kernels", "loops", "functions", "convolution", "training", "compiled", "recurrent")
PLANNING_PROGRAMS = ("planning-200", "planning-2000")
HOST_ROUNDS = 3


@dataclass
class Table:
    caption: str
    headings: list[str]
    rows: list[list[str]] = field(default_factory=list)
    # The peer's figure over ours, by row.
    ratios: dict[str, float] = field(default_factory=dict)

    def add_comparison(self, name: str, ours: float, peer: float, target: targets.Target | None) -> None:
        self.ratios[name] = peer / ours
        ratio = f"{peer / ours:.2f}x" + (" (we lose)" if peer < ours else "")
        self.rows.append([name, number(ours), number(peer), ratio, verdict(target, ours, peer)])

    def __str__(self) -> str:
        """Markdown that also reads well in a terminal."""
        widths = [max(map(len, column)) for column in zip(self.headings, *self.rows, strict=True)]
        rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
        lines = [
            " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
            for row in [self.headings, rule, *self.rows]
        ]
        return f"{self.caption}:\n\n" + "".join(f"| {line} |\n" for line in lines)


def number(value: float | None) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:,.1f}"


def verdict(target: targets.Target | None, ours: float, peer: float = 0) -> str:
    return "" if target is None else f"{target}: {'met' if target.is_met(ours, peer) else 'MISSED'}"


measured = cache(spans)


def all_spans(board: str) -> dict[str, Span]:
    programs = PROGRAMS + (("files", *PLANNING_PROGRAMS) if board == "m4" else ())
    return {name: span for program in programs for name, span in measured(board, program).items()}


def kernels(board: str) -> Table:
    table = Table(f"Kernels on {board}, in {unit(board)}", ["Work", "baretensor", "CMSIS-DSP", "Ratio", "Target"])
    peers = [spans(board, f"cmsis-{compiler}") for compiler in ("gcc", "clang")]
    for name, ours in measured(board, "kernels").items():
        peer = min((peer[name] for peer in peers), key=lambda span: span.cost)
        if not math.isclose(ours.facts["checksum"], peer.facts["checksum"], rel_tol=1e-4):
            raise SystemExit(f"{name} on {board}: the two libraries' results differ")
        table.add_comparison(name, ours.cost, peer.cost, targets.KERNELS.get(board, {}).get(name))
    return table


def functions(board: str) -> Table:
    caption = f"Functions of 1,024 elements, and small or thin products, on {board}, in {unit(board)}"
    table = Table(caption, ["Work", "Total", "Each element or multiply-add", "Target"])
    for name, span in measured(board, "functions").items():
        each = span.cost / span.facts["each"]
        target = targets.FUNCTIONS.get(name) if board == "m4" else None
        table.rows.append([name, number(span.cost), f"{each:.2f}", verdict(target, each)])
    return table


def convolutions(board: str) -> Table:
    table = Table(f"Convolution on {board}, in {unit(board)}", ["Work", "Total", "Each multiply-add", "Target"])
    for name, span in measured(board, "convolution").items():
        each = span.cost / span.facts["products"]
        target = targets.CONVOLUTIONS.get(name) if board == "m4" else None
        table.rows.append([name, number(span.cost), f"{each:.2f}", verdict(target, each)])
    return table


def compiled(board: str, name: str) -> Span:
    return measured(board, "compiled")[f"{name}, compiled"]


def training(board: str) -> Table:
    caption, steps = f"One training step on {board}, in {unit(board)}", measured(board, "training")
    if board != "m4":
        rows = [[name, number(compiled(board, name).cost), number(span.cost)] for name, span in steps.items()]
        return Table(caption, ["Step", "Compiled", "Graph"], rows)
    table = Table(caption, ["Step", "baretensor", "AIfES", "Ratio", "Target"])
    for name, step in targets.TRAINING.items():
        target = targets.COMPILED_SPEED.get(name)
        table.add_comparison(f"{name}, compiled", compiled(board, name).cost, step.peer_cycles, target)
        table.add_comparison(f"{name}, graph", steps[name].cost, step.peer_cycles, step.speed)
    return table


def predicting(board: str) -> Table:
    table = Table(f"Predicting one sample on {board}, in {unit(board)}", ["Work", "Compiled", "Graph", "Ratio", "Target"])
    for name in ("MLP inference", "CNN inference"):
        graph = measured(board, "compiled")[f"{name}, from a graph"]
        target = targets.COMPILED_SPEED.get(name) if board == "m4" else None
        table.add_comparison(name, compiled(board, name).cost, graph.cost, target)
    return table


def recurrent(board: str) -> Table:
    caption = f"A compiled recurrent layer of 32 units over 100 steps of 6 features, and a head on the last, on {board}"
    table = Table(caption, ["Work", unit(board).capitalize(), "Target", "RAM beside the input, bytes", "Target"])
    for name, span in measured(board, "recurrent").items():
        size = int(span.facts["ram"])
        speed, room = targets.RECURRENT.get(name.partition(", from")[0], (None, None)) if board == "m4" else (None, None)
        table.rows.append([name, number(span.cost), verdict(speed, span.cost), number(size), verdict(room, size)])
    return table


def ram() -> dict[str, int]:
    """Of each row that reports any."""
    return {name: int(span.facts["ram"]) for name, span in all_spans("m4").items() if "ram" in span.facts}


def training_ram() -> Table:
    table, found = Table("RAM for training, in bytes", ["Step", "baretensor", "AIfES", "Ratio", "Target"]), ram()
    for name, step in targets.TRAINING.items():
        row = f"{name}, compiled"
        table.add_comparison(row, found[row], step.peer_ram, targets.COMPILED_RAM.get(name))
        table.add_comparison(f"{name}, graph", found[name], step.peer_ram, step.ram)
    return table


def planning() -> Table:
    caption = "Recording, differentiating and planning a residual network on m4"
    table = Table(caption, ["Nodes", "Modelled cycles", "Each node", "Deepest stack, bytes"])
    for program in PLANNING_PROGRAMS:
        [span] = measured("m4", program).values()
        nodes, stack = int(span.facts["nodes"]), max(deepest_stacks([span.image]).values())
        table.rows.append([number(nodes), number(span.cost), number(span.cost // nodes), number(stack)])
    return table


def files() -> Table:
    table = Table("Model files and checkpoints on m4, in modelled cycles", ["Work", "Total", "Each byte"])
    for name, span in measured("m4", "files").items():
        table.rows.append([name, number(span.cost), number(span.cost / span.facts["bytes"])])
    return table


def processor() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return model[1] if model else platform.machine()


def host() -> Table:
    """The programs take turns, so that a busy spell on the machine does not fall on one of them alone."""
    matmul = ["cargo", "run", "--quiet", "--release", "--manifest-path", "benches/host/Cargo.toml"]
    commands = [
        [str(BUILD / "host/bench-training.elf")],
        [os.environ["PYTORCH_PYTHON"], "benches/host/pytorch_steps.py"],
        [*matmul, "--target-dir", os.environ.get("CARGO_TARGET_DIR", "target")],
    ]
    best: dict[str, dict[str, float]] = {}
    for command in commands * HOST_ROUNDS:
        for name, times in map(parse_line, output_of(*command).splitlines()):
            for library, time in times.items():
                row = best.setdefault(name, {})
                row[library] = min(time, row.get(library, math.inf))
    caption = f"One thread of {processor()}, in microseconds"
    table = Table(caption, ["Work", "baretensor", "Peer", "Ratio", "Target"])
    for name, times in best.items():
        ours = times.pop("baretensor")
        [(peer, time)] = times.items()
        target = next((target for start, target in targets.HOST.items() if name.startswith(start)), None)
        table.add_comparison(f"{name} ({peer})", ours, time, target)
    return table


def speed(board: str) -> list[Table]:
    if board == "host":
        return [host()]
    if board not in targets.KERNELS:
        return [kernels(board), training(board), predicting(board), recurrent(board)]
    further = [functions(board), *([training_ram(), planning(), files()] if board == "m4" else [])]
    return [kernels(board), convolutions(board), training(board), predicting(board), recurrent(board), *further]


def image_path(name: str) -> Path:
    return BUILD / "m4" / f"size-{name}.elf"


def image_flash(name: str) -> int:
    """Without a compiled model's weights, which the other images do not hold either."""
    weights = sum(size for _, size, symbol in symbols("m4", image_path(name)) if symbol.endswith("_constants"))
    return flash(image_path(name)) - flash(image_path("empty")) - weights


def image_stack(name: str) -> int:
    return max(deepest_stacks([image_path(name)]).values())


def require_convolution_only_where_used() -> None:
    for name in targets.IMAGES:
        found = any("::convolution::" in symbol for _, _, symbol in symbols("m4", image_path(name)))
        if found != ("cnn" in name):
            raise SystemExit(f"the image {name} {'holds' if found else 'seems to lack'} convolution code")


def images() -> Table:
    require_convolution_only_where_used()
    caption = "Programs on m4, in bytes; only the CNN holds convolution code"
    table = Table(caption, ["Program", "Flash", "AIfES", "Target", "Stack"])
    for name, image in targets.IMAGES.items():
        size = image_flash(name)
        figures = [number(size), number(image.peer_flash), verdict(image.flash, size), number(image_stack(name))]
        table.rows.append([image.title, *figures])
    return table


def stacks() -> Table:
    """Every call that misses the target, and the deepest few that meet it."""
    tests = [BUILD / "m4" / f"test-{source.stem}.elf" for source in Path("tests/c").glob("*.c")]
    deepest = deepest_stacks(tests + [BUILD / "m4" / f"bench-{program}.elf" for program in PROGRAMS])
    caption = f"The deepest stacks on m4, in bytes, of the {len(deepest)} functions that the tests and benchmarks call"
    ranked = sorted(deepest.items(), key=lambda entry: (-entry[1], entry[0]))
    misses = sum(not targets.STACK.is_met(depth) for _, depth in ranked)
    ranked = ranked[: misses + 3]
    rows = [[f"`{function}`", number(depth), verdict(targets.STACK, depth)] for function, depth in ranked]
    return Table(caption, ["Call", "Stack", "Target"], rows)


def size() -> list[Table]:
    return [images(), training_ram(), stacks()]
