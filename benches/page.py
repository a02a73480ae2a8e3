"""Regenerates the tables of docs/performance.md, and its chart."""

import math
import re
from html import escape
from pathlib import Path

import int8
import loops
import recorded
import tables
from tables import Table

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
    sections = {board: tables.speed(board) for board in ("host", "m4", "m55", "m0", "rv32")}
    if not int8.are_at_hand():
        raise SystemExit("The page needs the int8 models: set BARETENSOR_MODELS to their folder.")
    for board in ("m4", "m55"):
        sections[board] += loops.tables(board)
    sections["int8"] = [*int8.tables("m4"), *map(int8.speed, ("m55", "m0", "rv32"))]
    sections["size"] = [tables.images(), tables.stacks()]
    text = replace_section(PAGE.read_text(), "toolchain", f"baretensor is built with {recorded.toolchain()}.\n")
    for name, section in sections.items():
        text = replace_section(text, name, "".join(f"\n{table}" for table in section) + "\n")
    PAGE.write_text(text)
    groups = {
        "Cortex-M4 int8 models, against CMSIS-NN": sections["int8"][0],
        "Cortex-M4 training, against AIfES": sections["m4"][2],
        "Cortex-M4 kernels, against CMSIS-DSP": sections["m4"][0],
        "Cortex-M55 kernels, against CMSIS-DSP": sections["m55"][0],
    }
    CHART.write_text(chart(groups))
    print(f"wrote {PAGE} and {CHART}")
