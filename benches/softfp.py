"""Each board with -mfloat-abi=softfp, beside the same core with hard float."""

import int8
import quoted
import tables
from emulation import Span, core, unit
from table import Table, number
from tables import measured


def rows(board: str) -> dict[str, Span]:
    programs = ("keywords", *tables.PROGRAMS)
    found = {name: span for program in programs for name, span in measured(board, program).items()}
    if int8.are_at_hand():
        found |= {f"int8 {model.title}": int8.span(board, name, "whole") for name, model in quoted.INT8.items()}
    return found


def speed(board: str) -> Table:
    headings = ["Work", board, core(board), "Growth, %"]
    table, hard = Table(f"The float ABIs on {core(board)}, in {unit(board)}", headings), rows(core(board))
    for name, span in rows(board).items():
        growth = 100 * (span.cost / hard[name].cost - 1)
        table.rows[name] = [number(span.cost), number(hard[name].cost), f"{growth:+.1f}"]
    return table
