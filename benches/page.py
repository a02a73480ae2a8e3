"""Regenerates the tables of docs/performance.md, and its chart."""

import math
import re
from html import escape
from pathlib import Path

import int8
import recorded
import tables
from table import Table, side_by_side

PAGE = Path("docs/performance.md")
CHART = Path("docs/performance.svg")

WIDTH, LABELS, ROW = 780, 270, 19
# The axis runs between these powers of two.
LOWEST, HIGHEST = -4, 5
TEXT = 'font-family="sans-serif" font-size="12" fill="#222"'
FASTER, SLOWER = "#1f6fb2", "#c8501e"


def replace_section(text: str, name: str, body: str) -> str:
    start, end = f"<!-- {name} -->\n", "<!-- end -->"
    text, count = re.subn(f"{start}.*?{end}", lambda _: start + body + end, text, flags=re.DOTALL)
    if count != 1:
        raise SystemExit(f"{PAGE} needs one section marked <!-- {name} -->")
    return text


def position(ratio: float) -> float:
    power = min(max(math.log2(ratio), LOWEST), HIGHEST)
    return round(LABELS + (WIDTH - LABELS - 50) * (power - LOWEST) / (HIGHEST - LOWEST), 1)


def label(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {attributes}>{escape(text)}</text>'


def chart(groups: dict[str, Table]) -> str:
    """A bar for each row, from parity to its ratio, on a logarithmic axis."""
    marks, y, parity = [], 62, position(1)
    for title, table in groups.items():
        y += ROW + 8
        marks.append(label(12, y, title, 'font-weight="bold"'))
        for name, ratio in table.ratios.items():
            y += ROW
            end, colour = position(ratio), FASTER if ratio >= 1 else SLOWER
            length = abs(end - parity)
            marks += [
                label(LABELS - 8, y, name, 'text-anchor="end"'),
                f'<rect x="{min(parity, end)}" y="{y - 11}" width="{length:.1f}" height="13" fill="{colour}"/>',
                label(max(parity, end) + 5, y, f"{ratio:.2f}x"),
            ]
    axis = []
    for power in range(LOWEST, HIGHEST + 1):
        x, colour = position(2**power), "#e4e4e4" if power else "#555"
        axis.append(f'<path d="M{x} 68V{y + 8}" stroke="{colour}"/>')
        axis.append(label(x, 62, f"{2**power}x" if power >= 0 else f"1/{2**-power}", 'text-anchor="middle"'))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + 20}" width="{WIDTH}" {TEXT}>',
            '<rect width="100%" height="100%" fill="#fff"/>',
            label(12, 22, "How many times faster than the peer", 'font-size="15" font-weight="bold"'),
            label(12, 40, "From emulation, not silicon. Bars to the left of 1x are losses."),
            *axis,
            *marks,
            "</svg>\n",
        ]
    )


def regenerate() -> None:
    if not int8.are_at_hand():
        raise SystemExit("The page needs the int8 models: set BARETENSOR_MODELS to their folder.")
    with_fpu, without_fpu = ("m4", "m55"), ("m0", "rv32")
    kernels = {board: tables.kernels(board) for board in with_fpu + without_fpu}
    uncaptioned = {
        "int8": side_by_side(*map(int8.speed, with_fpu)),
        "int8 without FPU": side_by_side(*map(int8.speed, without_fpu)),
        "int8 RAM": int8.ram("m4"),
        "int8 flash": int8.footprint(),
        "int8 calls": int8.other_calls(),
        "training": side_by_side(tables.training("m4"), tables.training_ram()),
        "training elsewhere": side_by_side(*map(tables.training, ("m55", *without_fpu))),
        "predicting": tables.predicting(*with_fpu, *without_fpu),
        "recurrent": tables.recurrent(*with_fpu, *without_fpu),
        "flash": tables.images(),
        "kernels": side_by_side(*map(kernels.__getitem__, with_fpu)),
        "kernels without FPU": side_by_side(*map(kernels.__getitem__, without_fpu)),
        "plain loops": side_by_side(*map(tables.plain_loops, with_fpu)),
        "short axes": side_by_side(*map(tables.short_axes, with_fpu)),
        "functions": side_by_side(*map(tables.functions, with_fpu)),
        "convolution": side_by_side(*map(tables.convolutions, with_fpu)),
        "planning": tables.planning(),
        "files": tables.files(),
    }
    sections = {name: table.markdown() for name, table in uncaptioned.items()} | {
        "stack": str(tables.stacks()),
        "host": str(tables.host()),
        "toolchain": f"baretensor is built with {recorded.toolchain()}.\n",
    }
    text = PAGE.read_text()
    for name, section in sections.items():
        text = replace_section(text, name, section)
    PAGE.write_text(text)
    groups = {
        "Cortex-M4 int8 models, against CMSIS-NN": int8.speed("m4"),
        "Cortex-M4 training, against AIfES": tables.training("m4"),
        "Cortex-M4 kernels, against CMSIS-DSP": kernels["m4"],
        "Cortex-M55 kernels, against CMSIS-DSP": kernels["m55"],
    }
    CHART.write_text(chart(groups))
    print(f"wrote {PAGE} and {CHART}")
