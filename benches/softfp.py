"""Each board with -mfloat-abi=softfp, beside the same core with hard float."""

import int8
import tables
import targets
from emulation import Span, core, unit
from tables import Table, measured, number, verdict


def rows(board: str) -> dict[str, Span]:
    programs = ("keywords", *tables.PROGRAMS)
    found = {name: span for program in programs for name, span in measured(board, program).items()}
    if int8.are_at_hand():
        found |= {f"int8 {model.title}": int8.span(board, name, "whole") for name, model in targets.INT8.items()}
    return found


def speed(board: str) -> Table:
    headings = ["Work", board, core(board), "Growth, %", "Target"]
    table, hard = Table(f"The float ABIs on {core(board)}, in {unit(board)}", headings), rows(core(board))
    for name, span in rows(board).items():
        growth = 100 * (span.cost / hard[name].cost - 1)
        figures = [number(span.cost), number(hard[name].cost), f"{growth:+.1f}"]
        table.rows.append([name, *figures, verdict(targets.SOFTFP_GROWTH_PERCENT, growth)])
    return table
