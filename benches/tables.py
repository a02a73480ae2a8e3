"""Measures, and lays the results out beside the peers."""

import math
import os
import platform
import re
from functools import cache
from pathlib import Path

import quoted
from emulation import BUILD, Span, deepest_stacks, flash, output_of, parse_line, spans, symbols, unit
from table import Table, comparison, number

PROGRAMS = ("kernels", "loops", "functions", "convolution", "training", "compiled", "recurrent")
PLANNING_PROGRAMS = ("planning-200", "planning-2000")
HOST_ROUNDS = 3
DEEPEST_CALLS = 4
# It ends the name of a row of firmware/loops.c that does the same work without the library.
PLAIN = ", in plain C"

measured = cache(spans)


def all_spans(board: str) -> dict[str, Span]:
    programs = PROGRAMS + (("files", *PLANNING_PROGRAMS) if board == "m4" else ())
    return {name: span for program in programs for name, span in measured(board, program).items()}


def heading(board: str) -> str:
    return f"{board}, {unit(board)}"


def kernels(board: str) -> Table:
    table = Table("Kernels", ["Work", heading(board), "CMSIS-DSP", "Ratio"])
    peers = [spans(board, f"cmsis-{compiler}") for compiler in ("gcc", "clang")]
    for name, ours in measured(board, "kernels").items():
        peer = min((peer[name] for peer in peers), key=lambda span: span.cost)
        if not math.isclose(ours.facts["checksum"], peer.facts["checksum"], rel_tol=1e-4):
            raise SystemExit(f"{name} on {board}: the two libraries' results differ")
        table.add_comparison(name, ours.cost, peer.cost)
    return table


def unit_costs(caption: str, board: str, rows: dict[str, Span], fact: str) -> Table:
    """Each row's cost, and that over the count that it printed as `fact`."""
    cells = {name: [number(span.cost), f"{span.cost / span.facts[fact]:.2f}"] for name, span in rows.items()}
    return Table(caption, ["Work", heading(board), "Each"], cells)


def functions(board: str) -> Table:
    caption = "Functions of 1,024 elements, for each element; small or thin products, for each multiply-add"
    return unit_costs(caption, board, measured(board, "functions"), "each")


def convolutions(board: str) -> Table:
    return unit_costs("Convolution, for each multiply-add", board, measured(board, "convolution"), "products")


def short_axes(board: str) -> Table:
    rows = measured(board, "loops")
    alone = {name: span for name, span in rows.items() if name.removesuffix(PLAIN) + PLAIN not in rows}
    return unit_costs("Short axes and raw samples, for each element", board, alone, "elements")


def plain_loops(board: str) -> Table:
    table = Table("Removing each channel's mean and applying a window", ["Work", heading(board), "Plain C", "Ratio"])
    rows = measured(board, "loops")
    for name, span in rows.items():
        if name + PLAIN in rows:
            table.add_comparison(name, span.cost, rows[name + PLAIN].cost)
    return table


def compiled(board: str, name: str) -> Span:
    return measured(board, "compiled")[f"{name}, compiled"]


def training_steps(board: str, name: str) -> dict[str, Span]:
    return {f"{name}, compiled": compiled(board, name), f"{name}, graph": measured(board, "training")[name]}


def training(board: str) -> Table:
    table = Table("One training step", ["Step", heading(board), *(["AIfES", "Ratio"] if board == "m4" else [])])
    for name, peer in quoted.TRAINING.items():
        for row, span in training_steps(board, name).items():
            if board == "m4":
                table.add_comparison(row, span.cost, peer.cycles)
            else:
                table.rows[row] = [number(span.cost)]
    return table


def training_ram() -> Table:
    table = Table("RAM for training", ["Step", "RAM, bytes", "AIfES", "Ratio"])
    for name, peer in quoted.TRAINING.items():
        for row, span in training_steps("m4", name).items():
            table.add_comparison(row, int(span.facts["ram"]), peer.ram)
    return table


def predicting(*boards: str) -> Table:
    table = Table("Predicting one sample", ["Work", "Compiled", "Graph", "Ratio"])
    for board in boards:
        for network in ("MLP", "CNN"):
            name = f"{network} inference"
            graph = measured(board, "compiled")[f"{name}, from a graph"]
            table.add_comparison(f"{network} on {heading(board)}", compiled(board, name).cost, graph.cost)
    return table


def recurrent(*boards: str) -> Table:
    table = Table("A compiled recurrent layer", ["Work", *map(heading, boards), "RAM, bytes"])
    for name, span in measured(boards[0], "recurrent").items():
        costs = [measured(board, "recurrent")[name].cost for board in boards]
        table.rows[name] = [*map(number, costs), number(int(span.facts["ram"]))]
    return table


def ram() -> dict[str, int]:
    """Of each row that reports any."""
    return {name: int(span.facts["ram"]) for name, span in all_spans("m4").items() if "ram" in span.facts}


def planning() -> Table:
    caption = "Recording, differentiating and planning a residual network"
    table = Table(caption, ["Nodes", heading("m4"), "Each node", "Stack, bytes"])
    for program in PLANNING_PROGRAMS:
        [span] = measured("m4", program).values()
        nodes, stack = int(span.facts["nodes"]), max(deepest_stacks([span.image]).values())
        table.rows[number(nodes)] = [number(span.cost), number(span.cost // nodes), number(stack)]
    return table


def files() -> Table:
    table = Table("Model files and checkpoints", ["Work", heading("m4"), "Each byte"])
    for name, span in measured("m4", "files").items():
        table.rows[name] = [number(span.cost), number(span.cost / span.facts["bytes"])]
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
    table = Table(caption, ["Work", "baretensor", "Peer", "Ratio"])
    for name, times in best.items():
        ours = times.pop("baretensor")
        [(peer, time)] = times.items()
        table.add_comparison(f"{name} ({peer})", ours, time)
    return table


def speed(board: str) -> list[Table]:
    if board == "host":
        return [host()]
    found = [kernels(board), training(board), predicting(board), recurrent(board)]
    if board in ("m4", "m55"):
        found += [convolutions(board), functions(board), short_axes(board), plain_loops(board)]
    return found + ([training_ram(), planning(), files()] if board == "m4" else [])


def image_path(name: str) -> Path:
    return BUILD / "m4" / f"size-{name}.elf"


def image_flash(name: str) -> int:
    """Without a compiled model's weights, which the other images do not hold either."""
    weights = sum(size for _, size, symbol in symbols("m4", image_path(name)) if symbol.endswith("_constants"))
    return flash(image_path(name)) - flash(image_path("empty")) - weights


def image_stack(name: str) -> int:
    return max(deepest_stacks([image_path(name)]).values())


def require_convolution_only_where_used() -> None:
    for name in quoted.IMAGES:
        found = any("::convolution::" in symbol for _, _, symbol in symbols("m4", image_path(name)))
        if found != ("cnn" in name):
            raise SystemExit(f"the image {name} {'holds' if found else 'seems to lack'} convolution code")


def images() -> Table:
    require_convolution_only_where_used()
    table = Table("Programs on m4", ["Program", "Flash, bytes", "AIfES", "Ratio", "Stack, bytes"])
    for name, image in quoted.IMAGES.items():
        size = image_flash(name)
        flashes = comparison(size, image.flash) if image.flash else [number(size), "", ""]
        table.rows[image.title] = [*flashes, number(image_stack(name))]
    return table


def stacks() -> Table:
    tests = [BUILD / "m4" / f"test-{source.stem}.elf" for source in Path("tests/c").glob("*.c")]
    deepest = deepest_stacks(tests + [BUILD / "m4" / f"bench-{program}.elf" for program in PROGRAMS])
    caption = f"The deepest of the {len(deepest)} functions that the tests and benchmarks call"
    ranked = sorted(deepest.items(), key=lambda entry: (-entry[1], entry[0]))[:DEEPEST_CALLS]
    return Table(caption, ["Call", "Stack, bytes"], {f"`{function}`": [number(depth)] for function, depth in ranked})


def size() -> list[Table]:
    return [images(), training_ram(), stacks()]
