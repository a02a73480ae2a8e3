"""The shared loops on sensor data, which firmware/loops.c measures."""

from emulation import unit
from tables import Table, measured, number, verdict
from targets import AtMost, Faster

# Modelled Cortex-M4 cycles for each element.
TARGETS = {
    "[1024, 3]: add a bias": AtMost(8),
    "[1024, 3]: multiply by a column": AtMost(8),
    "[1024, 3]: sum along the last axis": AtMost(8),
    "[1024, 3]: variance along the last axis": AtMost(25),
    "[1024, 3]: layer norm": AtMost(50),
    "[1024, 3]: max down axis 0": AtMost(10),
    "[1024, 3]: multiply by a scalar": AtMost(5),
    "[1024, 3]: ReLU6": AtMost(9),
    "[1024, 3]: clamp": AtMost(9),
    "frozen batch norm [1, 128]": AtMost(60),
    "batch-norm training step [4, 64]": AtMost(200),
    "max pool 2x2, 3x32x32": AtMost(10),
    "[1024, 3]: cast i16 to i32": AtMost(6),
    "[1024, 3]: scaled ring cast i16 to f32": AtMost(7),
}
PLAIN = ", in plain C"


def tables(board: str) -> list[Table]:
    spans, has_targets = measured(board, "loops"), board == "m4"
    caption = f"Short axes and raw samples on {board}, in {unit(board)}"
    alone = Table(caption, ["Work", "Total", "Each element", "Target"])
    caption = f"Removing each channel's mean and applying a window on {board}, in {unit(board)}"
    beside = Table(caption, ["Work", "baretensor", "A plain C loop", "Ratio", "Target"])
    for name, span in spans.items():
        if name + PLAIN in spans:
            beside.add_comparison(name, span.cost, spans[name + PLAIN].cost, Faster(1) if has_targets else None)
        elif not name.endswith(PLAIN):
            each, target = span.cost / span.facts["elements"], TARGETS.get(name) if has_targets else None
            alone.rows.append([name, number(span.cost), f"{each:.2f}", verdict(target, each)])
    return [alone, beside]
