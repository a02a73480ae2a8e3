"""The figures that later changes are held to. They repeat exactly for one toolchain."""

import json
from pathlib import Path

import int8
import quoted
import tables
from emulation import output_of, tool, unit

FILE = Path(__file__).with_name("recorded.json")
ALLOWED_GROWTH_PERCENT = 3


def toolchain() -> str:
    gcc = output_of(tool("m4", "gcc"), "-dumpversion").strip()
    return f"rustc {output_of('rustc', '--version').split()[1]}, GCC {gcc}"


def measure() -> dict[str, int]:
    tables.require_convolution_only_where_used()
    figures: dict[str, int] = {}
    for board in ("m4", "m55"):
        figures |= {f"{board} {unit(board)}: {name}": span.cost for name, span in tables.all_spans(board).items()}
    figures |= {f"RAM: {name}": size for name, size in tables.ram().items()}
    for name, image in quoted.IMAGES.items():
        figures[f"flash: {image.title}"] = tables.image_flash(name)
        figures[f"stack: {image.title}"] = tables.image_stack(name)
    return figures | (measure_int8() if int8.are_at_hand() else {})


def measure_int8() -> dict[str, int]:
    figures = {f"flash: int8 {model.title}, code": int8.sizes(name)[0] for name, model in quoted.INT8.items()}
    for board in ("m4", "m55"):
        for name, span in int8.all_spans(board).items():
            figures[f"{board} {unit(board)}: {name}"] = span.cost
            if "ram" in span.facts:
                figures[f"RAM: {name}, on {board}"] = int(span.facts["ram"])
    return figures


def complaints(recorded: dict[str, int], found: dict[str, int]) -> list[str]:
    """RAM may not grow at all, since firmware sizes its buffers by it."""
    problems = [f"{name} is recorded, but no longer measured" for name in recorded if name not in found]
    for name, figure in found.items():
        allowed = 0 if name.startswith("RAM") else ALLOWED_GROWTH_PERCENT
        if name not in recorded:
            problems.append(f"{name} has no recorded figure")
        elif figure * 100 > recorded[name] * (100 + allowed):
            problems.append(f"{name} grew from {recorded[name]:,} to {figure:,} ({figure / recorded[name] - 1:+.1%})")
    return problems


def record() -> None:
    if not int8.are_at_hand():
        raise SystemExit("Recording needs the int8 models: set BARETENSOR_MODELS to their folder.")
    FILE.write_text(json.dumps({"toolchain": toolchain(), "figures": measure()}, indent=2) + "\n")
    print(f"wrote {FILE}")


def check() -> None:
    recorded, found = json.loads(FILE.read_text()), measure()
    if not int8.are_at_hand():
        print(int8.SKIPPED)
        recorded["figures"] = {name: figure for name, figure in recorded["figures"].items() if ": int8 " not in name}
    problems = complaints(recorded["figures"], found)
    if problems:
        if recorded["toolchain"] != toolchain():
            problems.append(f"They were recorded with {recorded['toolchain']}, and this is {toolchain()}.")
        advice = "`make profile ROW=...` shows where a figure comes from; `make figures` records the new ones."
        raise SystemExit("\n".join([*problems, advice]))
    print(f"figures: none of {len(found)} has grown by more than {ALLOWED_GROWTH_PERCENT}%")
